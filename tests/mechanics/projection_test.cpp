// Constraints and invariants.
#include "support/common.hpp"

namespace test {
namespace {

/// A double pendulum of masses 2 and 3 as two free points, held by rods of length 1.
const auto free_points = ode::mass_matrix(
    ode::vec(2, 2, 3, 3).asDiagonal(),
    [](auto, const auto&, const auto&) { return ode::vec(0, -2 * 9.81, 0, -3 * 9.81); });
const auto rods = [](const auto& q) {
  using ode::math::hypot;
  return ode::vec(hypot(q[0], q[1]) - 1, hypot(q[2] - q[0], q[3] - q[1]) - 1);
};
const ode::Pendulum in_angles(ode::vec(2, 3), ode::vec(1, 1));

ode::Vec<double, 8> as_points(const ode::Vec<double, 4>& y) {
  const auto [s, c] = ode::math::sincos(y.head<2>());
  return ode::vec(s[0], -c[0], s.sum(), -c.sum(), c[0] * y[2], s[0] * y[2], c.dot(y.tail<2>()),
                  s.dot(y.tail<2>()));
}

TEST_CASE("constraints hold to rounding, and give the motion in free coordinates") {
  const auto model = ode::with_constraints(free_points, rods);
  const auto start = ode::vec(1, 2, 0.5, -1);
  const auto exact = ode::solve(in_angles, {0, 2}, start, ode::Rk4{}, {.step = 5e-4}).y;
  const auto check = [&](const auto& method, const ode::Options& options, double accuracy) {
    double worst = 0;
    const auto measure = [&](double, const ode::Vec<double, 8>& y) {
      const double stretching = (y.segment<2>(2) - y.head<2>()).dot(y.tail<2>() - y.segment<2>(4));
      worst = worse(worst, worse(distance(rods(y), ode::vec(0, 0)), std::abs(stretching) / 10));
    };
    const auto run = ode::solve(model, {0, 2}, as_points(start), method, options, measure);
    CHECK(distance(run.y, as_points(exact)) < accuracy);
    CHECK(worst < 1e-15);
  };
  check(ode::Tsit5{}, {}, 1e-6);
  check(ode::Heun{}, {.step = 2e-3}, 2e-2);
  check(ode::Gauss<3>{}, {.step = 0.01}, 1e-6);
}

TEST_CASE("constraint forces are the rods' tensions, and an impact respects the rods") {
  const auto model = ode::with_constraints(free_points, rods);
  Random random(9);
  for (int trial = 0; trial < 10; ++trial) {
    ode::Vec<double, 4> y = random.vector(4, -3, 3);
    auto points = as_points(y);
    const auto tensions = in_angles.tensions(y.head<2>(), y.tail<2>());
    const auto reactions = model.reactions(0, points);
    CHECK(distance(reactions.multipliers, -tensions) < 1e-12);
    CHECK(distance(reactions.forces.tail<2>(),
                   tensions[1] * ode::vec(-std::sin(y[1]), std::cos(y[1]))) < 1e-12);

    // The lower mass strikes a wall that it is moving towards.
    const double side = points[6] > 0 ? -1 : 1;
    REQUIRE(ode::impact(model, points, ode::vec(0, 0, side, 0), 0.7).ok());
    REQUIRE(ode::impact(in_angles.mass_matrix_form(), y,
                        side * ode::vec(std::cos(y[0]), std::cos(y[1])), 0.7)
                .ok());
    CHECK(distance(points, as_points(y)) < 1e-12);
  }
}

TEST_CASE("a start off the constraints is mended, and impossible ones are reported") {
  const auto particle =
      ode::lagrangian([](const auto&, const auto& v) { return v.squaredNorm() / 2; });
  const auto run_with = [&](double radius_squared, double second_weight, double unit = 1) {
    const auto g = [=](const auto& q) {
      return ode::vec(q[0] * q[0] + q[1] * q[1] - radius_squared,
                      second_weight * q[2] +
                          (1 - second_weight) * (q[0] * q[0] + q[1] * q[1] - radius_squared));
    };
    return ode::solve(ode::with_constraints(particle, g), {0, 0}, unit * ode::vec(3, 4, 1, 1, 0, 1),
                      ode::Heun{}, {.step = 1});
  };
  CHECK(distance(run_with(1, 1).y, ode::vec(0.6, 0.8, 0, 0.64, -0.48, 0)) < 1e-15);
  CHECK(distance(1e20 * run_with(1e-40, 1, 1e-20).y, run_with(1, 1).y) < 1e-15);
  CHECK(distance(run_with(1, 0).y, ode::vec(0.6, 0.8, 1, 0.64, -0.48, 1)) < 1e-15);
  CHECK(run_with(-1, 1).status == ode::Status::not_converged);
  CHECK(run_with(-1, 1).y == ode::vec(3, 4, 1, 1, 0, 1));
}

TEST_CASE("projection holds invariants to rounding") {
  const auto kepler = ode::hamiltonian(
      [](const auto& q, const auto& p) { return p.squaredNorm() / 2 - 1 / q.norm(); });
  const auto both = [&](auto, const auto& y) {
    return ode::vec(ode::energy(kepler, y), y[0] * y[3] - y[1] * y[2]);
  };
  const auto start = ode::vec(0.5, 0, 0, std::sqrt(3.0));
  const auto end_of = [&](const auto& model) {
    return ode::solve(model, {0, 20}, start, ode::Rk4{}, {.step = 0.02}).y;
  };
  const Vector levels = ode::vec(-0.5, std::sqrt(0.75));
  CHECK(distance(both(0, end_of(kepler)), levels) > 1e-8);
  CHECK(distance(both(0, end_of(ode::with_invariant(kepler, both))), levels) < 2e-15);
  const auto end = end_of(ode::with_invariant(kepler));
  CHECK(std::abs(ode::energy(kepler, end) + 0.5) < 2e-15);
  CHECK(distance(end, ode::vec(-0.578043295303536, 0.863384000919419, -0.959508373038073,
                               -0.0650491512671209)) < 1e-4);
}

TEST_CASE("projection follows a jump, and leaves an equilibrium alone") {
  ode::Integrator sim(ode::with_invariant(ode::Oscillator<>{}), 0, ode::vec(0, 0), ode::Euler{},
                      {.step = 0.1});
  CHECK(sim.advance_to(1).ok());
  CHECK(sim.y() == ode::vec(0, 0));
  sim.set_state(ode::vec(3, 4));
  CHECK(sim.advance_to(50).ok());
  CHECK(std::abs(sim.y().norm() - 5) < 1e-14);
}

TEST_CASE("P30: an invariant that the model does not conserve is named") {
  const auto run = [](const ode::Oscillator<>& spring, double size) {
    return ode::solve(ode::with_invariant(spring), {0, 50}, ode::vec(size, 0), ode::Euler{},
                      {.step = 0.1});
  };
  // Euler's own gain of energy is far above the weaker losses.
  for (const double size : {1e-20, 1.0, 1e20}) {
    CHECK(std::abs(run({}, size).y.norm() / size - 1) < 1e-14);
    for (const ode::Oscillator<>& spring :
         {ode::Oscillator<>{.zeta = 0.1}, {.zeta = 1e-7}, {.f = 1e-6 * size}}) {
      const auto held = run(spring, size);
      CHECK(held.status == ode::Status::invalid_input);
      CHECK(mentions(held.message(), "does not conserve"));
    }
  }
}

TEST_CASE("P30: an invariant may depend on the time") {
  const auto decay = [](double, const auto& y) { return ode::vec(-y[0]); };
  const auto run = [&](double rate) {
    const auto undone = [rate](auto t, const auto& y) { return y[0] * exp(rate * t); };
    return ode::solve(ode::with_invariant(decay, undone), {0, 5}, ode::vec(1), ode::Euler{},
                      {.step = 0.1});
  };
  CHECK(std::abs(run(1).y[0] - std::exp(-5.0)) < 1e-16);
  CHECK(mentions(run(1.001).message(), "does not conserve"));
}

}  // namespace
}  // namespace test
