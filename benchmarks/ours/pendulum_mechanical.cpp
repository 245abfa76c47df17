#include "harness/registry.hpp"
#include "ours/mechanical.hpp"
#include "ours/unit_pendulum.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> pendulum_rkn5_solvers(
    our_nystrom_solvers<TriplePendulum<>>("Rkn5", unit_pendulum<3>(), ode::Rkn5{}));
const Register<Solver> pendulum_gauss_solvers{
    our_gauss_solver<TriplePendulum<>, 8>(unit_pendulum<3>(), 25),
    our_gauss_solver<TriplePendulum<>, 12>(unit_pendulum<3>(), 25)};

}  // namespace
}  // namespace bench
