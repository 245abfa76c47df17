#pragma once

#include <functional>

#include "harness/problem.hpp"

namespace bench {

using ExactDerivative = std::function<void(long double t, const long double* y, long double* dydt)>;

// The state at `end`, from y at t = 0, by Gragg's extrapolated midpoint rule. It shares no code and
// no coefficient with the solvers that it judges.
Exact extrapolate(const ExactDerivative& f, Exact y, long double end, long double tolerance);

}  // namespace bench
