#include "harness/registry.hpp"
#include "ours/adaptive_ensemble.hpp"

namespace bench::ensemble {
namespace {

const Register<Solver> dop853_ensemble{our_ensemble_solver<ode::Dop853>("Dop853")};

}  // namespace
}  // namespace bench::ensemble
