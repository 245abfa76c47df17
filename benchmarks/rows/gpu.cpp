// S11: the RK4 ensemble on a GPU against a hand-written kernel, as timed by programs/gpu.cu.
#include <fmt/core.h>

#include "harness/measurement.hpp"
#include "harness/program.hpp"
#include "harness/registry.hpp"
#include "program_paths.hpp"

namespace bench {
namespace {

Figures measure_gpu(const Settings& settings) {
  fmt::print("S11: RK4 on {} double pendulums on a GPU, wall time with the copies\n",
             settings.trajectories);
  const Numbers times =
      numbers_from(fmt::format("{} {}", build::gpu_program, settings.trajectories));
  if (times.empty()) {
    fmt::print("  no GPU, so not measured\n");
    return {};
  }
  fmt::print("  ours {:.2f} ms, by hand {:.2f} ms\n", 1e3 * times.at(0), 1e3 * times.at(1));
  return {{"RK4 ensemble on a GPU against a hand-written kernel", times[1] / times[0], 0.8, 1}};
}

const Register<Measurement> gpu_row{{"S11", {"gpu"}, measure_gpu}};

}  // namespace
}  // namespace bench
