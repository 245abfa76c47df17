#include "harness/long_run.hpp"

#include <fmt/core.h>

#include <cmath>
#include <odestep/odestep.hpp>
#include <span>

#include "harness/registry.hpp"
#include "ours/unit_pendulum.hpp"

namespace bench::long_run {
namespace {

namespace ode = odestep;

template <int Stages>
Work swing(double step, std::span<double> y, double end, const Watch& watch) {
  using State = ode::Vec<double, 6>;
  Eigen::Map<State> state(y.data());
  const auto solve = [&](const auto&... observers) {
    const auto run = ode::solve(unit_pendulum<3>(), {0, end}, State(state), ode::Gauss<Stages>{},
                                {.step = step}, observers...);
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
Contender gauss_contender() {
  return {our_library, fmt::format("Gauss{}", Stages), 30, [](int rung) {
            const double step = 0.0035 * Stages * std::exp2(-rung / 12.0);
            return Setting{fmt::format("h = {:.4f}", step),
                           [step](std::span<double> y, double end, const Watch& watch) {
                             return swing<Stages>(step, y, end, watch);
                           }};
          }};
}

const Register<Contender> our_contenders{gauss_contender<8>(), gauss_contender<12>(),
                                         gauss_contender<16>()};

}  // namespace
}  // namespace bench::long_run
