// S19: large systems with no method named, against CVODE and against our best named method.
#include "problems/diffusion.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/work_precision.hpp"
#include "problems/stiff_chain.hpp"

namespace bench::diffusion {
namespace {

Figures measure_large(const Settings& settings) {
  fmt::print(
      "S19: the heat equation on 40^3 points, the Brusselator on 128^2 and the stiff chain, per\n"
      "     solve. CVODE gets exact Jacobians or products; we get neither. Errors are absolute,\n"
      "     and atol is rtol.\n");
  std::vector<Problem> all = problems();
  all.push_back(stiff_chain::problem());
  Figures figures;
  double worst = 0;
  double worst_marked = 0;
  // A plot would time each peer at every tolerance, which takes longer than the comparison itself.
  Settings without_plot = settings;
  without_plot.plot_folder.clear();
  for (const Cell& cell : compare_solvers("S19", all, without_plot)) {
    if (!cell.ratio_by_default || !cell.ratio_unmarked) continue;
    worst = std::max(worst, *cell.ratio_unmarked / *cell.ratio_by_default);
    worst_marked = std::max(worst_marked, cell.ratio / *cell.ratio_by_default);
    if (cell.name.starts_with(stiff_chain::name)) continue;
    figures.push_back(
        {cell.name + ", no method named, against CVODE", *cell.ratio_by_default, 1.5, 5});
  }
  if (worst == 0) return figures;
  figures.push_back(
      {"our time with no method named over our best named, worst", worst, 2, 1.2, Better::lower});
  figures.push_back({"  if only the named one's model is marked smooth", worst_marked});
  return figures;
}

const Register<Measurement> large_row{
    {"S19", {Heat::name, Brusselator::name, stiff_chain::name}, measure_large}};

}  // namespace
}  // namespace bench::diffusion
