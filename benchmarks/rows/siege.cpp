// S4: a run with events, against CVODE and its root finding.
#include "problems/siege.hpp"

#include <fmt/core.h>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/work_precision.hpp"

namespace bench {
namespace {

Figures measure_siege(const Settings& settings) {
  fmt::print("S4: the siege trebuchet's range, per shot. Errors are in metres.\n");
  Figures figures;
  for (const Cell& cell : compare_solvers("S4", {siege_problem()}, settings))
    figures.push_back({"range of the " + cell.name + " m, against CVODE", cell.ratio, 4, 12});
  return figures;
}

const Register<Measurement> siege_measurement{{"S4", {"siege"}, measure_siege}};

}  // namespace
}  // namespace bench
