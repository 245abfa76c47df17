// Stiff problems as plain functions, which get finite differences.
#include "support/steppers.hpp"
#include "support/stiff_problems.hpp"

namespace test {
namespace {

using ode::Status;

void for_each_stiff_solver(const std::function<void(const Stepper&)>& check) {
  for (const char* name : {"rodas4", "rodas5p", "radau5", "bdf", "automatic"}) {
    INFO(name);
    check(stepper_named(name));
  }
}

TEST_CASE("Robertson, Van der Pol and HIRES reach their published values by finite differences",
          "[long]") {
  for_each_stiff_solver([](const Stepper& stepper) {
    const auto check = [&](const Derivative& f, const Published& known) {
      known.check(stepper.solve({f}, {0, known.end}, known.start, known.options()));
    };
    check(Robertson{}, robertson_case);
    check(VanDerPol{}, van_der_pol_case);
    check(Hires{}, hires_case);
  });
}

TEST_CASE("Robertson's tiny components are right with the default options") {
  for_each_stiff_solver([](const Stepper& stepper) {
    const auto run = stepper.solve({Robertson{}}, {0, 1e11}, robertson_case.start, {});
    CHECK(run.ok());
    CHECK(distance(run.y, robertson_case.answer) < 1e-12);
    CHECK(std::abs(run.y[1] / robertson_case.answer[1] - 1) < 1e-4);
  });
}

TEST_CASE("an explicit method that crawls says that the problem looks stiff, and only then") {
  const Problem oscillator = scalar_motion([](auto, auto q, auto) { return -q; });
  for_each_stepper([&](const Stepper& stepper) {
    if (!stepper.adaptive) return;
    const auto slow = stepper.solve(oscillator, {0, 1e9}, ode::vec(1, 0), {.max_steps = 500});
    CHECK(slow.status == Status::step_limit);
    CHECK_FALSE(mentions(slow.message(), "stiff"));
    if (stepper.implicit) return;
    const auto run = stepper.solve({Robertson{}}, {40, 1e5},
                                   ode::vec(0.7158270687, 9.185534765e-6, 0.2841637457),
                                   {.rtol = 1e-5, .atol = 1e-8, .max_steps = 5000});
    CHECK(run.status == Status::step_limit);
    CHECK(mentions(run.message(), "looks stiff"));
  });
}

TEST_CASE("the default method is implicit only while the problem is stiff") {
  const Stepper& automatic = stepper_named("automatic");
  const Problem pendulum = scalar_motion([](auto, auto q, auto) { return -sin(q); });
  const auto plain = automatic.solve(pendulum, {0, 200}, ode::vec(2, 0), {});
  CHECK(plain.stats.jacobians == 0);
  CHECK(plain.y == stepper_named("dop853").solve(pendulum, {0, 200}, ode::vec(2, 0), {}).y);

  const Problem fading = scalar_problem(
      [](auto t, auto y) { return -(1 + 1e8 * exp(-t * t)) * (y - cos(t)) - sin(t); });
  const auto early = automatic.solve(as_smooth(fading), {0, 100}, ode::vec(1), {.step = 1e-9});
  const auto late = automatic.solve(as_smooth(fading), {0, 200}, ode::vec(1), {.step = 1e-9});
  CHECK(std::abs(late.y[0] - std::cos(200.0)) < 1e-8);
  CHECK(late.stats.steps < 3000);
  CHECK(early.stats.factorisations > 0);
  CHECK(late.stats.factorisations == early.stats.factorisations);
}

TEST_CASE("dense output and events follow a stiff component between long steps") {
  const Problem slave = scalar_problem([](auto t, auto y) { return -1e9 * (y - sin(t)) + cos(t); });
  for_each_stiff_solver([&](const Stepper& stepper) {
    ode::Solution<> solution;
    const auto run = stepper.solve_with(
        recorded([](double, const Vector& y) { return y[0] - 0.5; }), slave, {0, 30}, ode::vec(0),
        {.rtol = 1e-7, .atol = 1e-7}, {.solution = &solution});
    REQUIRE(run.ok());
    REQUIRE(run.events.size() == 10);
    CHECK(std::abs(run.events.back().t - (8 + 5.0 / 6) * pi) < 2e-5);
    double worst = 0;
    for (int i = 0; i < 300; ++i) {
      worst = worse(worst, std::abs(solution.at(i / 10.0).value()[0] - std::sin(i / 10.0)));
    }
    CHECK(worst < 1e-5);
  });
}

TEST_CASE("stiffness that ends within a step does not hide the step's error") {
  const Problem freezing =
      scalar_problem([](auto t, auto y) { return 1 - 1e12 * exp(-t) * (y - 1); });
  const Problem released =
      scalar_problem([](auto t, auto y) { return 1 - select(t < 1, 1e12, 0) * (y - 1); });
  // A relief valve that is open until t = 1, beside a motion that hides it in any norm.
  const Problem valve{[](double t, const Vector& y, Vector& out) {
    out << std::cos(t) * y[0], 1e3 * (1 - t) - 1e6 * std::max(0.0, y[1] - 1e5);
  }};
  for_each_stiff_solver([&](const Stepper& stepper) {
    const double thawed = 101 - std::log(1e12) - std::numbers::egamma;
    CHECK(std::abs(stepper.solve(freezing, {0, 100}, ode::vec(1), {.rtol = 1e-4}).y[0] - thawed) <
          1e-2);
    CHECK(std::abs(stepper.solve(released, {0, 2}, ode::vec(1), {.rtol = 1e-6}).y[0] - 2) < 1e-4);
    CHECK(std::abs(stepper.solve(valve, {0, 3}, ode::vec(1, 1e5), {}).y[1] - 98000) < 1e-2);
  });
  // Euler's rule is off by h / 2 times the change of the slope, which is 10.
  for (const char* name : {"implicit_euler", "implicit_midpoint"}) {
    const auto run = stepper_named(name).solve(valve, {0, 3}, ode::vec(1, 1e5), {.step = 0.01});
    CHECK(run.ok());
    CHECK(std::abs(run.y[1] - 98000) < 10.1);
  }
}

TEST_CASE("a fixed implicit step's dense output does not overshoot a stiff decay") {
  const Problem decay = scalar_problem([](auto, auto y) { return -1e6 * y; });
  for (const char* name : {"implicit_euler", "implicit_midpoint", "trapezoid", "newmark"}) {
    INFO(name);
    ode::Samples<> samples({0.1, 0.5, 0.9});
    REQUIRE(stepper_named(name).solve(decay, {0, 1}, ode::vec(1), {.step = 1}, {&samples}).ok());
    CHECK(samples.size() == 3);
    for (const auto& sample : samples) CHECK(std::abs(last(sample.y)) < 1);
  }
}

TEST_CASE("a step whose equation has no solution is never accepted") {
  // z = 1 + h z^2 has no real root for h > 1/4, and the other methods' equations none for h = 2.
  const Problem pole = scalar_problem([](auto, auto y) { return y * y; });
  for (const char* name : {"implicit_euler", "implicit_midpoint", "trapezoid", "newmark", "hht"}) {
    INFO(name);
    const auto run = stepper_named(name).solve(pole, {0, 2}, ode::vec(1), {.step = 2});
    CHECK(run.status == Status::not_converged);
    CHECK(run.t == 0);
    CHECK(last(run.y) == 1);
  }
  const Problem growth = scalar_problem([](auto, auto y) { return y; });
  CHECK(stepper_named("implicit_euler").solve(growth, {0, 1}, ode::vec(0), {.step = 1}).status ==
        Status::singular);
}

TEST_CASE("implicit Euler solves Robertson's first step however long it is") {
  for (const double h : {1e-3, 1.0, 1e4}) {
    const auto run = stepper_named("implicit_euler")
                         .solve({Robertson{}}, {0, h}, robertson_case.start, {.step = h});
    REQUIRE(run.ok());
    Vector slope(3);
    Robertson{}(h, run.y, slope);
    CHECK(distance(run.y, robertson_case.start + h * slope) < 1e-12);
    CHECK(run.y.minCoeff() > 0);
  }
}

TEST_CASE("a jump of the model right at the start is not taken for stiffness") {
  const Problem pushed = scalar_problem([](double, double v) { return v > 0 ? 2 : 3; });
  for_each_stiff_solver([&](const Stepper& stepper) {
    const auto run = stepper.solve(pushed, {0, 1}, ode::vec(0), {.step = 0.5});
    CHECK(std::abs(run.y[0] - 2) < 1e-8);
  });
}

TEST_CASE("a large sparse problem takes few evaluations, and is right") {
  // The heat equation on a ring, from one of its modes.
  const int n = 3000;
  const Problem ring{[](double, const Vector& y, Vector& out) {
    for (int i = 0; i < n; ++i) out[i] = 1e6 * (y[(i + 1) % n] - 2 * y[i] + y[(i + n - 1) % n]);
  }};
  const Vector mode = (Vector::LinSpaced(n, 0, n - 1) * (2 * pi / n)).array().sin();
  const double decay = std::exp(-4e6 * std::pow(std::sin(pi / n), 2) * 0.1);
  for (const char* name : {"rodas4", "radau5"}) {
    INFO(name);
    const auto run =
        stepper_named(name).solve(as_smooth(ring), {0, 0.1}, mode, {.rtol = 1e-5, .atol = 1e-7});
    CHECK(distance(run.y, decay * mode) < 1e-5);
    CHECK(run.stats.evaluations < 500);
  }
}

TEST_CASE("a Jacobian too large to hold is refused, or done without") {
  // Only the first equation involves every unknown, so this is cheap to evaluate.
  const int n = 4200;
  const Problem total{[](double, const Vector& y, Vector& out) {
    out.setZero();
    out[0] = -1e4 * y.sum();
  }};
  const Vector start = Vector::Ones(n);
  const auto refused = stepper_named("rodas4").solve(total, {0, 1}, start, {});
  CHECK(refused.status == Status::too_large);
  CHECK(refused.y == start);

  for (const char* name : {"radau5", "bdf", "automatic"}) {
    INFO(name);
    const auto run = stepper_named(name).solve(as_smooth(total), {0, 0.05}, start, {.rtol = 1e-6});
    CHECK(run.ok());
    CHECK(run.stats.factorisations == 0);
    CHECK(std::abs(run.y[0] / (1 - n) - 1) < 1e-5);
  }
}

}  // namespace
}  // namespace test
