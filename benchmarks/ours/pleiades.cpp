#include "harness/registry.hpp"
#include "ours/adaptive.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> pleiades_solvers(
    our_explicit_solvers<Pleiades>(second_order_model<Pleiades>()));

}  // namespace
}  // namespace bench
