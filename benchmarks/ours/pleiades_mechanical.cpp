#include "harness/registry.hpp"
#include "ours/mechanical.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

// The very formula that the peers call, which reads no velocity.
auto separable_pleiades() {
  return ode::separable([](double t, const auto& q, auto& a) {
    Pleiades{}.operator()<double>(t, q.data(), nullptr, a.data());
  });
}

const Register<Solver> pleiades_rkn6_solvers(our_nystrom_solvers<Pleiades>("Rkn6",
                                                                           separable_pleiades(),
                                                                           ode::Rkn6{}));
const Register<Solver> pleiades_rkn12_solvers(our_nystrom_solvers<Pleiades>("Rkn12",
                                                                            separable_pleiades(),
                                                                            ode::Rkn12{}));

}  // namespace
}  // namespace bench
