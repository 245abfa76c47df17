// S3: one trajectory per SIMD lane, against one trajectory after another.
#include "problems/ensemble.hpp"

#include <fmt/core.h>

#include <odestep/simd/pack.hpp>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"

namespace bench::ensemble {
namespace {

Figures measure_ensemble(const Settings& settings) {
  fmt::print("S3: RK4 on {} double pendulums, one thread\n", settings.trajectories);
  const Table angles = start_angles(settings.trajectories);
  const std::vector sides{our_side(angles, 1), odeint_side(angles, Sines::standard),
                          odeint_side(angles, Sines::ours)};
  // The process's clock, since solve_ensemble may do its work on a thread of its own.
  const Numbers times = race(sides, agreement, rounds_for(angles.size(), 3), process_cpu_clock);
  fmt::print("  ours {:.3f} s, odeint {:.3f} s, or {:.3f} s with our sines; ends within {:.1e}\n",
             times[0], times[1], times[2], distance(sides[0].answers(), sides[1].answers()));
  constexpr bool is_wide = odestep::native_lanes<double> >= 8;
  return {{fmt::format("RK4 ensemble of {} double pendulums against an odeint loop", angles.size()),
           times[1] / times[0], is_wide ? 11 : 7, is_wide ? 24 : 12},
          {"  when odeint gets our sine and cosine", times[2] / times[0]}};
}

const Register<Measurement> ensemble_row{{"S3", {"ensemble"}, measure_ensemble}};

}  // namespace
}  // namespace bench::ensemble
