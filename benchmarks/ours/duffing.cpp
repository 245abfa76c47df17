#include "harness/registry.hpp"
#include "ours/adaptive.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

constexpr Duffing<> given;

const Register<Solver> duffing_solvers(our_explicit_solvers<Duffing<>>(ode::ForcedDuffing<>{
    .delta = given.delta, .k1 = given.k1, .k3 = given.k3, .f = given.f, .Omega = given.omega}));

}  // namespace
}  // namespace bench
