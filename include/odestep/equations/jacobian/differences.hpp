// Finite differences of second order.
//
// They are central, so that a kink nearby shows as two slopes that disagree. Near zero they are
// one-sided, since many models have no value beyond it. Either is exact for a quadratic such as the
// law of mass action, however small a component is beside its increment.
#pragma once

#include <algorithm>
#include <limits>

#include "../../linalg/error_scale.hpp"

namespace odestep::detail {

/// The share of a number by which it is moved: about epsilon^0.4.
template <class T>
inline constexpr T difference_share = T(1) / T(1LL << (2 * std::numeric_limits<T>::digits / 5));

/// Where the model has no value on one side, the next of these is tried.
enum class Stencil { central, outward, inward };
inline constexpr Stencil stencils[]{Stencil::central, Stencil::outward, Stencil::inward};

/// How far to move x: by at least `negligible`, since rounding would swamp less. A component that
/// has only ever been zero gives no clue, so it starts from a guess that `Differences` refines.
template <class T>
ODESTEP_HOST_INLINE T increment(T x, T negligible, Stencil stencil) {
  const T size = max(difference_share<T> * abs(x), negligible);
  const T outward = copysign(size > 4 * least_floor<T> ? size : 4096 * epsilon<T>, x);
  return (stencil == Stencil::inward ? x - outward : x + outward) - x;
}

template <class T>
ODESTEP_HOST_INLINE bool is_central(T x, T step, Stencil stencil) {
  return stencil == Stencil::central && abs(x) > 4 * abs(step);
}

template <class State>
class Differences {
  using T = ScalarOf<State>;

 public:
  /// The change in g for one increment, where evaluate(k, out) gives g after k of them. With
  /// `refines`, a component that is not smooth at that scale is tried on finer ones.
  const State& change(const State& g, bool central, bool refines, const auto& evaluate) {
    for (State* vector : {&first_, &second_, &change_, &doubt_}) make_room(*vector, g.size());
    if (!sample(g, central, 1, evaluate)) return first_;
    bool doubts = false;
    for (Index i = 0; i < g.size(); ++i) {
      const bool smooth = agree(i);
      doubt_[i] = smooth ? 0 : disagreement(i);
      doubts |= !smooth;
      change_[i] = smooth ? estimate(i, central) : cautious_estimate(i, central);
    }
    // A finer central increment would be lost in the rounding of x.
    T scale = 1;
    for (int level = 0; refines && doubts && level < (central ? 2 : levels); ++level) {
      scale *= finer;
      if (!sample(g, central, scale, evaluate)) break;
      doubts = false;
      for (Index i = 0; i < g.size(); ++i) {
        // Rounding does not shrink with the increment, so this tells it from a slope.
        const bool found = agree(i) && 16 * abs(first_[i]) < doubt_[i];
        if (found && first_[i] != 0) change_[i] = estimate(i, central) / scale;
        if (doubt_[i] > 0) doubt_[i] = found ? 0 : max(doubt_[i], disagreement(i));
        doubts |= doubt_[i] > 0;
      }
    }
    return change_;
  }

 private:
  static constexpr T finer = T(1) / T(1 << (std::numeric_limits<T>::digits / 5));
  /// Enough for a unit of 1e-40. They end sooner once rounding hides the increment.
  static constexpr int levels = std::is_same_v<T, float> ? 6 : 12;

  /// Finds the changes over two neighbouring increments. Returns false if there are none.
  bool sample(const State& g, bool central, T scale, const auto& evaluate) {
    evaluate(scale, first_);
    const bool moves = !std::equal(g.data(), g.data() + g.size(), first_.data());
    if (moves) evaluate(central ? -scale : 2 * scale, second_);
    for (Index i = 0; i < g.size(); ++i) {
      second_[i] = central ? g[i] - second_[i] : second_[i] - first_[i];
      first_[i] -= g[i];
    }
    return moves;
  }

  /// Infinite where the model has overflowed, which a finer increment may mend.
  T disagreement(Index i) const {
    return std::isinf(first_[i]) ? abs(first_[i]) : abs(first_[i] - second_[i]);
  }
  bool agree(Index i) const { return abs(first_[i] - second_[i]) <= finer * abs(first_[i]); }

  T estimate(Index i, bool central) const {
    return first_[i] + (central ? second_[i] - first_[i] : first_[i] - second_[i]) / 2;
  }

  /// Too small a slope costs steps, but too large a one freezes the motion. A jump right at the
  /// start, as of sign(v) at rest, says nothing of the slope beyond it.
  T cautious_estimate(Index i, bool central) const {
    if (!isfinite(first_[i] - second_[i])) return not_a_number<T>();
    if (central) return abs(first_[i]) < abs(second_[i]) ? first_[i] : second_[i];
    return 4 * abs(second_[i]) < abs(first_[i]) ? second_[i] : estimate(i, central);
  }

  State first_ = unset_vector<State>(0);
  State second_ = first_;
  State change_ = first_;
  State doubt_ = first_;  // how far coarser changes disagreed, until a finer pair settles it
};

}  // namespace odestep::detail
