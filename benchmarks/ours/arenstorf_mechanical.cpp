#include "harness/registry.hpp"
#include "ours/mechanical.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> arenstorf_mechanical_solvers{
    our_nystrom_solver<Arenstorf>("Rkn5", second_order_model<Arenstorf>(), ode::Rkn5{})};

}  // namespace
}  // namespace bench
