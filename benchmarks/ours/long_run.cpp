#include "harness/long_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <odestep/compile.hpp>
#include <span>
#include <string>
#include <vector>

#include "harness/registry.hpp"
#include "ours/unit_pendulum.hpp"

namespace bench::long_run {
namespace {

namespace ode = odestep;

template <class Method>
Work swing(const auto& model, const ode::Options& options, std::span<double> y, double end,
           const Watch& watch) {
  using State = ode::Vec<double, 6>;
  Eigen::Map<State> state(y.data());
  const auto solve = [&](const auto&... observers) {
    const auto run = ode::solve(model, {0, end}, State(state), Method{}, options, observers...);
    state = run.y;
    return Work{run.status == ode::Status::ok, run.stats.evaluations, run.stats.steps};
  };
  if (!watch) return solve();
  return solve([&](double /*t*/, const State& now) {
    return watch({now.data(), y.size()}) ? ode::Action::resume : ode::Action::stop;
  });
}

// A rung costs 6% more steps, much as one of heyoka's orders costs about 10% more time.
template <int Stages>
Contender gauss_contender(const std::string& prefix, const auto& model) {
  return {our_library, fmt::format("{}Gauss{}", prefix, Stages), 30, [model](int rung) {
            const double step = 0.0035 * Stages * std::exp2(-rung / 12.0);
            return Setting{fmt::format("h = {:.4f}", step),
                           [model, step](std::span<double> y, double end, const Watch& watch) {
                             return swing<ode::Gauss<Stages>>(model, {.step = step}, y, end, watch);
                           }};
          }};
}

// A rung is one more order.
Contender taylor_contender(const auto& model) {
  return {our_library, compiled_prefix + "Taylor", 5, [model](int rung) {
            const double tolerance = std::max(1e-12 * std::exp(-2.0 * rung), 3e-16);
            return Setting{fmt::format("tolerance {:.1e}", tolerance),
                           [model, tolerance](std::span<double> y, double end, const Watch& watch) {
                             return swing<ode::Taylor>(
                                 model, {.rtol = tolerance, .atol = tolerance}, y, end, watch);
                           }};
          }};
}

std::vector<Contender> all_contenders() {
  const auto plain = unit_pendulum<3>();
  const auto fast = ode::compile(plain, ode::Vec<double, 6>::Zero());
  return {gauss_contender<8>("", plain),
          gauss_contender<12>("", plain),
          gauss_contender<16>("", plain),
          gauss_contender<8>(compiled_prefix, fast),
          gauss_contender<12>(compiled_prefix, fast),
          gauss_contender<16>(compiled_prefix, fast),
          taylor_contender(fast)};
}

const Register<Contender> our_contenders(all_contenders());

}  // namespace
}  // namespace bench::long_run
