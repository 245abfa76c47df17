// A double pendulum of equal links at small angles, under a force that drives its slow mode alone:
//
//   m l^2 [2 1; 1 1] q'' + m g l [2 0; 0 1] q = F0 l sin(Omega t) (1, 1 / sqrt 2)
#pragma once

#include <numbers>

#include "parameters.hpp"

namespace odestep {

/// Two equal links at small angles, with a harmonic force that drives the slow mode alone.
template <class P = double>
struct LinearDoublePendulum {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;
  P m = 1;      ///< kg
  P l = 1;      ///< m
  P g = 9.81;   ///< m/s^2
  P F0 = 0;     ///< N
  P Omega = 0;  ///< rad/s

  /// The number of coordinates in q.
  static constexpr Index size() { return 2; }

  /// Why the parameters are refused, or null.
  ODESTEP_HOST_DEVICE const char* check() const {
    if (!detail::is_positive(m)) return "the mass m must be positive and finite";
    if (!detail::is_positive(l)) return "the length l must be positive and finite";
    return detail::are_finite(g, F0, Omega) ? nullptr : "g, F0 and Omega must be finite";
  }

  /// Fills in M = m l^2 [2 1; 1 1].
  template <class T, int N>
  ODESTEP_INLINE void mass(const Vec<T, N>&, Mat<T, N>& matrix) const {
    matrix(0, 1) = matrix(1, 0) = matrix(1, 1) = T(detail::as<T>(m * l * l));
    matrix(0, 0) = 2 * matrix(1, 1);
  }

  /// Fills in the torques of gravity and of the drive.
  template <class Time, class T, int N>
  ODESTEP_INLINE void force(const Time& t, const Vec<T, N>& q, const Vec<T, N>&,
                            Vec<T, N>& out) const {
    using detail::as;
    using math::sincos;
    const T drive = as<T>(F0 * l) * sincos(as<T>(Omega) * t).sin;
    out[0] = drive - as<T>(2 * m * g * l) * q[0];
    out[1] = drive / std::numbers::sqrt2_v<detail::FloatOf<T>> - as<T>(m * g * l) * q[1];
  }

  /// Kinetic plus potential; zero at rest at q = 0.
  template <class Q, class V>
  auto energy(const Q& q, const V& v) const {
    using T = detail::ScalarOf<Q>;
    const T tip = v[0] + v[1];
    return (detail::as<T>(m * l * l) * (v[0] * v[0] + tip * tip) +
            detail::as<T>(m * g * l) * (2 * q[0] * q[0] + q[1] * q[1])) /
           2;
  }

  /// One column (x, y) per mass, with y up.
  template <class Q>
  auto positions(const Q& q) const {
    using T = detail::ScalarOf<Q>;
    using namespace math;
    Mat<T, 2, 2> points;
    points.col(0) = detail::as<T>(l) * vec(sin(q[0]), -cos(q[0]));
    points.col(1) = points.col(0) + detail::as<T>(l) * vec(sin(q[1]), -cos(q[1]));
    return points;
  }
};

}  // namespace odestep
