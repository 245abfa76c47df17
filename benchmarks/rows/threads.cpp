// S3: what a second thread gains. It needs two idle cores.
#include <fmt/core.h>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "problems/ensemble.hpp"

namespace bench::ensemble {
namespace {

Figures measure_threads(const Settings& settings) {
  fmt::print("S3: RK4 on {} double pendulums, wall time\n", settings.trajectories);
  const Table angles = start_angles(settings.trajectories);
  // The number of threads must not change a single bit.
  const Numbers times =
      race({our_side(angles, 1), our_side(angles, 2)}, 0, rounds_for(angles.size(), 7), wall_clock);
  fmt::print("  one thread {:.3f} s, two threads {:.3f} s\n", times[0], times[1]);
  return {{"ensemble: our time on one thread over two", times[0] / times[1], 1.7, 2}};
}

const Register<Measurement> threads_row{{"S3", {"threads"}, measure_threads}};

}  // namespace
}  // namespace bench::ensemble
