#include "ours/gradient.hpp"

#include <odestep/gradient.hpp>

#include "problems/gradient.hpp"

namespace bench::gradient {
namespace {

namespace ode = odestep;
using Eigen::VectorXd;

const auto springs = [](const auto& k) {
  return ode::second_order([k](auto /*t*/, const auto& q, const auto& v, auto& a) {
    accelerations(q.size(), k.data(), q.data(), v.data(), a.data());
  });
};
const auto unmarked_chain = ode::parametric(springs);
const auto smooth_chain = ode::parametric([](const auto& k) { return ode::smooth(springs(k)); });

VectorXd to_vector(std::span<const double> x) { return VectorXd::Map(x.data(), std::ssize(x)); }

Work work_of(const ode::Result<VectorXd>& run) {
  return {run.ok(), run.stats.evaluations, run.stats.steps, run.stats.rejected};
}

Solve gradient_of(const auto& family, const VectorXd& y0, double until, double rtol) {
  return [=](std::span<double> k) {
    const auto loss = [](auto, const auto& y) { return y.head(y.size() / 2).squaredNorm() / 2; };
    const auto run = ode::gradient(family, {0, until}, y0, to_vector(k), loss, {}, {.rtol = rtol});
    std::copy(run.dloss_dp.begin(), run.dloss_dp.end(), k.begin());
    return work_of(run);
  };
}

Solve solve_of(const auto& make, const VectorXd& y0, double rtol) {
  return [=](std::span<double> k) {
    return work_of(ode::solve(make(to_vector(k)), {0, end}, y0, {}, {.rtol = rtol}));
  };
}

}  // namespace

Solver our_gradient(int n, Recording recording, bool smooth, double until) {
  const auto prepare = [=](double rtol) {
    const VectorXd y0 = to_vector(initial_state(n));
    const VectorXd k = to_vector(stiffnesses(n));
    if (recording == Recording::in_each_call) return gradient_of(smooth_chain, y0, until, rtol);
    return smooth ? gradient_of(ode::compile(smooth_chain, y0, k), y0, until, rtol)
                  : gradient_of(ode::compile(unmarked_chain, y0, k), y0, until, rtol);
  };
  return {.problem = name_of(n),
          .library = our_library,
          .method = recording == Recording::beforehand ? "compiled gradient" : "gradient",
          .prepare = prepare,
          .role = smooth ? Role::competes : Role::unmarked};
}

Solver our_solve(int n, bool compiled) {
  const auto prepare = [=](double rtol) {
    const VectorXd y0 = to_vector(initial_state(n));
    if (!compiled) return solve_of(smooth_chain.make, y0, rtol);
    return solve_of(ode::compile(smooth_chain, y0, to_vector(stiffnesses(n))), y0, rtol);
  };
  return {name_of(n), our_library, compiled ? "compiled solve" : "solve", prepare};
}

}  // namespace bench::gradient
