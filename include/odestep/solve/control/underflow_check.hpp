// Ends a run in which a component has underflowed, and then grows out of what rounding left of it.
#pragma once

#include "trial.hpp"

namespace odestep::detail {

inline constexpr Failure regrows_from_underflow{
    Status::non_finite,
    "a component has fallen below the range of its number type, and now grows again; use a wider "
    "type, or solve for its logarithm"};

/// After a step. Returns whether some component has no digits left.
template <class T>
ODESTEP_COLD bool mark_underflows(const Trial<T>& trial) {
  bool found = false;
  for (Index i = 0; i < trial.floored; ++i) {
    const FloatOf<T> size = abs(trial.y[i]);
    const bool is_lost = size > 0 && (trial.floors.underflowed[i] > 0 ||
                                      has_underflowed(size, trial.floors.peak[i]));
    trial.floors.underflowed[i] = is_lost ? 1 : 0;
    found |= is_lost;
  }
  return found;
}

template <class T>
ODESTEP_COLD Failure check_regrowth(const Trial<T>& trial) {
  const T* const y = trial.y;
  FloatOf<T>* const lost = trial.floors.underflowed;
  const auto is_back = [&](Index i) {
    return lost[i] > 0 && abs(y[i]) > clear_of_underflow<FloatOf<T>>;
  };
  bool has_returned = false;
  for (Index i = 0; i < trial.floored; ++i) has_returned |= is_back(i);
  if (!has_returned) return {};

  // What the others drive owes nothing to its past, and may drive the next in turn.
  T* const point = trial.work[0];
  T* const slope = trial.work[1];
  T* const driven = trial.work[2];
  trial.run.right_side(trial.after(0), y, slope);
  for (bool found = true; found;) {
    for (Index i = 0; i < trial.size; ++i)
      point[i] = i < trial.floored && lost[i] > 0 ? T(0) : y[i];
    trial.run.right_side(trial.after(0), point, driven);
    found = false;
    for (Index i = 0; i < trial.floored; ++i) {
      if (lost[i] == 0 || 1024 * abs(driven[i]) <= abs(slope[i])) continue;
      lost[i] = 0;
      found = true;
    }
  }
  for (Index i = 0; i < trial.floored; ++i) {
    if (is_back(i) && slope[i] != T(0)) return regrows_from_underflow;
  }
  return {};
}

}  // namespace odestep::detail
