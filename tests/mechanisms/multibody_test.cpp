// Trees of rigid bodies: closed forms, and seeded properties.
#include <odestep/ensemble.hpp>
#include <odestep/sensitivities.hpp>

#include "combinations/compile_alike.hpp"
#include "mechanisms/support.hpp"

namespace test {
namespace {

using Rotation = ode::Mat<double, 3>;

Point cross_of(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

TEST_CASE("the heavy top") {
  ode::Multibody<> top;
  top.add(ode::ground, {JointType::ball},
          {15, {0, 1, 0}, Point(0.234375, 0.46875, 0.234375).asDiagonal()});
  const Vector start = ode::vec(1, 0, 0, 0, 0, 150, -4.61538);
  const Point centre(0.1733439641, 0.6400885921, -0.7484907911);
  CHECK(distance(top.motion(0, to_end(top, 1, start).y, {0, 1, 0}).position, centre) < 1e-7);
  const auto fast = combinations::compile_alike(top, start);
  CHECK(distance(top.motion(0, to_end(fast, 1, start, {.rtol = 1e-13}).y, {0, 1, 0}).position,
                 centre) < 1e-10);
  CHECK(std::abs(ode::energy(fast, start) - ode::energy(top, start)) < 1e-11);
}

TEST_CASE("a spinning body flips") {
  ode::Multibody<> body(Point::Zero());
  body.add(ode::ground, {JointType::ball}, {.mass = 1, .inertia = Point(2, 3, 4).asDiagonal()});
  const auto turn = ode::event([](double, const Vector& y) { return y[5]; });
  const Ending run =
      ode::solve(body, {0, 10}, Vector(ode::vec(1, 0, 0, 0, 0.1, 2, 0)), {}, {}, turn);
  CHECK(std::abs(run.events.at(0).t - 5.9898900867) < 1e-8);
  CHECK(distance(run.y.tail(3), Point(0.2146471409, -1.9879391691, -0.1343007727)) < 1e-8);
  CHECK(distance(body.motion(0, run.y).rotation.col(1),
                 Point(0.0324476713, -0.9950511736, 0.0939165087)) < 1e-8);
}

Rotation random_rotation(Random& random) {
  const Point x = Point(random.vector(3, -1, 1)).normalized();
  const Point y = cross_of(x, random.vector(3, -1, 1)).normalized();
  Rotation rotation;
  rotation << x, y, cross_of(x, y);
  return rotation;
}

struct RandomTree {
  ode::Multibody<> model;
  std::vector<Body> bodies{};
  Vector start{};

  /// The first joint has the type `root`, and the others any of `types`.
  RandomTree(Random& random, int size, JointType root, const std::vector<JointType>& types,
             double g)
      : model(Point(0, 0, -g)) {
    const auto pick = [&](auto count) {
      return static_cast<int>(random.between(0, static_cast<double>(count)));
    };
    for (int k = 0; k < size; ++k) {
      Body body = Body::box(random.between(0.5, 2), random.vector(3, 0.2, 1));
      const Rotation axes = random_rotation(random);
      body.centre = random.vector(3, -0.3, 0.3);
      body.inertia = axes * body.inertia * axes.transpose();
      ode::Joint<> joint{k == 0 ? root : types[pick(types.size())], "", random.vector(3, -0.5, 0.5),
                         random_rotation(random), random.vector(3, -1, 1)};
      if (joint.type == JointType::prismatic) joint.stiffness = 20;
      model.add(k == 0 ? ode::ground : pick(k), joint, body);
      bodies.push_back(body);
    }
    start = random.vector(model.size(), -1, 1);
  }

  /// Linear, and then angular about the origin.
  Vector momentum(const Vector& y) const {
    Vector sum = Vector::Zero(6);
    for (int k = 0; k < model.body_count(); ++k) {
      const auto [place, axes, velocity, spin] = model.motion(k, y, bodies[k].centre);
      sum.head(3) += bodies[k].mass * velocity;
      sum.tail(3) += bodies[k].mass * cross_of(place, velocity) +
                     axes * bodies[k].inertia * axes.transpose() * spin;
    }
    return sum;
  }
};

const std::vector all_joints{JointType::revolute, JointType::prismatic, JointType::ball,
                             JointType::fixed};

/// Ties two points that are together at the start.
void tie(RandomTree& tree, int first, int second) {
  const auto other = tree.model.motion(second, tree.start);
  const Point place = tree.model.motion(first, tree.start).position;
  tree.model.close_loop(first, {JointType::ball}, second,
                        other.rotation.transpose() * (place - other.position));
}

void check_floating_trees(int trials) {
  Random random(3);
  for (int trial = 0; trial < trials; ++trial) {
    CAPTURE(trial);
    const bool has_loop = trial % 2 == 1;
    RandomTree tree(random, 5, JointType::free,
                    has_loop ? std::vector{JointType::ball} : all_joints, 0);
    tree.model.add_spring(1, {0.1, 0, 0}, 4, {0, 0.2, 0}, {.stiffness = 5, .length = 0.3});
    if (has_loop) tie(tree, 3, 4);
    const Vector before = to_end(tree.model, 0, tree.start).y;
    const Vector after = to_end(tree.model, 1, tree.start).y;
    CHECK(distance(tree.momentum(after), tree.momentum(before)) < 1e-7);
    CHECK(std::abs(ode::energy(tree.model, after) - ode::energy(tree.model, before)) < 1e-7);
    if (!has_loop) continue;
    const auto fourth = tree.model.motion(4, tree.start);
    const Point knot =
        fourth.rotation.transpose() * (tree.model.motion(3, tree.start).position - fourth.position);
    CHECK(distance(tree.model.motion(3, after).position,
                   tree.model.motion(4, after, knot).position) < 1e-13);
  }
}

TEST_CASE("floating trees keep momentum, energy and their loops") { check_floating_trees(2); }
TEST_CASE("many floating trees do", "[long]") { check_floating_trees(40); }

/// By its own kinematics, with Rodrigues' formula.
template <class T>
T lagrangian_of(const RandomTree& tree, const ode::Vec<T>& q, const ode::Vec<T>& v) {
  using namespace ode::detail::spatial;
  struct Pose {
    Matrix<T> axes = Matrix<T>::diagonal(T(1));
    ode::detail::spatial::Vector<T> place{}, velocity{}, spin{};
  };
  const auto lift = [](const auto& x) { return from_eigen(x).template as<T>(); };
  std::vector<Pose> poses;
  T sum(0);
  for (int k = 0; k < tree.model.body_count(); ++k) {
    const ode::Joint<>& joint = tree.model.joint(k);
    Pose pose = k == 0 ? Pose{} : poses[tree.model.parent(k)];
    const auto move = [&](const auto& arm) {
      pose.place += arm;
      pose.velocity += cross(pose.spin, arm);
    };
    move(pose.axes * lift(joint.origin));
    pose.axes = pose.axes * lift(joint.rotation);
    const auto axis = lift(Point(joint.axis.normalized()));
    if (joint.type == JointType::prismatic) {
      move(q[k] * (pose.axes * axis));
      pose.velocity += v[k] * (pose.axes * axis);
      sum -= joint.stiffness * q[k] * q[k] / 2;
    } else {
      pose.spin += v[k] * (pose.axes * axis);
      pose.axes =
          pose.axes * (Matrix<T>::diagonal(cos(q[k])) + outer((1 - cos(q[k])) * axis, axis) +
                       Matrix<T>::diagonal(sin(q[k])).times_cross(axis));
    }
    poses.push_back(pose);
    const Body& body = tree.bodies[k];
    move(pose.axes * lift(body.centre));
    const auto spin = pose.spin * pose.axes;
    sum += body.mass * (dot(pose.velocity, pose.velocity) / 2 - gravity * pose.place.z) +
           dot(spin, lift(body.inertia) * spin) / 2;
  }
  return sum;
}

TEST_CASE("the articulated-body algorithm agrees with the Lagrangian") {
  Random random(4);
  for (int trial = 0; trial < 8; ++trial) {
    const RandomTree tree(random, 1 + trial, JointType::revolute,
                          {JointType::revolute, JointType::prismatic}, gravity);
    const auto energies =
        ode::lagrangian([&](const auto& q, const auto& v) { return lagrangian_of(tree, q, v); });
    const auto slope = [&](const auto& model) {
      Vector dydt = tree.start;
      ode::System(model, tree.start)(0, tree.start, dydt);
      return dydt;
    };
    const Vector expected = slope(ode::compile(energies, tree.start));
    CHECK(distance(slope(tree.model), expected) < 1e-11);
    CHECK(distance(slope(ode::compile(tree.model, tree.start)), expected) < 1e-11);
  }
}

/// Returns how many runs have ended in Painleve's paradox.
int check_tumbling(int trials) {
  Random random(5);
  int jams = 0;
  for (int trial = 0; trial < trials; ++trial) {
    CAPTURE(trial);
    RandomTree tree(random, 1 + trial % 3, JointType::free, {JointType::revolute, JointType::ball},
                    gravity);
    const ode::ContactLaw<> law{random.between(0, 0.7),
                                trial % 4 == 0 ? 0 : random.between(0.1, 0.8)};
    const ode::Plane floor{.point = {0, 0, -3.5}};
    const Point size = random.vector(3, 0.4, 0.8);
    tree.model.add_box(0, tree.bodies[0].centre, size, floor, law);
    for (int k = 1; k < tree.model.body_count(); ++k)
      tree.model.add_sphere(k, tree.bodies[k].centre, 0.3, floor, law);

    double energy = ode::energy(tree.model, tree.start);
    double gain = 0;
    double depth = 0;
    const auto watch = [&](double, const Vector& y) {
      const double now = ode::energy(tree.model, y);
      gain = worse(gain, now - std::exchange(energy, now));
      for (int corner = 0; corner < 8; ++corner) {
        const Point side(corner % 2 - 0.5, corner / 2 % 2 - 0.5, corner < 4 ? -0.5 : 0.5);
        const Point point = tree.bodies[0].centre + size.cwiseProduct(side);
        depth = worse(depth, -3.5 - tree.model.motion(0, y, point).position[2]);
      }
    };
    const Ending run = ode::solve(tree.model, {0, 4}, tree.start, {}, {}, watch);
    INFO(run.message());
    jams += run.status == ode::Status::jammed ? 1 : 0;
    CHECK((run.ok() || (run.status == ode::Status::jammed && law.friction > 0)));
    CHECK(gain < 1e-6);
    CHECK(depth < 1e-8);
    if (law.friction == 0)
      CHECK(distance(tree.momentum(run.y).head(2), tree.momentum(tree.start).head(2)) < 1e-6);
  }
  return jams;
}

TEST_CASE("a box that tumbles never gains energy, or sinks") { CHECK(check_tumbling(1) == 0); }
TEST_CASE("nor do trees with friction", "[long]") { CHECK(check_tumbling(24) <= 2); }

TEST_CASE("Kane's impact adds no energy") {
  // A double pendulum's tip hits a rough floor, where Newton's law alone would.
  const auto pendulum = typed(R"(
    lagrangian: 1.5*(2*a'^2 + b'^2 + 2*a'*b'*cos(a - b))*4
    contact: cos(a) + cos(b) <= cos(a(0)) + cos(b(0)), restitution 0.7, friction 0.5 along cos(a)*a' + cos(b)*b'
    a(0) = pi/9; b(0) = pi/6; a'(0) = -0.1; b'(0) = -0.2)");
  const Ending run = to_end(pendulum, 1e-3);
  CHECK(run.mode_changes.at(0).impulse > 0);
  CHECK(std::abs(pendulum.value("energy", 0.0, run.y) -
                 pendulum.value("energy", 0.0, pendulum.start())) < 1e-10);
}

/// A mass on a spring along x, over a floor that it hits.
const auto hopper = [](const auto& p) {
  using P = std::decay_t<decltype(p[0])>;
  ode::Multibody<P> model;
  const int cart = model.add(
      ode::ground, {.type = JointType::prismatic, .axis = {1, 0, 0}, .stiffness = p[0]}, {});
  const int ball = model.add(cart, {.type = JointType::prismatic}, {.mass = P(1)});
  if (p.size() > 1) model.add_sphere(ball, ode::Vec<P, 3>::Zero(), P(0), {}, {.restitution = p[1]});
  return model;
};

TEST_CASE("a tree has sensitivities, also across an impact") {
  const Vector start = ode::vec(1, gravity / 2, 0, 0);
  const auto run = ode::sensitivities(ode::generic(ode::parametric(hopper)), {0, 1.5}, start,
                                      Vector(ode::vec(4, 0.5)), ode::Tsit5{});
  REQUIRE(run.ok());
  CHECK(std::abs(run.dy_dp(0, 0) + 1.5 * sin(3.0) / 4) < 1e-7);
  CHECK(std::abs(run.dy_dp(1, 1) - gravity / 2) < 1e-7);
  // It lands at t1 = sqrt(2 z / g), and z = e g t1 (t - t1) - g (t - t1)^2 / 2 after that.
  CHECK(std::abs(run.dy_dy0(1, 1) - 0.25) < 1e-7);
}

TEST_CASE("a tree runs in ensembles, with and without contacts") {
  const Vector start = ode::vec(1, gravity / 2, 0, 0);
  for (const int parameters : {1, 2}) {
    const auto members = ode::members(11, [&](std::size_t i) {
      return ode::Member{start, Vector(ode::vec(1 + static_cast<double>(i), 0.5).head(parameters))};
    });
    const auto runs =
        ode::solve_ensemble(ode::generic(ode::parametric(hopper)), {0, 1.5}, members, ode::Tsit5{});
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const double height = parameters == 1 ? -0.625 * gravity : gravity / 8;
      CHECK(distance(runs[i].y.head(2),
                     ode::vec(cos(1.5 * sqrt(1 + static_cast<double>(i))), height)) < 1e-7);
      CHECK(std::ssize(runs[i].mode_changes) == parameters - 1);
    }
  }
}

TEST_CASE("a mistake in a tree is named, and a run refuses it") {
  const auto refuses = [](const char* words, const auto& spoil) {
    ode::Multibody<> model;
    model.add(ode::ground, {}, Body::sphere(1, 1));
    spoil(model);
    const Ending run = ode::solve(model, {0, 1}, model.start());
    INFO(run.message());
    CHECK((!run.ok() && mentions(run.message(), words)));
  };
  refuses("number", [](auto& m) { m.add(7, {}, {1}); });
  refuses("axis", [](auto& m) { m.add(0, {.axis = {0, 0, 0}}, {1}); });
  refuses("rotation", [](auto& m) { m.add(0, {.rotation = 2 * Rotation::Identity()}, {1}); });
  refuses("negative", [](auto& m) { m.add(0, {}, {-1}); });
  refuses("impossible", [](auto& m) { m.add(0, {}, {1, {0, 0, 0}, Point(1, 1, 3).asDiagonal()}); });
  refuses("moves no mass", [](auto& m) { m.add(0, {JointType::ball}, Body::rod(1, {1, 2, 3})); });
  refuses("limit", [](auto& m) { m.add(0, {.lower = 1, .upper = 0}, {1}); });
  refuses("only a revolute",
          [](auto& m) { m.add(0, {.type = JointType::ball, .stiffness = 1}, {1}); });
  refuses("closes a loop", [](auto& m) { m.close_loop(ode::ground, {.torque = 1}, 0, {0, 0, 0}); });
  refuses("restitution", [](auto& m) { m.add_sphere(0, {0, 0, 1}, 1, {}, {.restitution = 2}); });
}

}  // namespace
}  // namespace test
