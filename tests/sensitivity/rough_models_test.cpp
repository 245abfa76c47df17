// Sensitivities of models with jumps, kinks and infinite slopes.
#include <odestep/sensitivities.hpp>

#include "support/common.hpp"

namespace test::rough_models {
namespace {

using namespace ode::math;

enum class Shape { comparison, sign, quotient, stair, pulse, delay, fixed_time, kink, root };

/// y' = unit (1 + size g), where g changes as y / unit, or the time, passes p.
auto with_feature(Shape shape, double size, double unit) {
  return ode::generic(ode::parametric([=](const auto& p) {
    return [=](auto t, const auto& y) {
      const auto x = y[0] / unit - p[0];
      auto g = 0 * x;
      if (shape == Shape::comparison && x > 0) g += 1;
      if (shape == Shape::sign) g += copysign(g + 0.5, x);
      if (shape == Shape::quotient && x != 0) g += x / abs(x);
      if (shape == Shape::stair) g += floor(x / 10);
      if (shape == Shape::pulse && x > 0 && x < 0.5) g += 1;
      if (shape == Shape::delay && t > p[0]) g += 1;
      if (shape == Shape::fixed_time && t > 1.5) g += p[0];
      if (shape == Shape::kink && x > 0) g += x;
      if (shape == Shape::root && x > 0) g += x * sqrt(x);
      return ode::vec(unit * (1 + size * g));
    };
  }));
}

/// y' = p0 - sqrt(y), from y = p1 or from a given start.
const auto tank = ode::generic(ode::parametric([](const auto& p) {
  return [p](auto, const auto& y) { return ode::vec(p[0] - sqrt(y[0])); };
}));

}  // namespace

TEST_CASE("P32: a jump is named however small it is, and a kink is followed") {
  Random random(32);
  for (int trial = 0; trial < 12; ++trial) {
    const double size = std::pow(10, random.between(-8, -2));
    const double unit = std::pow(10, random.between(-20, 20));
    const double p = random.between(0.5, 2);
    INFO(size << " in the unit " << unit << " at " << p);
    const auto run = [&](Shape shape) {
      return ode::sensitivities(with_feature(shape, size, unit), {0, 3}, ode::vec(0), ode::vec(p));
    };
    for (const Shape shape : {Shape::comparison, Shape::sign, Shape::quotient, Shape::stair,
                              Shape::pulse, Shape::delay}) {
      INFO(static_cast<int>(shape));
      const auto jumped = run(shape);
      CHECK(jumped.status == ode::Status::not_differentiable);
      CHECK(mentions(jumped.message(), "the model jumps"));
      CHECK(jumped.t < p + 0.02);
    }
    CHECK(abs(run(Shape::fixed_time).dy_dp(0, 0) / unit - 1.5 * size) < 1e-8);
    // Beyond the kink, x' = 1 + size x.
    CHECK(abs(run(Shape::kink).dy_dp(0, 0) / unit + std::expm1(size * (3 - p))) < 1e-7);
    CHECK(run(Shape::root).ok());
  }
}

TEST_CASE(
    "P32: an event at a small jump gives its derivative, and one beside it does not hide it") {
  const auto run = [](double offset) {
    const auto mark = ode::generic(ode::parametric([=](const auto& p) {
      return ode::event([=](auto, const auto& y) { return y[0] - p[0] - offset; });
    }));
    return ode::sensitivities(with_feature(Shape::comparison, 1e-8, 1), {0, 3}, ode::vec(0),
                              ode::vec(1), {}, {}, mark);
  };
  // y = p + (1 + size) (3 - p)
  CHECK(abs(run(0).dy_dp(0, 0) / 1e-8 + 1) < 1e-5);
  CHECK(mentions(run(1e-4).message(), "the model jumps"));
}

TEST_CASE("P32: an infinite slope at the start") {
  // With u = sqrt(y), t = -2 (u + p log(1 - u / p)). The derivative follows from y = p^2 Y(t / p).
  double u = 0.9;
  for (int i = 0; i < 50; ++i) u = -std::expm1(-1 - u);
  const double in_p = 2 * u * u - 2 * (1 - u);
  const auto check = [&](const auto& method, double t0) {
    const auto run = ode::sensitivities(tank, {t0, t0 + 2}, ode::vec(0), ode::vec(1), method, {},
                                        ode::Times{t0 + 1});
    INFO(run.message());
    REQUIRE(run.ok());
    CHECK(abs(run.dy_dp(0, 0) - in_p) < 1e-7);
    CHECK(std::isnan(run.dy_dy0(0, 0)));
    CHECK(std::isnan(run.samples[0].dy_dy0(0, 0)));
  };
  check(ode::Automatic{}, 0);
  check(ode::Automatic{}, 100);
  check(ode::Radau5{}, 0);

  // A start that is a parameter has its derivative from one side, which is f(y(2)) / f(y(0)).
  const auto level = ode::generic(ode::parametric([](const auto& p) { return ode::vec(p[1]); }));
  const auto one_sided = ode::sensitivities(tank, {0, 2}, level, ode::vec(1, 0));
  CHECK(distance(one_sided.dy_dp, Eigen::RowVector2d(in_p, 1 - u)) < 1e-7);

  // With no inflow the tank stays empty, where the slope stays infinite.
  const auto empty = ode::sensitivities(tank, {0, 2}, ode::vec(0), ode::vec(0));
  CHECK(empty.status == ode::Status::not_differentiable);
  CHECK(mentions(empty.message(), "infinite"));
}

}  // namespace test::rough_models
