// Stepping by hand, and changes between calls, on every stepper.
#include <stdexcept>

#include "support/steppers.hpp"

namespace test {
namespace {

Vector kicked(Vector y) {
  y[y.size() - 1] += 1;
  return y;
}

TEST_CASE("P16: a run goes on rightly after its state and a parameter change") {
  for_each_stepper([](const Stepper& stepper) {
    double k = 1;
    const Problem decay = scalar_problem([&](double, double y) { return -k * y; });
    const auto sim = stepper.integrator(decay, 0, ode::vec(1), stepper.accurate());
    ode::Solution<> solution;
    REQUIRE(sim->advance_to(1, {.solution = &solution}).ok());
    sim->set_state(kicked(sim->y()));
    k = 3;
    REQUIRE(sim->advance_to(2, {.solution = &solution}).ok());
    CHECK(std::abs(last(sim->y()) - 0.068102707256598123) < stepper.accuracy());
    CHECK(std::abs(last(solution.at(1 - 1e-12).value()) - std::exp(-1.0)) < stepper.accuracy());
    CHECK(std::abs(last(solution.at(1 + 1e-12).value()) - std::exp(-1.0) - 1) < stepper.accuracy());
  });
}

TEST_CASE("P16: the step after a change equals a fresh stepper's first") {
  for_each_stepper([](const Stepper& stepper) {
    for (const bool jump : {true, false}) {
      double k = 1;
      const Problem decay = scalar_problem([&](double, double y) { return -k * y; });
      const ode::Options steps_of_a_tenth{
          .rtol = 1, .atol = 1, .step = 0.1, .max_step = 0.1 + 1e-15};
      const auto sim = stepper.integrator(decay, 0, ode::vec(1), steps_of_a_tenth);
      REQUIRE(sim->advance_to(1, {}).ok());
      if (jump) sim->set_state(kicked(sim->y()));
      k = 3;
      const auto fresh = stepper.integrator(decay, 1, sim->y().tail(1), steps_of_a_tenth);
      CHECK(std::abs(sim->step({}).t - fresh->step({}).t) < 1e-14);
      CHECK(std::abs(last(sim->y()) - last(fresh->y())) < 1e-14);
    }
  });
}

TEST_CASE("single steps and many short calls follow the solution") {
  const Problem oscillator = scalar_motion([](auto, auto q, auto) { return -q; });
  for_each_stepper([&](const Stepper& stepper) {
    ode::Options options = stepper.accurate();
    if (!options.step) options.step = 0.5;
    const auto sim = stepper.integrator(oscillator, 0, ode::vec(1, 0), options);
    const auto error = [&](double t) {
      return distance(sim->y(), ode::vec(std::cos(t), -std::sin(t)));
    };
    ode::Samples<> points;
    double t = 0;
    for (int i = 0; i < 10; ++i) t = sim->step({&points}).t;
    CHECK(t > 0);
    CHECK(points.size() == 11);
    CHECK(error(t) < stepper.accuracy());

    for (int frame = 0; frame < 200; ++frame) REQUIRE(sim->advance_to(t += 1.0 / 60, {}).ok());
    CHECK(error(t) < stepper.accuracy());
    REQUIRE(sim->advance_to(-1, {}).t == -1);
    CHECK(error(-1) < stepper.accuracy());
  });
}

TEST_CASE("a failed integrator goes on once its input is mended") {
  for_each_stepper([](const Stepper& stepper) {
    double k = 1;
    const Problem decay = scalar_problem([&](double, double y) { return -k * y; });
    const auto sim = stepper.integrator(decay, 0, ode::vec(1), stepper.accurate());
    REQUIRE(sim->advance_to(0.5, {}).ok());
    const Vector good = sim->y();
    sim->set_state(Vector::Ones(5));
    CHECK(mentions(sim->advance_to(1, {}).message(), "size"));
    sim->set_state(good);
    k = not_a_number;
    CHECK(sim->advance_to(1, {}).status == ode::Status::non_finite);
    k = 1;
    REQUIRE(sim->advance_to(1, {}).ok());
    CHECK(std::abs(last(sim->y()) - std::exp(-1.0)) < stepper.accuracy());
  });
}

TEST_CASE("an exception from the model passes through, and the run can go on") {
  for_each_stepper([](const Stepper& stepper) {
    bool armed = true;
    const Problem decay = scalar_problem([&](double t, double y) {
      if (armed && t > 0.5) throw std::runtime_error("from the model");
      return -y;
    });
    const auto sim = stepper.integrator(decay, 0, ode::vec(1), stepper.accurate());
    CHECK_THROWS_AS(sim->advance_to(1, {}), std::runtime_error);
    armed = false;
    REQUIRE(sim->advance_to(1, {}).ok());
    CHECK(std::abs(last(sim->y()) - std::exp(-1.0)) < stepper.accuracy());
  });
}

TEST_CASE("an observer stops a run, the statistics count every call, and output changes nothing") {
  for_each_stepper([](const Stepper& stepper) {
    int calls = 0;
    const Problem decay = scalar_problem([&](double, double y) {
      ++calls;
      return -y;
    });
    const auto below_half = [](double, const Vector& y) {
      return last(y) < 0.5 ? ode::Action::stop : ode::Action::resume;
    };
    ode::Solution<> solution;
    const auto run = stepper.solve(decay, {0, 9}, ode::vec(1), stepper.accurate(),
                                   {nullptr, &solution, below_half});
    CHECK(run.ok());
    CHECK(run.status == ode::Status::stopped);
    CHECK(run.t > 0.69);
    CHECK(run.t < 2);
    CHECK(run.stats.evaluations == calls);
    CHECK(solution.at(run.t).value() == run.y);
    CHECK_FALSE(solution.at(run.t + 1e-9));
    CHECK_FALSE(solution.at(not_a_number));
    CHECK(stepper.solve(decay, {0, 9}, ode::vec(1), stepper.accurate(), {.point = below_half}).y ==
          run.y);
  });
}

}  // namespace
}  // namespace test
