// Two first-order systems that show what a method does to a rotation and to a decay.
#pragma once

#include "parameters.hpp"

namespace odestep {

/// y' = (-y[1], y[0]), a rotation at one radian per unit of time.
struct Circle {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;

  /// The number of components of y.
  static constexpr Index size() { return 2; }

  /// Fills dydt with y'.
  template <class Time, class T, int N>
  ODESTEP_INLINE void operator()(const Time&, const Vec<T, N>& y, Vec<T, N>& dydt) const {
    dydt[0] = -y[1];
    dydt[1] = y[0];
  }
};

/// y' = (-k y[0], 1): a decay, with the time beside it.
template <class P = double>
struct Decay {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;
  P k = 1;

  /// The number of components of y.
  static constexpr Index size() { return 2; }

  /// Why the parameters are refused, or null.
  ODESTEP_HOST_DEVICE const char* check() const {
    return detail::are_finite(k) ? nullptr : "k must be finite";
  }

  /// Fills dydt with y'.
  template <class Time, class T, int N>
  ODESTEP_INLINE void operator()(const Time&, const Vec<T, N>& y, Vec<T, N>& dydt) const {
    dydt[0] = detail::as<T>(-k) * y[0];
    dydt[1] = T(1);
  }
};

}  // namespace odestep
