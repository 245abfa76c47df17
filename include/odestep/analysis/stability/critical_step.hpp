// Finds the shortest step at which a method makes more modes grow than the model does. Throughout,
// x is the step times the block's rate.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "blocks.hpp"

namespace odestep::detail::amplifying {

inline constexpr Real shortest_tried = 1e-3L;
inline constexpr Real longest_tried = 1e6L;
inline constexpr Real scan_ratio = 1.2L;
/// A window with less growth in a step is about as narrow, and no run would stay in it or feel it.
inline constexpr Real faintest_window = 1e-6L;

/// What rounding may add to a radius of 1. Newmark's positions cancel terms of size x^2, and a
/// method's coefficients may be no better than doubles.
inline Real radius_noise(Real x) {
  return 64 * epsilon<Real> * (1 + x * x) + 256 * epsilon<double> * std::min(x * x, Real(1));
}

class Onset {
 public:
  Onset(const Scheme& method, const Block& block) : method_(method), block_(block) {}

  /// Infinite if there is none up to `limit`.
  Real find(Real limit) const {
    Real stable = 0;
    for (Real x = shortest_tried; stable < limit; x *= scan_ratio) {
      const Real resonant = resonance_between(stable, x);
      if (resonant < x && excess(resonant) > faintest_window) return bisect(stable, resonant);
      if (grows(x) && is_repeatable(x)) {
        const Real edge = bisect(stable, x);
        return creeps_out_of_rounding(edge) ? 0 : edge;
      }
      stable = x;
    }
    return unbounded;
  }

 private:
  Real excess(Real x) const { return radius(method_.step(block_.J, x), block_.growing) - 1; }
  Real noise(Real x) const { return radius_noise(x) + x * block_.doubt; }
  bool grows(Real x) const { return excess(x) > noise(x); }

  bool turns_forward(Real x) const {
    const Matrix A = method_.step(block_.J, x);
    return A(0, 1) > A(1, 0);
  }

  /// Where a step is a whole number of half turns, or else `high`. A symplectic method can be
  /// unstable there, in a window so narrow that the scan would pass over it.
  Real resonance_between(Real low, Real high) const {
    if (!method_.separable_only || block_.J.rows() != 2 || low == 0) return high;
    const bool at_low = turns_forward(low);
    if (turns_forward(high) == at_low) return high;
    while (high - low > 1e-14L * high) {
      const Real middle = (low + high) / 2;
      (turns_forward(middle) == at_low ? low : high) = middle;
    }
    return high;
  }

  /// Rounding splits a multiple eigenvalue far more than it moves a simple one, but by another
  /// amount at every step size.
  bool is_repeatable(Real x) const {
    const Real first = excess(x);
    for (int k = 1; k <= 6; ++k) {
      const Real again = excess(x * (1 + 1e-9L * scatter<Real>(k)));
      if (again != first && !(std::abs(again / first - 1) < 0.01L)) return false;
    }
    return true;
  }

  Real bisect(Real stable, Real unstable) const {
    for (int i = 0; i < 100 && unstable - stable > 1e-14L * unstable; ++i) {
      const Real middle = (stable + unstable) / 2;
      (grows(middle) ? unstable : stable) = middle;
    }
    return stable;
  }

  /// At a true limit the growth leaps clear of the noise. Growth like a power of x, as Euler's on
  /// an undamped mode, was there at every shorter step too, only hidden.
  bool creeps_out_of_rounding(Real edge) const {
    return edge < 4 && excess(1.1L * edge) < 10 * noise(edge);
  }

  const Scheme& method_;
  const Block& block_;
};

inline Real critical_step(const Scheme& method, std::vector<Block> blocks) {
  // The fastest most often sets the limit, and so shortens the search for the others.
  std::sort(blocks.begin(), blocks.end(),
            [](const Block& a, const Block& b) { return a.rate > b.rate; });
  Real step = unbounded;
  for (auto block = blocks.begin(); block != blocks.end() && block->rate > 0; ++block) {
    const auto is_alike = [&](const Block& faster) {
      return faster.J.rows() == block->J.rows() &&
             largest_row_sum(faster.J - block->J) <= 16 * epsilon<Real>;
    };
    if (std::any_of(blocks.begin(), block, is_alike)) continue;
    const Real x = Onset(method, *block).find(std::min(longest_tried, step * block->rate));
    step = std::min(step, x / block->rate);
  }
  return step;
}

}  // namespace odestep::detail::amplifying
