#pragma once

#include "harness/solver.hpp"

namespace bench::gradient {

enum class Recording { beforehand, in_each_call };

// Each takes the stiffnesses. No method is named, and the tolerance is rtol alone.
Solver our_gradient(int n, Recording recording, double until);
// The plain solve of the same chain, marked smooth. It leaves the stiffnesses as they are.
Solver our_solve(int n);

}  // namespace bench::gradient
