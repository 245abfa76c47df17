#include <odestep/sensitivities.hpp>

#include "support/common.hpp"

namespace {

using namespace ode::math;
using test::distance;

// y_i = y0_i exp(-p_i t).
const auto two_decays = ode::generic(ode::parametric([](const auto& p) {
  return [p](auto, const auto& y) { return ode::vec(-p[0] * y[0], -p[1] * y[1]); };
}));

auto decays_in(const ode::Columns& columns) {
  return ode::sensitivities(two_decays, {0, 1}, ode::vec(3, 5), ode::vec(1, 2), {}, {}, columns);
}

}  // namespace

TEST_CASE("sensitivities have the columns that are asked for, in their order") {
  const auto some = decays_in({.y0 = {1}, .p = {1, 0}});
  REQUIRE(some.ok());
  CHECK(distance(some.dy_dy0, ode::vec(0, exp(-2.0))) < 1e-9);
  CHECK(distance(some.dy_dp, Eigen::Matrix2d{{0, -3 * exp(-1.0)}, {-5 * exp(-2.0), 0}}) < 1e-9);

  const auto of_p = decays_in({.y0 = {}});
  CHECK(of_p.dy_dy0.cols() == 0);
  CHECK(distance(of_p.dy_dp, some.dy_dp.rowwise().reverse()) < 1e-9);

  CHECK(decays_in({.p = {2}}).status == ode::Status::invalid_input);
  CHECK(decays_in({.y0 = {0, 0}}).status == ode::Status::invalid_input);
}

TEST_CASE("a dae has sensitivities, from a start that is made consistent") {
  // With z = b x^2, x' = -a z gives x = 1 / (1 / x0 + a b t). Here x0 = 1, a = 2, b = 3 and x =
  // 1/7.
  const auto model = ode::generic(ode::parametric([](const auto& p) {
    return ode::dae(ode::vec(1, 0).asDiagonal(), ode::generic([p](auto, const auto& y) {
                      return ode::vec(-p[0] * y[1], y[1] - p[1] * y[0] * y[0]);
                    }));
  }));
  const auto run = ode::sensitivities(model, {0, 1}, ode::vec(1, 9), ode::vec(2, 3), ode::Radau5{});
  REQUIRE(run.ok());
  CHECK(distance(run.dy_dy0, Eigen::Matrix2d{{1, 0}, {6. / 7, 0}} / 49) < 1e-9);
  CHECK(distance(run.dy_dp, Eigen::Matrix2d{{-3, -2}, {-18. / 7, -5. / 7}} / 49) < 1e-9);
}
