#include "harness/registry.hpp"
#include "ours/forced_duffing.hpp"
#include "ours/mechanical.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> duffing_rkn5_solvers(our_nystrom_solvers<Duffing<>>("Rkn5", forced_duffing(),
                                                                           ode::Rkn5{}));
const Register<Solver> duffing_gauss_solvers{our_gauss_solver<Duffing<>, 8>(forced_duffing(), 8),
                                             our_gauss_solver<Duffing<>, 12>(forced_duffing(), 8)};

}  // namespace
}  // namespace bench
