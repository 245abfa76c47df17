// Modes and stability of plain models, whatever the unit of each coordinate.
#include <functional>
#include <odestep/structures.hpp>

#include "linear_models.hpp"

namespace test::linear_models {
namespace {

/// Unit masses, whose coordinate i is measured so that the model's own unit of length is units[i].
struct InUnits {
  std::function<Vector(const Vector&)> force;
  Vector units;

  Vector acceleration(double, const Vector& q, const Vector&) const {
    return force(q.cwiseQuotient(units)).cwiseProduct(units);
  }
};

struct InUnitsWithEnergy : InUnits {
  double mass;

  /// Only its kinetic part matters to the modes.
  double energy(const Vector&, const Vector& v) const {
    return mass * (v.cwiseQuotient(units).squaredNorm() / 2 - 7);
  }
};

/// It rests at r = 1, with a stiffness of 1.
double bond(double r) { return std::pow(r, -3) - std::pow(r, -2); }

}  // namespace

TEST_CASE("P29: a bond has the same frequency and critical step at every length") {
  for (int power = -15; power <= 15; power += 3) {
    const double length = std::pow(10.0, power);
    INFO(length);
    const InUnits model{[](const Vector& r) { return ode::vec(bond(r[0])); }, ode::vec(length)};
    const Vector rest = ode::vec(length, 0);
    CHECK(within(ode::jacobian(model, 0, rest)(1, 0), -1, 1e-9));
    CHECK(within(ode::stability(model, 0, rest, ode::Rk4{}).critical_step(), std::sqrt(8.0), 1e-8));
    const ode::Modes modes = ode::modes(model, Vector(ode::vec(length)));
    REQUIRE(modes.ok());
    CHECK(within(modes.omega_squared[0], 1, 1e-9));
    for (const double stretch : {1.2, 1.001}) {
      const Vector stretched = ode::vec(stretch * length);
      CHECK(mentions(ode::modes(model, stretched).message(), "not an equilibrium"));
    }
  }
}

TEST_CASE("P29: each coordinate may have a unit of its own, and rest at zero") {
  // Two masses between walls, with omega^2 = 1 and 3. The first one's forces cancel only to
  // rounding.
  const auto force = [](const Vector& u) {
    const double pull = bond(1 + u[1] - u[0]);
    return ode::vec(bond(1 + u[0]) + 0.1 + 0.2 - 0.3 - pull, pull - std::sin(u[1]));
  };
  Random random(30);
  for (int trial = 0; trial < 20; ++trial) {
    const Vector units = Eigen::pow(10.0, random.vector(2, -15, 15).array());
    const InUnits model{force, units};
    const Vector rest = trial % 2 == 0 ? Vector(Vector::Zero(2)) : Vector(1e-20 * units);
    INFO(units.transpose());

    const double mass = std::pow(10, random.between(-30, 30));
    const ode::Modes weighed = ode::modes(InUnitsWithEnergy{model, mass}, rest);
    for (const ode::Modes& modes : {ode::modes(model, rest), weighed}) {
      REQUIRE(modes.ok());
      CHECK(distance(modes.omega_squared, ode::vec(1, 3)) < 1e-8);
      CHECK(within(modes.shapes(0, 1) / units[0] / (modes.shapes(1, 1) / units[1]), -1, 1e-8));
    }
    CHECK(within(weighed.shapes(0, 0) / units[0] * std::sqrt(2 * mass), 1, 1e-8));

    const Vector y = ode::state(rest, Vector::Zero(2));
    const auto rk4 = ode::stability(model, 0, y, ode::Rk4{});
    CHECK(rk4.growth_rate() == 0);
    CHECK(within(rk4.critical_step(), std::sqrt(8.0 / 3), 1e-8));
    const auto central = ode::stability(model, 0, y, ode::Newmark{.beta = 0});
    CHECK(within(central.critical_step(), 2 / std::sqrt(3.0), 1e-8));
    CHECK(within(central.amplification(0.5)(0, 1) * units[1] / units[0], 0.125, 1e-8));
  }
}

TEST_CASE("a slow growth is seen beside a fast mode, or one that it drives") {
  const Vector rest = Vector::Zero(4);
  const InUnits stiff{[](const Vector& u) { return ode::vec(std::sin(u[0]), -1e10 * u[1]); },
                      ode::vec(1, 1)};
  CHECK(within(ode::stability(stiff, 0, rest, ode::Rk4{}).growth_rate(), 1, 1e-8));
  const InUnits driven{[](const Vector& u) { return ode::vec(u[0], u[0] - 4 * u[1]); },
                       ode::vec(1e-15, 1e15)};
  CHECK(within(ode::stability(driven, 0, rest, ode::Rk4{}).growth_rate(), 1, 1e-8));
  CHECK(mentions(ode::modes(driven, Vector(Vector::Zero(2))).message(), "unstable"));
}

}  // namespace test::linear_models
