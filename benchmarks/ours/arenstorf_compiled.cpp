#include <vector>

#include "harness/registry.hpp"
#include "ours/compiled.hpp"

namespace bench {
namespace {

std::vector<Solver> compiled_arenstorf() {
  const auto model = generic_model<Arenstorf>();
  CompiledSolvers<Arenstorf> solvers;
  solvers.add<ode::Vern9>("Vern9", model);
  solvers.add<ode::Taylor>("Taylor", model);
  solvers.add<ode::Dop853>("Dop853", model);
  return solvers.all;
}

const Register<Solver> compiled_arenstorf_solvers(compiled_arenstorf());

}  // namespace
}  // namespace bench
