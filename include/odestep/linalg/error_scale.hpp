// How a step's error is weighed against the tolerances.
#pragma once

#include <limits>

#include "../simd/loops.hpp"

namespace odestep::detail {

/// Numbers below this lose digits to underflow.
template <class Float>
inline constexpr ConstantOf<Float> least_floor =
    std::numeric_limits<ConstantOf<Float>>::min() / epsilon<Float>;

/// Below this, a number has few digits left above that floor.
template <class Float>
inline constexpr ConstantOf<Float> near_underflow = 1024 * least_floor<Float>;

/// The square of a step's error, from each component's in units of its tolerance. It is their mean,
/// unless that would let one component among many be more than six tolerances off.
template <class State>
class ErrorNorm {
  using Real = RealOf<ScalarOf<State>>;
  using Float = FloatOf<Real>;
  static constexpr int worst_square = 36;
  static constexpr bool mean_suffices = size_of<State> != Dynamic && size_of<State> <= worst_square;

 public:
  ODESTEP_INLINE void add(const auto& error) { add_square(squared_size(error)); }

  ODESTEP_INLINE void add_square(const auto& square) {
    total_.add(square);
    if constexpr (!mean_suffices) largest_.add(square);
  }

  ODESTEP_INLINE Real squared(Index size) const {
    const Real mean = total_.value() * (1 / static_cast<Float>(size));
    if constexpr (mean_suffices) {
      return mean;
    } else {
      // A NaN stays in the mean, which `max` then returns.
      return max(mean, largest_.value() * (Float(1) / worst_square));
    }
  }

 private:
  Total<Real> total_;
  Largest<Real> largest_;
};

/// What counts as an error of 1, component by component.
template <class State>
struct ErrorScale {
  Vec<FloatOf<ScalarOf<State>>, size_of<State>> rtol;
  Vec<RealOf<ScalarOf<State>>, size_of<State>> atol;  ///< Each lane has its own.

  ODESTEP_INLINE auto operator()(auto at, const State& y0, const State& y1) const {
    return at(atol) + at(rtol) * max(abs(at(y0)), abs(at(y1)));
  }

  /// The squared norm of error(at) / scale.
  ODESTEP_INLINE auto squared_norm(const State& y0, const State& y1, const auto& error) const {
    ErrorNorm<State> norm;
    for_each_place<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      norm.add(error(at) / (*this)(at, y0, y1));
    });
    return norm.squared(y0.size());
  }
};

}  // namespace odestep::detail
