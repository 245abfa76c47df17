// Non-finite values, jumps and bad options, on every stepper.
#include "support/steppers.hpp"

namespace test {
namespace {

using ode::Status;

TEST_CASE("P7: NaN or infinity at the start fails promptly") {
  for_each_stepper([](const Stepper& stepper) {
    const auto check_fails = [&](const Vector& poison, double t1, const Vector& y0,
                                 const ode::Options& options, Status status, const char* cause) {
      int calls = 0;
      const Problem decay{[&](double, const Vector& y, Vector& dydt) {
        ++calls;
        dydt = poison - y;
      }};
      const auto run = stepper.solve(decay, {0, t1}, y0, options);
      CHECK(run.status == status);
      CHECK(mentions(run.message(), cause));
      CHECK(run.t == 0);
      CHECK(calls < 1000);
    };
    const Vector none = Vector::Zero(3);
    const Vector ones = Vector::Ones(3);
    const ode::Options options = stepper.accurate();
    for (const double bad : {not_a_number, infinity}) {
      for (const Vector& y : {Vector(bad * ones), Vector(ode::vec(1, bad, 1))}) {
        check_fails(none, 1, y, options, Status::invalid_input, "state");
        check_fails(y, 1, ones, options, Status::non_finite, "model");
      }
      check_fails(none, bad, ones, options, Status::invalid_input, "time");
      check_fails(none, 1, ones, {.rtol = bad, .step = 0.1}, Status::invalid_input, "rtol");
    }
  });
}

TEST_CASE("P8: NaN in a trial step is rejected, and NaN on the solution fails") {
  for_each_stepper([](const Stepper& stepper) {
    const Problem ending = scalar_problem([](auto t, auto) { return sqrt(1 - t); });
    const auto failed = stepper.solve(ending, {0, 2}, ode::vec(0), stepper.accurate());
    CHECK(failed.status == Status::non_finite);
    CHECK(std::abs(failed.t - 1) < (stepper.adaptive ? 1e-6 : 2.1e-3));
    CHECK(std::abs(last(failed.y) - 2.0 / 3) < (stepper.adaptive ? stepper.accuracy() : 1e-4));

    if (!stepper.adaptive) return;
    ode::Options options = stepper.accurate();
    options.step = 1.9;
    const Problem draining = scalar_problem([](auto, auto y) { return -sqrt(y); });
    const auto run = stepper.solve(draining, {0, 1.9}, ode::vec(1), options);
    CHECK(run.ok());
    CHECK(std::abs(last(run.y) - 0.0025) < stepper.accuracy());
  });
}

TEST_CASE("P9: a blow-up fails at the pole with a finite state") {
  const Problem pole = scalar_problem([](auto, auto y) { return y * y; });
  for_each_stepper([&](const Stepper& stepper) {
    const auto run = stepper.solve(pole, {0, 2}, ode::vec(1), stepper.accurate());
    // With neither an error estimate nor an iteration, this one has no means to notice.
    if (stepper.name == "linearised_implicit_euler") {
      CHECK(run.t > 0.98);
      CHECK(run.y.allFinite());
      return;
    }
    if (stepper.implicit && !stepper.adaptive) {
      // The step's equation has no root once h y passes about 1/4.
      CHECK(run.status == Status::not_converged);
      CHECK(std::abs(run.t - 1) < 0.02);
      CHECK(last(run.y) * *stepper.accurate().step > 0.2);
      return;
    }
    CHECK(run.status == (stepper.adaptive ? Status::step_too_small : Status::non_finite));
    CHECK(std::abs(run.t - 1) < (stepper.adaptive ? 10 * stepper.accuracy() : 0.02));
    CHECK(run.y.allFinite());
    CHECK(last(run.y) > 1e6);
  });
}

TEST_CASE("a state that overflows is not accepted") {
  const Problem steep = scalar_problem([](auto, auto) { return 1e300; });
  for_each_stepper([&](const Stepper& stepper) {
    const auto run =
        stepper.solve(steep, {0, 1e9}, ode::vec(1e300), {.step = 1e6, .max_steps = 1e5});
    CHECK_FALSE(run.ok());
    CHECK(run.y.allFinite());
  });
}

TEST_CASE("P10: a zero component needs a positive atol") {
  const Problem mixed{
      [](double t, const Vector& y, Vector& dydt) { dydt << -y[0], 0, std::cos(t); }};
  for_each_stepper([&](const Stepper& stepper) {
    ode::Options options = stepper.accurate();
    const auto run = stepper.solve(mixed, {0, 1}, ode::vec(1, 0, 0), options);
    CHECK(distance(run.y.tail(3), ode::vec(std::exp(-1.0), 0, std::sin(1.0))) < stepper.accuracy());
    options.atol = 0;
    CHECK(mentions(stepper.solve(mixed, {0, 1}, ode::vec(1, 0, 0), options).message(), "atol"));
  });
}

TEST_CASE("P11: an error estimate of exactly zero") {
  for_each_stepper([](const Stepper& stepper) {
    const Problem rest{[](double, const Vector&, Vector& dydt) { dydt.setZero(); }};
    const auto run = stepper.solve(rest, {0, 10}, ode::vec(1, 2), stepper.accurate());
    CHECK(run.ok());
    CHECK(run.y.tail(2) == ode::vec(1, 2));
    if (stepper.adaptive) CHECK(run.stats.evaluations < 2000);

    const Problem late = scalar_problem([](auto t, auto y) { return select(t < 0.5, 0, -y); });
    const auto woken = stepper.solve(late, {0, 2}, ode::vec(1), stepper.accurate());
    CHECK(woken.ok());
    CHECK(std::abs(last(woken.y) - std::exp(-1.5)) <
          (stepper.adaptive ? stepper.accuracy() : 2e-3));
  });
}

TEST_CASE("P12: a short pulse is met, whichever side owns its edges") {
  const double exact = 0.0067717493145077702;
  const Problem closed_left =
      scalar_problem([](auto t, auto y) { return select(t >= 5 && t < 5.01, 100, 0) - y; });
  const Problem closed_right =
      scalar_problem([](auto t, auto y) { return select(t > 5 && t <= 5.01, 100, 0) - y; });
  for_each_stepper([&](const Stepper& stepper) {
    ode::Options options = stepper.accurate();
    options.discontinuities = {5.01, 5, 5, 77};
    for (const Problem& pulse : {closed_left, closed_right}) {
      int landings = 0;
      const auto count = [&](double t, const Vector&) {
        landings += static_cast<int>(t == 5 || t == 5.01);
        return ode::Action::resume;
      };
      const auto run = stepper.solve(pulse, {0, 10}, ode::vec(0), options, {.point = count});
      CHECK(landings == 2);
      CHECK(std::abs(last(run.y) / exact - 1) < stepper.accuracy());

      const auto back =
          stepper.solve(pulse, {5.01, 4.5}, ode::vec(100 * -std::expm1(-0.01)), options);
      CHECK(std::abs(last(back.y)) < stepper.accuracy());
    }
    if (!stepper.adaptive) return;
    options = stepper.accurate();
    options.max_step = 0.002;
    const auto run = stepper.solve(closed_left, {0, 10}, ode::vec(0), options);
    CHECK(run.ok());
    CHECK(std::abs(last(run.y) - exact) < stepper.accuracy());
  });
}

TEST_CASE("bad options are refused by name before any work") {
  const Problem decay = scalar_problem([](auto, auto y) { return -y; });
  for_each_stepper([&](const Stepper& stepper) {
    const auto check_refused = [&](const ode::Options& options, const char* name) {
      const auto run = stepper.solve(decay, {0, 1}, ode::vec(1), options);
      CHECK(run.status == Status::invalid_input);
      CHECK(mentions(run.message(), name));
      CHECK(run.stats.evaluations == 0);
      CHECK(last(run.y) == 1);
    };
    for (const double bad : {0.0, -1.0, not_a_number}) {
      check_refused({.rtol = bad, .step = 0.1}, "rtol");
      check_refused({.atol = bad, .step = 0.1}, "atol");
      check_refused({.step = bad}, "step must");
      check_refused({.step = 0.1, .max_step = bad}, "max_step must");
      check_refused({.step = 0.1, .max_steps = bad}, "max_steps");
    }
    check_refused({.atol = ode::vec(1, 1, 1), .step = 0.1}, "atol has");
    check_refused({.step = 0.1, .discontinuities = {not_a_number}}, "discontinuities");
    if (stepper.adaptive) {
      check_refused({.rtol = 1e-20}, "rounding");
    } else {
      check_refused({}, "needs the option step");
    }
  });
}

TEST_CASE("max_steps ends a run at its last good state") {
  const Problem oscillator = scalar_motion([](auto, auto q, auto) { return -q; });
  for_each_stepper([&](const Stepper& stepper) {
    ode::Options options = stepper.accurate();
    options.max_steps = 100;
    const auto run = stepper.solve(oscillator, {0, 1e6}, ode::vec(1, 0), options);
    CHECK(run.status == Status::step_limit);
    CHECK(run.stats.steps + run.stats.rejected <= 100);
    CHECK(distance(run.y, ode::vec(std::cos(run.t), -std::sin(run.t))) < stepper.accuracy());
  });
}

TEST_CASE("dense output that is not finite fails the run") {
  for_each_stepper([](const Stepper& stepper) {
    const Problem ending =
        scalar_problem([](double t, double) { return t < 1 ? 1 : not_a_number; });
    ode::Samples<> samples({0.99});
    const auto run =
        stepper.solve(as_smooth(ending), {0, 1}, ode::vec(0), {.step = 0.25}, {&samples});
    // These need no value at the end of a step, even for their interpolant.
    const bool spared = stepper.name == "implicit_midpoint" || stepper.name == "hht" ||
                        stepper.name == "gauss3" || stepper.name == "generalised_alpha";
    CHECK(run.status == (spared ? Status::ok : Status::non_finite));
    if (spared) CHECK(samples.size() == 1);
    for (const auto& sample : samples) CHECK(std::abs(last(sample.y) - 0.99) < 1e-14);
  });
}

}  // namespace
}  // namespace test
