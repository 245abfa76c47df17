// The linkage with its contacts: the projectile on the ground, and the sling or the link against
// the beam, where its opening is 0 or 2 pi.
//
// A contact that is held adds N n to the forces, with N such that its gap does not accelerate. It
// lets go when N falls through zero. One that is free collides when its gap falls through zero.
#pragma once

#include <array>
#include <numbers>

#include "../../model/impact.hpp"
#include "linkage.hpp"

namespace odestep {

/// The forces within a trebuchet, in newtons.
struct Loads {
  double sling_tension;  ///< Negative where a real sling would go slack.
  Vec<double, 2> axle;   ///< Of the frame on the beam.
  double ground;         ///< Of the ground on the projectile.
};

namespace detail {

enum Contact { on_ground, sling_on_beam, link_on_beam, contact_count };

template <int N>
class Rig {
 public:
  using Coordinates = Vec<double, N>;
  using State = Vec<double, 2 * N>;
  using PerContact = Vec<double, contact_count>;
  using Marks = std::array<bool, contact_count>;

  Linkage<N> linkage;
  Marks held{};

  explicit Rig(const Linkage<N>& parts) : linkage(parts) {}

  Coordinates acceleration(double, const Coordinates& q, const Coordinates& v) const {
    return motion(linkage.angles(q), q, v).a;
  }

  double energy(const auto& q, const auto& v) const { return linkage.energy(q, v); }
  auto positions(const auto& q) const { return linkage.positions(q); }

  Loads loads(const State& y) const {
    const auto at = linkage.angles(y.template head<N>());
    const Motion now = motion(at, y.template head<N>(), y.template tail<N>());
    const auto v = linkage.all_three(y.template tail<N>());
    const auto a = linkage.all_three(now.a);
    const auto& p = linkage;
    // The acceleration of a unit vector u(x) from x' and x''.
    const auto turning = [](const SinCos<double>& x, double rate, double gain) {
      return vec(rate * rate * x.sin - gain * x.cos, -rate * rate * x.cos - gain * x.sin);
    };
    const Vec<double, 2> beam = turning(at.alpha, v[0], a[0]);
    const double whirl = v[0] - v[1];
    const double ground = now.pushes[on_ground];
    return {p.m * (p.l5 * whirl * whirl - p.l2 * (v[0] * v[0] * at.beta.cos + a[0] * at.beta.sin)) +
                (p.m * p.g - ground) * at.sling.cos,
            (p.mb * p.lb - p.m1 * p.l1 + p.m * p.l2) * beam +
                p.m1 * p.l4 * turning(at.link, v[0] + v[2], a[0] + a[2]) -
                p.m * p.l5 * turning(at.sling, whirl, a[0] - a[1]) +
                vec(0, (p.m1 + p.mb + p.m) * p.g - ground),
            ground};
  }

  /// Falls through zero when this contact changes.
  double leeway(int k, const State& y) const {
    if (!held[k]) return gap(k, y);
    return motion(linkage.angles(y.template head<N>()), y.template head<N>(), y.template tail<N>())
        .pushes[k];
  }

  /// What to add to the leeway so that it starts clear of zero, where an event would not see it
  /// fall.
  double head_start(int k, const State& y) const {
    const double weight =
        (k == on_ground ? linkage.m : linkage.m * linkage.l5 + linkage.m1 * linkage.l4) * linkage.g;
    return max(0.0, 1e-12 * (held[k] ? weight : 1) - leeway(k, y));
  }

  /// Applies the impulses at all contacts that touch, and decides which of them rest.
  Impact<double> collide(State& y, double restitution) {
    Marks touching{};
    for (int k = 0; k < contact_count; ++k) touching[k] = held[k] || gap(k, y) <= lowest_bounce;
    const Contacts contacts = examine(y, touching);
    Impact<double> blow = impact(linkage, y, contacts.normals, restitution);
    if (!blow.ok()) return blow;

    // Bounces get ever lower. One that would not rise clear of the contact is the last.
    const Contacts after = examine(y, touching);
    const PerContact rates = after.normals.transpose() * y.template tail<N>();
    for (int k = 0; k < contact_count; ++k) {
      const double pull = abs(after.free_gains[k]) + linkage.g / linkage.l2;
      touching[k] = touching[k] && rates[k] <= sqrt(2 * pull * lowest_bounce);
    }
    PerContact impulses;
    if (!solve_pushing(after.coupling, rates, touching, impulses)) return jammed;
    y.template tail<N>() += after.responses * impulses;
    blow.energy_change += impulses.dot(rates) / 2;
    return settle(y, touching) ? blow : jammed;
  }

  /// Of the contacts that touch without moving, holds those that push.
  bool settle(const State& y, const Marks& touching) {
    const Contacts contacts = examine(y, touching);
    PerContact pushes;
    if (!solve_complementarity(contacts.coupling, contacts.free_gains, pushes)) return false;
    for (int k = 0; k < contact_count; ++k) held[k] = pushes[k] > 0;
    return true;
  }

 private:
  static constexpr double lowest_bounce = 1e-9;  // rad
  static constexpr Impact<double> jammed{Status::not_positive_definite,
                                         "the machine's contacts jam"};

  struct Motion {
    Coordinates a;
    PerContact pushes;
  };

  /// A contact that is not marked has zeros throughout.
  struct Contacts {
    Mat<double, N, contact_count> normals;
    Mat<double, N, contact_count> responses;  ///< M^-1 normals
    Mat<double, contact_count> coupling;      ///< normals^T responses
    PerContact free_gains;                    ///< The gaps' accelerations, were nothing to push.
  };

  /// Positive between the stops. The ground is not met again, nor is the beam by an empty sling.
  static double gap(int k, const State& y) {
    if (k == on_ground || (k == sling_on_beam && N == 2)) return 1;
    const double opening = y[k == link_on_beam ? N - 1 : 1];
    return opening * (1 - opening / (2 * std::numbers::pi));
  }

  ODESTEP_INLINE Coordinates free_acceleration(const LinkageAngles<double>& at,
                                               const Coordinates& v, Ldlt<double, N>& mass) const {
    static_cast<void>(mass.factor(linkage.mass_at(at)));  // a failure shows as NaN
    Coordinates a = linkage.force_at(at, v);
    mass.solve_in_place(a);
    return a;
  }

  Contacts examine(const State& y, const Marks& marked) const {
    const auto at = linkage.angles(y.template head<N>());
    Ldlt<double, N> mass;
    const Coordinates a = free_acceleration(at, y.template tail<N>(), mass);
    return examine(at, y.template head<N>(), y.template tail<N>(), a, mass, marked);
  }

  Contacts examine(const LinkageAngles<double>& at, const Coordinates& q, const Coordinates& v,
                   const Coordinates& free, const Ldlt<double, N>& mass,
                   const Marks& marked) const {
    Contacts contacts{};
    contacts.normals.setZero();
    contacts.responses.setZero();
    contacts.free_gains.setZero();
    for (int k = 0; k < contact_count; ++k) {
      if (!marked[k]) continue;
      Coordinates normal = Coordinates::Zero();
      if (k == on_ground) {
        const double whirl = v[0] - v[1];
        normal[0] = linkage.l5 * at.sling.sin - linkage.l2 * at.alpha.sin;
        normal[1] = -linkage.l5 * at.sling.sin;
        contacts.free_gains[k] =
            linkage.l5 * at.sling.cos * whirl * whirl - linkage.l2 * at.alpha.cos * v[0] * v[0];
      } else {
        const Index i = k == link_on_beam ? N - 1 : 1;
        normal[i] = q[i] < std::numbers::pi ? 1 : -1;
      }
      contacts.free_gains[k] += normal.dot(free);
      contacts.normals.col(k) = normal;
      mass.solve_in_place(normal);
      contacts.responses.col(k) = normal;
    }
    contacts.coupling = contacts.normals.transpose() * contacts.responses;
    return contacts;
  }

  ODESTEP_OUTLINE Motion motion(const LinkageAngles<double>& at, const Coordinates& q,
                                const Coordinates& v) const {
    Ldlt<double, N> mass;
    Motion result{free_acceleration(at, v, mass), PerContact::Zero()};
    if (held == Marks{}) return result;
    const Contacts contacts = examine(at, q, v, result.a, mass, held);
    if (!solve_pushing(contacts.coupling, contacts.free_gains, held, result.pushes)) {
      result.pushes.fill(not_a_number<double>());
    }
    result.a += contacts.responses * result.pushes;
    return result;
  }
};

}  // namespace detail
}  // namespace odestep
