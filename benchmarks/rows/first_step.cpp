// S16: the time from a model to its first step, against heyoka. Both sides start from nothing each
// time. Ours counts the slower of two methods, and heyoka the faster of its two ways to compile.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/timing.hpp"
#include "ours/compiled.hpp"
#include "ours/forced_duffing.hpp"
#include "ours/unit_pendulum.hpp"
#include "peers/heyoka/taylor.hpp"
#include "problems/non_stiff.hpp"

namespace bench {
namespace {

template <class Formula>
double first_step_ratio(const auto& model) {
  using State = typename CompiledSolvers<Formula>::State;
  constexpr double tolerance = 1e-10;
  const std::vector<Problem> problems = non_stiff_problems();
  const Numbers start = std::ranges::find(problems, Formula::name, &Problem::name)->start;
  const auto ours = [&](auto method) -> Job {
    return [&, method] {
      const State y0 = State::Map(start.data());
      const auto fast = ode::compile(model, y0);
      ode::Integrator run(fast, 0, y0, method, {.rtol = tolerance, .atol = tolerance});
      if (!fast.native() || !run.step().ok())
        throw std::runtime_error("no first step in machine code");
    };
  };
  const auto peer = [&](bool compact_mode) -> Job {
    return [&, compact_mode] {
      taylor::compile_and_step(Formula::name, start, tolerance, compact_mode);
    };
  };
  // heyoka may compile on several threads.
  const Numbers times = time_interleaved(
      {ours(ode::Vern9{}), ours(ode::Taylor{}), peer(false), peer(true)}, 2, wall_clock);
  fmt::print(
      "  {:<10} Vern9 {:6.2f} ms, Taylor {:6.2f} ms; heyoka {:7.0f} ms, compact {:5.0f} ms\n",
      Formula::name, 1e3 * times[0], 1e3 * times[1], 1e3 * times[2], 1e3 * times[3]);
  return std::min(times[2], times[3]) / std::max(times[0], times[1]);
}

Figures measure_first_step(const Settings&) {
  fmt::print("S16: from the model to its first step, at a tolerance of 1e-10\n");
  const Numbers ratios{first_step_ratio<TriplePendulum<>>(unit_pendulum<3>()),
                       first_step_ratio<Duffing<>>(forced_duffing()),
                       first_step_ratio<Arenstorf>(generic_model<Arenstorf>()),
                       first_step_ratio<Pleiades>(generic_pleiades())};
  return {
      {"time to the first step against heyoka's, geometric mean", geometric_mean(ratios), 30, 300}};
}

const Register<Measurement> first_step_row{{"S16", {"first-step"}, measure_first_step}};

}  // namespace
}  // namespace bench
