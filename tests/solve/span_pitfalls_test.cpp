// Spans and output times that have broken other libraries, on every stepper.
#include <algorithm>

#include "support/steppers.hpp"

namespace test {
namespace {

const Problem unit_decay = scalar_problem([](auto, auto y) { return -y; });

TEST_CASE("P1: backward time, with a step limit, outputs and rejections") {
  const Problem bell = scalar_problem([](auto t, auto y) { return -2 * t * y; });
  const auto relative_error = [](double t, const Vector& y) {
    return std::abs(last(y) / std::exp(4 - t * t) - 1);
  };
  for_each_stepper([&](const Stepper& stepper) {
    ode::Options options = stepper.accurate();
    options.max_step = 0.1;
    ode::Samples<> samples({1, 0.5, 0});
    ode::Solution<> solution;
    double previous = 2;
    double longest = 0;
    const auto measure = [&](double t, const Vector&) {
      longest = std::max(longest, std::exchange(previous, t) - t);
      return ode::Action::resume;
    };
    REQUIRE(stepper.solve(bell, {2, 0}, ode::vec(1), options, {&samples, &solution, measure}).ok());
    CHECK(longest <= 0.1);
    REQUIRE(samples.size() == 3);
    for (const auto& sample : samples)
      CHECK(relative_error(sample.t, sample.y) < stepper.accuracy());
    CHECK(relative_error(1.234, solution.at(1.234).value()) < stepper.accuracy());

    if (!stepper.adaptive) return;
    options = stepper.accurate();
    options.step = 2;
    const auto run = stepper.solve(as_smooth(bell), {2, 0}, ode::vec(1), options);
    CHECK(run.stats.rejected > 0);
    CHECK(relative_error(0, run.y) < stepper.accuracy());
  });
}

TEST_CASE("max_step holds exactly where it alone sets the step") {
  for_each_stepper([](const Stepper& stepper) {
    if (!stepper.adaptive) return;
    ode::Samples<> steps;
    const Problem rest = scalar_problem([](auto, auto) { return 0; });
    REQUIRE(stepper.solve(rest, {2, -5}, ode::vec(1), {.max_step = 0.1}, {&steps}).ok());
    CHECK(steps.size() > 70);
    for (std::size_t i = 1; i < steps.size(); ++i) CHECK(steps[i - 1].t - steps[i].t <= 0.1);
  });
}

TEST_CASE("P2: a span of no length") {
  for_each_stepper([](const Stepper& stepper) {
    ode::Samples<> samples({3});
    ode::Solution<> solution;
    const auto run =
        stepper.solve(unit_decay, {3, 3}, ode::vec(7), stepper.accurate(), {&samples, &solution});
    CHECK(run.status == ode::Status::ok);
    CHECK(run.stats.steps == 0);
    CHECK(last(run.y) == 7);
    REQUIRE(samples.size() == 1);
    CHECK(last(samples[0].y) == 7);
    CHECK(last(solution.at(3).value()) == 7);
    CHECK_FALSE(solution.at(3.0001));
  });
}

TEST_CASE("P3: the model is never called outside the span") {
  for_each_stepper([](const Stepper& stepper) {
    const auto check_span = [&](double t0, double t1) {
      int outside = 0;
      const Problem growth = scalar_problem([&](double t, double y) {
        outside += static_cast<int>(t < std::min(t0, t1) || t > std::max(t0, t1));
        return y;
      });
      ode::Solution<> solution;
      auto run =
          stepper.solve(growth, {t0, t1}, ode::vec(1), stepper.accurate(), {.solution = &solution});
      CHECK(outside == 0);
      CHECK(run.t == t1);
      return run;
    };
    CHECK(std::abs(last(check_span(0, 1e-9).y) - 1.000000001) < 1e-14);
    CHECK(std::abs(last(check_span(5, 5 + 1e-9).y) - 1.000000001) < 1e-14);
    Random random(3);
    for (int i = 0; i < 20; ++i) {
      CHECK(check_span(random.between(-1e-2, 1e-2), random.between(-1e-5, 1e-5)).ok());
    }
  });
}

TEST_CASE("P4: fixed steps reach the end without a sliver") {
  for_each_stepper([](const Stepper& stepper) {
    if (stepper.adaptive) return;
    for (const auto& [end, count] :
         {std::pair{0.7, 7U}, {1.0, 10U}, {0.1, 1U}, {-0.3, 3U}, {0.25, 3U}}) {
      ode::Samples<> steps;
      const auto run = stepper.solve(unit_decay, {0, end}, ode::vec(1), {.step = 0.1}, {&steps});
      CHECK(run.stats.steps == count);
      CHECK(steps.size() == count + 1);
      CHECK(steps.back().t == end);
      if (stepper.theory.order == 4) CHECK(std::abs(last(run.y) - std::exp(-end)) < 1e-6);
    }
  });
}

TEST_CASE("P5: repeated, unsorted and out-of-span output times") {
  for_each_stepper([](const Stepper& stepper) {
    const auto sample = [&](ode::Samples<>& samples) {
      return stepper.solve(unit_decay, {0, 1}, ode::vec(1), stepper.accurate(), {&samples});
    };
    const std::vector<double> times{0, 0, 0.5, 0.5, 1, 1};
    ode::Samples<> repeated(times);
    REQUIRE(sample(repeated).ok());
    REQUIRE(repeated.size() == 6);
    for (std::size_t i = 0; i < 6; ++i) {
      CHECK(repeated[i].t == times[i]);
      CHECK(std::abs(last(repeated[i].y) - std::exp(-times[i])) < stepper.accuracy());
    }
    for (const ode::Times& bad : {ode::Times{0.5, 0.25}, {1.5}, {-0.1}, {not_a_number}}) {
      ode::Samples<> samples(bad);
      const auto run = sample(samples);
      CHECK(run.status == ode::Status::invalid_input);
      CHECK(mentions(run.message(), "output time"));
      CHECK(run.stats.evaluations == 0);
    }
  });
}

TEST_CASE("P6: a large start time") {
  const Problem oscillator = scalar_motion([](auto, auto q, auto) { return -q; });
  for_each_stepper([&](const Stepper& stepper) {
    const auto run =
        stepper.solve(oscillator, {1.7e9, 1.7e9 + 10}, ode::vec(1, 0), stepper.accurate());
    REQUIRE(run.ok());
    CHECK(distance(run.y, ode::vec(std::cos(10.0), -std::sin(10.0))) < stepper.accuracy());

    const auto coarse =
        stepper.solve(oscillator, {1e17, 1e17 + 1024}, ode::vec(1, 0), stepper.accurate());
    CHECK(coarse.status == ode::Status::step_too_small);
    CHECK(coarse.t == 1e17);
    CHECK(coarse.y == ode::vec(1, 0));
  });
}

TEST_CASE("a run does not depend on the unit of time") {
  for_each_stepper([](const Stepper& stepper) {
    for (const double unit : {1e-15, 1e9}) {
      ode::Options options = stepper.accurate();
      if (options.step) *options.step *= unit;
      const Problem decay = scalar_problem([=](auto, auto y) { return -y / unit; });
      const auto run = stepper.solve(decay, {0, unit}, ode::vec(1), options);
      CHECK(run.ok());
      CHECK(std::abs(last(run.y) - std::exp(-1.0)) < stepper.accuracy());
    }
  });
}

}  // namespace
}  // namespace test
