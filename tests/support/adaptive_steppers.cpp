#include "describe_stepper.hpp"

namespace {

/// A user's own method: Bogacki and Shampine's pair.
struct Bs3 {
  static constexpr ode::Tableau<4> tableau{
      .order = 3,
      .embedded_order = 2,
      .c = {0, 0.5, 0.75, 1},
      .a = {{}, {0.5}, {0, 0.75}, {2.0L / 9, 1.0L / 3, 4.0L / 9}},
      .b = {2.0L / 9, 1.0L / 3, 4.0L / 9, 0},
      .e = {-5.0L / 72, 1.0L / 12, 1.0L / 9, -1.0L / 8}};
};

}  // namespace

// Two half steps double a method's limits. The pairs' are the first roots of |R(z)| = 1 along each
// ray, with the polynomial R worked out from the published tableau to 40 digits. Rkn5's come from
// its step matrix, multiplied out from the published tableau.
std::vector<test::Stepper> test::adaptive_steppers() {
  using ode::StepDoubling;
  return {
      describe<StepDoubling<ode::Euler>>("euler_doubling", {1, 1, 4, 0, 0.08}),
      describe<StepDoubling<ode::Midpoint>>("midpoint_doubling", {2, 2, 4, 0, 1.1376}),
      describe<StepDoubling<ode::Rk4>>("rk4_doubling", {4, 4, 5.5706, 5.6569, 5.7332}),
      describe<StepDoubling<ode::Nystrom4>>("nystrom4_doubling", {4, 4, 5.5706, 5.1730, 5.2392}),
      describe<ode::Rk4m>("rk4m", {4, 3, 2.7853, 2.8284, 2.8666}),
      describe<Bs3>("bs3", {3, 3, 2.5127, 1.7321, 1.8523}),
      describe<ode::Tsit5>("tsit5", {5, 4, 3.5068, 0.4780, 2.1503}),
      describe<ode::Dopri5>("dopri5", {5, 4, 3.3066, 0.9972, 2.0791}),
      // Its energy error on the pendulum passes through zero near 256 steps, so no slope may start
      // there.
      describe<ode::Rkn5>("rkn5", {5, 4, 3.3543, 0, 3.1153, 1e-16}),
      describe<ode::Dop853>("dop853", {8, 7, 6.3937, 5.9604, 6.0887}),
      describe<ode::Vern9>("vern9", {9, 9, 4.4762, 2.7570, 3.7074}),
      // It adds stages for a decay until it refuses the step, and has five for these oscillations.
      describe<ode::Rock4>("rock4", {4, 3, infinity, 3.2479, 3.2822, 2e-17, 600}),
  };
}
