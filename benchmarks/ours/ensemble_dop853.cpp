#include "harness/registry.hpp"
#include "ours/adaptive_ensemble.hpp"
#include "ours/marks.hpp"

namespace bench::ensemble {
namespace {

Solver default_ensemble_solver() {
  Solver solver = our_ensemble_solver<ode::Automatic>(
      "Automatic", Unmarked<ode::Pendulum<2>>{unit_pendulum<2>()});
  solver.role = Role::no_method;
  return solver;
}

const Register<Solver> dop853_ensembles{our_ensemble_solver<ode::Dop853>("Dop853"),
                                        default_ensemble_solver()};

}  // namespace
}  // namespace bench::ensemble
