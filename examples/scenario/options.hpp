// Between a scenario's settings and endings, and the library's options and statuses.
#pragma once

#include <odestep/core/options.hpp>
#include <odestep/core/status.hpp>
#include <odestep/solve/error_estimate.hpp>

#include "scenario/methods.hpp"
#include "scenario/scenario.hpp"

namespace scenario {

inline odestep::Options options_of(const Settings& settings) {
  odestep::Options options{.step = settings.step,
                           .max_step = settings.max_step,
                           .max_steps = settings.max_steps,
                           .allow_instability = settings.allow_instability};
  if (settings.rtol) options.rtol = *settings.rtol;
  if (settings.atol) options.atol = *settings.atol;
  if (const auto& first = settings.first_run) {
    return odestep::detail::tighter_options<double>(options, first->is_adaptive,
                                                    first->longest_step);
  }
  return options;
}

inline Ending ending_of(odestep::Status status) {
  if (status == odestep::Status::ok) return Ending::reached_end;
  if (status == odestep::Status::stopped) return Ending::stopped;
  return status == odestep::Status::invalid_input ? Ending::refused : Ending::failed;
}

}  // namespace scenario
