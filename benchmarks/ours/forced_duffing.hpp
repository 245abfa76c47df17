#pragma once

#include <odestep/odestep.hpp>

#include "problems/non_stiff_formulas.hpp"

namespace bench {

inline odestep::ForcedDuffing<> forced_duffing() {
  constexpr Duffing<> given;
  return {.delta = given.delta, .k1 = given.k1, .k3 = given.k3, .f = given.f, .Omega = given.omega};
}

}  // namespace bench
