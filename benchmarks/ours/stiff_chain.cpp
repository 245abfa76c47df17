#include "problems/stiff_chain.hpp"

#include "harness/registry.hpp"
#include "ours/stiff.hpp"

namespace bench::stiff_chain {

// The very formula that the peer calls, with no word of its Jacobian or its sparsity.
std::vector<Solver> our_solvers(double until) {
  const auto a = [](auto /*t*/, const auto& q, const auto& v, auto& result) {
    accelerations<1>(q.size(), q.data(), v.data(), result.data());
  };
  return our_implicit_solvers<Eigen::VectorXd>({name, until, 1},
                                               ode::generic(ode::second_order(a)));
}

namespace {

const Register<Solver> our_chain_solvers(our_solvers(end));

}  // namespace
}  // namespace bench::stiff_chain
