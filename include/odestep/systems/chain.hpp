// Equal masses in a row, joined by equal springs.
#pragma once

#include "parameters.hpp"

namespace odestep {

/// Whether a spring ties the first and the last mass to a wall.
enum class ChainEnds { fixed_fixed, fixed_free, free_free };

/// m q_i'' = k (q_{i+1} - 2 q_i + q_{i-1}), for as many masses as the state has.
template <class P = double>
struct Chain {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;
  static constexpr bool separable = true;
  P m = 1;  ///< kg
  P k = 1;  ///< N/m
  ChainEnds ends = ChainEnds::fixed_fixed;

  /// Why the parameters are refused, or null.
  ODESTEP_HOST_DEVICE const char* check() const {
    if (!detail::is_positive(m)) return "the mass m must be positive and finite";
    return detail::is_positive(k) ? nullptr : "the stiffness k must be positive and finite";
  }

  /// Fills its fourth argument with q''.
  template <class Time, class T, int N>
  ODESTEP_HOST_DEVICE void acceleration(const Time&, const Vec<T, N>& q, const Vec<T, N>&,
                                        Vec<T, N>& a) const {
    const auto rate = detail::as<T>(k / m);
    const Index last = q.size() - 1;
    for (Index i = 1; i < last; ++i) a[i] = rate * ((q[i + 1] - q[i]) - (q[i] - q[i - 1]));
    a[0] = rate * (stretch(q, 1) - stretch(q, 0));
    a[last] = rate * (stretch(q, last + 1) - stretch(q, last));
  }

  /// Kinetic plus potential; zero at rest at q = 0.
  template <class Q, class V>
  auto energy(const Q& q, const V& v) const {
    using T = detail::ScalarOf<Q>;
    T twice = 0;
    for (Index i = 0; i < v.size(); ++i) twice += detail::as<T>(m) * v[i] * v[i];
    for (Index i = 0; i <= q.size(); ++i) twice += detail::as<T>(k) * stretch(q, i) * stretch(q, i);
    return twice / 2;
  }

  /// One column (x, y) per mass. At rest they are a metre apart, and the first is at x = 1.
  template <class Q>
  auto positions(const Q& q) const {
    using T = detail::ScalarOf<Q>;
    Mat<T, 2, detail::size_of<Q>> points(2, q.size());
    for (Index i = 0; i < q.size(); ++i) points.col(i) = vec(T(i + 1) + q[i], 0);
    return points;
  }

 private:
  /// Of the spring to the left of mass i. A free end has none.
  template <class Q>
  ODESTEP_INLINE detail::ScalarOf<Q> stretch(const Q& q, Index i) const {
    using T = detail::ScalarOf<Q>;
    if (i == 0) return ends == ChainEnds::free_free ? T(0) : q[0];
    if (i == q.size()) return ends == ChainEnds::fixed_fixed ? -q[i - 1] : T(0);
    return q[i] - q[i - 1];
  }
};

}  // namespace odestep
