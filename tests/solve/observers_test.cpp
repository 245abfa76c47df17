// Observers, defaults and tolerances, through the public interface.
#include "support/common.hpp"

namespace test {
namespace {

const ode::Oscillator<> unit_oscillator;

TEST_CASE("the defaults can be trusted") {
  const int end = 100;
  const auto run = ode::solve(unit_oscillator, {0, end}, ode::vec(1, 0));
  CHECK(run.status == ode::Status::ok);
  CHECK(distance(run.y, ode::vec(std::cos(100.0), -std::sin(100.0))) < 1e-7);
}

TEST_CASE("a paused run that is resumed takes the steps of an unbroken one") {
  // Van der Pol's oscillator, pushed from t = 1 on, with a kick at t = 2.
  const auto f = [](double t, const Vector& y) {
    return Vector(ode::vec(y[1], 50 * (1 - y[0] * y[0]) * y[1] - y[0] + (t < 1 ? 0 : 5)));
  };
  const auto kick = ode::event([](double t, const Vector&) { return t - 2; }, ode::Crossing::rising,
                               [](double, Vector& y) { y[1] -= 30; });
  ode::Action reply = ode::Action::resume;
  const auto pause = [&](const auto&) { return reply; };
  const auto start = [&](double max_steps) {
    return ode::Integrator(f, 0, Vector(ode::vec(2, 0)), ode::Radau5{},
                           {.rtol = 1e-6, .max_steps = max_steps, .discontinuities = {1}}, kick);
  };
  const auto finish = [&](auto& sim) {
    auto outcome = sim.resume_to(3, pause);
    while (outcome.ok() && outcome.t < 3) outcome = sim.resume_to(3, pause);
    return outcome;
  };
  auto unbroken = start(1e4);
  REQUIRE(finish(unbroken).ok());

  reply = ode::Action::stop;
  auto paused = start(1e4);
  REQUIRE(finish(paused).ok());
  CHECK(paused.y() == unbroken.y());
  CHECK(paused.stats().evaluations == unbroken.stats().evaluations);
  auto limited = start(10);
  CHECK(finish(limited).status == ode::Status::step_limit);
  CHECK(limited.stats().steps + limited.stats().rejected == 10);
}

TEST_CASE("max_steps counts anew for a run that is resumed from its end or from a failure") {
  ode::Integrator sim(unit_oscillator, 0, ode::vec(1, 0), ode::Tsit5{},
                      {.rtol = 1e-3, .step = 0.125, .max_step = 0.125, .max_steps = 10});
  for (int frame = 1; frame <= 3; ++frame) CHECK(sim.resume_to(frame).ok());
  CHECK(sim.resume_to(5).status == ode::Status::step_limit);
  CHECK(sim.resume_to(5).ok());
}

TEST_CASE("a run that is resumed after a jump starts afresh") {
  ode::Integrator sim(unit_oscillator, 0, ode::vec(1, 0), ode::Tsit5{},
                      {.rtol = 1e-3, .step = 0.1, .max_step = 0.1});
  REQUIRE(sim.resume_to(1).ok());
  sim.set_state(ode::vec(0, 0));
  REQUIRE(sim.resume_to(2).ok());
  CHECK(sim.y() == ode::vec(0, 0));
}

TEST_CASE("each component can have its own tolerance") {
  // The first component is a millionth of the second, and ten times as fast.
  const auto f = [](double t, const auto&) {
    return ode::vec(1e-5 * std::cos(10 * t), std::cos(t));
  };
  const auto small_error = [&](const ode::Tolerance& atol) {
    const auto run = ode::solve(ode::smooth(f), {0, 9}, ode::vec(0, 0), ode::Tsit5{},
                                {.rtol = 1e-12, .atol = atol});
    return std::abs(run.y[0] - 1e-6 * std::sin(90.0));
  };
  CHECK(small_error({1e-14, 1e-4}) < 1e-12);
  CHECK(small_error(ode::vec(1e-14, 1e-4)) < 1e-12);
  CHECK(small_error({1e-4, 1e-4}) > 1e-9);
}

TEST_CASE("a step observer interpolates, and may not extrapolate") {
  double worst = 0;
  double reach = 0.5;
  const auto probe = [&](const auto& step) {
    const double t = step.t0 + reach * (step.t1 - step.t0);
    worst = worse(worst, std::abs(step.at(t)[0] - std::cos(t)));
  };
  const auto run = [&] {
    return ode::solve(unit_oscillator, {0, 5}, ode::vec(1, 0), ode::Tsit5{}, {}, probe);
  };
  CHECK(run().ok());
  CHECK(worst < 1e-8);
  reach = 1.5;
  CHECK(mentions(run().message(), "outside the step"));
}

TEST_CASE("outputs forgive the rounding of a computed last time, and are emptied for each run") {
  ode::Samples<> samples({0.1, 7 * 0.1});
  for (int i = 0; i < 2; ++i) {
    REQUIRE(ode::solve(unit_oscillator, {0, 0.7}, ode::vec(1, 0), ode::Tsit5{}, {}, samples).ok());
    REQUIRE(samples.size() == 2);
    CHECK(samples.back().t == 0.7);
  }
}

TEST_CASE("outputs wait across an integrator's calls, and a time already passed is refused") {
  ode::Integrator sim(unit_oscillator, 0, ode::vec(1, 0), ode::Tsit5{});
  ode::Samples<> samples({0.5, 2.5});
  REQUIRE(sim.advance_to(1, samples).ok());
  CHECK(samples.size() == 1);
  REQUIRE(sim.advance_to(3, samples).ok());
  CHECK(std::abs(samples.back().y[0] - std::cos(2.5)) < 1e-8);

  ode::Samples<> passed({2});
  CHECK(sim.advance_to(4, passed).status == ode::Status::invalid_input);
  CHECK(sim.t() == 3);
}

TEST_CASE("the energy monitor keeps the last state within the margin") {
  // Euler multiplies the energy by 1 + h^2 a step, so 1% is passed by step 100.
  ode::EnergyMonitor monitor(0.01);
  ode::Samples<> steps;
  const auto run = ode::solve(unit_oscillator, {0, 5}, ode::vec(1, 0), ode::Euler{}, {.step = 0.01},
                              steps, monitor);
  CHECK(run.status == ode::Status::energy_drift);
  CHECK_FALSE(run.ok());
  CHECK(run.stats.steps == 99);
  CHECK(steps.back().y == run.y);
  CHECK(steps.back().t == run.t);
  CHECK(std::abs(monitor.worst_drift() - (std::pow(1.0001, 99) - 1)) < 1e-13);
}

TEST_CASE("the energy monitor takes any invariant, and refuses a bad margin") {
  const auto radius = [](double, const auto& y) { return y.norm(); };
  const auto status = [&](double margin) {
    return ode::solve(ode::Circle{}, {0, 5}, ode::vec(1, 0), ode::Euler{}, {.step = 0.01},
                      ode::EnergyMonitor(margin, radius))
        .status;
  };
  CHECK(status(0.03) == ode::Status::ok);
  CHECK(status(0.02) == ode::Status::energy_drift);
  CHECK(status(0) == ode::Status::invalid_input);
}

TEST_CASE("the user's own changes are not drift") {
  ode::Integrator sim(unit_oscillator, 0, ode::vec(1, 0), ode::Tsit5{});
  ode::EnergyMonitor monitor(1e-6);
  REQUIRE(sim.advance_to(pi, monitor).ok());
  sim.set_state(sim.y().reverse());
  sim.model().omega0 = 2;
  REQUIRE(sim.advance_to(1.25 * pi, monitor).ok());
  CHECK(distance(sim.y(), ode::vec(-0.5, 0)) < 1e-8);
  sim.model().omega0 = not_a_number;
  CHECK(mentions(sim.step().message(), "omega0"));
}

}  // namespace
}  // namespace test
