// The estimate of a run's error, beside the true error.
#include "support/common.hpp"

namespace test {
namespace {

using Two = ode::Vec<double, 2>;

Two spring(double, const Two& y) { return {y[1], -y[0]}; }

TEST_CASE("the error estimate is near the true error") {
  const Two right(std::cos(50), -std::sin(50));
  const auto check = [&](const auto& run) {
    REQUIRE(run.ok());
    const double error = distance(run.y, right);
    CHECK(run.error_estimate.maxCoeff() > error / 2);
    CHECK(run.error_estimate.maxCoeff() < error * 2);
  };
  for (const ode::Options& options : {ode::Options{}, ode::Options{.rtol = 1e-5, .atol = 1e-5}})
    check(ode::solve_with_error_estimate(spring, {0, 50}, Two(1, 0), ode::Tsit5{}, options));
  for (const double step : {0.1, 0.01})
    check(ode::solve_with_error_estimate(spring, {0, 50}, Two(1, 0), ode::Heun{}, {.step = step}));
}

TEST_CASE("the estimate covers an event's time, and observers see one run") {
  const auto lands = ode::event([](double, const Two& y) { return y[0]; }, ode::Crossing::falling,
                                ode::Action::stop);
  int starts = 0;
  const auto run =
      ode::solve_with_error_estimate(spring, {0, 9}, Two(1, 0), ode::Heun{}, {.step = 0.05}, lands,
                                     [&](double t, const Two&) { starts += t == 0 ? 1 : 0; });
  CHECK(run.stopped_by(0));
  CHECK(starts == 1);
  CHECK(std::abs(run.t_error_estimate / std::abs(run.t - pi / 2) - 1) < 0.2);
}

TEST_CASE("a run that failed has no estimate") {
  const auto run =
      ode::solve_with_error_estimate(spring, {0, 50}, Two(1, 0), ode::Tsit5{}, {.max_steps = 5});
  CHECK(!run.ok());
  CHECK(run.error_estimate.minCoeff() == infinity);
}

}  // namespace
}  // namespace test
