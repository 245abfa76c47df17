// Every way to write a model, in every number type.
#include <complex>

#include "support/common.hpp"

namespace test {
namespace {

template <class Model, class Start>
auto at_one(const Model& model, const Start& y0) {
  return ode::solve(model, {0, 1}, y0, ode::Rk4{}, {.step = 1.0L / 256});
}

// 2 q'' = -2 q in each coordinate, from q = (1, 0), v = (0, 1).
const Eigen::Vector4d circling(1, 0, 0, 1);
const Eigen::Vector4d circled(std::cos(1.0), std::sin(1.0), -std::sin(1.0), std::cos(1.0));

struct ByMembers {
  static Eigen::Matrix2d mass(const Eigen::Vector2d&) { return Eigen::Matrix2d{{2, 1}, {1, 2}}; }
  static Eigen::Vector2d force(double, const Eigen::Vector2d& q, const Eigen::Vector2d&) {
    return -mass(q) * q;
  }
};

Eigen::Vector4d plain_function(double, const Eigen::Vector4d& y) {
  return {y[2], y[3], -y[0], -y[1]};
}

TEST_CASE("each form, returning or filling, fixed or dynamic") {
  const auto check_form = [](const auto& model) {
    CHECK(distance(at_one(model, circling).y, circled) < 1e-11);
    CHECK(distance(at_one(model, Vector(circling)).y, circled) < 1e-11);
  };
  check_form(&plain_function);
  check_form([](auto, const auto& y, auto& dydt) { dydt << y[2], y[3], -y[0], -y[1]; });
  check_form(ode::second_order([](auto, const auto& q, const auto&) { return -q.array(); }));
  check_form(ByMembers{});
  check_form(
      ode::mass_matrix(2 * Eigen::Matrix2d::Identity(),
                       [](auto, const auto& q, const auto&, auto& force) { force = -2 * q; }));
}

TEST_CASE("float, long double and complex states") {
  const auto spring =
      ode::mass_matrix([](const auto& q, auto& mass) { mass.fill(q[0] * 0.0F + 2.0F); },
                       [](auto, const auto& q, const auto&) { return -(q + q); });
  const auto narrow = ode::solve(spring, {0, 1}, ode::vec(1.0F, 0), ode::Tsit5{});
  CHECK(std::abs(narrow.y[0] - std::cos(1.0F)) < 1e-5F);

  const auto wide = ode::solve(spring, {0, 0.1L}, ode::vec(1.0L, 0), ode::Vern9{}, {.rtol = 1e-18});
  CHECK(wide.t == 0.1L);
  CHECK(std::abs(wide.y[1] + std::sin(0.1L)) < 1e-18L);

  const std::complex<double> i(0, 1);
  ode::Samples<std::complex<double>> samples({0.5});
  const auto turning = ode::solve([&](double, const auto& y) { return i * y; }, {0, 1},
                                  Eigen::VectorXcd::Ones(1), ode::Dop853{}, {}, samples);
  CHECK(std::abs(turning.y[0] - std::exp(i)) < 1e-9);
  CHECK(std::abs(samples[0].y[0] - std::exp(0.5 * i)) < 1e-8);
  const std::complex<float> j(0, 1);
  CHECK(std::abs(at_one(spring, ode::vec(1, j)).y[0] - std::exp(j)) < 1e-5F);
}

TEST_CASE("P20: lazy expressions and aliasing") {
  const Eigen::Vector2d exact(std::cosh(1.0), std::sinh(1.0));
  const auto check_size = [&](const auto& e, const auto& swap) {
    CHECK(distance(at_one([](double, const auto& y) { return y.reverse(); }, 2 * e).y, exact) <
          1e-10);
    ode::Integrator sim([&](double, const auto& y) { return swap * y; }, 0, swap * e, ode::Rk4{},
                        {.step = 1.0 / 256});
    sim.set_state(2 * sim.y().reverse());
    REQUIRE(sim.advance_to(0.5).ok());
    sim.set_state(sim.y());
    REQUIRE(sim.advance_to(1).ok());
    CHECK(distance(sim.y(), exact) < 1e-10);
  };
  const Eigen::Matrix2d swap{{0, 1}, {1, 0}};
  check_size(ode::vec(0.5, 0), swap);
  check_size(Vector(ode::vec(0.5, 0)), Eigen::MatrixXd(swap));
}

TEST_CASE("a result of the wrong size, or one left unset, is reported") {
  const Vector start = Vector::Ones(3);
  CHECK(mentions(at_one([](double, const Vector&) { return ode::vec(1, 2); }, start).message(),
                 "size"));

  bool resize = true;
  const auto careless = [&](double, const Vector&, Vector& dydt) {
    if (resize) dydt = Vector::Zero(5);
    dydt[0] = 1;
  };
  CHECK(at_one(careless, start).status == ode::Status::invalid_input);
  resize = false;
  CHECK(mentions(at_one(careless, start).message(), "unset"));
}

TEST_CASE("a bad mass matrix is reported, with the last good state") {
  Eigen::Matrix2d slope;
  const auto model = ode::mass_matrix(
      [&](const auto& q) -> Eigen::Matrix2d {
        return Eigen::Matrix2d::Identity() + std::floor(q[0]) * slope;
      },
      [](double, const auto&, const auto&) { return ode::vec(0, 0); });
  const auto cause = [&] {
    const auto run = ode::solve(model, {0, 2}, ode::vec(0, 0, 1, 0), ode::Tsit5{});
    CHECK(std::abs(run.t - 1) < 1e-9);
    CHECK(std::abs(run.y[0] - 1) < 1e-9);
    return run.message();
  };
  slope << 0, 2, 2, 0;
  CHECK(mentions(cause(), "not positive definite"));
  slope << 0, 0.1, 0, 0;
  CHECK(mentions(cause(), "not symmetric"));
}

}  // namespace
}  // namespace test
