#pragma once

#include "harness/solver.hpp"

namespace bench::gradient {

enum class Recording { beforehand, in_each_call };

// Each takes the stiffnesses. No method is named, and the tolerance is rtol alone.
Solver our_gradient(int n, Recording recording, bool smooth, double until);
// The plain solve of the same chain, in C++ or compiled. It leaves the stiffnesses as they are.
Solver our_solve(int n, bool compiled);

}  // namespace bench::gradient
