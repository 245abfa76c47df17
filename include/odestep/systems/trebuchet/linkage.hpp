// The trebuchet's moving parts as M(q) q'' = F, without the ground and the stops.
//
// The pivot is at (0, l3), and the throw goes towards +x. q = (alpha, beta, gamma): alpha is the
// long arm's angle from the upward vertical, counter-clockwise; beta and gamma are the openings of
// the sling and of the counterweight's link, 0 when folded along the beam towards the pivot. With
// u(x) = (-sin x, cos x), and seen from the pivot,
//
//   beam = lb u(alpha),   counterweight = l4 u(alpha + gamma) - l1 u(alpha),
//   projectile = l2 u(alpha) - l5 u(alpha - beta).
//
// After the release m = 0, beta is gone, and q = (alpha, gamma).
#pragma once

#include "../parameters.hpp"

namespace odestep::detail {

template <class T>
struct LinkageAngles {
  SinCos<T> alpha, beta, gamma;
  SinCos<T> sling;  ///< alpha - beta
  SinCos<T> link;   ///< alpha + gamma
};

/// N is the number of coordinates: 3, or 2 after the release.
template <int N, class P = double>
struct Linkage {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;
  const char* fault;  ///< Of the machine that these numbers came from.
  P m1, m, mb;
  P l1, l2, l3, l4, l5;
  P lb, Ib, g;

  // Products that every evaluation needs.
  P sling_inertia = m * l5 * l5;
  P link_inertia = m1 * l4 * l4;
  P total_inertia = Ib + m1 * l1 * l1 + m * l2 * l2 + sling_inertia + link_inertia;
  P sling_coupling = m * l2 * l5;
  P link_coupling = m1 * l1 * l4;
  P sling_torque = m * g * l5;
  P link_torque = m1 * g * l4;
  P beam_moment = m * l2 + mb * lb - m1 * l1;
  P sling_leverage = l2 / l5;
  P link_leverage = l1 / l4;
  P sling_gravity = g / l5;
  P link_gravity = g / l4;

  static constexpr Index size() { return N; }
  ODESTEP_HOST_DEVICE const char* check() const { return fault; }

  /// As (alpha, beta, gamma), or their rates.
  template <class Q>
  static ODESTEP_INLINE auto all_three(const Q& q) {
    return vec(q[0], N == 3 ? q[1] : ScalarOf<Q>(0), q[N - 1]);
  }

  template <class Q>
  static ODESTEP_INLINE auto angles(const Q& q) {
    const auto [s, c] = sincos(all_three(q));
    return LinkageAngles<ScalarOf<Q>>{{s[0], c[0]},
                                      {s[1], c[1]},
                                      {s[2], c[2]},
                                      {s[0] * c[1] - c[0] * s[1], c[0] * c[1] + s[0] * s[1]},
                                      {s[0] * c[2] + c[0] * s[2], c[0] * c[2] - s[0] * s[2]}};
  }

  template <class T>
  ODESTEP_INLINE Mat<T, N> mass_at(const LinkageAngles<T>& at) const {
    const T sling = as<T>(sling_inertia);
    const T link = as<T>(link_inertia);
    const T with_sling = as<T>(sling_coupling) * at.beta.cos;
    const T with_link = as<T>(link_coupling) * at.gamma.cos;
    Mat<T, N> matrix;
    matrix(0, 0) = as<T>(total_inertia) - 2 * (with_link + with_sling);
    matrix(0, N - 1) = matrix(N - 1, 0) = link - with_link;
    matrix(N - 1, N - 1) = link;
    if constexpr (N == 3) {
      matrix(0, 1) = matrix(1, 0) = with_sling - sling;
      matrix(1, 1) = sling;
      matrix(1, 2) = matrix(2, 1) = T(0);
    }
    return matrix;
  }

  ODESTEP_INLINE auto mass(const auto& q) const { return mass_at(angles(q)); }

  template <class Time, class Q, class V>
  ODESTEP_INLINE auto force(const Time&, const Q& q, const V& v) const {
    using T = ScalarOf<Q>;
    const auto at = angles(q);
    const auto rate = all_three(v);
    const T sling_weight = as<T>(sling_torque) * at.sling.sin;
    const T link_weight = as<T>(link_torque) * at.link.sin;
    const T sling_swirl = as<T>(sling_coupling) * at.beta.sin;
    const T link_swirl = as<T>(link_coupling) * at.gamma.sin;
    Vec<T, N> torque;
    torque[0] = as<T>(g * beam_moment) * at.alpha.sin - sling_weight + link_weight -
                link_swirl * rate[2] * (2 * rate[0] + rate[2]) -
                sling_swirl * rate[1] * (2 * rate[0] - rate[1]);
    if constexpr (N == 3) torque[1] = sling_swirl * rate[0] * rate[0] + sling_weight;
    torque[N - 1] = link_swirl * rate[0] * rate[0] + link_weight;
    return torque;
  }

  /// Heights count from the ground.
  template <class Q, class V>
  auto energy(const Q& q, const V& v) const {
    using T = ScalarOf<Q>;
    const auto at = angles(q);
    const Mat<T, 2, 4> points = positions_at(at);
    const Mat<T, N> matrix = mass_at(at);
    T total = as<T>(g) * (as<T>(m1) * points(1, 2) + as<T>(m) * points(1, 3) +
                          as<T>(mb) * (as<T>(l3) + as<T>(lb) * at.alpha.cos));
    for (Index j = 0; j < N; ++j) {
      for (Index i = 0; i < N; ++i) total += v[i] * matrix(i, j) * v[j] / 2;
    }
    return total;
  }

  /// Columns (x, y): the long arm's tip, the hinge on the short arm, the counterweight, and the
  /// projectile (after the release, the tip again).
  auto positions(const auto& q) const { return positions_at(angles(q)); }

  template <class T>
  ODESTEP_INLINE Mat<T, 2, 4> positions_at(const LinkageAngles<T>& at) const {
    Mat<T, 2, 4> points;
    const auto place = [&](Index k, const T& x, const T& y, const P& length,
                           const SinCos<T>& angle) {
      points(0, k) = x - as<T>(length) * angle.sin;
      points(1, k) = y + as<T>(length) * angle.cos;
    };
    place(0, T(0), T(as<T>(l3)), l2, at.alpha);
    place(1, T(0), T(as<T>(l3)), -l1, at.alpha);
    place(2, points(0, 1), points(1, 1), l4, at.link);
    place(3, points(0, 0), points(1, 0), N == 3 ? -l5 : P(0), at.sling);
    return points;
  }

  /// The projectile's (x, y, x', y'), which is a state of the flight.
  template <class Q, class V>
  ODESTEP_INLINE auto projectile(const Q& q, const V& v) const {
    using T = ScalarOf<Q>;
    const auto at = angles(q);
    const Mat<T, 2, 4> points = positions_at(at);
    const T tip = as<T>(l2) * v[0];
    const T pouch = as<T>(l5) * (v[0] - v[1]);
    return vec(points(0, 3), points(1, 3), pouch * at.sling.cos - tip * at.alpha.cos,
               pouch * at.sling.sin - tip * at.alpha.sin);
  }
};

}  // namespace odestep::detail
