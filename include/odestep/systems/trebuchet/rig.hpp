// The linkage with its contacts, and the rules by which they change.
//
// A contact that is held lets go when its force falls through zero. One that is free collides when
// its gap falls through zero.
#pragma once

#include <numbers>

#include "../../model/impact.hpp"
#include "motion.hpp"

namespace odestep::detail {

template <int N, class P = double>
class Rig {
 public:
  using Coordinates = Vec<P, N>;
  using State = Vec<P, 2 * N>;
  using PerContact = Vec<P, contact_count>;

  Linkage<N, P> linkage;
  ContactMarks held{};

  explicit Rig(const Linkage<N, P>& parts) : linkage(parts) {}

  ODESTEP_INLINE Coordinates acceleration(const P&, const Coordinates& q,
                                          const Coordinates& v) const {
    return motion_of(linkage, held, linkage.angles(q), v).a;
  }

  auto energy(const auto& q, const auto& v) const { return linkage.energy(q, v); }
  auto positions(const auto& q) const { return linkage.positions(q); }

  TrebuchetLoads<> loads(const State& y) const {
    return loads_of(linkage, held, linkage.angles(y.template head<N>()), y.template tail<N>());
  }

  /// Falls through zero when this contact changes.
  template <class T>
  ODESTEP_INLINE T margin(int k, const Vec<T, 2 * N>& y) const {
    return held[k] ? reaction(k, y) : gap(k, y);
  }

  /// Added to the margin, so that it starts above zero and an event sees it fall.
  P margin_offset(int k, const State& y) const {
    const P weight =
        (k == on_ground ? linkage.m : linkage.m * linkage.l5 + linkage.m1 * linkage.l4) * linkage.g;
    return max(P(0), 1e-12 * (held[k] ? weight : 1) - margin(k, y));
  }

  /// Applies the impulses at all contacts that touch, and decides which of them rest.
  Impact<P> collide(State& y, const P& restitution) {
    ContactMarks touching{};
    for (int k = 0; k < contact_count; ++k) touching[k] = held[k] || gap(k, y) <= lowest_bounce;
    const Contacts contacts = contacts_at(y, touching);
    Impact<P> blow = impact(linkage, y, contacts.normals, restitution);
    if (!blow.ok()) return blow;

    // Bounces get ever lower. One that would not rise clear of the contact is the last.
    const Contacts after = contacts_at(y, touching);
    const PerContact rates = after.normals.transpose() * y.template tail<N>();
    for (int k = 0; k < contact_count; ++k) {
      const P pull = abs(after.free_accelerations[k]) + linkage.g / linkage.l2;
      touching[k] = touching[k] && rates[k] <= sqrt(2 * pull * lowest_bounce);
    }
    PerContact impulses;
    if (!solve_pushing(after.coupling, rates, touching, impulses)) return jammed();
    y.template tail<N>() += after.responses * impulses;
    blow.energy_change += impulses.dot(rates) / 2;
    return choose_held(y, touching) ? blow : jammed();
  }

  /// Of the contacts that touch without moving, holds those that push.
  bool choose_held(const State& y, const ContactMarks& touching) {
    const Contacts contacts = contacts_at(y, touching);
    PerContact pushes;
    if (!solve_complementarity(contacts.coupling, contacts.free_accelerations, pushes))
      return false;
    for (int k = 0; k < contact_count; ++k) held[k] = pushes[k] > 0;
    return true;
  }

 private:
  static constexpr double lowest_bounce = 1e-9;  // rad

  static Impact<P> jammed() {
    return {Status::not_positive_definite, "the machine's contacts jam"};
  }

  /// A contact that is not marked has zeros throughout.
  struct Contacts {
    Mat<P, N, contact_count> normals;
    Mat<P, N, contact_count> responses;  ///< M^-1 normals
    Mat<P, contact_count> coupling;      ///< normals^T responses
    PerContact free_accelerations;       ///< Of the gaps, were nothing to push.
  };

  static Index coordinate_of(int stop) { return stop == link_on_beam ? N - 1 : 1; }

  /// Which way a stop pushes.
  template <class T>
  static T sense(int stop, const Vec<T, 2 * N>& y) {
    return select(y[coordinate_of(stop)] < std::numbers::pi, T(1), T(-1));
  }

  /// Positive between the stops. The ground is not met again, nor is the beam by an empty sling.
  template <class T>
  static ODESTEP_INLINE T gap(int k, const Vec<T, 2 * N>& y) {
    if (k == on_ground || (k == sling_on_beam && N == 2)) return 1;
    const T& opening = y[coordinate_of(k)];
    return opening * (1 - opening * (std::numbers::inv_pi / 2));
  }

  template <class T>
  ODESTEP_OUTLINE T reaction(int k, const Vec<T, 2 * N>& y) const {
    const auto now =
        motion_of(linkage, held, linkage.angles(y.template head<N>()), y.template tail<N>());
    return k == on_ground ? now.reactions[k] : sense(k, y) * now.reactions[k];
  }

  Contacts contacts_at(const State& y, const ContactMarks& marked) const {
    const auto at = linkage.angles(y.template head<N>());
    Ldlt<P, N> mass;
    static_cast<void>(mass.factor(linkage.mass_at(at)));  // after a failure, solutions are NaN
    const Coordinates free = motion_of(linkage, {}, at, y.template tail<N>()).a;
    const GroundContact<P, N> contact(linkage, at, y.template tail<N>());
    Contacts contacts;
    for (int k = 0; k < contact_count; ++k) {
      Coordinates normal = Coordinates::Zero();
      if (marked[k])
        normal =
            k == on_ground ? contact.normal : sense(k, y) * Coordinates::Unit(coordinate_of(k));
      contacts.free_accelerations[k] =
          normal.dot(free) + (marked[k] && k == on_ground ? contact.drift : 0);
      contacts.normals.col(k) = normal;
      mass.solve_in_place(normal);
      contacts.responses.col(k) = normal;
    }
    contacts.coupling = contacts.normals.transpose() * contacts.responses;
    return contacts;
  }
};

}  // namespace odestep::detail
