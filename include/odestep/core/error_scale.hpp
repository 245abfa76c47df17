#pragma once

#include "loops.hpp"

namespace odestep::detail {

/// What counts as an error of 1, component by component.
template <class State>
struct ErrorScale {
  using Weights = Vec<FloatOf<ScalarOf<State>>, size_of<State>>;
  Weights rtol;
  Weights atol;

  template <class Place>
  ODESTEP_INLINE auto operator()(Place at, const State& y0, const State& y1) const {
    return at(atol) + at(rtol) * max(abs(at(y0)), abs(at(y1)));
  }

  /// The mean square of error(at) / scale.
  template <class Error>
  ODESTEP_INLINE auto mean_square(const State& y0, const State& y1, const Error& error) const {
    using Float = FloatOf<ScalarOf<State>>;
    Total<RealOf<ScalarOf<State>>> total;
    for_each_place<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      total.add(squared_size(error(at) / (*this)(at, y0, y1)));
    });
    return total.value() * (1 / static_cast<Float>(y0.size()));
  }
};

}  // namespace odestep::detail
