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

/// Solves M a = F. Only the beam is coupled to the other parts, so they are eliminated side by
/// side. A part that rests on the beam has no acceleration of its own, as if its mass were
/// infinite.
template <class T, int N>
class LinkageSolver {
 public:
  ODESTEP_INLINE LinkageSolver(const Mat<T, N>& mass, const ContactMarks& held) {
    T pivot = mass(0, 0);
    ODESTEP_UNROLL for (int i = 1; i < N; ++i) {
      inverse_[i] = (held[i == N - 1 ? link_on_beam : sling_on_beam] ? 0 : 1) / mass(i, i);
      share_[i] = mass(0, i) * inverse_[i];
      pivot -= share_[i] * mass(0, i);
    }
    inverse_[0] = select(pivot > 0, 1 / pivot, not_a_number<T>());
  }

  ODESTEP_INLINE Vec<T, N> solve(const Vec<T, N>& force) const {
    T beam = force[0];
    ODESTEP_UNROLL for (int i = 1; i < N; ++i) beam -= share_[i] * force[i];
    Vec<T, N> a;
    a[0] = beam * inverse_[0];
    ODESTEP_UNROLL for (int i = 1; i < N; ++i) a[i] = force[i] * inverse_[i] - share_[i] * a[0];
    return a;
  }

 private:
  std::array<T, N> inverse_{};
  std::array<T, N> share_{};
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

template <class T, int N, class P, class V>
ODESTEP_INLINE Motion<T, N> motion_of(const Linkage<N, P>& linkage, const ContactMarks& held,
                                      const LinkageAngles<T>& at, const V& v) {
  const Mat<T, N> matrix = linkage.mass_at(at);
  const LinkageSolver<T, N> mass(matrix, held);
  Vec<T, N> force = linkage.force_at(at, v);
  Motion<T, N> now{mass.solve(force), {}};
  if (N == 3 && held[on_ground]) {
    const auto [normal, drift] = GroundContact<T, N>(linkage, at, v);
    const Vec<T, N> response = mass.solve(normal);
    const T support = -(normal[0] * now.a[0] + normal[1] * now.a[1] + drift) /
                      (normal[0] * response[0] + normal[1] * response[1]);
    ODESTEP_UNROLL for (int i = 0; i < N; ++i) now.a[i] += support * response[i];
    force[1] += support * normal[1];
    now.reactions[on_ground] = support;
  }
  now.reactions[sling_on_beam] = matrix(1, 0) * now.a[0] - force[1];
  now.reactions[link_on_beam] = matrix(N - 1, 0) * now.a[0] - force[N - 1];
  return now;
}

template <class T, int N, class V>
ODESTEP_INLINE TrebuchetLoads<T> loads_of(const Linkage<N>& p, const ContactMarks& held,
                                          const LinkageAngles<T>& at, const V& rates) {
  const Motion<T, N> now = motion_of(p, held, at, rates);
  const auto v = p.all_three(rates);
  const auto a = p.all_three(now.a);
  const T whirl = v[0] - v[1];
  const T ground = now.reactions[on_ground];
  T axle_x = 0;
  T axle_y = (p.m1 + p.mb + p.m) * p.g - ground;
  // Adds the rate of momentum of a first moment of mass along u(x), from x' and x''.
  const auto add = [&](double moment, const SinCos<T>& x, const T& rate, const T& gain)
                       ODESTEP_INLINE_LAMBDA {
                         axle_x += moment * (rate * rate * x.sin - gain * x.cos);
                         axle_y -= moment * (rate * rate * x.cos + gain * x.sin);
                       };
  add(p.beam_moment, at.alpha, v[0], a[0]);
  add(p.m1 * p.l4, at.link, v[0] + v[2], a[0] + a[2]);
  add(-p.m * p.l5, at.sling, whirl, a[0] - a[1]);
  const T outward = p.l5 * whirl * whirl - p.l2 * (v[0] * v[0] * at.beta.cos + a[0] * at.beta.sin);
  return {p.m * outward + (p.m * p.g - ground) * at.sling.cos, vec(axle_x, axle_y), ground};
}

}  // namespace detail
}  // namespace odestep
