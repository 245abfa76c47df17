#include "harness/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <stdexcept>

namespace bench {
namespace {

void check_reference(const Problem& problem) {
  const long double tolerance = problem.effort.reference_tolerance;
  const Exact end = problem.reference(problem.start, tolerance);
  const double moved =
      error_of(end, problem.reference(problem.start, tolerance / 30), problem.errors);
  if (moved > *std::min_element(problem.targets.begin(), problem.targets.end()) / 100) {
    throw std::runtime_error(fmt::format("{}: the reference moves by {:.1e} at a tighter tolerance",
                                         problem.name, moved));
  }
  if (problem.published.empty()) return;
  const double gap = error_of(problem.published, end, problem.errors);
  if (gap > problem.published_accuracy) {
    throw std::runtime_error(
        fmt::format("{}: the reference is {:.1e} from the published values", problem.name, gap));
  }
}

Numbers perturbed(const Problem& problem, const Numbers& noise) {
  Numbers start = problem.start;
  for (std::size_t i = 0; i < start.size(); ++i)
    start[i] +=
        problem.perturbation == Perturbation::each_component ? noise[i] : noise[0] * start[i];
  return start;
}

}  // namespace

std::vector<std::string> names_of(const std::vector<Problem>& problems) {
  std::vector<std::string> names;
  names.reserve(problems.size());
  for (const Problem& problem : problems) names.push_back(problem.name);
  return names;
}

Trials make_trials(const Problem& problem) {
  check_reference(problem);
  Trials trials{problem.errors, problem.effort};
  for (const Numbers& noise : uniform_table(problem.effort.trials, problem.start.size(),
                                            -problem.spread, problem.spread)) {
    trials.starts.push_back(perturbed(problem, noise));
    trials.ends.push_back(
        problem.reference(trials.starts.back(), problem.effort.reference_tolerance));
  }
  return trials;
}

}  // namespace bench
