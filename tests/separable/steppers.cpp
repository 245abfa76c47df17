#include "steppers.hpp"

#include <stdexcept>

#include "support/describe_stepper.hpp"

namespace test::velocity_free {
namespace {

// A limit is the first root of |trace| = 1 + det, with the step's matrix multiplied out from the
// published coefficients. Rkn6 gains a little energy at any step. None of them takes a decay.
const std::vector<Stepper>& separable_steppers() {
  using ode::StepDoubling;
  static const std::vector<Stepper> all{
      describe<ode::Verlet>("verlet", {2, 2, 0, 2}),
      describe<ode::Verlet4>("verlet4", {4, 3, 0, 2.7210}),
      describe<ode::Verlet6>("verlet6", {6, 5, 0, 2.5326}),
      describe<ode::Verlet8>("verlet8", {8, 7, 0, 3.0964}),
      describe<StepDoubling<ode::Verlet>>("verlet_doubling", {2, 2, 0, 4}),
      describe<StepDoubling<ode::Verlet8>>("verlet8_doubling", {8, 7, 0, 6.1929}),
      describe<ode::Rkn6>("rkn6", {6, 5, 0}),
      describe<ode::Rkn12>("rkn12", {12, 11, 0, 8.3262}),
  };
  return all;
}

}  // namespace

void for_each_separable(const std::function<void(const Stepper&)>& check) {
  for (const Stepper& stepper : separable_steppers()) {
    INFO("stepper: " << stepper.name);
    check(stepper);
  }
}

const Stepper& separable_named(const std::string& name) {
  for (const Stepper& stepper : separable_steppers()) {
    if (stepper.name == name) return stepper;
  }
  throw std::out_of_range("no stepper named " + name);
}

ode::Options resolving(const Stepper& stepper) {
  if (stepper.adaptive || stepper.theory.order == 2) return stepper.accurate();
  return {.step = stepper.theory.order == 4 ? 0.005 : stepper.theory.order == 6 ? 0.02 : 0.05};
}

Problem motion(const std::function<double(double, double)>& a) {
  return scalar_motion([a](double t, double q, double) { return a(t, q); });
}

}  // namespace test::velocity_free
