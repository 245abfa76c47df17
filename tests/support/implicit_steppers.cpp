#include "describe_stepper.hpp"

// Rodas's coefficients have double precision, which sets a floor under its errors.
std::vector<test::Stepper> test::implicit_steppers() {
  constexpr double any = infinity;
  return {
      describe<ode::ImplicitEuler>("implicit_euler", {1, 1, any, any, any}),
      describe<ode::LinearisedImplicitEuler>("linearised_implicit_euler", {1, 1, any, any, any}),
      describe<ode::ImplicitMidpoint>("implicit_midpoint", {2, 2, any, any, any}),
      describe<ode::Trapezoid>("trapezoid", {2, 2, any, any, any}),
      describe<ode::StepDoubling<ode::Trapezoid>>("trapezoid_doubling", {2, 2, any, any, any}),
      describe<ode::Rodas4>("rodas4", {4, 3, any, any, any, 1e-12}),
      describe<ode::Rodas5P>("rodas5p", {5, 4, any, any, any, 1e-12}),
      describe<ode::Radau5>("radau5", {5, 3, any, any, any}),
      describe<ode::Bdf>("bdf", {5, 5, any}),
      describe<ode::Automatic>("automatic", {8, 7, 6.3937, 5.9604, 6.0887}),
      // A round of its iteration multiplies the error by 0.215 omega h, so it diverges from 4.64.
      describe<ode::Gauss<3>>("gauss3", {6, 3, any, any, any, 2e-17, 2}),
      describe<ode::Newmark>("newmark", {2, 2, any, any, any}),
      // Their first step, from the model's own acceleration, has an error of h^2 in v.
      // The weights are those of the defaults, alpha = -0.05 and rho_inf = 0.8.
      describe<ode::Hht>("hht", {2, 1, any, any, any, 2e-17, any, {{0, 0.05L}}}),
      describe<ode::GeneralisedAlpha>("generalised_alpha",
                                      {2, 1, any, any, any, 2e-17, any, {{1.0L / 3, 4.0L / 9}}}),
  };
}
