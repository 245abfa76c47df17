#include "harness/registry.hpp"
#include "ours/stiff.hpp"
#include "problems/stiff_formulas.hpp"

namespace bench {
namespace {

const Register<Solver> robertson_solvers(our_implicit_solvers<Robertson>());

}  // namespace
}  // namespace bench
