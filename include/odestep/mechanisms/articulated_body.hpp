// Featherstone's articulated-body algorithm: a tree's accelerations, in time that is linear in its
// links. Each link has one velocity. A ball joint is three links at one place, and a free joint
// six.
#pragma once

#include <vector>

#include "../core/status.hpp"
#include "../simd/math.hpp"
#include "spatial.hpp"

namespace odestep::detail::spatial {

inline constexpr int no_link = -1;

template <class P>
struct Link {
  enum Kind {
    turns,
    slides,
    swivels,      ///< The first of a ball joint. Its position is a quaternion.
    swivels_too,  ///< The other two, which have none.
  };

  Kind kind;
  int axis;  ///< Of its own frame; z if it turns.
  int parent;
  int position;  ///< Its place in q. Its own place is that in v.
  Frame<P> placement{};
  Inertia<P> inertia{};
  // The joint's force is torque - stiffness (q - rest) - damping v.
  P torque = 0;
  P stiffness = 0;
  P rest = 0;
  P damping = 0;
};

/// Of a frame in the world, in the world's axes. The accelerations are those at v' = 0.
template <class T>
struct Motion {
  Frame<T> frame{};
  Spatial<T> velocity{};
  Spatial<T> acceleration{};

  /// Of another frame that is fixed in this one.
  Motion carrying(const Frame<T>& inner) const {
    const Vector<T> arm = frame.rotation * inner.origin;
    const Vector<T> swing = cross(velocity.angular, arm);
    return {{frame.rotation * inner.rotation, frame.origin + arm},
            {velocity.angular, velocity.linear + swing},
            {acceleration.angular, acceleration.linear + cross(acceleration.angular, arm) +
                                       cross(velocity.angular, swing)}};
  }
};

template <class T>
class ArticulatedBodies {
 public:
  /// Finds the links' frames in their parents.
  template <class P>
  void place(const std::vector<Link<P>>& links, const T* q, const T* v) {
    states_.resize(links.size());
    for (std::size_t i = 0; i < links.size(); ++i) {
      const Link<P>& link = links[i];
      State& state = states_[i];
      state.frame = link.placement.template as<T>();
      state.parent = link.parent;
      state.axis = link.axis;
      state.slides = link.kind == Link<P>::slides;
      state.shares_place = link.kind == Link<P>::swivels_too;
      state.rate = v[i];
      Matrix<T>& rotation = state.frame.rotation;
      if (state.slides) state.frame.origin += q[link.position] * rotation.column(link.axis);
      if (link.kind == Link<P>::swivels) rotation = rotation * rotation_of(q + link.position);
      if (link.kind != Link<P>::turns) continue;
      const auto [sine, cosine] = math::sincos(q[link.position]);
      for (int k = 0; k < 3; ++k) {
        const Vector<T> row = rotation[k];
        rotation[k].x = product(row.x, cosine) + product(row.y, sine);
        rotation[k].y = product(row.y, cosine) - product(row.x, sine);
      }
    }
  }

  /// After `place`.
  void find_motions() {
    motions_.resize(states_.size());
    Vector<T> carried;  // the angular velocity below a joint
    for (std::size_t i = 0; i < states_.size(); ++i) {
      const State& state = states_[i];
      Motion<T>& own = motions_[i] = motion(state.parent).carrying(state.frame);
      if (!state.shares_place) carried = own.velocity.angular;
      const Vector<T> rate = state.rate * own.frame.rotation.column(state.axis);
      if (state.slides) {
        own.velocity.linear += rate;
        own.acceleration.linear += T(2) * cross(carried, rate);
      } else {
        own.velocity.angular += rate;
        own.acceleration.angular += cross(carried, rate);
      }
    }
  }

  Motion<T> motion(int link) const { return link == no_link ? Motion<T>{} : motions_[link]; }

  /// After `find_motions`: adds the generalised force of a force and a moment at a point of a link.
  void add_force(int link, const Vector<T>& point, const Spatial<T>& force, T* out) const {
    for (; link != no_link; link = states_[link].parent) {
      const Frame<T>& frame = motions_[link].frame;
      const Vector<T> effect = states_[link].slides
                                   ? force.linear
                                   : force.angular + cross(point - frame.origin, force.linear);
      out[link] += dot(frame.rotation.column(states_[link].axis), effect);
    }
  }

  /// After `place`: the outward pass.
  template <class P>
  void find_velocities(const std::vector<Link<P>>& links) {
    Spatial<T> carried;
    for (std::size_t i = 0; i < links.size(); ++i) {
      State& state = states_[i];
      state.velocity = state.parent == no_link
                           ? Spatial<T>{}
                           : state.frame.motion_inward(states_[state.parent].velocity);
      if (!state.shares_place) carried = state.velocity;
      const Vector<T> rate = Vector<T>::along(state.axis, state.rate);
      state.part(state.velocity) += state.rate;
      state.bias = state.slides
                       ? Spatial<T>{{}, cross(carried.angular, rate)}
                       : Spatial<T>{cross(carried.angular, rate), cross(carried.linear, rate)};
      state.inertia = links[i].inertia.template as<T>();
      const auto [spin, speed] = state.velocity;
      const Spatial<T> momentum = state.inertia * state.velocity;
      state.force = {cross(spin, momentum.angular) + cross(speed, momentum.linear),
                     cross(spin, momentum.linear)};
    }
  }

  /// After `find_velocities`.
  T kinetic_energy() const {
    T sum(0);
    for (const State& state : states_) sum += dot(state.velocity, state.inertia * state.velocity);
    return sum / 2;
  }

  /// After `find_velocities` and `find_motions`: a force on a point of a link, both in the world.
  void push(int link, const Vector<T>& point, const Vector<T>& force) {
    if (link == no_link) return;
    const Frame<T>& frame = motions_[link].frame;
    const Spatial<T> needed{cross(force, point - frame.origin) * frame.rotation,
                            -(force * frame.rotation)};
    states_[link].force = states_[link].force + needed;
  }

  /// After `find_velocities`: replaces the joints' forces by their accelerations. Those are NaN,
  /// and it returns false, if a joint moves no mass.
  bool solve(const Vector<T>& gravity, T* x) {
    bool is_regular = true;
    T size(0);
    for (auto i = std::ssize(states_) - 1; i >= 0; --i) {
      State& state = states_[i];
      // A ball joint's later axes may have taken all of its inertia but the rounding.
      if (i + 1 == std::ssize(states_) || !states_[i + 1].shares_place)
        size = (state.slides ? state.inertia.linear : state.inertia.angular).trace();
      is_regular = eliminate_joint(state, size) && is_regular;
      x[i] -= state.part(state.force);
      if (state.parent == no_link) continue;
      State& parent = states_[state.parent];
      const Spatial<T> force = state.force + state.inertia * state.bias + x[i] * state.share;
      parent.force = parent.force + state.frame.force_outward(force);
      parent.inertia = parent.inertia + state.frame.inertia_outward(state.inertia);
    }
    accelerate({{}, -gravity}, true, x);
    return is_regular;
  }

  /// After `solve`: replaces x by M^-1 x.
  void respond(T* x) {
    for (State& state : states_) state.force = {};
    for (auto i = std::ssize(states_) - 1; i >= 0; --i) {
      State& state = states_[i];
      x[i] -= state.part(state.force);
      if (state.parent == no_link) continue;
      Spatial<T>& force = states_[state.parent].force;
      force = force + state.frame.force_outward(state.force + x[i] * state.share);
    }
    accelerate({}, false, x);
  }

 private:
  /// All is in the link's own frame.
  struct State {
    Frame<T> frame;
    int parent = no_link;
    int axis = 0;
    bool slides = false;
    bool shares_place = false;
    T rate = T(0);
    Spatial<T> velocity, bias, acceleration;
    Inertia<T> inertia;  ///< Articulated: of the link with all that it carries.
    Spatial<T> force;    ///< That it needs to have no acceleration.
    Spatial<T> share;    ///< The force that it passes on, for a unit force of its joint.
    T mobility = T(0);

    /// The component along the joint.
    T& part(Spatial<T>& x) const { return (slides ? x.linear : x.angular)[axis]; }
  };

  /// Leaves the inertia that the parent feels through the joint.
  static bool eliminate_joint(State& state, const T& size) {
    Inertia<T>& inertia = state.inertia;
    const int k = state.axis;
    Spatial<T> column = state.slides ? Spatial<T>{inertia.coupling.column(k), inertia.linear[k]}
                                     : Spatial<T>{inertia.angular[k], inertia.coupling[k]};
    const T pivot = state.part(column);
    const T least = 64 * epsilon<T> * size;
    bool is_regular = true;
    if constexpr (Records<T>) {
      state.mobility = require_above(1 / pivot, pivot, least);
    } else {
      const auto has_mass = value_of(pivot) > value_of(least);
      state.mobility = select(has_mass, T(1 / pivot), not_a_number<T>());
      is_regular = !any_lane(value_of(pivot) <= value_of(least));
    }
    state.share = state.mobility * column;
    state.part(state.share) = T(1);
    const auto& [angular, linear] = state.share;
    inertia = {(inertia.angular - outer(angular, column.angular)).mirrored(),
               inertia.coupling - outer(angular, column.linear),
               (inertia.linear - outer(linear, column.linear)).mirrored()};
    // These are zero, but for rounding.
    Matrix<T>& block = state.slides ? inertia.linear : inertia.angular;
    for (int j = 0; j < 3; ++j) {
      block[k][j] = block[j][k] = T(0);
      (state.slides ? inertia.coupling[j][k] : inertia.coupling[k][j]) = T(0);
    }
    return is_regular;
  }

  void accelerate(const Spatial<T>& of_ground, bool with_bias, T* x) {
    for (std::size_t i = 0; i < states_.size(); ++i) {
      State& state = states_[i];
      Spatial<T>& a = state.acceleration;
      a = state.frame.motion_inward(state.parent == no_link ? of_ground
                                                            : states_[state.parent].acceleration);
      if (with_bias) a = a + state.bias;
      x[i] = product(state.mobility, x[i]) - dot(state.share, a);
      state.part(a) += x[i];
    }
  }

  std::vector<State> states_;
  std::vector<Motion<T>> motions_;
};

}  // namespace odestep::detail::spatial
