// A scenario's settings as the library takes them.
#pragma once

#include <odestep/core/options.hpp>

#include "scenario/scenario.hpp"

namespace scenario {

inline odestep::Options options_of(const Settings& settings) {
  odestep::Options options{
      .step = settings.step, .max_step = settings.max_step, .max_steps = settings.max_steps};
  if (settings.rtol) options.rtol = *settings.rtol;
  if (settings.atol) options.atol = *settings.atol;
  return options;
}

}  // namespace scenario
