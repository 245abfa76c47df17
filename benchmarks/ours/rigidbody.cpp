#include "harness/registry.hpp"
#include "ours/adaptive.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> rigid_body_solvers(our_explicit_solvers<RigidBody>(
    [](double t, const auto& y, auto& dydt) { RigidBody{}(t, y.data(), dydt.data()); }));

}  // namespace
}  // namespace bench
