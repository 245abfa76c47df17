// Finds the shortest step at which a method makes more modes grow than the model does. Throughout,
// x is the step times the block's rate.
//
// A window of instability can be narrower than any grid. But the step's matrix A is smooth in x, so
// a window shows as a dip in a function that is smooth too: in 1 less the spectral radius, or,
// where the eigenvalues keep to the unit circle until two meet at 1 or -1, in det(I - A) or det(I +
// A). The scan samples A finely enough to show each dip, and then finds the bottom of each.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include "blocks.hpp"

namespace odestep::detail::spectral {

inline constexpr Real shortest_tried = 1e-3L;
inline constexpr Real longest_tried = 1e6L;

/// What rounding may add to a radius of 1. Newmark's positions cancel terms of size x^2, and a
/// method's coefficients may be no better than doubles.
inline Real radius_noise(Real x) {
  return 64 * epsilon<Real> * (1 + x * x) + 256 * epsilon<double> * std::min(x * x, Real(1));
}

class CriticalStepSearch {
 public:
  CriticalStepSearch(const ErasedMethod& method, const Block& block)
      : method_(method), block_(block) {}

  /// Infinite if there is none up to `limit`.
  Real find(Real limit) {
    Sample low = sample(shortest_tried);
    visit(low);
    // One doubling more shows a dip that lies at the limit.
    while (!critical_ && low.x < 2 * limit) {
      const Sample high = sample(2 * low.x);
      scan(low, sample(std::sqrt(low.x * high.x)), high, 0);
      low = high;
    }
    return critical_ && *critical_ <= limit ? *critical_ : unbounded;
  }

 private:
  /// That gives 64 samples to a doubling, more than any method's polynomial can swing.
  static constexpr int max_halvings = 4;

  struct Sample {
    Real x;
    Matrix A;
    Real excess;
    std::array<Real, 3> margins;  ///< Each is negative within one kind of window.
  };

  Sample sample(Real x) const {
    Sample at{x, method_.step(block_.J, x), unbounded, {}};
    const std::vector<Complex> values = eigenvalues(at.A);
    at.excess = radius_of(values, at.A.rows(), block_.growing) - 1;
    Complex from_one = 1;
    Complex from_minus_one = 1;
    for (const Complex value : values) {
      // The eigenvalue of a rigid body is 1 at every step, and says nothing.
      if (std::abs(value - Real(1)) > x * block_.uncertainty) from_one *= Real(1) - value;
      from_minus_one *= Real(1) + value;
    }
    at.margins = {-at.excess, from_one.real(), from_minus_one.real()};
    // Each real mode that the model itself makes grow turns that sign.
    if (block_.growing % 2 != 0) at.margins[1] = -at.margins[1];
    return at;
  }

  Real excess(Real x) const { return sample(x).excess; }
  Real noise(Real x) const { return radius_noise(x) + x * block_.uncertainty; }
  bool is_unstable(const Sample& at) const {
    return at.excess > noise(at.x) && is_repeatable(at.x);
  }

  /// Visits the steps after `low` up to `high` in order, with more between them where A is curved.
  // NOLINTNEXTLINE(misc-no-recursion): at most `max_halvings` deep
  void scan(const Sample& low, const Sample& middle, const Sample& high, int halvings) {
    if (critical_) return;
    const auto is_curved = [](const Sample& a, const Sample& b, const Sample& c) {
      const Real share = (b.x - a.x) / (c.x - a.x);
      const Matrix off_line = b.A - a.A - share * (c.A - a.A);
      return largest_row_sum(off_line) > 0.03L * std::max(Real(1), largest_row_sum(b.A));
    };
    const Sample left = sample(std::sqrt(low.x * middle.x));
    const Sample right = sample(std::sqrt(middle.x * high.x));
    if (halvings < max_halvings &&
        (is_curved(low, left, middle) || is_curved(left, middle, right) ||
         is_curved(middle, right, high))) {
      scan(low, left, middle, halvings + 1);
      scan(middle, right, high, halvings + 1);
    } else {
      for (const Sample* at : {&left, &middle, &right, &high}) visit(*at);
    }
  }

  void visit(const Sample& next) {
    if (critical_) return;
    std::optional<Real> unstable;
    if (is_unstable(next)) unstable = next.x;
    for (std::size_t k = 0; before_ && k < next.margins.size(); ++k) {
      if (!dips(before_->margins[k], last_->margins[k], next.margins[k])) continue;
      const Sample bottom = minimise(k, before_->x, next.x);
      if (is_unstable(bottom)) unstable = std::min(unstable.value_or(unbounded), bottom.x);
    }
    if (unstable) {
      Real stable = last_ ? last_->x : 0;
      if (stable >= *unstable) stable = before_->x;
      const Real edge = bisect(stable, *unstable);
      critical_ = is_always_unstable(edge) ? 0 : edge;
    }
    before_ = std::exchange(last_, next);
  }

  /// Whether three margins in a row dip by more than rounding, and so far that they could reach 0.
  bool dips(Real left, Real middle, Real right) const {
    const Real depth = std::max(left, right) - middle;
    // A large block may have a multiple eigenvalue, whose noise is the root of rounding.
    const Real floor = noise(last_->x) + (block_.J.rows() > 2 ? 1e-7L : 0);
    return middle <= std::min(left, right) && depth > floor && middle < 4 * depth;
  }

  /// Golden-section search for the least of margin k.
  Sample minimise(std::size_t k, Real low, Real high) const {
    constexpr Real share = 2 - std::numbers::phi_v<Real>;
    Sample best = *last_;
    while (high - low > 1e-11L * high && !(best.excess > 16 * noise(best.x))) {
      const bool rightwards = high - best.x > best.x - low;
      Sample tried = sample(best.x + share * ((rightwards ? high : low) - best.x));
      if (tried.margins[k] < best.margins[k]) std::swap(best, tried);
      Real& bound = tried.x > best.x ? high : low;
      bound = tried.x;
    }
    return best;
  }

  /// Rounding splits a multiple eigenvalue far more than it moves a simple one, but by another
  /// amount at every step size.
  bool is_repeatable(Real x) const {
    const Real first = excess(x);
    for (int k = 1; k <= 6; ++k) {
      const Real again = excess(x * (1 + 1e-13L * pseudo_random<Real>(k)));
      if (again != first && !(std::abs(again / first - 1) < 0.01L)) return false;
    }
    return true;
  }

  Real bisect(Real stable, Real unstable) const {
    for (int i = 0; i < 100 && unstable - stable > 1e-14L * unstable; ++i) {
      const Real middle = (stable + unstable) / 2;
      Real& bound = excess(middle) > noise(middle) ? unstable : stable;
      bound = middle;
    }
    return stable;
  }

  /// At a true limit the growth leaps clear of the noise. Growth like a power of x, as Euler's on
  /// an undamped mode, was there at every shorter step too, only hidden.
  bool is_always_unstable(Real edge) const {
    const Real beyond = excess(1.1L * edge);
    // Beyond a narrow window there is no growth at all.
    return edge < 4 && beyond > noise(edge) / 2 && beyond < 10 * noise(edge);
  }

  const ErasedMethod& method_;
  const Block& block_;
  std::optional<Sample> before_, last_;  ///< The last two that were visited.
  std::optional<Real> critical_;
};

template <class T>
T critical_step(const ErasedMethod& method, std::vector<Block> blocks) {
  // The fastest most often sets the limit, and so shortens the search for the others.
  std::sort(blocks.begin(), blocks.end(),
            [](const Block& a, const Block& b) { return a.rate > b.rate; });
  T step = unbounded;
  for (auto block = blocks.begin(); block != blocks.end() && block->rate > 0; ++block) {
    const auto is_alike = [&](const Block& faster) {
      return faster.J.rows() == block->J.rows() &&
             largest_row_sum(faster.J - block->J) <= 16 * epsilon<Real>;
    };
    if (std::any_of(blocks.begin(), block, is_alike)) continue;
    const Real x =
        CriticalStepSearch(method, *block).find(std::min(longest_tried, step * block->rate));
    step = std::min(step, x / block->rate);
  }
  return step;
}

}  // namespace odestep::detail::spectral
