// The steppers that take only separable models, behind the contract suite's interface.
#pragma once

#include "support/steppers.hpp"

namespace test::velocity_free {

/// Runs a check on each, naming it if the check fails.
void for_each_separable(const std::function<void(const Stepper&)>& check);

const Stepper& separable_named(const std::string& name);

/// Settings that reach `accuracy()` on a motion whose time scale is 1, in few steps.
ode::Options resolving(const Stepper& stepper);

/// q'' = a(t, q) for a single coordinate.
Problem motion(const std::function<double(double t, double q)>& a);

}  // namespace test::velocity_free
