#include "harness/registry.hpp"
#include "ours/adaptive_ensemble.hpp"

namespace bench::ensemble {
namespace {

const Register<Solver> rkn5_ensemble{our_ensemble_solver<ode::Rkn5>("Rkn5")};

}  // namespace
}  // namespace bench::ensemble
