// Models from energy, against hand-written equations and closed forms.
#include <odestep/ensemble.hpp>
#include <odestep/trebuchet.hpp>

#include "mechanics/double_pendulum.hpp"

namespace test {
namespace {

using namespace ode::math;

template <class State, class Derived, class Written>
void check_same_motion(const Derived& derived, const Written& written, ode::Index size) {
  Random random(static_cast<unsigned>(size));
  for (int trial = 0; trial < 20; ++trial) {
    const State y = random.vector(size, -3, 3);
    State found = y;
    State exact = y;
    ode::System(derived, y)(0, y, found);
    ode::System(written, y)(0, y, exact);
    CHECK(distance(found, exact) < 1e-12 * exact.cwiseAbs().maxCoeff());
    CHECK(std::abs(ode::energy(derived, y) / ode::energy(written, y) - 1) < 1e-12);
  }
}

template <class State>
void check_pendulum_lagrangian(ode::Index n) {
  Random random(1);
  const Vector m = random.vector(n, 0.5, 2);
  const Vector l = random.vector(n, 0.5, 2);
  const auto model = ode::lagrangian([&](auto t, const auto& q, const auto& v) {
    decltype(t) vx = 0;
    decltype(t) vy = 0;
    decltype(t) height = 0;
    decltype(t) total = 0;
    for (ode::Index i = 0; i < n; ++i) {
      vx += l[i] * v[i] * cos(q[i]);
      vy += l[i] * v[i] * sin(q[i]);
      height += l[i] * (1 - cos(q[i]));
      total += m[i] * ((vx * vx + vy * vy) / 2 - 9.81 * height);
    }
    return total;
  });
  check_same_motion<State>(model, ode::Pendulum(m, l), 2 * n);
}

TEST_CASE("the n-pendulum's Lagrangian gives the hand-written model") {
  check_pendulum_lagrangian<ode::Vec<double, 6>>(3);
  for (const int n : {1, 2, 6, 7, 10}) check_pendulum_lagrangian<Vector>(n);
}

TEST_CASE("the coupled pendulums' T and V give the hand-written model") {
  const ode::CoupledPendulums<> p{
      ode::vec(1, 2, 0.5, 1.5), ode::vec(1, 1.2, 0.9, 2), 9.81, 10, 0.7, 3};
  const auto kinetic = [&](const auto&, const auto& v) {
    return v.cwiseProduct(p.l).cwiseAbs2().dot(p.m) / 2;
  };
  const auto potential = [&](const auto& q) {
    auto total = 0 * q[0];
    for (int i = 0; i < 4; ++i) total += p.m[i] * p.g * p.l[i] * (1 - cos(q[i]));
    for (int i = 0; i < 3; ++i) {
      const auto length =
          hypot(p.d + p.b * (sin(q[i + 1]) - sin(q[i])), p.b * (cos(q[i + 1]) - cos(q[i])));
      total += p.k / 2 * pow(length - p.d, 2);
    }
    return total;
  };
  check_same_motion<ode::Vec<double, 8>>(ode::lagrangian(kinetic, potential), p, 8);
}

TEST_CASE("the trebuchet's point masses give the hand-written model") {
  const ode::Trebuchet<> p;
  const double lb = (p.l2 - p.l1) / 2;
  const double gyration = std::sqrt(lb * lb + std::pow(p.l1 + p.l2, 2) / 12);
  const auto points = [&](const auto& q) {
    return ode::vec(p.l1 * sin(q[0]) - p.l4 * sin(q[0] + q[2]),
                    p.l3 - p.l1 * cos(q[0]) + p.l4 * cos(q[0] + q[2]),
                    -p.l2 * sin(q[0]) - p.l5 * sin(q[1] - q[0]),
                    p.l3 + p.l2 * cos(q[0]) - p.l5 * cos(q[1] - q[0]), gyration * q[0], 0);
  };
  const auto weight = [&](const auto& q) {
    return p.g * (p.m1 * points(q)[1] + p.m2 * points(q)[3] + p.mb * (p.l3 + lb * cos(q[0])));
  };
  check_same_motion<ode::Vec<double, 6>>(
      ode::point_masses(ode::vec(p.m1, p.m2, p.mb), points, weight), p.loaded(), 6);
}

TEST_CASE("a Lagrangian may use any function, and time") {
  // By a change of coordinate x = u(q), a free particle has q'' = -v^2 u'' / u'.
  const double q = 0.4;
  const auto check = [&](const auto& u, double slope, double curvature) {
    using Number = ode::detail::Jet<double, 1>;
    const Number x = u(Number::velocity(q, 0));
    CHECK(distance(ode::vec(x.value, x.by_velocity(0), x.by_velocities(0, 0)),
                   ode::vec(u(q), slope, curvature)) < 1e-13);
  };
  check([](auto x) { return exp(2 * x); }, 2 * std::exp(2 * q), 4 * std::exp(2 * q));
  check([](auto x) { return 3 / x - x; }, -3 / (q * q) - 1, 6 / (q * q * q));
  check([](auto x) { return atan2(-sin(x * x), -cos(x * x)); }, 2 * q, 2);
  check([](auto x) { return pow(x, x); }, std::pow(q, q) * (1 + std::log(q)),
        std::pow(q, q) * (std::pow(1 + std::log(q), 2) + 1 / q));
  check([](auto x) { return max(-x * x, abs(-x) / (x + 1)); }, std::pow(q + 1, -2),
        -2 * std::pow(q + 1, -3));

  // Caldirola and Kanai's Lagrangian gives q'' = -q - 0.4 v, which is P17.
  const auto damped = ode::lagrangian([](auto t, const auto& x, const auto& v) {
    return exp(0.4 * t) * (v[0] * v[0] - x[0] * x[0]) / 2;
  });
  const auto run = ode::solve(damped, {0, 5}, ode::vec(1, 0), ode::Gauss<4>{}, {.step = 0.1});
  CHECK(distance(run.y, ode::vec(-0.005544451824089731, 0.36894821932302522)) < 1e-13);

  // Gauss works in momenta. Other methods need the change of dL/dv with the time.
  auto slope = ode::vec(0, 0);
  ode::System(damped, slope)(2, ode::vec(1, 5), slope);
  CHECK(distance(slope, ode::vec(5, -3)) < 1e-14);
}

TEST_CASE("a Lagrangian that is not quadratic in v: a relativistic particle under a steady force") {
  const auto particle =
      ode::lagrangian([](const auto& q, const auto& v) { return q[0] - sqrt(1 - v[0] * v[0]); });
  const Vector exact = ode::vec(std::sqrt(10.0) - 1, 3 / std::sqrt(10.0));
  CHECK(distance(ode::solve(particle, {0, 3}, ode::vec(0, 0), ode::Rk4{}, {.step = 0.01}).y,
                 exact) < 1e-9);
  CHECK(distance(ode::solve(particle, {0, 3}, ode::vec(0, 0), ode::Gauss<4>{}, {.step = 0.05}).y,
                 exact) < 1e-13);
}

TEST_CASE("forces and dissipation add up, for a Lagrangian and a Hamiltonian") {
  const auto push = [](auto t, const auto&, const auto&) { return ode::vec(3 * t); };
  const auto drag = [](const auto&, const auto& v) { return 0.25 * v[0] * v[0]; };
  const auto slope_of = [&](const auto& model, ode::Vec<double, 2> y) {
    ode::System(ode::with_dissipation(ode::with_forces(model, push), drag), y)(
        2, ode::vec(y[0], y[1]), y);
    return y;
  };
  // A mass of 2 on a spring of 8, at q = 1 and v = 4, feels 6 - 8 - 2.
  const auto lagrangian =
      ode::lagrangian([](const auto& q, const auto& v) { return v[0] * v[0] - 4 * q[0] * q[0]; });
  const auto hamiltonian = ode::hamiltonian(
      [](const auto& q, const auto& p) { return p[0] * p[0] / 4 + 4 * q[0] * q[0]; });
  CHECK(slope_of(lagrangian, {1, 4}) == ode::vec(4, -2));
  CHECK(slope_of(hamiltonian, {1, 8}) == ode::vec(4, -4));
  CHECK(ode::energy(lagrangian, ode::vec(1, 4)) == 20);
  CHECK(ode::energy(hamiltonian, ode::vec(1, 8)) == 20);

  auto y = ode::vec(0, -8);
  CHECK(ode::impact(hamiltonian, y, ode::vec(1), 0.5).energy_change == -12);
  CHECK(y == ode::vec(0, 4));

  const auto two_forces =
      ode::with_forces(lagrangian, [](auto, const auto&, const auto&) { return ode::vec(1, 2); });
  CHECK(mentions(ode::solve(two_forces, {0, 1}, y, ode::Euler{}, {.step = 1}).message(), "size"));
}

TEST_CASE("the energy and an impact take the time before the state") {
  // The mass is 2 t.
  const auto growing =
      ode::lagrangian([](auto t, const auto&, const auto& v) { return t * v[0] * v[0]; });
  auto y = ode::vec(0, -2);
  CHECK(ode::energy(growing, 3, y) == 12);
  CHECK(ode::impact(growing, 3, y, ode::vec(1), 0.0).energy_change == -12);
}

TEST_CASE("quadratic forms, an open Hertz contact and quadratic drag from rest") {
  const ode::Mat<double, 2> stiffness{{2, -1}, {-1, 3}};
  const auto kinetic = [](const auto&, const auto& v) { return 0.5 * v.transpose() * v; };
  const auto potential = [&](const auto& q) {
    const auto depth = max(0.0, -q[0]);
    return q.dot(stiffness * q) / 2 + depth * depth * sqrt(depth);
  };
  const auto drag = [](const auto&, const auto& v) { return pow(v.norm(), 3); };
  auto y = ode::vec(1, 1, 0, 0);
  ode::System(ode::with_dissipation(ode::lagrangian(kinetic, potential), drag), y)(
      0, ode::vec(1, 1, 0, 0), y);
  CHECK(y == ode::vec(0, 0, -1, -2));
}

TEST_CASE("a degenerate Lagrangian says so") {
  const auto polar = ode::lagrangian(
      [](const auto& q, const auto& v) { return v[0] * v[0] + pow(q[0] * v[1], 2); });
  const auto run = ode::solve(polar, {0, 1}, ode::vec(0, 0, 1, 1), ode::Euler{}, {.step = 0.1});
  CHECK(run.status == ode::Status::not_positive_definite);
  CHECK(mentions(run.message(), "degenerate"));
  CHECK(run.y == ode::vec(0, 0, 1, 1));
}

TEST_CASE("a Lagrangian works with Jacobians, implicit methods, impacts and SIMD lanes") {
  const ode::Pendulum written(ode::vec(1, 1), ode::vec(1, 1));
  const auto start = ode::vec(1, 2, 0.5, -1);
  CHECK(distance(ode::jacobian(double_pendulum, 0, start), ode::jacobian(written, 0, start)) <
        1e-13);

  const auto check_method = [&](const auto& method) {
    const auto wall = [](const auto& model) {
      return ode::event(
          [](auto, const auto& y) { return y[0]; }, ode::Crossing::falling,
          [model](auto, auto& y) { return ode::impact(model, y, ode::vec(1, 0), 0.5); });
    };
    const auto run =
        ode::solve(double_pendulum, {0, 1.5}, start, method, {.step = 2e-3}, wall(double_pendulum));
    const auto exact = ode::solve(written, {0, 1.5}, start, ode::Rk4{}, {.step = 1e-3},
                                  wall(written.mass_matrix_form()));
    CHECK(!run.events.empty());
    CHECK(distance(run.y, exact.y) < 1e-8);
  };
  check_method(ode::Rodas5P{});
  check_method(ode::Gauss<4>{});

  const std::vector<ode::Vec<double, 4>> starts{start, -start, 2 * start};
  const auto runs =
      ode::solve_ensemble(double_pendulum, {0, 1}, starts, ode::Rk4{}, {.step = 0.01});
  for (std::size_t i = 0; i < starts.size(); ++i) {
    CHECK(distance(runs[i].y,
                   ode::solve(written, {0, 1}, starts[i], ode::Rk4{}, {.step = 0.01}).y) < 1e-12);
  }
}

}  // namespace
}  // namespace test
