// S5: time to reach a given error on small stiff problems, against the fastest peer in each cell.
#include "problems/stiff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/work_precision.hpp"

namespace bench {
namespace {

Figures summarise_stiff(const std::vector<Cell>& cells, std::size_t all_cells) {
  if (cells.empty()) return {};
  Numbers ratios;
  for (const Cell& cell : cells) ratios.push_back(cell.ratio);
  Figure mean{"stiff problems at equal error, geometric mean", geometric_mean(ratios), 4.5, 10};
  if (cells.size() < all_cells)
    mean = {fmt::format("stiff problems, mean of only {} of the {} cells", cells.size(), all_cells),
            mean.ratio};
  const Cell& worst = cells[std::min_element(ratios.begin(), ratios.end()) - ratios.begin()];
  Figures figures{mean, {"  worst cell: " + worst.name, worst.ratio, 3}};
  add_means_beside(figures, cells, 4, 8);
  return figures;
}

Figures measure_stiff(const Settings& settings) {
  fmt::print(
      "S5: work against precision, per solve. Peers get analytic Jacobians; we get none.\n"
      "    An error is the worst component's, relative to its exact value. For every solver, atol\n"
      "    is rtol times the size of the smallest component at the end.\n");
  const std::vector<Problem> problems = stiff_problems();
  std::size_t all_cells = 0;
  for (const Problem& problem : problems) all_cells += problem.targets.size();
  return summarise_stiff(compare_solvers("S5", problems, settings), all_cells);
}

const Register<Measurement> stiff_row{{"S5", names_of(stiff_problems()), measure_stiff}};

}  // namespace
}  // namespace bench
