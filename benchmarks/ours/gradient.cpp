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
const auto spring_chain = ode::parametric(springs);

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

}  // namespace

Solver our_gradient(int n, Recording recording, double until) {
  const auto prepare = [=](double rtol) {
    const VectorXd y0 = to_vector(initial_state(n));
    if (recording == Recording::in_each_call) return gradient_of(spring_chain, y0, until, rtol);
    return gradient_of(ode::compile(spring_chain, y0, to_vector(stiffnesses(n))), y0, until, rtol);
  };
  return {name_of(n), our_library,
          recording == Recording::beforehand ? "compiled gradient" : "gradient", prepare};
}

Solver our_solve(int n) {
  const auto prepare = [=](double rtol) -> Solve {
    return [rtol, y0 = to_vector(initial_state(n))](std::span<double> k) {
      return work_of(
          ode::solve(ode::smooth(springs(to_vector(k))), {0, end}, y0, {}, {.rtol = rtol}));
    };
  };
  return {name_of(n), our_library, "solve", prepare};
}

}  // namespace bench::gradient
