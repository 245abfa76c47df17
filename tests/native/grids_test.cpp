// The large problems with known answers, which need the optimiser.
#include "support/grids.hpp"

#include <functional>

namespace test {
namespace {

using GridModel = std::function<void(double, const Vector&, Vector&)>;

TEST_CASE("the Brusselator reaches its known values") {
  const auto check = [](int n, const Vector& early, const Vector& late) {
    const BrusselatorGrid grid{n};
    ode::Integrator integrator(GridModel(grid), 0, grid.start(), ode::Automatic{},
                               {.rtol = 1e-10, .atol = 1e-10, .discontinuities = {1.1}});
    REQUIRE(integrator.advance_to(1.5).ok());
    CHECK(distance(grid.summary(integrator.y()), early) < 1e-8);
    REQUIRE(integrator.advance_to(11.5).ok());
    CHECK(distance(grid.summary(integrator.y()), late) < 1e-8);
  };
  check(32, ode::vec(1.25205462, 1.96511758, 1.19934753, 1.98030199, 1.60617372, 1.90806321),
        ode::vec(0.64958014, 4.83186531, 0.55309850, 4.89091263, 1.16451811, 4.61066861));
  check(64, ode::vec(1.25513830, 1.96362836, 1.20041619, 1.97936420, 1.61110581, 1.90561716),
        ode::vec(0.68937891, 4.80891633, 0.58016675, 4.88069428, 1.23782110, 4.55130592));
}

ode::Result<Vector> cool(const HeatCube& cube, const Vector& start, double end, double rtol) {
  ode::Integrator integrator(GridModel(cube), 0, start, ode::Automatic{}, {.rtol = rtol});
  return ode::detail::result_of<Vector>(integrator, integrator.advance_to(end));
}

TEST_CASE("the heat equation reaches its known values") {
  const auto check = [](int n, double from_four_modes, double from_one) {
    const HeatCube cube{n};
    const int eighth = (n + 1) / 8;
    const int probe = 2 * eighth - 1 + n * (3 * eighth - 1 + n * (4 * eighth - 1));
    CHECK(std::abs(cool(cube, cube.four_modes(0), 0.01, 1e-9).y[probe] - from_four_modes) < 1e-9);
    CHECK(std::abs(cool(cube, cube.cooled(0), 0.01, 1e-9).y[probe] - from_one) < 1e-9);
  };
  check(31, 0.4375161911062, 0.9125369333228);
  check(63, 0.4377155198375, 0.9141987380733);
}

TEST_CASE("the default cools a cube by stabilised steps, and forms no matrix") {
  const HeatCube cube{31};
  const auto run = cool(cube, cube.cooled(0), 0.3, 1e-5);
  CHECK(distance(run.y.cwiseQuotient(cube.cooled(0.3)), Vector::Ones(run.y.size())) < 1e-4);
  CHECK(run.stats.jacobians == 0);
  // Dop853 is stable for steps up to 6.4 over the fastest rate, and takes 12 evaluations for each.
  CHECK(run.stats.evaluations < 0.3 * (12 * 32 * 32) / 6.4 * 12 / 4);
}

}  // namespace
}  // namespace test
