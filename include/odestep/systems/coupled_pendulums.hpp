// Simple pendulums side by side, each joined to the next by a spring.
#pragma once

#include "parameters.hpp"

namespace odestep {

/// Simple pendulums in a row, joined by springs.
/// q_i is rod i's angle from the downward vertical, and its pivot is at (i d, 0). A spring has no
/// direction when its ends meet, which d > 2 b rules out.
template <int Size = Dynamic, class P = double>
struct CoupledPendulums {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;
  static constexpr bool separable = true;
  Vec<P, Size> m = Vec<P, Size>::Ones(Size == Dynamic ? 0 : Size);  ///< kg
  Vec<P, Size> l = Vec<P, Size>::Ones(m.size());                    ///< m
  P g = 9.81;                                                       ///< m/s^2
  P k = 1;  ///< Each spring's stiffness, N/m.
  P b = 1;  ///< From a pivot to where the springs are fixed on its rod, m.
  P d = 3;  ///< Between pivots, and each spring's rest length, m.

  /// The number of pendulums.
  ODESTEP_INLINE Index size() const { return m.size(); }

  /// Why the parameters are refused, or null.
  ODESTEP_HOST_DEVICE const char* check() const {
    using math::all;
    if (const char* reason = detail::check_links(m, l, g)) return reason;
    if (!detail::is_positive(b)) return "the length b must be positive and finite";
    if (!detail::is_positive(d)) return "the length d must be positive and finite";
    return all(k >= 0) && detail::are_finite(k) ? nullptr : "k must be finite and not negative";
  }

  /// @private
  template <class T>
  ODESTEP_HOST_DEVICE math::SinCos<Vec<T, Size>> workspace() const {
    const auto unset = detail::unset_vector<Vec<T, Size>>(size());
    return {unset, unset};
  }

  /// Fills its fourth argument with q''.
  template <class Time, class T, int N>
  ODESTEP_HOST_DEVICE void acceleration(const Time&, const Vec<T, N>& q, const Vec<T, N>&,
                                        Vec<T, N>& a, math::SinCos<Vec<T, Size>>& work) const {
    using detail::as;
    using math::sqrt;
    auto& s = work.sin;
    auto& c = work.cos;
    detail::for_each_index<Size>(0, size(), [&](Index i) { s[i] = q[i]; });
    math::sincos(s, s, c);
    T left_x = 0;  // b times the pull of the spring on the left
    T left_y = 0;
    detail::for_each_index<Size>(0, size(), [&](Index i) ODESTEP_INLINE_LAMBDA {
      T right_x = 0;
      T right_y = 0;
      if (i + 1 < size()) {
        const T widening = as<T>(b) * (s[i + 1] - s[i]);
        const T x = as<T>(d) + widening;
        const T y = as<T>(b) * (c[i] - c[i + 1]);
        // 1 - d / length, in a form that keeps its digits for the tiny angles ahead of a wave.
        const T squared = x * x + y * y;
        const T excess = widening * (x + as<T>(d)) + y * y;
        const T pull = as<T>(k * b) * excess / (squared + as<T>(d) * sqrt(squared));
        right_x = pull * x;
        right_y = pull * y;
      }
      const T torque =
          (right_x - left_x) * c[i] + (right_y - left_y - as<T>(m[i] * g * l[i])) * s[i];
      a[i] = torque / as<T>(m[i] * l[i] * l[i]);
      left_x = right_x;
      left_y = right_y;
    });
  }

  /// Zero when all hang at rest.
  template <class Q, class V>
  auto energy(const Q& q, const V& v) const {
    using T = detail::ScalarOf<Q>;
    using detail::as;
    using math::sincos, math::sqrt;
    if (q.size() != size() || v.size() != size() || l.size() != size())
      return detail::not_a_number<T>();
    T total = 0;
    for (Index i = 0; i < size(); ++i) {
      total += as<T>(m[i] * l[i]) * (as<T>(l[i]) * v[i] * v[i] / 2 + as<T>(g) * detail::rise(q[i]));
      if (i == 0) continue;
      const auto left = sincos(q[i - 1]);
      const auto right = sincos(q[i]);
      const T x = as<T>(d) + as<T>(b) * (right.sin - left.sin);
      const T y = as<T>(b) * (left.cos - right.cos);
      const T stretch = sqrt(x * x + y * y) - as<T>(d);
      total += as<T>(k) * stretch * stretch / 2;
    }
    return total;
  }

  /// One column (x, y) per bob.
  template <class Q>
  auto positions(const Q& q) const {
    using T = detail::ScalarOf<Q>;
    using detail::as;
    using math::sincos;
    Mat<T, 2, Size> points(2, l.size());
    points.fill(detail::not_a_number<T>());
    for (Index i = 0; q.size() == l.size() && i < l.size(); ++i) {
      const auto rod = sincos(q[i]);
      points.col(i) = vec(T(i) * as<T>(d) + as<T>(l[i]) * rod.sin, -as<T>(l[i]) * rod.cos);
    }
    return points;
  }
};

}  // namespace odestep
