// Runs in which a component runs out, as the level of a draining tank does.
//
// By default each component is followed to rtol of its own size. Where a root empties it in a
// finite time, its tangents' equation is singular, and the run fails. An absolute tolerance gets
// past.
#pragma once

#include <cmath>

#include "../tangent_solver.hpp"

namespace odestep::detail {

/// A size for each component, if one of them had run out where this run failed. Otherwise empty.
inline Vec<double> sizes_if_depleted(const TangentSolver& solver, const Mat<double>& start,
                                     const TangentSolver::Run& failed) {
  if (solver.has_atol || failed.status == Status::invalid_input) return {};
  Vec<double> sizes(solver.size);
  double smallest = HUGE_VAL;
  bool is_depleted = false;
  for (Index i = 0; i < solver.size; ++i) {
    double largest = max(abs(start(i, 0)), abs(failed.y[i]));
    for (const auto& sample : failed.samples) largest = max(largest, abs(sample.y[i]));
    const bool has_run_out = abs(failed.y[i]) < solver.tolerance * largest;
    is_depleted = is_depleted || has_run_out;
    // One that grows from a small seed needs the seed's digits.
    sizes[i] = has_run_out || start(i, 0) == 0 ? largest : abs(start(i, 0));
    if (sizes[i] > 0) smallest = min(smallest, sizes[i]);
  }
  if (!is_depleted) return {};
  // One that has been zero so far has no size of its own.
  for (double& size : sizes) size = max(size, smallest);
  return sizes;
}

}  // namespace odestep::detail
