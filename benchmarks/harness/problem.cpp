#include "harness/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <stdexcept>

namespace bench {
namespace {

constexpr std::size_t trial_count = 16;
constexpr long double reference_tolerance = 1e-17L;

void check_reference(const Problem& problem) {
  const Exact end = problem.reference(problem.start, reference_tolerance);
  const double moved = distance(end, problem.reference(problem.start, reference_tolerance / 30));
  if (moved > *std::min_element(problem.targets.begin(), problem.targets.end()) / 100) {
    throw std::runtime_error(fmt::format("{}: the reference moves by {:.1e} at a tighter tolerance",
                                         problem.name, moved));
  }
  if (problem.published.empty()) return;
  const double gap = distance(end, problem.published);
  if (gap > problem.published_accuracy) {
    throw std::runtime_error(
        fmt::format("{}: the reference is {:.1e} from the published values", problem.name, gap));
  }
}

}  // namespace

Trials make_trials(const Problem& problem) {
  check_reference(problem);
  Trials trials{uniform_table(trial_count, problem.start.size(), -problem.spread, problem.spread),
                {}};
  for (Numbers& start : trials.starts) {
    for (std::size_t i = 0; i < start.size(); ++i) start[i] += problem.start[i];
    trials.ends.push_back(problem.reference(start, reference_tolerance));
  }
  return trials;
}

}  // namespace bench
