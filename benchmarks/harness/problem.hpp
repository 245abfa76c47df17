#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/numbers.hpp"

namespace bench {

using Exact = std::vector<long double>;

// An initial value problem for work against precision, apart from any solver.
struct Problem {
  std::string name;
  Numbers start;
  double spread;    // how far each component of a perturbed start may lie from `start`
  Numbers targets;  // end-point errors at which the solvers are compared
  std::function<Exact(const Numbers& start, long double tolerance)> reference;
  Numbers published{};  // the end state, where an outside source gives it
  double published_accuracy = 0;
};

// Perturbed starts with their exact ends. One start alone would reward luck.
struct Trials {
  Table starts;
  std::vector<Exact> ends;
};

// Throws if the reference has not converged, or misses the published values.
Trials make_trials(const Problem& problem);

}  // namespace bench
