#pragma once

#include <functional>

#include "harness/problem.hpp"
#include "problems/exact_band.hpp"

namespace bench {

// y' = f(y), whose Jacobian has this many diagonals below and above the main one.
struct StiffSystem {
  std::function<void(const long double* y, long double* dydt)> derivative;
  std::function<void(const long double* y, ExactBand& jacobian)> jacobian;
  int lower;
  int upper;
};

// The state at `end`, from y at t = 0, by the extrapolated linearly implicit Euler method. It
// shares no code and no coefficient with the solvers that it judges. Throws if the Jacobian is
// wrong at the end, because that would slow the peers, which are given the same one.
Exact extrapolate_stiff(const StiffSystem& system, Exact y, long double end, long double rtol,
                        long double atol);

}  // namespace bench
