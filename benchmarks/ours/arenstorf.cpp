#include "harness/registry.hpp"
#include "ours/adaptive.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> arenstorf_solvers(
    our_explicit_solvers<Arenstorf>(second_order_model<Arenstorf>()));

}  // namespace
}  // namespace bench
