// Numerical damping, period error and stability regions, against closed forms.
#include "linear_models.hpp"

namespace test::linear_models {

TEST_CASE("the trapezoid rule and its kin turn by 2 atan(omega h / 2), and damp nothing") {
  const std::vector<ode::Amplifier> methods{ode::Trapezoid{}, ode::ImplicitMidpoint{},
                                            ode::Newmark{}, ode::GeneralisedAlpha{.rho_inf = 1}};
  for (const ode::Amplifier& method : methods) {
    for (const double x : {0.01, 0.5, 3.0, 40.0}) {
      const auto error = ode::oscillator_error(method, x);
      CHECK(within(error.period_error, x / (2 * std::atan(x / 2)) - 1, 1e-12));
      CHECK(within(error.damping, 0, 1e-12));
      CHECK(within(error.spectral_radius, 1, 1e-12));
    }
  }
}

TEST_CASE("central differences turn by 2 asin(omega h / 2), until they stop turning") {
  const ode::Newmark method{.beta = 0};
  for (const double x : {0.1, 1.0, 1.99}) {
    CHECK(within(ode::oscillator_error(method, x).period_error, x / (2 * std::asin(x / 2)) - 1,
                 1e-13));
  }
  const auto beyond = ode::oscillator_error(method, 2.5);
  CHECK(within(beyond.spectral_radius, 4, 1e-13));
  CHECK(std::isnan(beyond.period_error));
}

TEST_CASE("damping and period error follow from a Runge-Kutta method's stability function") {
  using Z = std::complex<double>;
  struct Row {
    ode::Amplifier method;
    Z (*function)(Z);
  };
  const std::vector<Row> rows{
      {ode::Euler{}, [](Z z) { return 1.0 + z; }},
      {ode::ImplicitEuler{}, [](Z z) { return 1.0 / (1.0 - z); }},
      {ode::Rk4{}, [](Z z) { return 1.0 + z * (1.0 + z * (0.5 + z * (1.0 / 6 + z / 24.0))); }},
      {ode::Radau5{},
       [](Z z) { return (60.0 + z * (24.0 + 3.0 * z)) / (60.0 + z * (-36.0 + z * (9.0 - z))); }}};
  for (const Row& row : rows) {
    for (const double zeta : {0.0, 0.1}) {
      for (const double x : {0.2, 1.5, 2.7}) {  // RK4 turns by more than half at the last
        const Z z = x * Z(-zeta, std::sqrt(1 - zeta * zeta));
        Z exponent = std::log(row.function(z));
        if (exponent.imag() < 0) exponent += Z(0, 2 * pi);
        const auto error = ode::oscillator_error(row.method, x, zeta);
        CHECK(within(error.damping, -exponent.real() / std::abs(exponent) - zeta, 1e-13));
        CHECK(within(error.period_error, z.imag() / exponent.imag() - 1, 1e-13));
      }
    }
    CHECK(
        within(ode::spectral_radius(row.method, {2, -3}), std::abs(row.function({2, -3})), 1e-13));
  }
}

TEST_CASE("Newmark damps by (gamma - 1/2) omega h / 2 at short steps") {
  const auto error = ode::oscillator_error(ode::Newmark{.beta = 0.3025, .gamma = 0.6}, 1e-3);
  CHECK(within(error.damping / (0.1 * 1e-3 / 2), 1, 1e-5));
}

TEST_CASE("a step leaves rho_inf of an infinitely fast mode") {
  const auto left = [](const ode::Amplifier& method) {
    return ode::oscillator_error(method, 1e5).spectral_radius;
  };
  // Three eigenvalues meet at infinity, so the radius comes near only as (omega h)^-2/3.
  for (const double rho : {0.0, 0.3, 0.5, 0.8, 1.0}) {
    CHECK(within(left(ode::GeneralisedAlpha{.rho_inf = rho}), rho, 1e-3));
    if (rho >= 0.5) CHECK(within(left(ode::Hht{.alpha = (rho - 1) / (rho + 1)}), rho, 1e-3));
    const ode::Newmark newmark{1 / ((1 + rho) * (1 + rho)), (3 - rho) / (2 + 2 * rho)};
    CHECK(within(left(newmark), rho, 1e-3));
  }
  CHECK(left(ode::Radau5{}) < 1e-4);
  CHECK(left(ode::Rodas5P{}) < 1e-3);
}

TEST_CASE("Euler's stability region is a disc, and that of central differences half of one") {
  const auto euler = ode::stability_region(ode::Euler{}, {-2.5, -1.5}, {0.5, 1.5}, 20);
  double length = 0;
  for (const auto& piece : euler.boundary) {
    CHECK(within(std::abs(piece[0] + 1.0), 1, 0.15 / 256));
    length += std::abs(piece[1] - piece[0]);
  }
  CHECK(within(length, 2 * pi, 0.02));

  const auto central = ode::stability_region(ode::Newmark{.beta = 0}, {-3, -3}, {3, 3}, 8);
  for (const auto z : central.inside) CHECK((z.real() <= 0 && std::abs(z) <= 2));
  CHECK(central.inside.size() == 5 + 5 + 3);  // in the columns at 0, -0.75 and -1.5
}

TEST_CASE("a method's analysis refuses bad input by name") {
  CHECK(mentions(ode::oscillator_error(ode::Euler{}, 0).message(), "omega h"));
  CHECK(mentions(ode::oscillator_error(ode::Euler{}, 1, -1).message(), "zeta"));
  CHECK(mentions(ode::oscillator_error(ode::Newmark{.beta = -1}, 1).message(), "beta"));
  CHECK(mentions(ode::stability_region(ode::Euler{}, {1, 1}, {0, 2}).message(), "corners"));
  CHECK(mentions(ode::stability_region(ode::Euler{}, {0, 0}, {1, 1}, 0).message(), "cells"));
  CHECK(std::isnan(ode::spectral_radius(ode::Euler{}, not_a_number)));
  CHECK(ode::spectral_radius(ode::ImplicitEuler{}, 1) == infinity);  // its pole
}

}  // namespace test::linear_models
