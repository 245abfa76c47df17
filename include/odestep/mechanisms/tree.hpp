// A tree of links with its springs, loops and contacts, as the parts of a mechanism.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "../model/lagrangian.hpp"
#include "articulated_body.hpp"
#include "bodies.hpp"
#include "contact_run.hpp"

namespace odestep::detail::spatial {

inline constexpr Failure joint_without_mass{
    Status::not_positive_definite,
    "a joint moves no mass, as when a body has none, or a thin rod can spin about itself on a ball "
    "joint; give the body some inertia"};

/// A frame that is fixed in a link, or in the ground.
template <class P>
struct Marker {
  int link = no_link;
  Frame<P> frame{};
};

template <class P>
struct TreeSpring {
  Marker<P> from, to;
  P stiffness, length, damping;
};

/// Holds the origin of `inner` to that of `outer` along the first few of outer's axes, and may hold
/// their z axes, or all axes, together.
template <class P>
struct Loop {
  Marker<P> outer, inner;
  int held_axes;
  int held_turns;
};

/// q[follower] = ratio q[leader] + offset, of two links.
template <class P>
struct Coupling {
  int follower, leader;
  P ratio, offset;
};

template <class P>
struct TreeContact {
  enum Kind { lower_limit, upper_limit, joint_friction, sphere };

  Kind kind;
  Marker<P> at;  ///< The joint's link, or the sphere's centre.
  P level;       ///< The limit, or the centre's height along the normal when it touches.
  ContactLaw<P> law;
  P radius = 0;
  Matrix<double> plane{};  ///< Two tangents, and the normal.
};

template <class P, class Forces = NoForces>
struct Tree {
  using Run = ContactRun;
  static constexpr bool generic = true;
  static constexpr bool has_quaternions = true;
  static constexpr bool may_be_free = true;

  Vector<P> gravity{};
  std::vector<Link<P>> links{};
  int positions = 0;
  std::vector<TreeSpring<P>> springs{};
  std::vector<Loop<P>> loops{};
  std::vector<Coupling<P>> couplings{};
  std::vector<TreeContact<P>> contacts{};
  const char* fault = nullptr;  ///< The first in its description.
  Forces forces{};

  const char* check() const {
    if (fault != nullptr) return fault;
    for (const Link<P>& link : links) {
      if (const char* reason = fault_of_inertia(link.inertia)) return reason;
    }
    for (const TreeContact<P>& contact : contacts) {
      if (const char* reason = fault_of_law(contact.law)) return reason;
    }
    return links.empty() ? "no joint of the bodies can move" : nullptr;
  }
  Index size() const { return positions + std::ssize(links); }
  MechanismSizes sizes(Index) const { return {positions, std::ssize(links), size()}; }
  static constexpr bool is_tree() { return true; }
  static constexpr bool is_from_lagrangian() { return false; }
  int contact_count() const { return static_cast<int>(contacts.size()); }
  bool has_rows() const { return !loops.empty() || !couplings.empty() || !contacts.empty(); }

  template <class More>
  Tree<P, AppliedForces<Forces, More>> plus(More more) const {
    return {gravity,  links, positions,
            springs,  loops, couplings,
            contacts, fault, {forces, std::move(more)}};
  }

  /// The first has the dynamics, which `respond` needs after other calls.
  template <class T>
  Pooled<std::array<ArticulatedBodies<T>, 2>> workspace() const {
    return {};
  }

  template <class T>
  void position_rates(const T* q, const T* v, T* out) const {
    for (std::size_t i = 0; i < links.size(); ++i) {
      const int k = links[i].position;
      if (links[i].kind == Link<P>::swivels) {
        const Vector<T> half_spin = T(0.5) * Vector<T>{v[i], v[i + 1], v[i + 2]};
        const Vector<T> u{q[k + 1], q[k + 2], q[k + 3]};
        const Vector<T> rate = q[k] * half_spin + cross(u, half_spin);
        out[k] = -dot(u, half_spin);
        for (int j = 0; j < 3; ++j) out[k + 1 + j] = rate[j];
      } else if (links[i].kind != Link<P>::swivels_too) {
        out[k] = v[i];
      }
    }
  }

  template <class T>
  void displace(T* y, const T* change) const {
    const Pooled<std::vector<T>> rates;
    rates->resize(positions);
    position_rates(y, change, rates->data());
    for (int k = 0; k < positions; ++k) y[k] += (*rates)[k];
  }

  template <class T>
  Failure dynamics(const MechanismPoint<T, Dynamic>& at, Mat<T>&, T* out, auto& work) const {
    ArticulatedBodies<T>& bodies = work->front();
    const T* const v = at.y + positions;
    bodies.place(links, at.y, v);
    bodies.find_velocities(links);
    for (std::size_t i = 0; i < links.size(); ++i) {
      const Link<P>& link = links[i];
      out[i] = number<T>(link.torque) - product(number<T>(link.damping), v[i]) -
               product(number<T>(link.stiffness), T(at.y[link.position] - number<T>(link.rest)));
    }
    if constexpr (!std::is_same_v<Forces, NoForces>) {
      Vec<T> applied = generate<T, Dynamic>(std::ssize(links), [&](Index i) { return out[i]; });
      if (!forces.add(at.t, at.q(), at.v(), applied))
        return refuse("the forces on a Multibody have one number for each of its velocities");
      std::copy_n(applied.data(), applied.size(), out);
    }
    if (!springs.empty()) bodies.find_motions();
    for (const TreeSpring<P>& spring : springs) pull(spring, bodies);
    return bodies.solve(gravity.template as<T>(), out) ? Failure{} : joint_without_mass;
  }

  void respond(auto* x, auto& work) const { work->front().respond(x); }

  template <class T>
  Failure rows(const MechanismPoint<T, Dynamic>& at, std::span<const int> wanted,
               MechanismRows<T>& out, auto& work) const {
    ArticulatedBodies<T>& bodies = work->back();
    const auto is_sphere = [&](int k) { return contacts[k].kind == TreeContact<P>::sphere; };
    if (!loops.empty() || std::any_of(wanted.begin(), wanted.end(), is_sphere)) move(bodies, at.y);
    for (const Loop<P>& loop : loops) add_loop(loop, bodies, out.constraints);
    for (const Coupling<P>& coupling : couplings) add_coupling(coupling, at.y, out.constraints);
    for (const int k : wanted) {
      if (is_sphere(k)) {
        add_sphere(contacts[k], bodies, out.contacts);
      } else {
        add_joint_contact(contacts[k], at.y, out.contacts);
      }
      out.laws.push_back(law_as<T>(contacts[k].law));
    }
    return {};
  }

  template <class T>
  void gaps(const MechanismPoint<T, Dynamic>& at, T* out, auto& work) const {
    bool has_moved = false;
    for (const TreeContact<P>& contact : contacts) {
      if (contact.kind != TreeContact<P>::sphere) {
        *out++ = gap_of_joint(contact, at.y);
        continue;
      }
      if (!std::exchange(has_moved, true)) move(work->back(), at.y);
      const Vector<T> centre = motion_of(contact.at, work->back()).frame.origin;
      *out++ = dot(contact.plane.z.template as<T>(), centre) - number<T>(contact.level);
    }
  }

  /// NaN if q or v has the wrong size.
  template <class Q, class V>
  ScalarOf<Q> energy(const ScalarOf<Q>&, const Q& given_q, const V& given_v) const {
    using T = ScalarOf<Q>;
    if (given_q.size() != positions || given_v.size() != std::ssize(links))
      return not_a_number<T>();
    const Vec<T>& q = given_q;
    const Vec<T>& v = given_v;
    const Pooled<ArticulatedBodies<T>> bodies;
    bodies->place(links, q.data(), v.data());
    bodies->find_velocities(links);
    bodies->find_motions();
    T sum = bodies->kinetic_energy();
    for (int i = 0; i < std::ssize(links); ++i) {
      const Inertia<T> inertia = links[i].inertia.template as<T>();
      const Frame<T> frame = bodies->motion(i).frame;
      const Vector<T> moment = inertia.first_moment();
      const T stretch = q[links[i].position] - number<T>(links[i].rest);
      sum += product(number<T>(links[i].stiffness), T(stretch * stretch / 2)) -
             dot(gravity.template as<T>(), inertia.mass() * frame.origin + frame.rotation * moment);
    }
    for (const TreeSpring<P>& spring : springs) {
      const Vector<T> line =
          motion_of(spring.to, *bodies).frame.origin - motion_of(spring.from, *bodies).frame.origin;
      const T stretch = sqrt(dot(line, line)) - number<T>(spring.length);
      sum += number<T>(spring.stiffness) * (stretch * stretch) / 2;
    }
    return sum;
  }

  /// Calls set(place, value) for the q and v of each follower, from get(place) of its leader's.
  void follow_leaders(const auto& get, const auto& set) const {
    // A leader may follow too.
    for (int pass = 0; pass < min(static_cast<int>(couplings.size()), 16); ++pass) {
      for (const auto& [follower, leader, ratio, offset] : couplings) {
        set(links[follower].position, ratio * get(links[leader].position) + offset);
        set(positions + follower, ratio * get(positions + leader));
      }
    }
  }

  template <class T>
  void move(ArticulatedBodies<T>& bodies, const T* y) const {
    bodies.place(links, y, y + positions);
    bodies.find_motions();
  }

  template <class T>
  static Motion<T> motion_of(const Marker<P>& marker, const ArticulatedBodies<T>& bodies) {
    return bodies.motion(marker.link).carrying(marker.frame.template as<T>());
  }

 private:
  template <class T>
  static T number(const P& parameter) {
    return T(as<T>(parameter));
  }

  template <class T>
  static void pull(const TreeSpring<P>& spring, ArticulatedBodies<T>& bodies) {
    const Motion<T> from = motion_of(spring.from, bodies);
    const Motion<T> to = motion_of(spring.to, bodies);
    const Vector<T> line = to.frame.origin - from.frame.origin;
    // A spring of no length may have its ends at one place.
    const T square = dot(line, line) + std::numeric_limits<FloatOf<T>>::min();
    const T slack = product(number<T>(spring.length), T(1 / sqrt(square)));
    const T growth = dot(line, to.velocity.linear - from.velocity.linear) / square;
    const T tension_per_length =
        number<T>(spring.stiffness) * (1 - slack) + product(number<T>(spring.damping), growth);
    bodies.push(spring.from.link, from.frame.origin, tension_per_length * line);
    bodies.push(spring.to.link, to.frame.origin, -(tension_per_length * line));
  }

  template <class T>
  static void add_loop(const Loop<P>& loop, const ArticulatedBodies<T>& bodies, RowList<T>& rows) {
    const Motion<T> outer = motion_of(loop.outer, bodies);
    const Motion<T> inner = motion_of(loop.inner, bodies);
    const Vector<T>& spin = outer.velocity.angular;
    const auto add = [&](const Row<T>& row, const Spatial<T>& force) {
      T* const gradient = rows.add(row);
      bodies.add_force(loop.inner.link, inner.frame.origin, force, gradient);
      bodies.add_force(loop.outer.link, inner.frame.origin, T(-1) * force, gradient);
    };

    // The inner origin's motion, as seen from the outer frame.
    const Vector<T> offset = inner.frame.origin - outer.frame.origin;
    const Vector<T> velocity = inner.velocity.linear - outer.velocity.linear - cross(spin, offset);
    const Vector<T> acceleration = inner.acceleration.linear - outer.acceleration.linear -
                                   cross(outer.acceleration.angular, offset) -
                                   cross(spin, cross(spin, offset) + T(2) * velocity);
    for (int k = 0; k < loop.held_axes; ++k) {
      const Vector<T> axis = outer.frame.rotation.column(k);
      add({true, dot(axis, offset), dot(axis, velocity), dot(axis, acceleration)}, {{}, axis});
    }

    // Each of these pairs of axes stays at right angles.
    constexpr std::array<std::pair<int, int>, 3> pairs{{{2, 0}, {2, 1}, {0, 1}}};
    const Vector<T> turning = inner.velocity.angular - spin;
    for (int k = 0; k < loop.held_turns; ++k) {
      const Vector<T> a = inner.frame.rotation.column(pairs[k].first);
      const Vector<T> b = outer.frame.rotation.column(pairs[k].second);
      const Vector<T> axis = cross(a, b);
      const Vector<T> drift = cross(cross(inner.velocity.angular, a), b) + cross(a, cross(spin, b));
      const T bias =
          dot(inner.acceleration.angular - outer.acceleration.angular, axis) + dot(turning, drift);
      add({true, dot(a, b), dot(turning, axis), bias}, {axis, {}});
    }
  }

  template <class T>
  void add_coupling(const Coupling<P>& coupling, const T* y, RowList<T>& rows) const {
    const auto& [follower, leader, ratio, offset] = coupling;
    const T* const v = y + positions;
    const T value = y[links[follower].position] - number<T>(ratio) * y[links[leader].position];
    T* const gradient = rows.add(
        {true, value - number<T>(offset), v[follower] - number<T>(ratio) * v[leader], T(0)});
    gradient[follower] += T(1);
    gradient[leader] -= number<T>(ratio);
  }

  template <class T>
  T gap_of_joint(const TreeContact<P>& contact, const T* y) const {
    if (contact.kind == TreeContact<P>::joint_friction) return T(0);
    const T excess = y[links[contact.at.link].position] - number<T>(contact.level);
    return contact.kind == TreeContact<P>::lower_limit ? excess : -excess;
  }

  template <class T>
  void add_joint_contact(const TreeContact<P>& contact, const T* y, RowList<T>& rows) const {
    const int link = contact.at.link;
    const T& rate = y[positions + link];
    if (contact.kind == TreeContact<P>::joint_friction) {
      rows.add();
      rows.add({.rate = rate})[link] = T(1);
    } else {
      const T sign(contact.kind == TreeContact<P>::lower_limit ? 1 : -1);
      rows.add({true, gap_of_joint(contact, y), sign * rate})[link] = sign;
      rows.add();
    }
    rows.add();
  }

  template <class T>
  static void add_sphere(const TreeContact<P>& contact, const ArticulatedBodies<T>& bodies,
                         RowList<T>& rows) {
    const Motion<T> centre = motion_of(contact.at, bodies);
    const Matrix<T> plane = contact.plane.template as<T>();
    const Vector<T> arm = -(number<T>(contact.radius) * plane.z);
    const Vector<T> velocity = centre.velocity.linear + cross(centre.velocity.angular, arm);
    const Vector<T> acceleration =
        centre.acceleration.linear + cross(centre.acceleration.angular, arm);
    const T gap = dot(plane.z, centre.frame.origin) - number<T>(contact.level);
    for (const int k : {2, 0, 1}) {
      T* const gradient = rows.add(
          {k == 2, k == 2 ? gap : T(0), dot(plane[k], velocity), dot(plane[k], acceleration)});
      bodies.add_force(contact.at.link, centre.frame.origin + arm, {{}, plane[k]}, gradient);
    }
  }
};

}  // namespace odestep::detail::spatial
