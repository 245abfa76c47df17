// The implicit half of the default method comes from another file here.
#include "support/common.hpp"

ODESTEP_SHARE_FIRST_ORDER(ode::Vec<double, 1>);
ODESTEP_SHARE_MECHANICAL(ode::Vec<double, 2>);

namespace test {
namespace {

TEST_CASE("stiff runs work on code that is compiled once for a project") {
  const auto follows = [](double t, const auto& y) {
    return ode::vec(-1e6 * (y[0] - std::cos(t)) - std::sin(t));
  };
  const auto first = ode::solve(follows, {0, 2}, ode::vec(1.0));
  CHECK(first.stats.jacobians > 0);
  CHECK(std::abs(first.y[0] - std::cos(2)) < 1e-8);

  // Its rates of decay are 1 and 1e6.
  const auto damped = ode::second_order(
      [](double, const auto& q, const auto& v) { return -1e6 * q - (1e6 + 1) * v; });
  const auto second = ode::solve(damped, {0, 2}, ode::vec(1.0, -1.0));
  CHECK(second.stats.jacobians > 0);
  CHECK(std::abs(second.y[0] - std::exp(-2)) < 1e-8);
}

}  // namespace
}  // namespace test
