#include "harness/registry.hpp"
#include "ours/adaptive.hpp"
#include "ours/unit_pendulum.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> pendulum_solvers(our_explicit_solvers<TriplePendulum<>>(unit_pendulum<3>()));

}  // namespace
}  // namespace bench
