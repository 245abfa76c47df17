// Taylor's method against closed forms.
#include "support/back_ends.hpp"

namespace test {
namespace {

using namespace ode::math;

ode::Result<Vector> by_series(const auto& f, ode::Span span, const Vector& y0,
                              const ode::Options& options = {}) {
  return ode::solve(ode::compile(f, y0), span, y0, ode::Taylor{}, options);
}

TEST_CASE("every function has its Taylor series") {
  // With x = y[0] = t, each other row is the derivative of a closed form.
  const auto f = [](auto t, const auto& y, auto& out) {
    const auto x = y[0];
    out << 1, cos(x) * exp(sin(t)), 1 + pow(tan(x), 2), asin(x), acos(x), atan(x), sinh(x), cosh(x),
        tanh(x), expm1(x), log(x), log1p(x), cbrt(x), sqrt(x), pow(x, 2.5),
        pow(x, x) * (log(x) + 1), atan2(1, x), x / hypot(x, 2), 1 / x, pow(2, x);
  };
  const auto integrals = [](double x) {
    const double root = sqrt(1 - x * x);
    const double half_log = log1p(x * x) / 2;
    return Vector(ode::vec(x, exp(sin(x)), tan(x), x * asin(x) + root, x * acos(x) - root,
                           x * atan(x) - half_log, cosh(x), sinh(x), log(cosh(x)), exp(x) - x,
                           x * log(x) - x, (1 + x) * log1p(x) - x, 0.75 * x * cbrt(x),
                           x * sqrt(x) / 1.5, pow(x, 3.5) / 3.5, pow(x, x),
                           x * atan2(1, x) + half_log, hypot(x, 2), log(x), pow(2, x) / log(2)));
  };
  for_each_back_end([&](InstructionSet) {
    const auto run =
        by_series(ode::smooth(f), {0.2, 0.8}, integrals(0.2), {.rtol = 1e-14, .atol = 1e-14});
    CHECK(distance(run.y, integrals(0.8)) < 1e-13);
    // A wrong term would be caught by the defect, at the price of many steps.
    CHECK(run.stats.steps + run.stats.rejected < 25);
  });
}

const auto harmonic = [](auto, const auto& y, auto& out) { out << y[1], -y[0]; };

TEST_CASE("Taylor's order rises as the tolerance falls, so its steps stay long") {
  for (const double tolerance : {1e-6, 1e-9, 1e-12, 1e-15}) {
    const auto run = by_series(ode::smooth(harmonic), {0, 100}, ode::vec(1, 0),
                               {.rtol = tolerance, .atol = tolerance});
    CHECK(distance(run.y, ode::vec(cos(100), -sin(100))) < 100 * tolerance);
    CHECK(run.stats.steps < 200);
  }
}

TEST_CASE("Taylor's dense output and events are as accurate as its steps") {
  const Vector start = ode::vec(1, 0);
  for (const double tolerance : {1e-8, 1e-9, 1e-14}) {
    ode::Solution<> path;
    const auto run = ode::solve(ode::compile(ode::smooth(harmonic), start), {0, -10}, start,
                                ode::Taylor{}, {.rtol = tolerance, .atol = tolerance}, path,
                                ode::event([](double, const Vector& y) { return y[0]; }));
    for (int k = 0; k < 100; ++k)
      CHECK(abs(path.at(-0.1 * k).value()[0] - cos(0.1 * k)) < 10 * tolerance);
    REQUIRE(run.events.size() == 3);
    CHECK(abs(run.events[2].t + 2.5 * pi) < 10 * tolerance);
  }
}

TEST_CASE("a series whose known terms are all zero does not fool Taylor") {
  const auto late = [](auto t, const auto&, auto& out) { out << 31 * pow(pow(t, 10), 3); };
  CHECK(abs(by_series(ode::smooth(late), {0, 1}, ode::vec(1)).y[0] - 2) < 1e-8);
}

TEST_CASE("Taylor gets past points that have no series") {
  const auto root = [](auto t, const auto&, auto& out) { out << sqrt(t); };
  CHECK(abs(by_series(root, {0, 9}, ode::vec(0)).y[0] - 18) < 1e-7);
  // Hertz's contact gives all energy back.
  const auto ball = [](auto, const auto& y, auto& out) {
    out << y[1], 1e6 * pow(max(0, -y[0]), 1.5);
  };
  const auto run = by_series(ball, {0, 2}, ode::vec(1, -1));
  CHECK((run.ok() && abs(run.y[1] - 1) < 1e-7));
}

TEST_CASE("Taylor has no unit of time") {
  for (const double unit : {1e-100, 1e100}) {
    const auto f = [unit](auto, const auto& y, auto& out) { out << y[1] / unit, -y[0] / unit; };
    const auto run = by_series(ode::smooth(f), {0, 10 * unit}, ode::vec(1, 0));
    CHECK(distance(run.y, ode::vec(cos(10), -sin(10))) < 1e-8);
    CHECK(run.stats.steps < 40);
  }
}

}  // namespace
}  // namespace test
