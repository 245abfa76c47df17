// Ways past a point at which an adaptive control has given up. Each returns whether it has taken a
// step, or moved the run by no more than rounding so that the control can go on.
#pragma once

#include "collapse.hpp"

namespace odestep::detail {

/// The trial's step, which ends at `to`, is the shortest that the clock can take.
template <class T>
ODESTEP_COLD bool pass_jump(const Trial<T>& trial, FloatOf<T> to, Collapse<T>& collapse) {
  trial.run.attempt(trial.after(0), to);
  if (collapse.crosses_jump(trial.other)) {
    trial.run.accept(to);
    return true;
  }
  // An implicit step may have no solution across a jump. One tick's motion is only rounding.
  for (Index i = 0; i < trial.size; ++i)
    trial.other[i] = trial.y[i] + trial.h * collapse.slope()[i];
  if (!collapse.crosses_jump(trial.other)) return false;
  trial.run.restart(trial.t, trial.after(0));
  return true;
}

/// Where an unknown without mass has an infinite slope, as a root has at zero, no step can pass.
/// Moves the run this many ticks on, if the equations have a solution there.
template <class T, class Time = FloatOf<T>>
ODESTEP_COLD bool pass_singular_point(const Trial<T>& trial, int ticks, const T* slope) {
  const Time remaining = abs(trial.interval.end - trial.t);
  const Time tick = max(abs(trial.h), min(remaining, Time(1)) * epsilon<Time> * epsilon<Time>);
  const Time beyond = trial.interval.direction * tick * static_cast<Time>(ticks);
  if (abs(beyond) > sqrt(epsilon<Time>) * remaining) return false;
  for (Index i = 0; i < trial.size; ++i) trial.other[i] = trial.y[i] + beyond * slope[i];
  if (!trial.is_finite(trial.other) || !trial.run.solve_algebraic(trial.t + beyond)) return false;
  trial.run.restart(trial.t + beyond, trial.t + beyond);
  return true;
}

/// A concentration that an equation divides by can reach its other root in one smooth step. After
/// the step from `other` to y, returns one that stops short of such a pole, or else zero.
template <class T, class Time = FloatOf<T>>
ODESTEP_OUTLINE Time step_before_pole(const Trial<T>& trial) {
  const T* const y0 = trial.other;
  T* const point = trial.work[0];
  T* const value = trial.work[1];
  for (Index i = 0; i < trial.size; ++i) {
    if (!(alignment(y0[i], trial.y[i]) < 0)) continue;
    const Time share = y0[i] / (y0[i] - trial.y[i]);
    for (Index k = 0; k < trial.size; ++k)
      point[k] = k == i ? 0 : y0[k] + share * (trial.y[k] - y0[k]);
    trial.run.right_side(trial.after(share - 1), point, value);
    const Time shorter = share * abs(trial.h) / 2;
    const bool has_pole = std::any_of(value, value + trial.size, [](T x) { return std::isinf(x); });
    if (has_pole && shorter >= shortest_step(trial.t)) return shorter;
  }
  return 0;
}

}  // namespace odestep::detail
