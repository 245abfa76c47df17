// A run sees whatever lasts 1/300 of its span, and gets past jumps or says why it cannot.
#include "support/steppers.hpp"

namespace test {
namespace {

void for_each_adaptive_stepper(const std::function<void(const Stepper&)>& check) {
  for_each_stepper([&](const Stepper& stepper) {
    if (stepper.adaptive && stepper.theory.order > 2) check(stepper);
  });
}

double solved(const Stepper& stepper, const Problem& problem, double end, const Vector& y0) {
  const auto run = stepper.solve(problem, {0, end}, y0, {});
  INFO(run.message());
  CHECK(run.ok());
  return last(run.y);
}

Problem pulse(double from, double width) {
  return scalar_problem([=](auto t, auto) { return select(t >= from && t < from + width, 1, 0); });
}

TEST_CASE("P23: wide features of the model are seen", "[long]") {
  const Problem tent = scalar_problem([](auto t, auto) { return max(0.0, 1 - abs(t - 300) / 40); });
  const Problem train =
      scalar_problem([](auto t, auto y) { return select(t - floor(t) < 0.2, 1, 0) - y / 10; });
  const Problem wall = scalar_motion(
      [](auto, auto x, auto) { return select(x > 50 && x < 51, -1000 * (x - 50), 0); });
  for_each_adaptive_stepper([&](const Stepper& stepper) {
    CHECK(std::abs(solved(stepper, tent, 1000, ode::vec(0)) - 40) < 1e-4);
    CHECK(std::abs(solved(stepper, train, 50, ode::vec(0)) - 1.907868148) < 1e-4);
    CHECK(std::abs(solved(stepper, wall, 100, ode::vec(0, 1)) + 1) < 1e-4);
  });
  for (int k = 20; k <= 80; ++k) {
    const double area = solved(stepper_named("automatic"), pulse(k / 10.0, 1), 10, ode::vec(0));
    CHECK(std::abs(area - 1) < 1e-6);
  }
}

TEST_CASE("a pulse of 1/300 of the span is seen wherever it lies") {
  Random random(23);
  for_each_adaptive_stepper([&](const Stepper& stepper) {
    for (int trial = 0; trial < 12; ++trial) {
      const double from = random.between(0, 299);
      INFO("from " << from);
      CHECK(std::abs(solved(stepper, pulse(from, 1), 300, ode::vec(1)) - 2) < 1e-5);
    }
  });
}

TEST_CASE("P23: a wide feature of an event's function is seen, whatever the step") {
  const Problem rise = scalar_problem([](auto, auto) { return 1; });
  const auto dip = [](double, const Vector& y) {
    return 1 - 2 * std::exp(-std::pow(last(y) - 50, 2));
  };
  const Events events =
      acting(dip, ode::Crossing::falling, [](double, Vector&) { return ode::Action::stop; });
  for_each_stepper([&](const Stepper& stepper) {
    const auto run = stepper.solve_with(events, rise, {0, 100}, ode::vec(0), {.step = 70});
    CHECK(run.stopped_by(0));
    CHECK(std::abs(run.t - 49.16744539) < 1e-7);
  });
}

TEST_CASE("a smooth model and an Integrator keep their long steps") {
  const auto decay = [](double, const ode::Vec<double, 1>& y) { return (-y).eval(); };
  const auto run = ode::solve(ode::smooth(decay), {0, 1}, ode::vec(1), ode::Tsit5{});
  CHECK(std::abs(run.y[0] - std::exp(-1)) < 1e-9);
  CHECK(run.stats.steps < 30);

  ode::Integrator integrator(decay, 0, ode::vec(1), ode::Tsit5{});
  CHECK(integrator.advance_to(1).ok());
  CHECK(integrator.stats().steps < 30);
}

TEST_CASE("P27: a stiff jump, and a quantity that runs out") {
  const Problem jump =
      scalar_problem([](auto t, auto y) { return 1e6 * (select(t >= 1, 1, 0) - y); });
  const Problem reaction{[](double, const Vector& y, Vector& out) {
    out << -std::sqrt(y[0]), std::sqrt(y[0]) - y[1];
  }};
  for (const char* name : {"automatic", "radau5", "rodas5p", "rodas4"}) {
    INFO(name);
    CHECK(std::abs(solved(stepper_named(name), jump, 2, ode::vec(0)) - 1) < 1e-8);
  }
  for (const char* name : {"automatic", "tsit5", "vern9", "radau5", "rodas5p"}) {
    INFO(name);
    CHECK(std::abs(solved(stepper_named(name), reaction, 3, ode::vec(1, 0)) - 0.109259118) < 1e-7);
  }
}

TEST_CASE("P27: E5 reaches its published values") {
  const Problem e5{[](double, const Vector& y, Vector& out) {
    out[0] = -7.89e-10 * y[0] - 1.1e7 * y[0] * y[2];
    out[1] = 7.89e-10 * y[0] - 1.13e9 * y[1] * y[2];
    out[3] = 1.1e7 * y[0] * y[2] - 1.13e3 * y[3];
    out[2] = out[1] - out[3];
  }};
  const Stepper& stepper = stepper_named("automatic");
  const Vector start = ode::vec(1.76e-3, 0, 0, 0);
  const auto middle = stepper.solve(e5, {0, 1e9}, start, {});
  const Vector right =
      ode::vec(3.1317148329e-14, 1.4840957953e-16, 1.4840957948e-16, 4.5243728280e-26);
  CHECK(distance(middle.y.cwiseQuotient(right), Vector::Ones(4)) < 1e-5);
  const auto end = stepper.solve(e5, {0, 1e13}, start, {});
  INFO(end.message());
  CHECK(end.ok());
  CHECK(std::abs(end.y[1] / 8.8612335e-23 - 1) < 0.01);
}

TEST_CASE("P27: only a solution that grows is said to blow up") {
  const Stepper& stepper = stepper_named("automatic");
  const auto message = [&](const std::function<double(double, double)>& f) {
    const auto run = stepper.solve(scalar_problem(f), {0, 2}, ode::vec(1), {});
    CHECK(!run.ok());
    return run.message();
  };
  CHECK(mentions(message([](double, double y) { return y * y; }), "blow up"));
  CHECK(!mentions(message([](double, double y) { return -1 / y; }), "blow up"));
}

TEST_CASE("P28: a body that sticks from the start is named too") {
  const Problem pushed = scalar_motion(
      [](double t, double, double v) { return t - (v > 0 ? 1 : 0) + (v < 0 ? 1 : 0); });
  const auto run = stepper_named("automatic").solve(pushed, {0, 3}, ode::vec(0, 0), {});
  CHECK(mentions(run.message(), "chatters"));
  CHECK(run.stats.evaluations < 100'000);
}

TEST_CASE("P28: dry friction written with a sign is named, and soon") {
  const Problem sticking =
      scalar_problem([](double, double v) { return 0.5 - (v > 0 ? 1 : 0) + (v < 0 ? 1 : 0); });
  for_each_adaptive_stepper([&](const Stepper& stepper) {
    for (const ode::Options& options : {ode::Options{}, ode::Options{.atol = 1e-12}}) {
      const auto run = stepper.solve(sticking, {0, 10}, ode::vec(1), options);
      INFO(run.message());
      CHECK((run.ok() || mentions(run.message(), "chatters")));
      CHECK(std::abs(last(run.y)) < 1e-7);
      CHECK(run.stats.evaluations < 100'000);
    }
  });
}

}  // namespace
}  // namespace test
