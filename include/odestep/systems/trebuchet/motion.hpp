// The linkage's accelerations and forces while some of its contacts are held: the projectile on the
// ground, and the sling or the link against the beam, where its opening is 0 or 2 pi.
#pragma once

#include <array>

#include "linkage.hpp"

namespace odestep {

/// The forces within a trebuchet, in newtons.
template <class T = double>
struct TrebuchetLoads {
  T sling_tension;  ///< Negative where a real sling would go slack.
  Vec<T, 2> axle;   ///< Of the frame on the beam.
  T ground;         ///< Of the ground on the projectile.
};

namespace detail {

enum Contact { on_ground, sling_on_beam, link_on_beam, contact_count };
using ContactMarks = std::array<bool, contact_count>;

/// The sling's or the link's equation: its opening accelerates by own - share alpha''.
template <class T>
struct Hanging {
  T own;
  T share;
};

/// The projectile's height has the gradient `normal`, and accelerates by `drift` when q'' = 0.
template <class T, int N>
struct GroundContact {
  template <class P, class V>
  ODESTEP_INLINE GroundContact(const Linkage<N, P>& p, const LinkageAngles<T>& at, const V& v) {
    const T whirl = v[0] - v[1];
    normal[0] = p.l5 * at.sling.sin - p.l2 * at.alpha.sin;
    normal[1] = -p.l5 * at.sling.sin;
    normal[N - 1] = 0;
    drift = p.l5 * at.sling.cos * whirl * whirl - p.l2 * at.alpha.cos * v[0] * v[0];
  }

  Vec<T, N> normal;
  T drift;
};

template <class T, int N>
struct Motion {
  Vec<T, N> a;
  /// For contacts that are held: the ground's force, and each stop's torque on its opening.
  std::array<T, contact_count> reactions;
};

/// Solves the linkage's M a = F in closed form. With the hanging parts eliminated, the beam obeys
/// inertia alpha'' = torque, and that inertia is a sum in which nothing cancels.
template <class T, int N, class P, class V>
ODESTEP_INLINE Motion<T, N> motion_of(const Linkage<N, P>& p, const ContactMarks& held,
                                      const LinkageAngles<T>& at, const V& rates) {
  const auto v = p.all_three(rates);
  const T spin = v[0] * v[0];
  const T link_rate = v[0] + v[2];
  const Hanging<T> link{(p.link_leverage * at.gamma.sin) * spin + p.link_gravity * at.link.sin,
                        1 - p.link_leverage * at.gamma.cos};
  T inertia = p.Ib + (p.m1 * p.l1 * p.l1) * (at.gamma.sin * at.gamma.sin);
  T torque = (p.g * p.beam_moment) * at.alpha.sin -
             (p.link_coupling * at.gamma.sin) * (link_rate * link_rate) +
             (p.link_coupling * at.gamma.cos) * link.own;
  Hanging<T> sling{0, 0};
  if constexpr (N == 3) {
    const T sling_rate = v[0] - v[1];
    sling = {(p.sling_leverage * at.beta.sin) * spin + p.sling_gravity * at.sling.sin,
             p.sling_leverage * at.beta.cos - 1};
    inertia += (p.m * p.l2 * p.l2) * (at.beta.sin * at.beta.sin);
    torque += (p.sling_coupling * at.beta.sin) * (sling_rate * sling_rate) -
              (p.sling_coupling * at.beta.cos) * sling.own;
  }

  // A part that rests on the beam turns with it.
  const auto carry = [&](const Hanging<T>& part, const P& own_inertia) ODESTEP_INLINE_LAMBDA {
    inertia += own_inertia * part.share * part.share;
    torque += own_inertia * part.share * part.own;
  };
  if (held[sling_on_beam]) [[unlikely]]
    carry(sling, p.sling_inertia);
  if (held[link_on_beam]) [[unlikely]]
    carry(link, p.link_inertia);

  Motion<T, N> now{{}, {}};
  T beam;
  if (N == 3 && held[on_ground]) {
    // With the ground's support s, inertia alpha'' - lever s = torque, and the projectile's height
    // accelerates by lever alpha'' + give s + gain = 0.
    const auto [normal, drift] = GroundContact<T, N>(p, at, rates);
    const T swing = held[sling_on_beam] ? T(0) : normal[1];
    const T response = normal[1] / p.sling_inertia;
    const T lever = normal[0] - swing * sling.share;
    const T give = swing * response;
    const T gain = swing * sling.own + drift;
    const T inverse = 1 / (inertia * give + lever * lever);
    beam = (give * torque - lever * gain) * inverse;
    now.reactions[on_ground] = -(inertia * gain + lever * torque) * inverse;
    sling.own += response * now.reactions[on_ground];
  } else {
    beam = torque * (1 / inertia);
  }

  const auto follow = [&](const auto& part, const P& moment, Contact stop) ODESTEP_INLINE_LAMBDA {
    const T free = part.own - part.share * beam;
    now.reactions[stop] = -moment * free;
    return held[stop] ? T(0) : free;
  };
  now.a[0] = beam;
  if constexpr (N == 3) now.a[1] = follow(sling, p.sling_inertia, sling_on_beam);
  now.a[N - 1] = follow(link, p.link_inertia, link_on_beam);
  return now;
}

template <class T, int N, class V>
ODESTEP_INLINE TrebuchetLoads<T> loads_of(const Linkage<N>& p, const ContactMarks& held,
                                          const LinkageAngles<T>& at, const V& rates) {
  const Motion<T, N> now = motion_of(p, held, at, rates);
  const auto v = p.all_three(rates);
  const auto a = p.all_three(now.a);
  const T whirl = v[0] - v[1];
  const T support = now.reactions[on_ground];
  T axle_x = 0;
  T axle_y = (p.m1 + p.mb + p.m) * p.g - support;
  // Adds the rate of momentum of a first moment of mass m along u(x), from x' = w and x'' = dw.
  const auto add = [&](double m, const auto& x, const T& w, const T& dw) ODESTEP_INLINE_LAMBDA {
    axle_x += m * (w * w * x.sin - dw * x.cos);
    axle_y -= m * (w * w * x.cos + dw * x.sin);
  };
  add(p.beam_moment, at.alpha, v[0], a[0]);
  add(p.m1 * p.l4, at.link, v[0] + v[2], a[0] + a[2]);
  add(-p.m * p.l5, at.sling, whirl, a[0] - a[1]);
  const T outward = p.l5 * whirl * whirl - p.l2 * (v[0] * v[0] * at.beta.cos + a[0] * at.beta.sin);
  return {p.m * outward + (p.m * p.g - support) * at.sling.cos, vec(axle_x, axle_y), support};
}

}  // namespace detail
}  // namespace odestep
