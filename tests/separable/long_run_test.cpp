// A symplectic method's energy error oscillates, and has no trend however long the run.
#include <algorithm>
#include <array>

#include "support/common.hpp"

namespace test::velocity_free {
namespace {

#if defined(__OPTIMIZE__) && !defined(ODESTEP_TEST_EMULATED)
constexpr double period_count = 1e6;
#else
constexpr double period_count = 500;
#endif

/// How far the mean energy moves from the first half of a run to the second, as a share of the
/// range that it has in the first. The pendulum swings to 1 rad, in about 8 steps a period.
double energy_trend(const auto& method, double periods) {
  const auto pendulum =
      ode::separable([](double, const auto& q) { return ode::vec(-ode::math::sincos(q[0]).sin); });
  const double h = 0.8125;
  const double half = h * std::ceil(periods * 6.7 / 2 / h);
  std::array<double, 2> sums{};
  double low = 0;
  double high = 0;
  const auto observe = [&](double t, const auto& y) {
    const double error = y[1] * y[1] / 2 + (std::cos(1.0) - ode::math::sincos(y[0]).cos);
    sums[t <= half ? 0 : 1] += error;
    if (t > half) return;
    low = std::min(low, error);
    high = std::max(high, error);
  };
  REQUIRE(ode::solve(pendulum, {0, 2 * half}, ode::vec(1, 0), method, {.step = h, .max_steps = 1e8},
                     observe)
              .ok());
  return std::abs(sums[1] - sums[0]) / (half / h) / (high - low);
}

TEST_CASE("Verlet's methods show no energy trend over a million periods, unlike a Nystrom pair") {
  // Each mean is uncertain by the part of an oscillation that its half cuts off.
  const double cut_off = 2 / period_count;
  CHECK(energy_trend(ode::Verlet{}, period_count) < cut_off);
  CHECK(energy_trend(ode::Verlet4{}, period_count) < cut_off);
  CHECK(energy_trend(ode::Verlet6{}, period_count) < cut_off);
  CHECK(energy_trend(ode::Verlet8{}, period_count) < cut_off);
  CHECK(energy_trend(ode::FixedStep{ode::Rkn6{}}, 500) > 0.5);
}

}  // namespace
}  // namespace test::velocity_free
