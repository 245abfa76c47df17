// Two problems that no change to the library was measured on, by the method of S1 and S5. They show
// whether those rows' ratios carry over, so they have no targets: do not tune on them.
#include <fmt/core.h>

#include <vector>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/work_precision.hpp"
#include "problems/non_stiff.hpp"
#include "problems/stiff.hpp"

namespace bench {
namespace {

std::vector<Problem> untuned_problems() {
  return {untuned_non_stiff_problem(), untuned_stiff_problem()};
}

Figures measure_untuned(const Settings& settings) {
  fmt::print("untuned: Euler's rigid body as in S1, and the Oregonator as in S5.\n");
  Figures figures;
  for (const Cell& cell : compare_solvers("untuned", untuned_problems(), settings)) {
    figures.push_back({cell.name, cell.ratio});
    add_means_beside(figures, {cell});
  }
  return figures;
}

const Register<Measurement> untuned_row{{"untuned", names_of(untuned_problems()), measure_untuned}};

}  // namespace
}  // namespace bench
