// Oscillators with one coordinate. Energies are per unit mass, and the body sits at (q, 0).
// P is the parameters' scalar; the state's is each function's own template argument.
#pragma once

#include "parameters.hpp"

namespace odestep {

namespace detail {

/// f cos(Omega t). An unforced model skips the cosine, unless f has derivatives.
template <class T, class P, class Time>
ODESTEP_INLINE T forcing(const P& f, const P& Omega, const Time& t) {
  if constexpr (!requires { f.slopes; }) {
    if (detail::all_lanes(f == 0)) return T(0);
  }
  return as<T>(f) * sincos(as<T>(Omega) * t).cos;
}

}  // namespace detail

/// q'' + 2 zeta omega0 q' + omega0^2 q = f cos(Omega t).
template <class P = double>
struct Oscillator {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;
  P omega0 = 1;  ///< The natural frequency, rad/s.
  P zeta = 0;    ///< The damping ratio.
  P f = 0;       ///< The force's amplitude, per unit mass.
  P Omega = 0;   ///< The force's frequency, rad/s.

  /// The number of coordinates in q.
  static constexpr Index size() { return 1; }

  /// Why the parameters are refused, or null.
  ODESTEP_HOST_DEVICE const char* check() const {
    return detail::are_finite(omega0, zeta, f, Omega) ? nullptr
                                                      : "omega0, zeta, f and Omega must be finite";
  }

  /// Fills its fourth argument with q''.
  template <class Time, class T, int N>
  ODESTEP_INLINE void acceleration(const Time& t, const Vec<T, N>& q, const Vec<T, N>& v,
                                   Vec<T, N>& a) const {
    using detail::as;
    a[0] = detail::forcing<T>(f, Omega, t) - as<T>(omega0 * omega0) * q[0] -
           as<T>(2 * zeta * omega0) * v[0];
  }

  /// Per unit mass; zero at rest at q = 0.
  template <class Q, class V>
  auto energy(const Q& q, const V& v) const {
    return (v[0] * v[0] + detail::as<detail::ScalarOf<Q>>(omega0 * omega0) * q[0] * q[0]) / 2;
  }

  /// The column (q, 0).
  auto positions(const auto& q) const { return vec(q[0], 0); }
};

/// The free Duffing oscillator, q'' = -omega0^2 q (1 + a q^2). It softens where a < 0.
template <class P = double>
struct Duffing {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;
  static constexpr bool separable = true;
  P omega0 = 1;  ///< The natural frequency, rad/s.
  P a = 0;

  /// The number of coordinates in q.
  static constexpr Index size() { return 1; }

  /// Why the parameters are refused, or null.
  ODESTEP_HOST_DEVICE const char* check() const {
    return detail::are_finite(omega0, a) ? nullptr : "omega0 and a must be finite";
  }

  /// Fills its fourth argument with q''.
  template <class Time, class T, int N>
  ODESTEP_INLINE void acceleration(const Time&, const Vec<T, N>& q, const Vec<T, N>&,
                                   Vec<T, N>& out) const {
    using detail::as;
    out[0] = (as<T>(-omega0 * omega0) * q[0]) * (T(1) + as<T>(a) * (q[0] * q[0]));
  }

  /// Per unit mass; zero at rest at q = 0.
  template <class Q, class V>
  auto energy(const Q& q, const V& v) const {
    using T = detail::ScalarOf<Q>;
    const T square = q[0] * q[0];
    return (v[0] * v[0] +
            detail::as<T>(omega0 * omega0) * square * (1 + detail::as<T>(a) * square / 2)) /
           2;
  }

  /// The column (q, 0).
  auto positions(const auto& q) const { return vec(q[0], 0); }
};

/// q'' + delta q' + k1 q + k3 q^3 = f cos(Omega t). It has two wells where k1 < 0 < k3.
template <class P = double>
struct ForcedDuffing {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;
  P delta = 0;
  P k1 = -1;
  P k3 = 1;
  P f = 0;      ///< The force's amplitude, per unit mass.
  P Omega = 0;  ///< The force's frequency, rad/s.

  /// The number of coordinates in q.
  static constexpr Index size() { return 1; }

  /// Why the parameters are refused, or null.
  ODESTEP_HOST_DEVICE const char* check() const {
    return detail::are_finite(delta, k1, k3, f, Omega)
               ? nullptr
               : "delta, k1, k3, f and Omega must be finite";
  }

  /// Fills its fourth argument with q''.
  template <class Time, class T, int N>
  ODESTEP_INLINE void acceleration(const Time& t, const Vec<T, N>& q, const Vec<T, N>& v,
                                   Vec<T, N>& a) const {
    using detail::as;
    const T stiffness = as<T>(k1) + as<T>(k3) * (q[0] * q[0]);
    a[0] = (detail::forcing<T>(f, Omega, t) - stiffness * q[0]) - as<T>(delta) * v[0];
  }

  /// Per unit mass; zero at rest at q = 0.
  template <class Q, class V>
  auto energy(const Q& q, const V& v) const {
    using T = detail::ScalarOf<Q>;
    const T square = q[0] * q[0];
    return (v[0] * v[0] + square * (detail::as<T>(k1) + detail::as<T>(k3) * square / 2)) / 2;
  }

  /// The column (q, 0).
  auto positions(const auto& q) const { return vec(q[0], 0); }
};

}  // namespace odestep
