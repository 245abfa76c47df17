// Finite differences that know no unit: the slopes of a function g of one number x.
//
// Short increments are spoilt by rounding and long ones by curvature, and nothing says where either
// begins: x may be zero, or tiny beside the distance over which g changes. So the increments climb
// a ladder, from the rounding of x upwards. Each four rungs give the slope of a cubic at x, and how
// far its neighbours differ from it is its error. The estimate with the least error wins.
//
// Two stretches of the ladder can each agree on a slope. At x = 0, short increments give -1 both
// for 3 (exp(x) - 1) - x, where rounding hides the first term, and for a spring of stiffness 1
// between two stops. The first slope is false, and the second true. What tells them apart is that
// rounding hides its term everywhere, so the same short increments are tried further out.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <exception>
#include <functional>
#include <limits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../../simd/loops.hpp"

namespace odestep::detail {

/// Calls a model at a state that may be far from any that it was written for, and so may throw.
template <class T>
Vec<T> value_or_nan([[maybe_unused]] Index size, const auto& evaluate) {
#ifdef __cpp_exceptions
  try {
    return evaluate();
  } catch (const std::exception&) {
    return unset_vector<Vec<T>>(size);
  }
#else
  return evaluate();
#endif
}

template <class T>
class SlopeSearch {
 public:
  using Function = std::function<Vec<T>(T)>;

  /// Looks to the side of x that `direction`, 1 or -1, gives. Steps in g that lie `widest_rounding`
  /// apart or more are the function's own, as where an angle wraps.
  SlopeSearch(Function g, T x, T direction, T widest_rounding)
      : g_(std::move(g)),
        x_(x),
        direction_(direction),
        widest_rounding_(widest_rounding),
        horizon_(max(abs(x), widest_rounding / sqrt(epsilon<T>))) {}

  /// Of component i of g. It is NaN if that has no values on this side, and may be infinite.
  T slope(Index i) {
    if (is_constant(i)) return 0;
    estimates_.clear();
    Estimate best{not_a_number<T>(), infinity};
    for (std::size_t k = 0; add_estimate(i, k); ++k) {
      const Estimate& next = estimates_.back();
      const T gap = abs(next.slope - best.slope);
      if (!(gap > margin * best.error + negligible * abs(best.slope))) {
        const bool is_resolved = abs(best.slope) > 32 * best.error;
        if (!is_resolved && is_power_law()) return copysign(infinity, next.slope);
        if (next.error < best.error) best = next;
      } else if (4 * margin * next.error < gap) {
        if (holds_only_near_x(i, best, next)) break;
        best = next;
      }
      if (distance(k + window) > horizon_ && !is_converging()) break;
    }
    return abs(best.slope) <= best.error ? 0 : best.slope;
  }

 private:
  static constexpr T infinity = std::numeric_limits<T>::infinity();
  /// From one rung to the next. A power of two would round alike on every rung.
  static constexpr T ratio = T(3.7L);
  /// An estimate and its two neighbours reach this many rungs beyond their first.
  static constexpr std::size_t window = 5;
  /// Two slopes differ in earnest if they are this many errors apart.
  static constexpr T margin = 256;
  /// About epsilon^0.6.
  static constexpr T negligible = T(1) / T(1LL << (3 * std::numeric_limits<T>::digits / 5));

  struct Rung {
    T x;
    Vec<T> g;
  };

  struct Estimate {
    T slope;
    T error;
    T scatter = 0;  ///< The part of the error that was measured.
    std::size_t rung = 0;
  };

  const Rung& rung(std::size_t k) {
    constexpr T shortest_at_zero = epsilon<T> * epsilon<T> * epsilon<T>;
    while (ladder_.size() <= k) {
      const T shortest = x_ == 0 ? shortest_at_zero : 16 * epsilon<T> * abs(x_);
      const T increment = ladder_.empty() ? max(shortest, std::numeric_limits<T>::min())
                                          : ratio * abs(ladder_.back().x - x_);
      const T x = x_ + direction_ * increment;
      ladder_.push_back({x, g_(x)});
    }
    return ladder_[k];
  }

  T distance(std::size_t k) { return abs(rung(k).x - x_); }

  /// Most entries of a large Jacobian are zero, and this finds them quickly.
  bool is_constant(Index i) {
    const T first = rung(0).g[i];
    if (!isfinite(first)) return false;
    for (std::size_t k = 1; k <= window || distance(k - 1) <= horizon_; ++k) {
      if (rung(k).g[i] != first) return false;
    }
    return true;
  }

  /// Of the cubic through the rungs from k on. It leaves out g(x), since a jump right at x, as of
  /// sign(v) at rest, says nothing of the slope beyond.
  T cubic_slope(Index i, std::size_t k) {
    std::array<T, 4> x{};
    std::array<T, 4> divided{};
    for (std::size_t m = 0; m < 4; ++m) {
      x[m] = rung(k + m).x;
      divided[m] = rung(k + m).g[i];
    }
    // Higher differences are in units of the first increment, so that they cannot overflow.
    const T unit = x[0] - x_;
    for (std::size_t order = 1; order < 4; ++order) {
      for (std::size_t m = 3; m >= order; --m) {
        const T width = (x[m] - x[m - order]) / (order == 1 ? 1 : unit);
        divided[m] = (divided[m] - divided[m - 1]) / width;
      }
    }
    const T b = (x[1] - x_) / unit;
    const T c = (x[2] - x_) / unit;
    return divided[1] - (1 + b) * divided[2] + (b + c + b * c) * divided[3];
  }

  /// Returns false where g has no more values.
  bool add_estimate(Index i, std::size_t k) {
    const T slope = cubic_slope(i, k + 1);
    const T finer = abs(slope - (k == 0 ? cubic_slope(i, 0) : estimates_.back().slope));
    const T coarser = abs(slope - cubic_slope(i, k + 2));
    const T terms = abs(rung(k + 1).g[i]) + abs(slope * rung(k + 1).x);
    const T rounding = 2 * epsilon<T> * terms / distance(k + 1);
    if (!isfinite(finer + coarser)) return false;
    estimates_.push_back({slope, max(finer, coarser) + rounding, max(finer, coarser), k + 1});
    return true;
  }

  /// Whether the last slopes fall by a steady factor, as those of a root do from infinity.
  bool is_power_law() const {
    const std::size_t n = estimates_.size();
    if (n < 6) return false;
    const T factor = estimates_[n - 1].slope / estimates_[n - 2].slope;
    bool steady = factor > 1 / ratio && factor < T(0.97L);
    for (std::size_t k = n - 5; k + 1 < n; ++k) {
      steady = steady && abs(estimates_[k].slope / estimates_[k - 1].slope / factor - 1) < T(0.02L);
    }
    return steady;
  }

  /// Whether longer increments still gain on rounding, and there is something left to gain.
  bool is_converging() const {
    const std::size_t n = estimates_.size();
    if (n < 4) return true;
    T largest = abs(estimates_.back().slope);
    for (const Estimate& each : estimates_) largest = max(largest, each.scatter);
    const T earlier = max(estimates_[n - 3].scatter, estimates_[n - 4].scatter);
    const T scatter = estimates_.back().scatter;
    return 2 * scatter < earlier && 256 * scatter > negligible * largest;
  }

  /// Whether the `fine` slope is the function's own, and not what rounding has left of `coarse`.
  bool holds_only_near_x(Index i, const Estimate& fine, const Estimate& coarse) {
    const T gap = abs(coarse.slope - fine.slope);
    std::size_t last = fine.rung;
    for (std::size_t k = fine.rung; k < estimates_.size(); ++k) {
      if (margin * max(abs(estimates_[k].slope - fine.slope), estimates_[k].error) > gap) break;
      last = estimates_[k].rung;
    }
    const T increment = distance(last);
    const T far = distance(coarse.rung);
    int other_slopes = 0;
    T reach = far;
    for (Index place = 0; place < 16; ++place) {
      // Nearer places too, since far out the short increment may itself be lost in rounding.
      if (place >= 8) reach /= ratio;
      const T from = x_ + direction_ * reach * pseudo_random<T>(place);
      const T there = secant(i, from, increment);
      const T change = abs(there - fine.slope);
      const bool is_smooth =
          abs(secant(i, from, increment / ratio) - there) < max(gap, change) / 32;
      if (!isfinite(there) || (is_smooth && change > gap / 16)) ++other_slopes;
      if (place < 8 && far > widest_rounding_ &&
          abs(secant(i, from, widest_rounding_ / 2) - fine.slope) < gap / 16) {
        return true;
      }
    }
    return other_slopes >= 3;
  }

  T secant(Index i, T from, T length) {
    const T to = from + direction_ * length;
    return (beside_ladder(to)[i] - beside_ladder(from)[i]) / (to - from);
  }

  const Vec<T>& beside_ladder(T x) {
    const auto [place, is_new] = others_.try_emplace(x);
    if (is_new) place->second = g_(x);
    return place->second;
  }

  Function g_;
  T x_;
  T direction_;
  T widest_rounding_;
  T horizon_;  ///< What has not changed at this distance is taken to be constant.

  // The components share all evaluations.
  std::vector<Rung> ladder_;
  std::unordered_map<T, Vec<T>> others_;
  std::vector<Estimate> estimates_;  ///< Of the present component; entry k starts at rung k + 1.
};

}  // namespace odestep::detail
