// S11: the memory of ten million members that are generated and reduced on the fly.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <odestep/ensemble.hpp>
#include <stdexcept>

#include "harness/measurement.hpp"
#include "harness/memory.hpp"
#include "harness/registry.hpp"
#include "ours/unit_pendulum.hpp"

namespace bench::ensemble {
namespace {

namespace ode = odestep;

constexpr std::size_t grid_rows = 4000;
constexpr std::size_t grid_columns = 2500;

// Short, since the memory does not depend on it.
constexpr double brief_span = 0.25;

ode::Vec<double, 4> grid_start(std::size_t i) {
  const std::size_t row = i / grid_columns;
  const std::size_t column = i % grid_columns;
  return ode::vec(1 + 2 * static_cast<double>(row) / grid_rows,
                  1 + 2 * static_cast<double>(column) / grid_columns, 0.0, 0.0);
}

// Returns the worst relative change of a member's energy.
double reduce_grid() {
  const auto model = unit_pendulum<2>();
  const auto energy = [&](const ode::Vec<double, 4>& y) {
    return model.energy(y.head<2>(), y.tail<2>());
  };
  double worst = 0;
  const auto watch = [&](std::size_t i, const ode::Result<ode::Vec<double, 4>>& run) {
    worst = std::max(worst, std::abs(energy(run.y) / energy(grid_start(i)) - 1));
  };
  const auto grid = ode::members(grid_rows * grid_columns, [](auto i) { return grid_start(i); });
  const auto outcome = ode::reduce_ensemble(model, {0, brief_span}, grid, ode::Tsit5{},
                                            {.rtol = 1e-6, .atol = 1e-6}, {}, watch);
  if (outcome.done != grid.size() || outcome.failed > 0)
    throw std::runtime_error(outcome.message());
  return worst;
}

Figures measure_ensemble_memory(const Settings&) {
  fmt::print("S11: ten million double pendulums for {} s each, on all cores\n", brief_span);
  double worst = 0;
  const double started = wall_clock();
  const double added = peak_memory([&] { worst = reduce_grid(); });
  if (worst > 1e-4) throw std::runtime_error(fmt::format("an energy is off by {:.1e}", worst));
  fmt::print("  {:.1f} s, energies within {:.1e}; this whole program peaks at {:.1f} MB\n",
             wall_clock() - started, worst, whole_peak_memory() / 1e6);
  return {{"MB of peak resident memory that ten million members add",
           added / 1e6,
           100,
           {},
           Better::lower}};
}

const Register<Measurement> ensemble_memory_row{{"S11", {"memory"}, measure_ensemble_memory}};

}  // namespace
}  // namespace bench::ensemble
