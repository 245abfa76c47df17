#include "harness/registry.hpp"
#include "ours/adaptive_ensemble.hpp"

namespace bench::ensemble {
namespace {

const Register<Solver> vern9_ensemble{our_ensemble_solver<ode::Vern9>("Vern9")};

}  // namespace
}  // namespace bench::ensemble
