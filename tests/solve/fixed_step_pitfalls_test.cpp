// A fixed step that has gone unstable is named, and true growth is left alone.
#include "support/steppers.hpp"

namespace test {
namespace {

Problem spring(double omega) {
  return scalar_motion([=](auto, auto q, auto) { return -omega * omega * q; });
}

void for_each_fixed_stepper(const std::function<void(const Stepper&)>& check) {
  for_each_stepper([&](const Stepper& stepper) {
    if (!stepper.adaptive) check(stepper);
  });
}

TEST_CASE("P24: an unstable step fails, names the step, and keeps a good state") {
  const auto run = stepper_named("rk4").solve(spring(100), {0, 10}, ode::vec(1, 0), {.step = 0.03});
  CHECK(run.status == ode::Status::unstable);
  CHECK(mentions(run.message(), "step"));
  CHECK(std::pow(run.y[0], 2) + std::pow(run.y[1] / 100, 2) < 20);

  const Problem ball = scalar_motion([](auto, auto q, auto) { return -10 + 1e6 * max(0.0, -q); });
  const auto hop = stepper_named("newmark").solve(ball, {0, 20}, ode::vec(1, 0), {.step = 0.01});
  CHECK(hop.status == ode::Status::unstable);
  CHECK(10 * hop.y[0] + hop.y[1] * hop.y[1] / 2 < 200);
}

TEST_CASE("P24: an Integrator sees it too, one step at a time") {
  const auto integrator =
      stepper_named("rk4").integrator(spring(100), 0, ode::vec(1, 0), {.step = 0.03});
  ode::Outcome<double> outcome = integrator->step({});
  for (int k = 0; k < 100 && outcome.ok(); ++k) outcome = integrator->step({});
  CHECK(outcome.status == ode::Status::unstable);
}

TEST_CASE("P24: instability is shown to whoever asks") {
  const auto run = stepper_named("rk4").solve(spring(100), {0, 9.9}, ode::vec(1, 0),
                                              {.step = 0.03, .allow_instability = true});
  // A step multiplies the energy by |1 + 3i - 9/2 - 27i/6 + 81/24|^2.
  const double energy = std::pow(run.y[0], 2) + std::pow(run.y[1] / 100, 2);
  CHECK(run.ok());
  CHECK(std::abs(energy / std::pow(0.125 * 0.125 + 1.5 * 1.5, 330) - 1) < 1e-9);
}

TEST_CASE("P24: no run ends ok with twenty times its energy", "[long]") {
  Random random(24);
  for_each_fixed_stepper([&](const Stepper& stepper) {
    int passed = 0;
    for (int trial = 0; trial < 100; ++trial) {
      const double omega = std::pow(10, random.between(-3, 3));
      const double step = std::pow(10, random.between(-1.5, 0.7)) / omega;
      const double end = step * std::floor(std::pow(10, random.between(0, 3)));
      const double phase = trial % 2 == 0 ? 0 : random.between(0, 2 * pi);
      INFO("omega " << omega << ", omega h " << omega * step << ", steps " << end / step
                    << ", phase " << phase);
      const Vector start = ode::vec(std::cos(phase), omega * std::sin(phase));
      // The other steppers get a first-order model, which has a size but no energy.
      const auto excess = [&](const Vector& y) {
        if (stepper.second_order_only) return std::pow(y[0], 2) + std::pow(y[1] / omega, 2);
        return y.squaredNorm() / std::max(1.0, omega * omega);
      };
      const auto run = stepper.solve(spring(omega), {0, end}, start, {.step = step});
      if (run.ok()) CHECK(excess(run.y) < 20);

      // The check changes no number, and fails no run that stays small.
      double largest = 0;
      const Watch watch{.point = [&](double, const Vector& y) {
        largest = std::max(largest, y[0] * y[0] + std::pow(y[1] / omega, 2));
        return ode::Action::resume;
      }};
      const auto shown = stepper.solve(spring(omega), {0, end}, start,
                                       {.step = step, .allow_instability = true}, watch);
      if (run.ok()) CHECK(run.y == shown.y);
      if (shown.ok() && largest < 8) CHECK(run.ok());
      passed += run.ok() ? 1 : 0;
    }
    CHECK(passed > 20);
  });
}

TEST_CASE("P24: a decay that an unstable step turns into smooth growth fails early") {
  const Problem decay = scalar_problem([](auto, auto y) { return -280 * y; });
  const auto run = stepper_named("rk4").solve(decay, {0, 100}, ode::vec(1), {.step = 0.01});
  CHECK(run.status == ode::Status::unstable);
  CHECK(run.y.squaredNorm() < 20);
}

TEST_CASE("P24: true growth stays ok", "[long]") {
  const Problem growth = scalar_problem([](auto, auto y) { return y; });
  const auto run = stepper_named("rk4").solve(growth, {0, 100}, ode::vec(1), {.step = 0.01});
  CHECK(run.ok());
  CHECK(std::abs(run.y[0] / std::exp(100) - 1) < 1e-7);

  const Problem resonance = scalar_motion([](auto t, auto q, auto) { return cos(t) - q; });
  const Problem kicked =
      scalar_motion([](auto t, auto q, auto) { return select(t > 10.007, 1e6, 0) - q; });
  const Problem falling = scalar_motion([](auto, auto, auto) { return -9.81; });
  for_each_fixed_stepper([&](const Stepper& stepper) {
    for (const Problem* problem : {&resonance, &kicked, &falling}) {
      for (const double start : {0.0, 1e-9, 1.0})
        CHECK(stepper.solve(*problem, {0, 30}, ode::vec(start, 0), {.step = 0.01}).ok());
    }
    CHECK(stepper.solve(growth, {0, 20}, ode::vec(1), {.step = 0.01}).ok());
  });
}

}  // namespace
}  // namespace test
