// The contract suite's pitfalls, recast as q'' = a(t, q) for the steppers that take nothing else.
#include <algorithm>

#include "steppers.hpp"

namespace test::velocity_free {
namespace {

const Problem unit_spring = motion([](double, double q) { return -q; });
const Problem drifting = motion([](double, double) { return 0; });
const Problem dropping = motion([](double, double) { return -9.81; });

Vector on_cosine(double t) { return ode::vec(std::cos(t), -std::sin(t)); }
double position(double, const Vector& y) { return y[0]; }
ode::Action stop_there(double, Vector&) { return ode::Action::stop; }

TEST_CASE("P1, separable: backward time, with a step limit, outputs and rejections") {
  const Problem bell = motion([](double t, double q) { return (4 * t * t - 2) * q; });
  const auto relative_error = [](double t, const Vector& y) {
    return distance(y / std::exp(4 - t * t), ode::vec(1, -2 * t));
  };
  for_each_separable([&](const Stepper& stepper) {
    ode::Options options = resolving(stepper);
    options.max_step = 0.1;
    ode::Samples<> samples({1, 0.5, 0});
    ode::Solution<> solution;
    double previous = 2;
    double longest = 0;
    const auto measure = [&](double t, const Vector&) {
      longest = std::max(longest, std::exchange(previous, t) - t);
      return ode::Action::resume;
    };
    const Vector start = ode::vec(1, -4);
    REQUIRE(stepper.solve(bell, {2, 0}, start, options, {&samples, &solution, measure}).ok());
    CHECK(longest <= 0.1);
    REQUIRE(samples.size() == 3);
    for (const auto& sample : samples)
      CHECK(relative_error(sample.t, sample.y) < stepper.accuracy());
    CHECK(relative_error(1.234, solution.at(1.234).value()) < stepper.accuracy());

    if (!stepper.adaptive) return;
    options = resolving(stepper);
    options.step = 2;
    const auto run = stepper.solve(as_smooth(bell), {2, 0}, start, options);
    CHECK(run.stats.rejected > 0);
    CHECK(relative_error(0, run.y) < stepper.accuracy());
  });
}

TEST_CASE("P2, separable: a span of no length") {
  for_each_separable([](const Stepper& stepper) {
    ode::Samples<> samples({3});
    ode::Solution<> solution;
    const Vector y = ode::vec(7, 2);
    const auto run =
        stepper.solve(unit_spring, {3, 3}, y, resolving(stepper), {&samples, &solution});
    CHECK((run.ok() && run.stats.steps == 0 && run.y == y));
    CHECK((samples.size() == 1 && samples[0].y == y && solution.at(3).value() == y));
  });
}

TEST_CASE("P3, separable: the model is never called outside the span, even for dense output") {
  for_each_separable([](const Stepper& stepper) {
    const auto check_span = [&](double t0, double t1) {
      int outside = 0;
      const Problem growth = motion([&](double t, double q) {
        outside += static_cast<int>(t < std::min(t0, t1) || t > std::max(t0, t1));
        return q;
      });
      ode::Solution<> solution;
      const auto run = stepper.solve(growth, {t0, t1}, ode::vec(1, 1), resolving(stepper),
                                     {.solution = &solution});
      CHECK(outside == 0);
      REQUIRE(run.t == t1);
      const double t = t0 + 0.3 * (t1 - t0);
      return distance(solution.at(t).value(), std::exp(t - t0) * ode::vec(1, 1));
    };
    CHECK(check_span(0, 1e-9) < 1e-14);
    CHECK(check_span(5, 5 + 1e-9) < 1e-14);
    Random random(3);
    for (int i = 0; i < 20; ++i)
      CHECK(check_span(random.between(-1e-2, 1e-2), random.between(-1e-5, 1e-5)) < 1e-7);
  });
}

TEST_CASE("P4, separable: fixed steps reach the end without a sliver") {
  for_each_separable([](const Stepper& stepper) {
    if (stepper.adaptive) return;
    for (const auto& [end, count] : {std::pair{0.7, 7}, {1.0, 10}, {0.1, 1}, {-0.3, 3}}) {
      const auto run = stepper.solve(unit_spring, {0, end}, ode::vec(1, 0), {.step = 0.1});
      CHECK(run.stats.steps == count);
      CHECK(run.t == end);
      if (stepper.theory.order > 2) CHECK(distance(run.y, on_cosine(end)) < 1e-6);
    }
  });
}

TEST_CASE("P5, separable: repeated, unsorted and out-of-span output times") {
  for_each_separable([](const Stepper& stepper) {
    const auto sample = [&](ode::Samples<>& samples) {
      return stepper.solve(unit_spring, {0, 1}, ode::vec(1, 0), resolving(stepper), {&samples});
    };
    ode::Samples<> repeated({0, 0, 0.5001, 0.5001, 1, 1});
    REQUIRE(sample(repeated).ok());
    CHECK(repeated.size() == 6);
    for (const auto& point : repeated)
      CHECK(distance(point.y, on_cosine(point.t)) < stepper.accuracy());
    for (const ode::Times& bad : {ode::Times{0.5, 0.25}, {1.5}}) {
      ode::Samples<> samples(bad);
      CHECK(sample(samples).status == ode::Status::invalid_input);
    }
  });
}

TEST_CASE("P6, separable: a large start time, and any unit of time") {
  for_each_separable([](const Stepper& stepper) {
    const auto run = [&](ode::Span span) {
      return stepper.solve(unit_spring, span, ode::vec(1, 0), resolving(stepper));
    };
    CHECK(distance(run({1.7e9, 1.7e9 + 10}).y, on_cosine(10)) < stepper.accuracy());
    CHECK(run({1e17, 1e17 + 1024}).status == ode::Status::step_too_small);

    for (const double unit : {1e-15, 1e9}) {
      ode::Options options = resolving(stepper);
      if (options.step) *options.step *= unit;
      ode::Samples<> samples({0.777 * unit});
      const Problem spring = motion([=](double, double q) { return -q / (unit * unit); });
      REQUIRE(stepper.solve(spring, {0, unit}, ode::vec(1, 0), options, {&samples}).ok());
      CHECK(std::abs(samples[0].y[0] - std::cos(0.777)) < stepper.accuracy());
    }
  });
}

TEST_CASE("P7, separable: NaN or infinity at the start fails promptly") {
  for_each_separable([](const Stepper& stepper) {
    const auto status = [&](double poison, double t1, const Vector& y0) {
      const Problem springs{.acceleration = [&](double, const Vector& q, const Vector&, Vector& a) {
        a << -q[0], poison - q[1], -q[2];
      }};
      const auto run = stepper.solve(springs, {0, t1}, y0, resolving(stepper));
      CHECK((run.t == 0 && run.stats.evaluations < 1000));
      return run.status;
    };
    for (const double bad : {not_a_number, infinity}) {
      CHECK(status(bad, 1, Vector::Ones(6)) == ode::Status::non_finite);
      CHECK(status(0, bad, Vector::Ones(6)) == ode::Status::invalid_input);
      CHECK(status(0, 1, ode::vec(1, 1, 1, 1, bad, 1)) == ode::Status::invalid_input);
    }
  });
}

TEST_CASE("P8, separable: NaN in a trial step is rejected, and NaN on the solution fails") {
  for_each_separable([](const Stepper& stepper) {
    ode::Options options = resolving(stepper);
    const Problem ending = motion([](double t, double) { return std::sqrt(1 - t); });
    const auto failed = stepper.solve(ending, {0, 2}, ode::vec(0, 0), options);
    CHECK(failed.status == ode::Status::non_finite);
    CHECK(std::abs(failed.t - 1) <= (stepper.adaptive ? 1e-6 : *options.step));
    CHECK(std::abs(failed.y[1] - 2.0 / 3) < (stepper.adaptive ? stepper.accuracy() : 1e-2));

    if (!stepper.adaptive) return;
    options.step = 0.75;
    // q = (1 - t)^4, though the stages of the first step go below zero.
    const Problem braking = motion([](double, double q) { return 12 * std::sqrt(q); });
    const auto run = stepper.solve(as_smooth(braking), {0, 0.75}, ode::vec(1, -4), options);
    CHECK((run.ok() && run.stats.rejected > 0));
    CHECK(distance(run.y, ode::vec(1.0 / 256, -1.0 / 16)) < stepper.accuracy());
  });
}

TEST_CASE("P9, separable: a blow-up fails at the pole with a finite state") {
  const Problem pole = motion([](double, double q) { return 2 * q * q * q; });
  for_each_separable([&](const Stepper& stepper) {
    // Order 2 would take a hundred thousand steps to the pole at the usual tolerance.
    const bool slow = stepper.adaptive && stepper.theory.order == 2;
    const ode::Options options = slow ? ode::Options{.rtol = 1e-7} : resolving(stepper);
    const auto run = stepper.solve(pole, {0, 2}, ode::vec(1, 1), options);
    CHECK(run.status == (stepper.adaptive ? ode::Status::step_too_small : ode::Status::non_finite));
    CHECK(std::abs(run.t - 1) < (stepper.adaptive ? 10 * stepper.accuracy() : 10 * *options.step));
    CHECK(run.y.allFinite());
  });
}

TEST_CASE("P10, separable: a zero component needs a positive atol") {
  const Problem mixed{.acceleration = [](double t, const Vector& q, const Vector&, Vector& a) {
    a << -q[0], 0, std::cos(t);
  }};
  const Vector start = ode::vec(1, 0, 0, 0, 0, 0);
  const double c = std::cos(1.0);
  const double s = std::sin(1.0);
  for_each_separable([&](const Stepper& stepper) {
    ode::Options options = resolving(stepper);
    CHECK(distance(stepper.solve(mixed, {0, 1}, start, options).y,
                   ode::vec(c, 0, 1 - c, -s, 0, s)) < stepper.accuracy());
    options.atol = 0;
    CHECK(mentions(stepper.solve(mixed, {0, 1}, start, options).message(), "atol"));
  });
}

TEST_CASE("P11, separable: an error estimate of exactly zero, and a jump anywhere in a step") {
  for_each_separable([](const Stepper& stepper) {
    const ode::Options options = resolving(stepper);
    const auto run = stepper.solve(as_smooth(drifting), {0, 2}, ode::vec(1, 0), options);
    CHECK((run.ok() && run.y == ode::vec(1, 0)));
    if (!stepper.adaptive) return;
    CHECK(run.stats.steps < 50);
    for (int i = 0; i < 12; ++i) {
      const double wake = 0.5 + 0.0413 * i;
      const Problem late = motion([=](double t, double q) { return t < wake ? 0 : -q; });
      const auto woken = stepper.solve(late, {0, wake + 0.1}, ode::vec(1, 0), options);
      CHECK(distance(woken.y, on_cosine(0.1)) < stepper.accuracy());
    }
  });
}

TEST_CASE("P12, separable: a short pulse is met, whichever side owns its edges") {
  const Vector exact = 100 * (on_cosine(0.09) - on_cosine(0.1));
  const Problem closed_left =
      motion([](double t, double q) { return (t >= 5 && t < 5.01 ? 100 : 0) - q; });
  const Problem closed_right =
      motion([](double t, double q) { return (t > 5 && t <= 5.01 ? 100 : 0) - q; });
  for_each_separable([&](const Stepper& stepper) {
    ode::Options options = resolving(stepper);
    options.discontinuities = {5, 5.01};
    for (const Problem& pulse : {closed_left, closed_right}) {
      CHECK(distance(stepper.solve(pulse, {4.9, 5.1}, ode::vec(0, 0), options).y, exact) <
            stepper.accuracy());
      CHECK(stepper.solve(pulse, {5.1, 4.9}, exact, options).y.norm() < stepper.accuracy());
    }
    if (!stepper.adaptive) return;
    options = resolving(stepper);
    options.max_step = 0.002;
    const auto run = stepper.solve(closed_left, {4.9, 5.1}, ode::vec(0, 0), options);
    CHECK(run.ok());
    CHECK(distance(run.y, exact) < stepper.accuracy());
  });
}

TEST_CASE("P13, separable: several roots in one step") {
  const EventFunction cubic = [](double, const Vector& y) {
    return (y[0] - 4) * (y[0] - 4.5) * (y[0] - 5);
  };
  for_each_separable([&](const Stepper& stepper) {
    const auto run = [&](const Events& events) {
      return stepper.solve_with(events, drifting, {0, 10}, ode::vec(0, 1), {.step = 10});
    };
    const auto three = run(recorded(cubic));
    REQUIRE(three.events.size() == 3);
    for (std::size_t i = 0; i < 3; ++i)
      CHECK(std::abs(three.events[i].t - (4 + 0.5 * static_cast<double>(i))) < 1e-11);
    const auto stopped = run(acting(cubic, ode::Crossing::falling, stop_there));
    CHECK(std::abs(stopped.t - 4.5) < 1e-11);
    CHECK(distance(stopped.y, ode::vec(4.5, 1)) < 1e-12);
  });
}

TEST_CASE("P14, separable: a function that is zero at the start or at a restart does not fire") {
  const Events ground = acting(position, ode::Crossing::either, stop_there);
  for_each_separable([&](const Stepper& stepper) {
    const auto run = stepper.solve_with(ground, dropping, {0, 5}, ode::vec(0, 5), {.step = 5});
    REQUIRE(run.events.size() == 1);
    CHECK(std::abs(run.t - 1.0193679918450561) < 1e-12);
    CHECK(std::abs(run.y[1] + 5) < 1e-11);
    CHECK(stepper.solve_with(ground, dropping, {run.t, 1.3}, run.y, {.step = 5}).events.empty());
  });
}

TEST_CASE("P15, separable: bounces that accumulate end the run") {
  const double fall_time = 0.45152364098573090;
  const Events floor = acting(position, ode::Crossing::falling, [](double, Vector& y) {
    y[1] *= -0.5;
    return ode::Action::resume;
  });
  for_each_separable([&](const Stepper& stepper) {
    const auto run = stepper.solve_with(floor, dropping, {0, 2}, ode::vec(1, 0), {.step = 0.1});
    CHECK(run.status == ode::Status::events_accumulate);
    CHECK(std::abs(run.t - 3 * fall_time) < 1e-4);
    CHECK(run.y[0] > -1e-12);
    REQUIRE(run.events.size() > 6);
    for (std::size_t k = 0; k < 6; ++k) {
      const double exact = fall_time * (3 - std::ldexp(2, -static_cast<int>(k)));
      CHECK(std::abs(run.events[k].t - exact) < 1e-11);
    }
  });
}

TEST_CASE("P16, separable: no force from before a change is reused") {
  for_each_separable([](const Stepper& stepper) {
    double omega = 1;
    const Problem spring = motion([&](double, double q) { return -omega * omega * q; });
    const double when = 1.00077;
    const Events change =
        acting([=](double t, const Vector&) { return t - when; }, ode::Crossing::rising,
               [&](double, Vector& y) {
                 y[0] += 1;
                 omega = 2;
                 return ode::Action::resume;
               });
    const auto exact = [&](double t) -> Vector {
      if (t < when) return on_cosine(t);
      const double q = std::cos(when) + 1;
      const double v = -std::sin(when);
      const double c = std::cos(2 * (t - when));
      const double s = std::sin(2 * (t - when));
      return ode::vec(q * c + v * s / 2, v * c - 2 * q * s);
    };
    ode::Solution<> solution;
    const auto run = stepper.solve_with(change, spring, {0, 2}, ode::vec(1, 0), resolving(stepper),
                                        {.solution = &solution});
    REQUIRE(run.ok());
    for (const double t : {when - 3e-4, when - 1e-12, when + 1e-12, 2.0})
      CHECK(distance(solution.at(t).value(), exact(t)) < stepper.accuracy());

    for (const double kick : {1.0, 0.0}) {
      omega = 1;
      const ode::Options eighths{.rtol = 1, .atol = 1, .step = 0.125, .max_step = 0.125};
      const auto sim = stepper.integrator(spring, 0, ode::vec(1, 0), eighths);
      REQUIRE(sim->advance_to(1, {}).ok());
      if (kick != 0) sim->set_state(sim->y() + ode::vec(kick, 0));
      omega = 2;
      const auto fresh = stepper.integrator(spring, 1, sim->y(), eighths);
      CHECK(sim->step({}).t == fresh->step({}).t);
      CHECK(distance(sim->y(), fresh->y()) < 1e-14);
    }
  });
}

// A model that makes no promise is refused at compile time: see usage/mistakes.cpp.
TEST_CASE("P17: a model that is declared separable but reads v fails at its first evaluation") {
  const Problem damped = scalar_motion([](double, double q, double v) { return -q - 0.4 * v; });
  for_each_separable([&](const Stepper& stepper) {
    const auto run = stepper.solve(damped, {0, 5}, ode::vec(1, 0), resolving(stepper));
    CHECK(run.status == ode::Status::non_finite);
    CHECK(run.stats.evaluations == 1);
    CHECK(run.y == ode::vec(1, 0));
  });
}

TEST_CASE("P30: a model that is declared separable but branches on v is named") {
  const std::vector<std::function<double(double, double, double)>> forces{
      [](double, double q, double v) { return -q - (v > 0 ? 0.1 : -0.1); },
      [](double, double q, double v) { return -q - std::copysign(0.1, v); },
      [](double, double q, double v) { return -q - std::fmax(0, v - 0.99); },
      // Only in one brief contact, far from the start.
      [](double, double q, double v) { return -q + (std::abs(q) < 0.05 && v < 0 ? 1e-3 : 0); }};
  for_each_separable([&](const Stepper& stepper) {
    for (const auto& force : forces) {
      const auto run =
          stepper.solve(scalar_motion(force), {0, 5}, ode::vec(1, 0), resolving(stepper));
      CHECK(run.status == ode::Status::invalid_input);
      CHECK(mentions(run.message(), "declared separable"));
    }
  });
}

TEST_CASE("P18, separable: Verlet's first step starts from the true acceleration") {
  const Problem spring = motion([](double, double q) { return -4 * q; });
  const auto run = separable_named("verlet").solve(spring, {0, 0.1}, ode::vec(1, 0), {.step = 0.1});
  CHECK(distance(run.y, ode::vec(0.98, -0.396)) < 1e-15);
}

}  // namespace
}  // namespace test::velocity_free
