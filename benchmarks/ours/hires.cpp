#include "harness/registry.hpp"
#include "ours/stiff.hpp"
#include "problems/stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> hires_solvers(our_implicit_solvers<Hires>());

}  // namespace
}  // namespace bench
