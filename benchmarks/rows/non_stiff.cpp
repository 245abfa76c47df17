// S1: time to reach a given error on non-stiff problems, against the fastest peer in each cell.
#include "problems/non_stiff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/work_precision.hpp"

namespace bench {
namespace {

Figures summarise(const std::vector<Cell>& cells, std::size_t all_cells) {
  if (cells.empty()) return {};
  Numbers ratios;
  Numbers ratios_given_our_sines;
  for (const Cell& cell : cells) {
    ratios.push_back(cell.ratio);
    ratios_given_our_sines.push_back(cell.ratio_given_our_sines);
  }
  Figure mean{"non-stiff problems at equal error, geometric mean", geometric_mean(ratios), 1.5, 3};
  if (cells.size() < all_cells)
    mean = {
        fmt::format("non-stiff problems, mean of only {} of the {} cells", cells.size(), all_cells),
        mean.ratio};
  const Cell& worst = cells[std::min_element(ratios.begin(), ratios.end()) - ratios.begin()];
  return {
      mean,
      {"  worst cell: " + worst.name, worst.ratio, 1},
      {"  mean when the peers get our sine and cosine", geometric_mean(ratios_given_our_sines)}};
}

Figures measure_non_stiff(const Settings& settings) {
  fmt::print(
      "S1: work against precision, per solve. Peers call std::sin and std::cos unless said.\n");
  const std::vector<Problem> problems = non_stiff_problems();
  std::size_t all_cells = 0;
  for (const Problem& problem : problems) all_cells += problem.targets.size();
  return summarise(compare_solvers("S1", problems, settings), all_cells);
}

const Register<Measurement> non_stiff_row{
    {"S1", names_of(non_stiff_problems()), measure_non_stiff}};

}  // namespace
}  // namespace bench
