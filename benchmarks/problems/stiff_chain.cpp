#include "problems/stiff_chain.hpp"

#include <cmath>
#include <cstddef>
#include <numbers>

#include "problems/stiff_extrapolation.hpp"

namespace bench::stiff_chain {
namespace {

Exact exact_end(const Numbers& state, long double tolerance) {
  const StiffSystem system{.derivative = Interleaved::derivative<long double>,
                           .jacobian = Interleaved::jacobian<long double, ExactBand&>,
                           .lower = Interleaved::lower,
                           .upper = Interleaved::upper};
  Exact y(Interleaved::size);
  for (int i = 0; i < Interleaved::size; ++i) y[Interleaved::place(i)] = state[i];
  const Exact interleaved = extrapolate_stiff(system, y, end, tolerance, tolerance);
  for (int i = 0; i < Interleaved::size; ++i) y[i] = interleaved[Interleaved::place(i)];
  return y;
}

}  // namespace

Numbers start(int n) {
  Numbers state(2 * static_cast<std::size_t>(n));
  for (int i = 0; i < n; ++i) state[n + i] = std::sin(20.5 * std::numbers::pi * (i + 1) / masses);
  return state;
}

// Solves are long, so there are few starts. The largest error of 2000 owes little to luck.
Problem problem() {
  return {.name = name,
          .start = start(masses),
          .spread = 1e-2,
          .targets = {1e-4, 1e-6},
          .reference = exact_end,
          .perturbation = Perturbation::common_factor,
          .effort = {.trials = 3, .rounds = 5, .reference_tolerance = 1e-9L}};
}

}  // namespace bench::stiff_chain
