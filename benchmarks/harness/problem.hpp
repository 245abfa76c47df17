#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "harness/numbers.hpp"

namespace bench {

using Exact = std::vector<long double>;

// A start is perturbed by adding to each component, or by scaling the whole. The second suits stiff
// problems: concentrations stay positive, and no fast mode is stirred up.
enum class Perturbation { each_component, common_factor };

// An error is the largest component's: its gap from the reference, or that over the reference.
enum class Errors { absolute, relative };

struct Effort {
  std::size_t trials = 16;
  int rounds = 25;  // of timing, for the solvers that could win
  double loosest_tolerance = 1e-3;
  long double reference_tolerance = 1e-17L;
  int rungs_per_decade = 8;  // of the ladder of tolerances
  double most_seconds = 60;  // a solver is given up once a solve takes longer
};

// An initial value problem for work against precision, apart from any solver.
struct Problem {
  std::string name;
  Numbers start;
  double spread;    // the most that a perturbation adds, or its factor differs from 1
  Numbers targets;  // end-point errors at which the solvers are compared
  std::function<Exact(const Numbers& start, long double tolerance)> reference;
  Numbers published{};  // the end state, where an outside source gives it
  double published_accuracy = 0;
  Perturbation perturbation = Perturbation::each_component;
  Errors errors = Errors::absolute;
  Effort effort{};
};

std::vector<std::string> names_of(const std::vector<Problem>& problems);

// Perturbed starts with their exact ends. One start alone would reward luck.
struct Trials {
  Errors errors;
  Effort effort;
  Table starts{};
  std::vector<Exact> ends{};
};

// Infinite if the sizes differ or a value is not finite.
template <class T>
double error_of(const std::vector<T>& y, const Exact& exact, Errors errors) {
  if (errors == Errors::absolute || y.size() != exact.size()) return distance(y, exact);
  Exact ratios(y.size());
  for (std::size_t i = 0; i < y.size(); ++i) ratios[i] = y[i] / exact[i];
  return distance(ratios, Exact(y.size(), 1));
}

// Throws if the reference has not converged, or misses the published values.
Trials make_trials(const Problem& problem);

}  // namespace bench
