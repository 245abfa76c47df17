// What a Multibody is described with. Each part's Scalar is that of its parameters.
#pragma once

#include <limits>
#include <string>

#include "../model/ground.hpp"
#include "../simd/pack.hpp"
#include "spatial.hpp"

namespace odestep {

/// How a joint lets a body move on its parent.
enum class JointType {
  revolute,   ///< It turns about the axis. q is the angle.
  prismatic,  ///< It slides along the axis. q is the distance.
  ball,       ///< q is a quaternion (w, x, y, z), and v the angular velocity in the body's axes.
  free,       ///< q is a position and v its rate, each followed by that of a ball joint.
  fixed,
};

/// A joint. Where its q is zero, the body's frame is the joint's.
template <class Scalar = double>
struct Joint {
  JointType type = JointType::revolute;
  std::string name{};
  Vec<Scalar, 3> origin = Vec<Scalar, 3>::Zero();        ///< In the parent's frame.
  Mat<double, 3> rotation = Mat<double, 3>::Identity();  ///< Its axes, as columns in the parent's.
  Vec<double, 3> axis = Vec<double, 3>::UnitZ();         ///< In its own frame, of any length.
  Scalar damping = 0;
  // The rest is for a revolute or prismatic joint.
  Scalar torque = 0;  ///< Or force.
  Scalar stiffness = 0;
  Scalar rest = 0;      ///< The q at which its spring is slack.
  double friction = 0;  ///< The torque or force of Coulomb friction.
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
  Scalar restitution = 0;  ///< At those limits.
};

/// A rigid body, in its own frame.
template <class Scalar = double>
struct Body {
  Scalar mass = 0;
  Vec<Scalar, 3> centre = Vec<Scalar, 3>::Zero();
  Mat<Scalar, 3> inertia = Mat<Scalar, 3>::Zero();  ///< About the centre.

  /// A thin uniform rod from the origin to this point.
  static Body rod(const Scalar& mass, const Vec<Scalar, 3>& end) {
    const Mat<Scalar, 3> across = Mat<Scalar, 3>::Identity() * end.dot(end) - end * end.transpose();
    return {mass, end / Scalar(2), across * Scalar(mass / 12)};
  }

  /// A solid sphere about the origin.
  static Body sphere(const Scalar& mass, const Scalar& radius) {
    return {.mass = mass,
            .inertia = Mat<Scalar, 3>::Identity() * Scalar(0.4 * mass * radius * radius)};
  }

  /// A solid box about the origin, with edges of these lengths along the axes.
  static Body box(const Scalar& mass, const Vec<Scalar, 3>& size) {
    Body body{mass};
    for (int k = 0; k < 3; ++k) {
      const Scalar& a = size[(k + 1) % 3];
      const Scalar& b = size[(k + 2) % 3];
      body.inertia(k, k) = mass * (a * a + b * b) / 12;
    }
    return body;
  }
};

/// A spring and a damper side by side, between two points.
template <class Scalar = double>
struct Spring {
  Scalar stiffness = 0;
  Scalar length = 0;  ///< At which it is slack.
  Scalar damping = 0;
};

/// A plane that is fixed in the world.
struct Plane {
  Vec<double, 3> normal = Vec<double, 3>::UnitZ();  ///< Toward the free side, of any length.
  Vec<double, 3> point = Vec<double, 3>::Zero();
};

/// Where a body is and how it moves, in the world's axes.
template <class T>
struct BodyMotion {
  Vec<T, 3> position;  ///< Of the point that was asked for.
  Mat<T, 3> rotation;  ///< Its columns are the body's axes.
  Vec<T, 3> velocity;  ///< Of that point.
  Vec<T, 3> angular_velocity;
};

namespace detail::spatial {

/// Whether a condition holds in all lanes. While a model is recorded its parameters are unknown,
/// and the same model on doubles is checked instead.
template <class Truth>
bool holds(const Truth& condition) {
  if constexpr (Records<Truth>) {
    return true;
  } else {
    return all_lanes(condition);
  }
}

/// Whether a symmetric matrix has no eigenvalue below -slack.
template <class P>
bool is_semidefinite(const Matrix<P>& matrix, const P& slack) {
  const Matrix<P> a = matrix + Matrix<P>::diagonal(slack);
  const P minors = a.x.x * a.y.y + a.y.y * a.z.z + a.z.z * a.x.x -
                   (a.x.y * a.x.y + a.y.z * a.y.z + a.x.z * a.x.z);
  const P trace = a.trace();
  const P rounding = 16 * epsilon<P> * trace * trace;
  return holds(trace >= 0 && minors >= -rounding && dot(a.x, cross(a.y, a.z)) >= -rounding * trace);
}

/// Why no body has this inertia, which is about any point; null if one has.
template <class P>
const char* fault_of_inertia(const Inertia<P>& inertia) {
  const P& mass = inertia.mass();
  if (!holds(mass >= 0 && isfinite(mass))) return "a body's mass is negative, or not finite";
  const Vector<P> moment = inertia.first_moment();
  const P inverse = select(mass > 0, P(1 / mass), P(0));
  const Matrix<P> central = inertia.angular - Matrix<P>::diagonal(inverse * dot(moment, moment)) +
                            outer(inverse * moment, moment);
  const P rounding = 1e-12 * abs(inertia.angular.trace());
  if (!is_semidefinite(central, rounding))
    return "a body's inertia is impossible: a principal moment is negative, or not finite";
  // A thin plate is on the edge of this, and its moments may have few digits.
  const P half = central.trace() / 2;
  if (!is_semidefinite(Matrix<P>::diagonal(half) - central, P(rounding + half / 256)))
    return "a body's inertia is impossible: one principal moment is more than the other two "
           "together";
  return nullptr;
}

/// Rows at right angles, of which the last is along the direction. They are exact for an axis.
inline Matrix<double> axes_around(const Vec<double, 3>& direction) {
  const Vector<double> z = from_eigen(Vec<double, 3>(direction.stableNormalized()));
  const Vector<double> trial = Vector<double>::along(abs(z.x) < 0.9 ? 0 : 1, 1);
  const Vector<double> across = trial - dot(trial, z) * z;
  const Vector<double> x = (1 / sqrt(dot(across, across))) * across;
  return {x, cross(z, x), z};
}

inline bool is_direction(const Vec<double, 3>& x) { return x.allFinite() && !x.isZero(0); }

inline bool is_rotation(const Mat<double, 3>& rotation) {
  const Matrix<double> r = from_eigen(rotation);
  const Mat<double, 3> square = rotation.transpose().lazyProduct(rotation);
  return square.isIdentity(1e-9) && dot(r.x, cross(r.y, r.z)) > 0;
}

}  // namespace detail::spatial
}  // namespace odestep
