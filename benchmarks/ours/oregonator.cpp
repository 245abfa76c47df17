#include "harness/registry.hpp"
#include "ours/stiff.hpp"
#include "problems/stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> oregonator_solvers(our_implicit_solvers<Oregonator>());

}  // namespace
}  // namespace bench
