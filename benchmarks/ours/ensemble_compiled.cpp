#include <odestep/compile.hpp>

#include "harness/registry.hpp"
#include "ours/adaptive_ensemble.hpp"

namespace bench::ensemble {
namespace {

const auto compiled_double_pendulum = ode::compile(unit_pendulum<2>(), PendulumState::Zero());

const Register<Solver> compiled_ensembles{
    our_ensemble_solver<ode::Vern9>(compiled_prefix + "Vern9", compiled_double_pendulum),
    our_ensemble_solver<ode::Taylor>(compiled_prefix + "Taylor", compiled_double_pendulum)};

}  // namespace
}  // namespace bench::ensemble
