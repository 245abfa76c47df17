#include "harness/registry.hpp"
#include "ours/adaptive.hpp"
#include "ours/forced_duffing.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> duffing_solvers(our_explicit_solvers<Duffing<>>(forced_duffing()));

}  // namespace
}  // namespace bench
