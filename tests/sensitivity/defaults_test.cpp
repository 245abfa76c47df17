// Sensitivities and exponents are as right at default settings as a plain run is.
#include <odestep/sensitivities.hpp>

#include "support/common.hpp"

namespace test::tangent_defaults {
namespace {

using namespace ode::math;

enum class Case { predator, dip, logistic, spring, pulse, train, tent, wall, noise, onset, stiff };

/// One type for all, so that it is compiled once. p[0] is 1 where the case gives it no meaning.
auto model_of(Case which) {
  return ode::generic(ode::parametric([=](const auto& p) {
    return [=](auto t, const auto& y) {
      auto rates = ode::vec(0 * t, 0 * t);
      if (which == Case::predator) rates << y[0] * (1 - y[1]), y[1] * (y[0] - 1);
      if (which == Case::dip) rates[0] = 4 * (t - 5 * p[0]) * y[0];
      if (which == Case::logistic) rates[0] = p[0] * y[0] * (1 - y[0]);
      if (which == Case::spring) rates << y[1], -p[0] * p[0] * y[0];
      if (which == Case::pulse && t >= 6.3 && t < 6.4) rates[0] = p[0];
      if (which == Case::train) rates[0] = select(t - floor(t) < 0.2, p[0], 0 * t) - y[0] / 10;
      if (which == Case::tent) rates[0] = max(0 * t, 1 - abs(t - 300) / p[0]);
      if (which == Case::wall) rates[0] = y[1];
      if (which == Case::wall && y[0] > 50 && y[0] < 51) rates[1] = -p[0] * (y[0] - 50);
      if (which == Case::noise) rates << -y[0], (sin(p[0] * t) + 0.1) - 0.1 - sin(p[0] * t);
      if (which == Case::onset) rates[0] = pow(max(0 * t, t - p[0]), 12);
      if (which == Case::stiff) rates << cos(p[0] * t), -1e6 * y[1];
      return rates;
    };
  }));
}

auto run(Case which, double end, double first, double second, double p = 1) {
  auto result = ode::sensitivities(model_of(which), {0, end}, ode::vec(first, second), ode::vec(p));
  INFO(static_cast<int>(which) << ": " << result.message());
  CHECK(result.ok());
  CHECK(result.stats.evaluations < 200000);
  return result;
}

double off(double found, double right) { return abs(found / right - 1); }

using Plain = std::function<void(double, const Vector&, Vector&)>;

}  // namespace

TEST_CASE("P21: the derivatives of a component that is small for a while") {
  for (const auto& [prey, right] : {std::pair{45.0, 44.08053778}, {60.0, 3.372661219e-12}}) {
    const auto found = run(Case::predator, 100, prey, 1);
    const double x = found.y[0];
    const double y = found.y[1];
    CHECK(off(x, right) < 1e-4);
    // x - log x + y - log y is conserved, and a start further along the orbit ends further along.
    const Eigen::RowVector2d gradient(1 - 1 / x, 1 - 1 / y);
    CHECK(off(gradient * found.dy_dy0.col(0), 1 - 1 / prey) < 1e-4);
    CHECK(off(found.dy_dy0(0, 1) * (prey - 1), x * (1 - y)) < 1e-4);
  }
  // y = y0 exp(2 t^2 - 20 p t)
  const auto dip = run(Case::dip, 10, 1, 0);
  CHECK(off(dip.dy_dy0(0, 0), 1) < 1e-6);
  CHECK(off(dip.dy_dp(0, 0), -200) < 1e-6);

  const auto logistic = run(Case::logistic, 35, 1e-15, 0);
  const double rate = 0.6133044091 * (1 - 0.6133044091);
  CHECK(off(logistic.dy_dy0(0, 0), rate / 1e-15) < 1e-6);
  CHECK(off(logistic.dy_dp(0, 0), 35 * rate) < 1e-6);
}

TEST_CASE("P22: derivatives in any units of length and time") {
  for (const double length : {1e-30, 1e-15, 1.0, 1e30}) {
    for (const double omega : {1e-20, 1.0, 1e20}) {
      INFO(length << " at " << omega);
      const auto found = run(Case::spring, 20 / omega, length, 0, omega);
      CHECK(off(found.y[0], length * cos(20.0)) < 1e-7);
      CHECK(off(found.dy_dy0(0, 1), sin(20.0) / omega) < 1e-7);
      CHECK(off(found.dy_dp(0, 0), -length * 20 / omega * sin(20.0)) < 1e-7);
    }
  }
}

TEST_CASE("P22: derivatives that are noise, rise from nothing or die at once") {
  for (const double p : {1.0, 1.57, 1.62})
    CHECK(abs(run(Case::noise, 10, 1, 0, p).dy_dp(1, 0)) < 1e-12);
  CHECK(off(run(Case::onset, 2, 0, 0).dy_dp(0, 0), -1) < 1e-7);
  CHECK(off(run(Case::stiff, 10, 0, 1).dy_dp(0, 0), 10 * cos(10.0) - sin(10.0)) < 1e-7);
}

TEST_CASE("P23: derivatives see a feature that lasts 1/300 of the span") {
  CHECK(off(run(Case::pulse, 30, 0, 0).dy_dp(0, 0), 0.1) < 1e-6);
  CHECK(off(run(Case::train, 50, 0, 0).dy_dp(0, 0), 1.907868148) < 1e-6);
  CHECK(off(run(Case::tent, 1000, 0, 0, 40).dy_dp(0, 0), 1) < 1e-6);
  // The mass comes back from a spring of stiffness p after pi / sqrt(p).
  for (const double p : {1000, 1007, 1014, 1021, 1028}) {
    const auto wall = run(Case::wall, 100, 0, 1, p);
    CHECK(off(wall.y[1], -1) < 1e-6);
    CHECK(off(wall.dy_dp(0, 0), -pi / (2 * p * sqrt(p))) < 1e-5);
  }

  const auto bump = ode::generic(
      ode::event([](auto, const auto& y) { return 1 - 2 * exp(-(y[0] - 45) * (y[0] - 45)); },
                 ode::Crossing::falling, ode::Action::stop));
  const auto stopped =
      ode::sensitivities(model_of(Case::wall), {0, 100}, ode::vec(0, 1), ode::vec(1), {}, {}, bump);
  CHECK(off(stopped.dt_dy0[1], sqrt(log(2.0)) - 45) < 1e-7);
}

TEST_CASE("P21, P23: exponents follow small components, and see a pulse") {
  const Plain predator = [](double, const Vector& y, Vector& dydt) {
    dydt << y[0] * (1 - y[1]), y[1] * (y[0] - 1);
  };
  const auto cycle =
      ode::lyapunov(predator, {0, 100}, Vector(ode::vec(45, 1)), {}, {}, {.transient = 0});
  REQUIRE(cycle.ok());
  CHECK(off(cycle.y[0], 44.08053778) < 1e-4);
  // Areas are kept in log x and log y.
  CHECK(abs(100 * cycle.exponents.sum() - log(cycle.y.prod() / 45)) < 1e-3);

  const Plain pulsed = [](double t, const Vector& y, Vector& dydt) {
    dydt[0] = -max(0.0, 1 - abs(t - 330) / 4) * y[0];
  };
  const auto found =
      ode::lyapunov(pulsed, {0, 1000}, Vector(ode::vec(1)), {}, {}, {.transient = 0});
  REQUIRE(found.ok());
  CHECK(off(found.exponents[0], -0.004) < 1e-6);
}

TEST_CASE("P29: the exponents of a plain model in any unit") {
  // It comes to rest at r = L with the rates of s^2 + 5 s + 4 = 0, and an angle beside it with -2.
  for (const double unit : {1e-15, 1e-9, 1.0, 1e9, 1e15}) {
    const Plain bond = [unit](double, const Vector& y, Vector& dydt) {
      const double x = unit / y[0];
      dydt << y[1], 4 * unit * (x * x * x - x * x) - 5 * y[1], -2 * sin(y[2]);
    };
    const Vector start = ode::vec(1.1 * unit, 0, 1);
    const auto found = ode::lyapunov(bond, {0, 60}, start, {}, {}, {.transient = 50});
    INFO(unit << ": " << found.message());
    REQUIRE(found.ok());
    CHECK(distance(found.exponents, ode::vec(-1, -2, -4)) < 1e-5);
    CHECK(found.stats.evaluations < 50000);
  }
}

TEST_CASE("P24: exponents at a fixed step that is unstable must be asked for") {
  const Plain decay = [](double, const Vector& y, Vector& dydt) { dydt[0] = -30 * y[0]; };
  for (const double start : {0.0, 1.0}) {
    const auto at = [&](const ode::Options& options) {
      return ode::lyapunov(decay, {0, 16}, Vector(ode::vec(start)), ode::Euler{}, options,
                           {.transient = 0});
    };
    CHECK(at({.step = 0.1}).status == ode::Status::unstable);
    const auto shown = at({.step = 0.1, .allow_instability = true});
    REQUIRE(shown.ok());
    CHECK(off(shown.exponents[0], 10 * log(2.0)) < 1e-4);
  }
  // Tangents that truly grow are no instability.
  const Plain lorenz = [](double, const Vector& y, Vector& dydt) {
    dydt << 10 * (y[1] - y[0]), y[0] * (28 - y[2]) - y[1], y[0] * y[1] - 8.0 / 3 * y[2];
  };
  const auto chaos = ode::lyapunov(lorenz, {0, 50}, Vector(ode::vec(1, 1, 20)), ode::Euler{},
                                   {.step = 0.005}, {.count = 1});
  REQUIRE(chaos.ok());
  CHECK(abs(chaos.exponents[0] - 0.9) < 0.4);
}

TEST_CASE("P30: sensitivities refuse an invariant that is not conserved") {
  const auto at = [](double zeta) {
    const auto held = ode::with_invariant(ode::Oscillator<>{.zeta = zeta});
    return ode::sensitivities(held, {0, 1}, ode::vec(1, 0));
  };
  CHECK(abs(at(0).dy_dy0(0, 0) - cos(1.0)) < 1e-8);
  CHECK(mentions(at(0.1).message(), "does not conserve"));
}

}  // namespace test::tangent_defaults
