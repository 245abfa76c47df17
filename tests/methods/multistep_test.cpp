// Bdf's theory. It takes no fixed steps, so its order shows in how its work follows the tolerance.
#include "support/steppers.hpp"

namespace test {
namespace {

const Problem planted_cosine = as_smooth(scalar_problem(
    [](double t, double y) { return std::cos(t) * std::cos(t) - y * y - std::sin(t); }));

TEST_CASE("Bdf rises to order 5") {
  const auto run = [](double tolerance) {
    return stepper_named("bdf").solve(planted_cosine, {-1, 1.5}, ode::vec(std::cos(1.0)),
                                      {.rtol = tolerance, .atol = tolerance});
  };
  const auto error = [](const Result& end) { return std::abs(end.y[0] - std::cos(1.5)); };
  const Result loose = run(1e-7);
  const Result tight = run(1e-13);
  CHECK(error(loose) < 1e-6);
  CHECK(error(tight) < 1e-11);
  // A step's error is of order 6, so it shrinks tenfold. At order 4 that would be sixteenfold.
  CHECK(tight.stats.steps < 11 * loose.stats.steps);
}

TEST_CASE("Bdf's dense output is as good as its steps") {
  ode::Solution<> solution;
  REQUIRE(stepper_named("bdf")
              .solve(planted_cosine, {-1, 1.5}, ode::vec(std::cos(1.0)),
                     {.rtol = 1e-11, .atol = 1e-11}, {.solution = &solution})
              .ok());
  Random random(20);
  for (int sample = 0; sample < 200; ++sample) {
    const double t = random.between(-1, 1.5);
    CHECK(std::abs(solution.at(t).value()[0] - std::cos(t)) < 3e-10);
  }
}

TEST_CASE("Bdf keeps its past from call to call, unless the model changes or the run turns back") {
  double rate = 1;
  const Problem decay = scalar_problem([&](double, double y) { return -rate * y; });
  const auto integrator = stepper_named("bdf").integrator(decay, 0, ode::vec(1), {.rtol = 1e-10});
  int steps = 0;
  const auto count_step = [&](double, const Vector&) {
    ++steps;
    return ode::Action::resume;
  };
  for (int frame = 1; frame <= 100; ++frame)
    REQUIRE(integrator->advance_to(frame / 50.0, {.point = count_step}).ok());
  CHECK(steps < 300);
  rate = 3;
  REQUIRE(integrator->advance_to(3, {}).ok());
  CHECK(std::abs(integrator->y()[0] / std::exp(-5.0) - 1) < 1e-8);
  REQUIRE(integrator->advance_to(2, {}).ok());
  CHECK(std::abs(integrator->y()[0] / std::exp(-2.0) - 1) < 2e-8);
}

TEST_CASE("Bdf passes a fast, lightly damped mode, which its high orders would amplify") {
  const Problem shaken{[](double t, const Vector& y, Vector& out) {
    const double off = y[0] - std::sin(t);
    out << std::cos(t) - 10 * off + 1000 * y[1], -1000 * off - 10 * y[1];
  }};
  const auto run =
      stepper_named("bdf").solve(shaken, {0, 20}, ode::vec(0, 0), {.rtol = 1e-6, .atol = 1e-6});
  CHECK(run.ok());
  CHECK(distance(run.y, ode::vec(std::sin(20.0), 0)) < 1e-5);
}

}  // namespace
}  // namespace test
