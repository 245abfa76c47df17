// Built once for each instruction set that the machine has.
#include <algorithm>
#include <numeric>

#include "ensemble/members.hpp"

namespace test {
namespace {

constexpr double lane_tolerance = 1e-9;
const ode::Options lane_options{.rtol = lane_tolerance, .atol = lane_tolerance};

/// A wall at q = -0.2, from which a swing comes back with most of its speed.
auto swing_wall() {
  return ode::event(ode::generic([](const auto&, const auto& y) { return y[0] + 0.2; }),
                    ode::Crossing::falling, [](double, Eigen::Vector2d& y) { y[1] *= -0.9; });
}

auto run_swings(const std::vector<SwingMember>& members, int threads) {
  return ode::solve_ensemble(ode::generic(ode::parametric(DrivenSwing{})), {0, 4}, members,
                             ode::Tsit5{}, lane_options, {.threads = threads}, swing_wall());
}

TEST_CASE("each member agrees with its own run, for any count and beside members that fail") {
  for (const std::size_t count : {1U, 3U, 17U, 101U}) {
    const auto members = swing_members(count);
    const auto runs = run_swings(members, 2);
    REQUIRE(runs.size() == count);
    for (std::size_t i = 0; i < count; ++i) {
      CAPTURE(count, i);
      const auto alone = ode::solve(DrivenSwing{}(members[i].parameters), {0, 4}, members[i].start,
                                    ode::Tsit5{}, lane_options, swing_wall());
      CHECK(runs[i].ok() != is_failing_swing(i));
      CHECK(runs[i].status == alone.status);
      CHECK(std::abs(runs[i].t - alone.t) < 100 * lane_tolerance);
      if (!alone.ok()) continue;
      CHECK(distance(runs[i].y, alone.y) < 100 * lane_tolerance);
      REQUIRE(runs[i].events.size() == alone.events.size());
      for (std::size_t k = 0; k < alone.events.size(); ++k)
        CHECK(std::abs(runs[i].events[k].t - alone.events[k].t) < 100 * lane_tolerance);
    }
  }
}

TEST_CASE("a member's bits depend neither on the threads nor on the other members") {
  const auto members = swing_members(203);
  const auto first = run_swings(members, 1);
  CHECK(std::any_of(first.begin(), first.end(), [](auto& run) { return run.events.size() > 1; }));
  std::vector<std::size_t> order(members.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(5);
  for (const int threads : {1, 2, 5}) {
    std::shuffle(order.begin(), order.end(), random);
    order.resize(order.size() - 30);
    std::vector<SwingMember> shuffled(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) shuffled[k] = members[order[k]];
    const auto runs = run_swings(shuffled, threads);
    for (std::size_t k = 0; k < order.size(); ++k) CHECK(are_identical(runs[k], first[order[k]]));
  }
}

}  // namespace
}  // namespace test
