#pragma once

#include "textbook.hpp"

namespace odestep {

/// Repeated halving (Balmus and Balmus): crosses a frame with 1, 2, 4, ... RK4 steps until two
/// results agree in every component, then takes the finer steps. `Options::step` is the frame, by
/// default the whole span. It is a way of choosing steps, so its work is in halving_control.hpp.
struct Rk4m : Rk4 {};

template <>
struct detail::MethodTraits<Rk4m> : MethodTraits<Rk4> {
  static constexpr bool adaptive = true;
};

}  // namespace odestep
