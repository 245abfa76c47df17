// The size of an adaptive run's first step. Hairer, Norsett and Wanner's rule (II.4) needs a unit
// for each component, and takes the time scale to be near 1. This one finds the time scale from
// each component's own y, y' and y'', the last by a small Euler step.
#pragma once

#include "step_size.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

template <class T>
struct InitialStep {
  using Time = FloatOf<T>;

  Index size;
  const T* y;
  const T* slope;
  const Time* rtol;
  const Time* atol;  ///< Null where floors take its place.
  int error_order;
  bool is_implicit;
  Time longest;
  bool has_max_step;
  Time shortest;  ///< That the clock can take.

  /// `probed` is the slope after the Euler step h.
  ODESTEP_COLD ODESTEP_HOST_DEVICE Time choose(Time h, const T* probed) const {
    Time rate = 0;  // in units of 1 / h
    Time rate_from_zero = 0;
    Time least_rtol = 1;
    bool moves = false;
    for (Index i = 0; i < size; ++i) {
      const Time bend = h * abs(probed[i] - slope[i]);
      if (!isfinite(bend)) return h;
      const Time scale = abs(y[i]) + (atol != nullptr ? atol[i] / rtol[i] : Time(0));
      // A load that rises from zero may have done so for a few ticks, which is no time scale.
      const bool is_nil = abs(slope[i]) <= abs(probed[i] - slope[i]) / h * (1024 * shortest);
      const Time motion = (is_nil ? Time(0) : h * abs(slope[i])) + sqrt(scale) * sqrt(bend);
      Time& fastest = scale > 0 ? rate : rate_from_zero;
      if (motion > 0) fastest = max(fastest, bend / motion);
      moves |= motion > 0;
      least_rtol = min(least_rtol, rtol[i]);
    }
    // At rest there is no time scale to find, and max_step keeps a later start from being missed.
    if (!moves && has_max_step && atol != nullptr) return longest;
    // A slope that only passes through zero has no time scale, and a long explicit step is
    // harmless.
    if (rate > 0 && !is_implicit) rate_from_zero = min(rate_from_zero, 4096 * rate);
    rate = max(rate, rate_from_zero);
    const double share = rough_exp2(rough_log2(static_cast<double>(least_rtol)) / error_order);
    return static_cast<Time>(share) * (rate * longest > h ? h / rate : longest);
  }
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
