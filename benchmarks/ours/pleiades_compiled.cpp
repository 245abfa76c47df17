#include <vector>

#include "harness/registry.hpp"
#include "ours/compiled.hpp"

namespace bench {
namespace {

std::vector<Solver> compiled_pleiades() {
  const auto model = generic_pleiades();
  CompiledSolvers<Pleiades> solvers;
  solvers.add<ode::Vern9>("Vern9", model);
  solvers.add<ode::Taylor>("Taylor", model);
  solvers.add<ode::Rkn12>("Rkn12", model);
  return solvers.all;
}

const Register<Solver> compiled_pleiades_solvers(compiled_pleiades());

}  // namespace
}  // namespace bench
