// S6: a large stiff mechanical model, against CVODE with its band solver.
#include "problems/stiff_chain.hpp"

#include <fmt/core.h>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/work_precision.hpp"

namespace bench::stiff_chain {
namespace {

Figures measure_chain(const Settings& settings) {
  fmt::print(
      "S6: the stiff chain of {} masses, per solve. CVODE gets the analytic band Jacobian; we\n"
      "    get neither it nor its sparsity. Errors are absolute, and atol is rtol.\n",
      masses);
  Figures figures;
  for (const Cell& cell : compare_solvers("S6", {problem()}, settings)) {
    figures.push_back({"stiff " + cell.name + ", against CVODE's band solver", cell.ratio, 7, 15});
    add_means_beside(figures, {cell});
  }
  return figures;
}

const Register<Measurement> chain_row{{"S6", {name}, measure_chain}};

}  // namespace
}  // namespace bench::stiff_chain
