// S1 and S7: time to reach a given error on non-stiff problems, against the fastest peer in each
// cell. S1 has the general-purpose solvers; S7 adds our methods for mechanics, and heyoka.
#include "problems/non_stiff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/solver.hpp"
#include "harness/work_precision.hpp"

namespace bench {
namespace {

struct CellTargets {
  std::optional<double> mean_must{};
  std::optional<double> mean_goal{};
  std::optional<double> worst_must{};
  std::optional<double> worst_goal{};
  std::optional<double> default_must{};
  std::optional<double> default_goal{};
};

Figures summarise(const std::string& what, const std::vector<Cell>& cells, CellTargets targets) {
  std::size_t all_cells = 0;
  for (const Problem& problem : non_stiff_problems()) all_cells += problem.targets.size();
  if (cells.empty()) return {};
  Numbers ratios;
  Numbers ratios_given_our_sines;
  for (const Cell& cell : cells) {
    ratios.push_back(cell.ratio);
    ratios_given_our_sines.push_back(cell.ratio_given_our_sines);
  }
  Figure mean{what + " at equal error, geometric mean", geometric_mean(ratios), targets.mean_must,
              targets.mean_goal};
  if (cells.size() < all_cells)
    mean = {fmt::format("{}, mean of only {} of the {} cells", what, cells.size(), all_cells),
            mean.ratio};
  const Cell& worst = cells[std::min_element(ratios.begin(), ratios.end()) - ratios.begin()];
  Figures figures{
      mean,
      {"  worst cell: " + worst.name, worst.ratio, targets.worst_must, targets.worst_goal},
      {"  mean when the peers get our sine and cosine", geometric_mean(ratios_given_our_sines)}};
  add_means_beside(figures, cells, targets.default_must, targets.default_goal);
  return figures;
}

Figures measure_non_stiff(const Settings& settings) {
  fmt::print(
      "S1: work against precision, per solve. Peers call std::sin and std::cos unless said.\n");
  return summarise("non-stiff problems", compare_solvers("S1", non_stiff_problems(), settings),
                   {.mean_must = 1.9,
                    .mean_goal = 4,
                    .worst_must = 1.3,
                    .default_must = 1.5,
                    .default_goal = 3});
}

std::string best_part(const Problem& problem) { return "best-" + problem.name; }

std::vector<std::string> best_parts() {
  std::vector<std::string> parts;
  for (const Problem& problem : non_stiff_problems()) parts.push_back(best_part(problem));
  return parts;
}

bool heyoka_takes_part(const Settings& settings) {
  return !settings.leaves_out("heyoka") &&
         std::any_of(registry<Solver>().begin(), registry<Solver>().end(),
                     [](const Solver& solver) { return solver.library == "heyoka"; });
}

Figures measure_best_methods(const Settings& settings) {
  fmt::print(
      "S7: as S1, with all our methods and all peers. heyoka's compile time is left out.\n"
      "    For Gauss, the tolerance only stands for a number of equal steps.\n");
  std::vector<Problem> problems = non_stiff_problems();
  std::erase_if(problems, [&](const Problem& p) { return !settings.wants("S7", best_part(p)); });
  const std::vector<Cell> cells = compare_solvers("S7", problems,
                                                  {.selection = {"S7"},
                                                   .without = settings.without,
                                                   .plot_folder = {},
                                                   .verbose = settings.verbose,
                                                   .compiled_only = settings.compiled_only});
  if (!heyoka_takes_part(settings)) return summarise("our best, without heyoka", cells, {});
  return summarise("our best against all peers", cells,
                   {.mean_must = 1.8, .mean_goal = 3, .worst_must = 1.2, .worst_goal = 2});
}

const Register<Measurement> non_stiff_rows{
    {"S1", names_of(non_stiff_problems()), measure_non_stiff},
    {"S7", best_parts(), measure_best_methods}};

}  // namespace
}  // namespace bench
