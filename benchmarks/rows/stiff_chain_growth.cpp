// S6: whether the stiff chain's time and memory are linear in its size. Whole solves are measured,
// each on fresh pages, so the search for sparsity and the ordering count too.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <stdexcept>
#include <vector>

#include "harness/measurement.hpp"
#include "harness/memory.hpp"
#include "harness/registry.hpp"
#include "problems/stiff_chain.hpp"

namespace bench::stiff_chain {
namespace {

constexpr double short_span = 1;
constexpr double loose_tolerance = 1e-4;

// Per mass, and the time also per attempted step.
struct Cost {
  int length;
  double attempts = 0;
  double seconds = std::numeric_limits<double>::infinity();
  double bytes = 0;
};

void measure_cost(const Solver& solver, Cost& cost) {
  const Solve solve = solver.prepare(loose_tolerance);
  Numbers y = start(cost.length);
  Work work;
  double seconds = 0;
  const double bytes = peak_memory([&] {
    const double started = thread_cpu_clock();
    work = solve(y);
    seconds = thread_cpu_clock() - started;
  });
  if (!work.ok)
    throw std::runtime_error(fmt::format("{} fails on {} masses", solver.name(), cost.length));
  cost.attempts = static_cast<double>(work.steps + work.rejected.value_or(0));
  cost.seconds = std::min(cost.seconds, seconds / cost.attempts / cost.length);
  cost.bytes = bytes / cost.length;
}

std::array<Cost, 4> costs_of(const Solver& solver) {
  std::array<Cost, 4> costs{{{1000}, {10'000}, {100'000}, {400'000}}};
  for (int round = 0; round < 2; ++round)
    for (Cost& cost : costs) measure_cost(solver, cost);
  for (const Cost& cost : costs) {
    fmt::print("  {:<8} {:>7} {:>9.0f} {:>24.0f} {:>20.0f}\n", solver.method, cost.length,
               cost.attempts, 1e9 * cost.seconds, cost.bytes);
  }
  return costs;
}

// The short chains fit in the caches and the long ones do not, so time is judged between the two
// long ones. There a linear cost gives 1 and a quadratic one 4.
Figures measure_growth(const Settings& settings) {
  fmt::print("S6: the stiff chain as it grows, for {} s at a tolerance of {:.0e}, with set-up\n",
             short_span, loose_tolerance);
  fmt::print("  method    masses  attempts  ns per attempt and mass  peak bytes per mass\n");
  double time_beyond_caches = 0;
  double time = 0;
  double memory = 0;
  for (const Solver& solver : our_solvers(short_span)) {
    // Rodas4 shares its engine with Rodas5P.
    if (solver.role != Role::competes || solver.method == "Rodas4" ||
        settings.leaves_out(solver.method))
      continue;
    const auto [shortest, medium, large, longest] = costs_of(solver);
    time_beyond_caches = std::max(time_beyond_caches, longest.seconds / large.seconds);
    time = std::max(time, large.seconds / shortest.seconds);
    memory = std::max(memory, large.bytes / shortest.bytes);
  }
  if (time == 0) return {};
  return {{"our time per step and mass, 400,000 masses over 100,000", time_beyond_caches, 2, 1,
           Better::lower},
          {"  100,000 over 1000, which fit in the caches", time},
          {"our peak memory per mass, 100,000 masses over 1000", memory, 2, 1, Better::lower}};
}

const Register<Measurement> growth_row{{"S6", {"growth"}, measure_growth}};

}  // namespace
}  // namespace bench::stiff_chain
