// The methods for separable models, which take no damping.
#include "linear_models.hpp"

namespace test::linear_models {

TEST_CASE("Verlet's step is stable up to omega h = 2") {
  const auto spring = ode::separable([](double, const auto& q) { return (-100 * q).eval(); });
  const auto found = ode::stability(spring, 0, ode::vec(1, 0), ode::Verlet{});
  CHECK(within(found.critical_step(), 0.2, 1e-8));
  CHECK(within(found.spectral_radius(0.25), 4, 1e-6));
  CHECK(distance(found.amplification(0.1), Matrix{{0.5, 0.1}, {-7.5, 0.5}}) < 1e-6);
  CHECK(within(ode::spectral_radius(ode::Verlet{}, {0, 2.5}), 4, 1e-13));
  CHECK(within(ode::oscillator_error(ode::Verlet{}, 1).period_error, 3 / pi - 1, 1e-13));

  // Two free masses, with omega = 0 and 2.
  const Matrix J = mechanical_jacobian(Matrix::Zero(2, 2), Matrix{{2, -2}, {-2, 2}});
  CHECK(within(ode::stability(J, ode::Verlet{}).critical_step(), 1, 1e-12));
}

TEST_CASE("a period error stays small where one step of Rkn12 is more than half a turn") {
  CHECK(within(ode::oscillator_error(ode::Rkn12{}, 3.5).period_error, 0, 1e-5));
}

TEST_CASE("every separable method has its limit without damping, and refuses damping") {
  struct Row {
    ode::Amplifier method;
    double limit;  // from the published coefficients
  };
  // The limits of Verlet8 and Rkn12 are narrow windows near half a turn. Rkn6 gains a little energy
  // at any step.
  const std::vector<Row> rows{{ode::Verlet{}, 2},       {ode::Verlet4{}, 2.7210},
                              {ode::Verlet6{}, 2.5326}, {ode::Verlet8{}, 3.0964},
                              {ode::Rkn6{}, 0},         {ode::Rkn12{}, pi}};
  for (const Row& row : rows) {
    const ode::Amplifier& method = row.method;
    const auto undamped = ode::stability(oscillator_jacobian(1, 0), method);
    REQUIRE(undamped.ok());
    CHECK(within(undamped.critical_step(), row.limit, 1e-4));
    CHECK(within(undamped.amplification(0.01)(0, 1), std::sin(0.01), 1e-6));

    const auto damped = ode::stability(oscillator_jacobian(1, 1e-9), method);
    CHECK(damped.status == ode::Status::invalid_input);
    CHECK(mentions(damped.message(), "no damping"));
    CHECK(mentions(ode::oscillator_error(method, 1, 0.02).message(), "no damping"));
    CHECK(mentions(ode::stability_region(method, {-1, -1}, {1, 1}).message(), "no damping"));
    CHECK(std::isnan(ode::spectral_radius(method, {-0.1, 1})));
  }
}

}  // namespace test::linear_models
