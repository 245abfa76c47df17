// Rigid bodies and joints: turns their description into a tree of links.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bodies.hpp"
#include "mechanism.hpp"
#include "tree.hpp"

namespace odestep {

/// A tree of rigid bodies and joints, with springs, closed loops and contacts.
/// It is a generic model of the form y' = f(t, y). Its state is the joints' q in the order that
/// they were added, and then their v. After a mistake in its description it is not `ok()`, and a
/// run refuses it with the same words.
template <class Scalar = double>
class Multibody : public detail::Mechanism<detail::spatial::Tree<Scalar>> {
  using Tree = detail::spatial::Tree<Scalar>;
  using Link = detail::spatial::Link<Scalar>;
  using Marker = detail::spatial::Marker<Scalar>;
  using Frame = detail::spatial::Frame<Scalar>;
  using Contact = detail::spatial::TreeContact<Scalar>;
  using Point = Vec<Scalar, 3>;

 public:
  /// With no body yet.
  explicit Multibody(const Point& gravity = Point(Scalar(0), Scalar(0), Scalar(-9.81)))
      : detail::Mechanism<Tree>(Tree{detail::spatial::from_eigen(gravity)}) {}

  /// Adds a body on a joint, and returns its number. The parent is an earlier body, or `ground`.
  int add(int parent, const Joint<Scalar>& joint, const Body<Scalar>& body) {
    using namespace math;
    const Marker base = marker(parent, joint.origin, joint.rotation);
    check_joint(joint);
    members_.push_back({joint, parent, base, tree().positions, count(tree().links)});
    Member& member = members_.back();
    if (joint.type != JointType::fixed && tree().fault == nullptr)
      member.marker = add_links(joint, base);
    if (member.marker.link != detail::spatial::no_link) {
      using detail::spatial::from_eigen;
      const Frame centre = member.marker.frame * Frame{.origin = from_eigen(body.centre)};
      const auto central =
          detail::spatial::Inertia<Scalar>::central(body.mass, from_eigen(body.inertia));
      Link& link = tree().links[member.marker.link];
      link.inertia = link.inertia + centre.inertia_outward(central);
      const Mat<Scalar, 3> skew = body.inertia - body.inertia.transpose();
      for (const Scalar& entry : {skew(0, 1), skew(0, 2), skew(1, 2)})
        require(abs(entry) <= 1e-9 * abs(body.inertia.trace()),
                "a body's inertia must be finite and symmetric");
    }
    return count(members_) - 1;
  }

  /// Closes a loop by one more joint, from a parent to a body that is there already. The joint's
  /// frame meets the body at this origin, and with this rotation, in the body's own frame.
  void close_loop(int parent, const Joint<Scalar>& joint, int body, const Point& origin,
                  const Mat<double, 3>& rotation = Mat<double, 3>::Identity()) {
    using enum JointType;
    check_joint(joint);
    require(is_passive(joint) && detail::spatial::holds(joint.damping == 0) && joint.type != free,
            "a joint that closes a loop is not free, and has no torque, spring, damping, friction "
            "or limit; close the loop at another joint");
    if (tree().fault != nullptr) return;
    Marker outer = marker(parent, joint.origin, joint.rotation);
    Marker inner = marker(body, origin, rotation);
    require(outer.link != inner.link,
            "a loop's two bodies must be able to move against each other");
    for (Marker* each : {&outer, &inner}) each->frame = each->frame * along_axis(joint);
    const int turns = joint.type == ball ? 0 : joint.type == revolute ? 2 : 3;
    tree().loops.push_back({outer, inner, joint.type == prismatic ? 2 : 3, turns});
  }

  /// Holds the q of one body's joint at `ratio` times that of another's, plus `offset`, as gears
  /// do.
  void couple(int follower, int leader, const Scalar& ratio, const Scalar& offset = 0) {
    if (require(has_axis(follower) && has_axis(leader) && follower != leader,
                "a coupling is between two revolute or prismatic joints")) {
      tree().couplings.push_back({velocity_index(follower), velocity_index(leader), ratio, offset});
    }
  }

  /// Adds a spring between a point of one body and a point of another, each in its body's frame.
  void add_spring(int first, const Point& from, int second, const Point& to,
                  const Spring<Scalar>& spring) {
    using namespace math;
    require(spring.length >= 0 && isfinite(spring.stiffness + spring.length + spring.damping),
            "a spring's numbers must be finite, and its length not negative");
    tree().springs.push_back(
        {marker(first, from), marker(second, to), spring.stiffness, spring.length, spring.damping});
  }

  /// Adds the contact of a sphere on a body with a plane, and returns its number.
  int add_sphere(int body, const Point& centre, const Scalar& radius, const Plane& plane = {},
                 const ContactLaw<Scalar>& law = {}) {
    using namespace math;
    using namespace detail::spatial;
    require(radius >= 0 && isfinite(radius), "a sphere's radius must be finite, and not negative");
    require(is_direction(plane.normal) && plane.point.allFinite(),
            "a plane must be finite, and its normal not zero");
    const Matrix<double> axes = axes_around(plane.normal);
    const Scalar level = radius + dot(axes.z, from_eigen(plane.point));
    return add_contact({Contact::sphere, marker(body, centre), level, law, radius, axes});
  }

  /// Adds the contacts of a box's eight corners, and returns the first one's number. Its edges have
  /// these lengths, along the body's axes.
  int add_box(int body, const Point& centre, const Point& size, const Plane& plane = {},
              const ContactLaw<Scalar>& law = {}) {
    for (int corner = 0; corner < 8; ++corner) {
      Point point = centre;
      for (int k = 0; k < 3; ++k) point[k] += size[k] * ((corner >> k) % 2 == 0 ? -0.5 : 0.5);
      add_sphere(body, point, 0, plane, law);
    }
    return count(tree().contacts) - 8;
  }

  /// Changes the torque or force of a body's revolute or prismatic joint, also between a run's
  /// calls.
  void set_torque(int body, const Scalar& torque) {
    if (!require(has_axis(body), "only a revolute or prismatic joint has a torque")) return;
    tree().links[velocity_index(body)].torque = members_[body].joint.torque = torque;
  }

  /// Whether its description has no mistake.
  bool ok() const { return this->check() == nullptr; }
  /// The first mistake in words, or that there is none.
  std::string message() const {
    if (ok()) return "the model is complete";
    return explanation_.empty() ? this->check() : explanation_;
  }

  /// How many bodies have been added.
  int body_count() const { return count(members_); }
  /// The body whose joint has this name; `body_count()` if there is none.
  int find(std::string_view name) const {
    const auto has_name = [&](const Member& member) { return member.joint.name == name; };
    return static_cast<int>(std::find_if(members_.begin(), members_.end(), has_name) -
                            members_.begin());
  }
  /// A body's joint. These four throw std::out_of_range if there is no such body.
  const Joint<Scalar>& joint(int body) const { return members_.at(body).joint; }
  /// The body that it is joined to.
  int parent(int body) const { return members_.at(body).parent; }
  /// Where the q of a body's joint begins in the state.
  int q_index(int body) const { return members_.at(body).position; }
  /// Where its v begins in the state. For its place in v alone, or in a generalised force,
  /// subtract the size of q.
  int v_index(int body) const { return this->parts().positions + velocity_index(body); }

  /// At rest, with each joint at zero, or as near to that as its limits allow, unless it follows
  /// another.
  Vec<Scalar> start() const {
    Vec<Scalar> y = Vec<Scalar>::Constant(this->size(), Scalar(0));
    for (int body = 0; body < body_count() && this->parts().fault == nullptr; ++body) {
      const Joint<Scalar>& own = joint(body);
      if (has_axis(body)) y[q_index(body)] = std::clamp(0.0, own.lower, own.upper);
    }
    for (const Link& link : this->parts().links) {
      if (link.kind == Link::swivels) y[link.position] = 1;
    }
    this->parts().follow_leaders([&](int place) { return y[place]; },
                                 [&](int place, const Scalar& value) { y[place] = value; });
    return y;
  }

  /// Of a point of a body, given in its frame. All is NaN if y or the body does not fit.
  template <detail::EigenVector State>
  auto motion(int body, const State& y, const Point& point = Point::Zero()) const {
    using T = detail::ScalarOf<State>;
    using namespace detail::spatial;
    const Vec<T, 3> unknown = detail::unset_vector<Vec<T, 3>>(3);
    if (y.size() != this->size() || !exists(body))
      return BodyMotion<T>{unknown, Mat<T, 3>::Constant(unknown[0]), unknown, unknown};
    const Vec<T>& state = y;
    const detail::Pooled<ArticulatedBodies<T>> bodies;
    this->parts().move(*bodies, state.data());
    const Motion<T> own = Tree::motion_of(place(body, point, Mat<double, 3>::Identity()), *bodies);
    return BodyMotion<T>{to_eigen(own.frame.origin), to_eigen(own.frame.rotation),
                         to_eigen(own.velocity.linear), to_eigen(own.velocity.angular)};
  }

  /// For a reader of files: refuses the model, with the place of the mistake.
  /// @private
  void refuse(std::string explanation, const char* reason) {
    explanation_ = std::move(explanation);
    tree().fault = reason;
  }

  /// The body's frame, in the link that it is part of.
  /// @private
  const Marker& marker_of(int body) const { return members_.at(body).marker; }

 private:
  struct Member {
    Joint<Scalar> joint;
    int parent;
    Marker marker;  ///< The body's frame.
    int position;
    int first_link;
  };

  static int count(const auto& list) { return static_cast<int>(list.size()); }
  Tree& tree() { return this->parts_; }
  int velocity_index(int body) const { return members_.at(body).first_link; }
  bool exists(int body) const { return body >= ground && body < body_count(); }

  bool has_axis(int body) const {
    return body != ground && exists(body) && velocity_index(body) < count(this->parts().links) &&
           (joint(body).type == JointType::revolute || joint(body).type == JointType::prismatic);
  }

  bool require(const auto& condition, const char* reason) {
    const bool holds = detail::spatial::holds(condition);
    if (!holds && tree().fault == nullptr) tree().fault = reason;
    return holds;
  }

  Marker place(int body, const Point& origin, const Mat<double, 3>& rotation) const {
    using detail::spatial::from_eigen;
    const Marker own = body == ground ? Marker{} : members_[body].marker;
    return {own.link,
            own.frame * Frame{from_eigen(rotation).template as<Scalar>(), from_eigen(origin)}};
  }

  Marker marker(int body, const Point& origin,
                const Mat<double, 3>& rotation = Mat<double, 3>::Identity()) {
    using namespace math;
    require(isfinite(origin.sum()), "a point of a body is not finite");
    require(detail::spatial::is_rotation(rotation),
            "a rotation must be orthogonal and right-handed");
    const bool is_known =
        require(exists(body), "a body's number is neither ground nor one that add has returned");
    return place(is_known ? body : ground, origin, rotation);
  }

  static bool is_passive(const Joint<Scalar>& joint) {
    return detail::spatial::holds(joint.torque == 0 && joint.stiffness == 0) &&
           joint.friction == 0 && std::isinf(joint.lower) && std::isinf(joint.upper);
  }

  void check_joint(const Joint<Scalar>& joint) {
    using namespace math;
    const bool is_axial = joint.type == JointType::revolute || joint.type == JointType::prismatic;
    require(detail::spatial::is_direction(joint.axis),
            "a joint's axis must be finite, and not zero");
    require(joint.lower <= joint.upper, "a joint's lower limit is above its upper one");
    require(joint.friction >= 0 && std::isfinite(joint.friction),
            "a joint's friction must be finite, and not negative");
    require(isfinite(joint.damping + joint.torque + joint.stiffness + joint.rest),
            "a joint's damping, torque and spring must be finite");
    require(is_axial || is_passive(joint),
            "only a revolute or prismatic joint has a torque, a spring, friction or limits");
  }

  /// The frame, within the joint's, whose z is its axis.
  static Frame along_axis(const Joint<Scalar>& joint) {
    return {detail::spatial::axes_around(joint.axis).transposed().template as<Scalar>()};
  }

  /// Returns the body's frame.
  Marker add_links(const Joint<Scalar>& joint, Marker base) {
    const auto add_link = [&](typename Link::Kind kind, int axis, int positions) {
      const int position = tree().positions - (positions == 0 ? 1 : 0);
      tree().links.push_back({.kind = kind,
                              .axis = axis,
                              .parent = base.link,
                              .position = position,
                              .placement = base.frame,
                              .torque = joint.torque,
                              .stiffness = joint.stiffness,
                              .rest = joint.rest,
                              .damping = joint.damping});
      tree().positions += positions;
      base = {count(tree().links) - 1};
    };
    if (joint.type == JointType::ball || joint.type == JointType::free) {
      for (int k = 0; k < 3 && joint.type == JointType::free; ++k) add_link(Link::slides, k, 1);
      add_link(Link::swivels, 0, 4);
      for (const int k : {1, 2}) add_link(Link::swivels_too, k, 0);
      return base;
    }
    const Frame turned = along_axis(joint);
    base.frame = base.frame * turned;
    add_link(joint.type == JointType::revolute ? Link::turns : Link::slides, 2, 1);
    const ContactLaw<Scalar> stop{joint.restitution};
    if (std::isfinite(joint.lower)) add_contact({Contact::lower_limit, base, joint.lower, stop});
    if (std::isfinite(joint.upper)) add_contact({Contact::upper_limit, base, joint.upper, stop});
    if (joint.friction > 0) add_contact({Contact::joint_friction, base, 0, {0, joint.friction}});
    return {base.link, {turned.rotation.transposed()}};
  }

  int add_contact(Contact contact) {
    tree().contacts.push_back(std::move(contact));
    return count(tree().contacts) - 1;
  }

  std::vector<Member> members_;
  std::string explanation_;
};

}  // namespace odestep
