// usage: gpu TRAJECTORIES
// Prints our seconds for the RK4 ensemble and the hand-written kernel's, or nothing without a GPU.
// Both take the starts from the host's memory and leave the ends there.
#include <cstddef>
#include <cstdio>
#include <exception>
#include <memory>
#include <odestep/cuda.hpp>
#include <stdexcept>
#include <string>

#include "ours/adaptive_ensemble.hpp"
#include "peers/cuda_rk4.hpp"
#include "problems/ensemble.hpp"

namespace bench::ensemble {
namespace {

Workload our_gpu_side(const Numbers& starts) {
  auto ends = std::make_shared<Numbers>(starts.size());
  const auto run = [&starts, ends] {
    const auto keep = [&](std::size_t i, const ode::Result<PendulumState>& result) {
      PendulumState::Map(&(*ends)[i * state_size]) = result.y;
    };
    const auto outcome =
        ode::reduce_ensemble(unit_pendulum<2>(), {0, steps * step}, MemberRow{starts}, ode::Rk4{},
                             {.step = step}, ode::OnGpu{}, keep);
    if (!outcome.ok() || outcome.failed > 0) throw std::runtime_error(outcome.message());
  };
  return {run, [ends] { return *ends; }};
}

}  // namespace
}  // namespace bench::ensemble

int main(int argc, char** argv) try {
  using namespace bench::ensemble;
  if (argc != 2) throw std::invalid_argument("usage: gpu TRAJECTORIES");
  if (!ode::has_gpu()) return 0;
  const bench::Numbers starts = starts_in_a_row(std::stoul(argv[1]));
  const bench::Numbers times =
      bench::race({our_gpu_side(starts), kernel_side(starts)}, agreement, 25, bench::wall_clock);
  std::printf("%g %g\n", times[0], times[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
