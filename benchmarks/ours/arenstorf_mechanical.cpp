#include "harness/registry.hpp"
#include "ours/mechanical.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> arenstorf_rkn5_solvers(
    our_nystrom_solvers<Arenstorf>("Rkn5", second_order_model<Arenstorf>(), ode::Rkn5{}));

}  // namespace
}  // namespace bench
