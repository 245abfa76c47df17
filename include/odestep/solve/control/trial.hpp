// Where an adaptive run stands, and the step that it has just tried or is about to try.
#pragma once

#include <array>
#include <cstdint>

#include "any_integrator.hpp"
#include "floors.hpp"

namespace odestep::detail {

template <class T>
struct Trial {
  using Time = FloatOf<T>;

  AnyIntegrator<T>& run;
  const Interval<Time>& interval;
  Time t;
  Time h;  ///< With its sign.
  Index size;
  const T* y;
  T* other;  ///< As in Run.
  const Time* rtol;
  const Time* atol;
  Index floored;  ///< How many components, from the first, have floors.
  struct {
    const Time* peak;
    Time* onset;
    Time* rounding;
    Time* rounding_share;
    Time* stairs;  ///< How far rounding makes the right side jump, where it does so only seldom.
    Time* underflowed;  ///< 1 for a component that has no digits left, and otherwise 0.
  } floors;
  std::array<T*, 6> work;
  bool is_implicit;
  bool has_algebraic_equations;
  int error_order;
  std::int64_t attempts;
  std::int64_t max_steps;
  Time max_step;

  /// The time after this many steps, but within the interval.
  Time after(Time steps) const {
    const Time time = t + steps * h;
    return interval.direction > 0 ? min(max(time, interval.first), interval.last)
                                  : max(min(time, interval.first), interval.last);
  }

  Time tolerance(Index i, const T* y1) const {
    return atol[i] + rtol[i] * max(abs(y[i]), abs(y1[i]));
  }

  bool is_finite(const T* x) const {
    bool finite = true;
    for (Index i = 0; i < size; ++i) finite &= detail::is_finite(x[i]);
    return finite;
  }

  /// Whether y1 is finite, and not just y.
  bool has_moved_to(const T* y1) const {
    bool has_moved = false;
    for (Index i = 0; i < size; ++i) has_moved |= y1[i] != y[i];
    return has_moved && is_finite(y1);
  }
};

/// Positive where two numbers point the same way. It cannot underflow as their product could.
template <class T>
RealOf<T> alignment(const T& a, const T& b) {
  return a == T(0) ? RealOf<T>(0) : real_part(conjugate(a / abs(a)) * b);
}

}  // namespace odestep::detail
