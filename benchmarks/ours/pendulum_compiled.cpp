#include <vector>

#include "harness/registry.hpp"
#include "ours/compiled.hpp"
#include "ours/unit_pendulum.hpp"

namespace bench {
namespace {

std::vector<Solver> compiled_pendulum() {
  const auto model = unit_pendulum<3>();
  CompiledSolvers<TriplePendulum<>> solvers;
  solvers.add<ode::Vern9>("Vern9", model);
  solvers.add<ode::Taylor>("Taylor", model);
  solvers.add_gauss<8>(model, 25);
  solvers.add_gauss<12>(model, 25);
  return solvers.all;
}

const Register<Solver> compiled_pendulum_solvers(compiled_pendulum());

}  // namespace
}  // namespace bench
