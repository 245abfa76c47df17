// S6: whether the stiff chain's time and memory are linear in its size. Whole solves are measured,
// so the search for sparsity and the ordering count too.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "harness/measurement.hpp"
#include "harness/memory.hpp"
#include "harness/registry.hpp"
#include "problems/stiff_chain.hpp"

namespace bench::stiff_chain {
namespace {

constexpr std::array lengths{1000, 10'000, 100'000};
constexpr double short_span = 1;
constexpr double loose_tolerance = 1e-4;
// Over a hundred times the size, a cost of n^1.15 would double the cost per mass. Caches need that.
constexpr double most_growth = 2;

// The cost per mass of the longest chain over that of the shortest.
struct Growth {
  double time = 0;
  double memory = 0;
};

Growth growth_of(const Solver& solver) {
  const Solve solve = solver.prepare(loose_tolerance);
  std::array<Work, lengths.size()> works;
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    jobs.emplace_back([&, i, y0 = start(lengths[i])] {
      Numbers y = y0;
      works[i] = solve(y);
      if (!works[i].ok)
        throw std::runtime_error(fmt::format("{} fails on {} masses", solver.name(), lengths[i]));
    });
  }
  Numbers seconds = time_interleaved(jobs, 2);
  Numbers bytes;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    bytes.push_back(peak_memory(jobs[i]) / lengths[i]);
    const auto attempts = static_cast<double>(works[i].steps + works[i].rejected.value_or(0));
    seconds[i] /= attempts * lengths[i];
    fmt::print("  {:<10} {:>7} {:>9.0f} {:>22.1f} {:>20.0f}\n", solver.method, lengths[i], attempts,
               1e9 * seconds[i], bytes[i]);
  }
  return {seconds.back() / seconds.front(), bytes.back() / bytes.front()};
}

Figures measure_growth(const Settings& settings) {
  fmt::print(
      "S6: the stiff chain as it grows, for {} s at a tolerance of {:.0e}, set-up included\n",
      short_span, loose_tolerance);
  fmt::print("  method      masses  attempts  ns per attempt and mass  peak bytes per mass\n");
  Growth worst;
  for (const Solver& solver : our_solvers(short_span)) {
    if (solver.is_default || settings.leaves_out(solver.method)) continue;
    const Growth growth = growth_of(solver);
    worst = {std::max(worst.time, growth.time), std::max(worst.memory, growth.memory)};
  }
  if (worst.time == 0) return {};
  return {{"our time per step and mass, 100,000 masses over 1000, worst method", worst.time,
           most_growth, 1, Better::lower},
          {"  the same for peak memory per mass", worst.memory, most_growth, 1, Better::lower}};
}

const Register<Measurement> growth_row{{"S6", {"growth"}, measure_growth}};

}  // namespace
}  // namespace bench::stiff_chain
