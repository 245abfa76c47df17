#include "harness/registry.hpp"
#include "ours/stiff.hpp"
#include "problems/stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> vanderpol_solvers(our_implicit_solvers<VanDerPol>());

}  // namespace
}  // namespace bench
