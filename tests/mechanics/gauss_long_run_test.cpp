// Gauss over runs long enough to need the optimiser.
#include "support/common.hpp"

namespace test {
namespace {

#if defined(NDEBUG) && !defined(ODESTEP_TEST_EMULATED)
constexpr double share_of_long_runs = 1;
#else
constexpr double share_of_long_runs = 1e-3;
#endif

/// The largest relative error of the energy in the first and in the last tenth of a run.
template <class Model, class State, class Method>
ode::Vec<double, 2> early_and_late_errors(const Model& model, const State& start, double end,
                                          Method method, double step) {
  ode::Vec<double, 2> worst(0, 0);
  const double first = ode::energy(model, start);
  const auto measure = [&](double t, const State& y) {
    if (t > end / 10 && t < end * 0.9) return;
    double& slot = worst[t < end / 2 ? 0 : 1];
    slot = worse(slot, std::abs(ode::energy(model, y) / first - 1));
  };
  REQUIRE(ode::solve(model, {0, end}, start, method, {.step = step}, measure).ok());
  return worst;
}

TEST_CASE("a pendulum's energy shows no trend over a million periods") {
  // Its period from 1 rad is 6.7, and so long a step has an error far above rounding.
  const auto errors =
      early_and_late_errors(ode::Pendulum(ode::vec(1), ode::vec(1), 1), ode::vec(1, 0),
                            6.7e6 * share_of_long_runs, ode::Gauss<4>{}, 0.93);
  CHECK(errors[0] > 1e-9);
  CHECK(errors[1] < 1.01 * errors[0]);
}

TEST_CASE("where only rounding is left, the energy wanders as the root of the steps") {
  const ode::Pendulum pendulum(ode::vec(1), ode::vec(1));
  const double steps = 1e6 * share_of_long_runs;
  const double step = 1.0 / 6;
  const auto start = ode::vec(1, 0);
  const auto run = ode::solve(pendulum, {0, steps * step}, start, ode::Gauss<8>{}, {.step = step});
  REQUIRE(run.ok());
  const double error = ode::energy(pendulum, run.y) / ode::energy(pendulum, start) - 1;
  CHECK(std::abs(error) < std::numeric_limits<double>::epsilon() * std::sqrt(steps));
}

TEST_CASE("a chaotic triple pendulum keeps its energy to 1e-12 for an hour") {
  const ode::Pendulum triple(ode::vec(1, 1, 1), ode::vec(1, 1, 1));
  ode::EnergyMonitor monitor(1e-12);
  const auto run = ode::solve(triple, {0, 3600 * share_of_long_runs}, ode::vec(2, 2, 2, 0, 0, 0),
                              ode::Gauss<8>{}, {.step = 0.01}, monitor);
  CHECK(run.status == ode::Status::ok);
}

}  // namespace
}  // namespace test
