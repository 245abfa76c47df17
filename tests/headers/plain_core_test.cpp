// The core, built with neither exceptions nor run-time types, against closed forms.
#include <cstdio>
#include <numbers>
#include <odestep/odestep.hpp>

namespace plain_core {
namespace {

namespace ode = odestep;
using namespace ode::math;

bool expect(bool holds, const char* what) {
  if (!holds) std::printf("Failed: %s\n", what);
  return holds;
}

// Dropped from 1 under g = 2, a ball lands at t = 1 and leaves with half its speed.
bool ball_bounces() {
  const auto fall = [](auto, const auto& y) { return ode::vec(y[1], -2.0); };
  const auto floor = ode::event([](auto, const auto& y) { return y[0]; }, ode::Crossing::falling,
                                [](auto, auto& y) { y[1] *= -0.5; });
  const auto run = ode::solve(fall, {0, 1.5}, ode::vec(1.0, 0.0), ode::Tsit5{}, {}, floor);
  return run.ok() && run.events.size() == 1 && abs(run.y[0] - 0.25) < 1e-9;
}

// Prothero and Robinson's problem, whose solution is sin t.
bool stiff_run_turns_implicit() {
  const auto f = [](auto t, const auto& y) { return ode::vec(cos(t) - 1e7 * (y[0] - sin(t))); };
  const auto run = ode::solve(f, {0, 2}, ode::vec(0.0));
  return run.ok() && run.stats.factorisations > 0 && abs(run.y[0] - sin(2.0)) < 1e-6;
}

bool lagrangian_swings() {
  const auto spring =
      ode::lagrangian([](auto, const auto& q, const auto& v) { return v[0] * v[0] - q[0] * q[0]; });
  const auto start = ode::state(ode::vec(1.0), ode::vec(0.0));
  const auto run = ode::solve(spring, {0, std::numbers::pi}, start, ode::Tsit5{});
  return run.ok() && abs(run.y[0] + 1) < 1e-6;
}

bool failure_is_a_status() {
  const auto f = [](auto t, const auto&) { return ode::vec(sqrt(1 - t)); };
  const auto run = ode::solve(f, {0, 2}, ode::vec(0.0), ode::Rk4{}, {.step = 0.25});
  return !run.ok() && run.t <= 1 && !run.message().empty();
}

}  // namespace
}  // namespace plain_core

int main() {
  using namespace plain_core;
  const bool passes = expect(ball_bounces(), "a ball bounces") &&
                      expect(stiff_run_turns_implicit(), "a stiff run turns implicit") &&
                      expect(lagrangian_swings(), "a Lagrangian swings") &&
                      expect(failure_is_a_status(), "a failure is a status");
  return passes ? 0 : 1;
}
