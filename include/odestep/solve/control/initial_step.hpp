// The size of an adaptive run's first step, from y, y' and the change of y' over a small Euler
// step.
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
  Time shortest;
  Time remaining;
  Time max_step;

  /// The size of the Euler step; zero if the clock has no room for one.
  ODESTEP_COLD ODESTEP_HOST_DEVICE Time probe() const {
    if (atol == nullptr) {
      const Time h = max(longest() * sqrt(epsilon<Time>) * 64, 4 * shortest);
      return h < remaining ? h : 0;
    }
    const Time h = min(min(time_scale() / 100, remaining / 2), max_step);
    return h > shortest ? h : 0;
  }

  /// `change` is that of the slope over the Euler step h.
  ODESTEP_COLD ODESTEP_HOST_DEVICE Time choose(Time h, const T* change) const {
    return max(atol == nullptr ? without_units(h, change) : by_tolerances(h, change), shortest);
  }

 private:
  ODESTEP_COLD ODESTEP_HOST_DEVICE Time norm(const T* x) const {
    Time sum = 0;
    for (Index i = 0; i < size; ++i) sum += squared_size(x[i] / (atol[i] + rtol[i] * abs(y[i])));
    return sqrt(sum / static_cast<Time>(size));
  }

  ODESTEP_HOST_DEVICE bool is_informative() const {
    return min(norm(y), norm(slope)) > Time(1e-5L);
  }
  ODESTEP_HOST_DEVICE Time time_scale() const {
    return is_informative() ? norm(y) / norm(slope) : Time(1e-4L);
  }
  ODESTEP_HOST_DEVICE Time longest() const {
    const bool has_end = remaining < std::numeric_limits<Time>::max() / 4;
    return min(has_end ? remaining : Time(1), max_step);
  }
  ODESTEP_HOST_DEVICE Time root(Time x) const {
    return static_cast<Time>(rough_exp2(rough_log2(static_cast<double>(x)) / error_order));
  }

  /// Hairer, Norsett and Wanner's rule (II.4).
  ODESTEP_COLD ODESTEP_HOST_DEVICE Time by_tolerances(Time h, const T* change) const {
    const Time curvature = norm(change) / h;
    if (!isfinite(curvature)) return h;
    const Time rate = max(norm(slope), curvature);
    if (rate == 0 && isfinite(max_step)) return max_step;
    // That rule takes the time scale to be near 1. Where it is far shorter, a step of one whole
    // time scale would be left to an error estimate that means nothing there.
    const Time share = is_informative() ? root(1 / max(norm(y), Time(1))) : Time(1);
    return min(share * time_scale(), root(1 / (100 * rate)));
  }

  /// This one finds the time scale from each component's own y, y' and y''.
  ODESTEP_COLD ODESTEP_HOST_DEVICE Time without_units(Time h, const T* change) const {
    Time rate = 0;  // in units of 1 / h
    Time rate_from_zero = 0;
    Time least_rtol = 1;
    for (Index i = 0; i < size; ++i) {
      const Time bend = h * abs(change[i]);
      if (!isfinite(bend)) return h;
      const Time motion = h * abs(slope[i]) + sqrt(abs(y[i])) * sqrt(bend);
      Time& fastest = abs(y[i]) > 0 ? rate : rate_from_zero;
      if (motion > 0) fastest = max(fastest, bend / motion);
      least_rtol = min(least_rtol, rtol[i]);
    }
    // A slope that only passes through zero has no time scale, and a long explicit step is
    // harmless.
    if (rate > 0 && !is_implicit) rate_from_zero = min(rate_from_zero, 4096 * rate);
    rate = max(rate, rate_from_zero);
    return root(least_rtol) * (rate * longest() > h ? h / rate : longest());
  }
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
