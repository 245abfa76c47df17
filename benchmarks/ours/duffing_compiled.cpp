#include <vector>

#include "harness/registry.hpp"
#include "ours/compiled.hpp"
#include "ours/forced_duffing.hpp"

namespace bench {
namespace {

std::vector<Solver> compiled_duffing() {
  const auto model = forced_duffing();
  CompiledSolvers<Duffing<>> solvers;
  solvers.add<ode::Vern9>("Vern9", model);
  solvers.add<ode::Taylor>("Taylor", model);
  solvers.add_gauss<8>(model, 8);
  solvers.add_gauss<12>(model, 8);
  return solvers.all;
}

const Register<Solver> compiled_duffing_solvers(compiled_duffing());

}  // namespace
}  // namespace bench
