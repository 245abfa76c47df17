#include "describe_stepper.hpp"

std::vector<test::Stepper> test::fixed_steppers() {
  return {
      describe<ode::Euler>("euler", {1, 1, 2, 0, 0.04}),
      describe<ode::Heun>("heun", {2, 2, 2, 0, 0.5688}),
      describe<ode::Midpoint>("midpoint", {2, 2, 2, 0, 0.5688}),
      describe<ode::Rk4>("rk4", {4, 3, 2.7853, 2.8284, 2.8666}),
      describe<ode::SemiImplicitEuler>("semi_implicit_euler", {1, 1, 2, 2, 1.9604}),
      describe<ode::NystromEuler>("nystrom_euler", {1, 1, 2, 0, 0.08}),
      describe<ode::NystromHeun>("nystrom_heun", {2, 2, 2, 2, 1.9604}),
      describe<ode::Nystrom4>("nystrom4", {4, 3, 2.7853, 2.5865, 2.6196}),
  };
}
