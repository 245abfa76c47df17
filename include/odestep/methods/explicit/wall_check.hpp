// The early stages of a high-order pair have no weight in its error estimate. One that lands in a
// wall can throw all later ones clear of it, and the step then passes as if there were none.
// And where a step only enters a wall, its estimate may vanish by chance.
#pragma once

#include <type_traits>
#include <utility>

#include "../../model/separable.hpp"
#include "../stepper.hpp"
#include "tableau.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

/// The weights of a second error estimate, for a method whose own is tempered. That goes as the
/// square of a sum, which at a kink is small by chance far more often than the sum itself.
template <class Method>
inline constexpr long double second_estimate[std::extent_v<decltype(Method::tableau.e)>] = {};

/// Of a step from y0 to y1, whose stages have the slopes k.
template <class Method, class State, class Time, class Slopes>
struct WallCheck {
  using Float = FloatOf<ScalarOf<State>>;
  using Real = RealOf<ScalarOf<State>>;

  static constexpr const auto& tableau = Method::tableau;
  static constexpr bool nystrom = nonzero_terms(tableau.bq).count > 0;
  static constexpr auto unweighted = unweighted_stages(tableau);
  static constexpr auto last_weighted = last_weighted_stages(tableau);
  static constexpr auto second = nonzero_terms(second_estimate<Method>);

  const Slopes& k;
  const ErrorScale<State>& scale;
  const StepTimes<Time>& step;
  const State& y0;
  const State& y1;

  ODESTEP_INLINE MaskOf<Real> is_suspect() const {
    Largest<Real> excess;
    const auto add = [&](auto at) ODESTEP_INLINE_LAMBDA {
      auto rate = spread<unweighted>(at) - 16 * spread<last_weighted>(at);
      if constexpr (second_count > 0) rate = max(rate, abs(second_rate(at)));
      excess.add(abs(step.h) * rate - scale(at, y0, y1));
    };
    if constexpr (nystrom) {
      for_each_coordinate(y0, [&](auto, auto v) ODESTEP_INLINE_LAMBDA { add(v); });
    } else {
      for_each_place<State>(y0.size(), add);
    }
    return excess.value() > 0;
  }

  /// Those stages are also the least accurate, so the model is asked again on Hermite's cubic.
  /// `point` and `probed` are work space.
  ODESTEP_COLD ODESTEP_HOST_DEVICE MaskOf<Real> finds_wall(auto& f, const State& end_slope,
                                                           State& point, State& probed) const {
    const Index n = y0.size();
    const Index first_driven = StateLayout<State, nystrom>(n).positions();
    constexpr auto nodes = unweighted_nodes;
    MaskOf<Real> found = false;
    if constexpr (second_count > 0) {
      Real squares = 0;
      for (Index i = 0; i < n; ++i) {
        const Real error = abs(step.h * second_rate(Component{i})) / scale(Component{i}, y0, y1);
        squares += error * error;
      }
      found = squares > static_cast<Float>(n);
    }
    for (const Float c : nodes) {
      for (Index i = 0; i < (separable ? first_driven : n); ++i) {
        const auto chord = y1[i] - y0[i];
        const auto rise0 = step.h * (i < first_driven ? y0[first_driven + i] : k[0][i]);
        const auto rise1 = step.h * (i < first_driven ? y1[first_driven + i] : end_slope[i]);
        point[i] =
            y0[i] + c * (chord + (1 - c) * ((1 - c) * (rise0 - chord) + c * (chord - rise1)));
      }
      f(step.t + c * step.h, point, probed);
      for (Index i = first_driven; i < n; ++i) {
        const Component at{i};
        const Real departure = abs(probed[i] - k[0][i]) - 2 * spread<last_weighted>(at);
        found = found || (8 * unweighted_count * departure > spread<unweighted>(at) &&
                          abs(step.h) * departure > scale(at, y0, y1));
      }
    }
    return found;
  }

 private:
  // Device code cannot read the tableau itself.
  static constexpr bool separable = tableau.separable;
  static constexpr int unweighted_count = unweighted.count;
  static constexpr int second_count = second.count;
  static constexpr auto unweighted_nodes = nodes_of<Float, unweighted_count>(tableau, unweighted);
  template <const auto& terms, int J>
  static constexpr int stage = terms.stage[J];

  /// On smooth motion the second estimate is mostly below the first, so a 32nd of it is heeded.
  template <int J>
  static constexpr auto second_weight = static_cast<Coefficient<Float>>(second.weight[J] / 32);

  template <class Place>
  ODESTEP_INLINE auto second_rate(Place at) const {
    return [&]<int... J>(std::integer_sequence<int, J...>) ODESTEP_INLINE_LAMBDA {
      return (... + (second_weight<J> * at(k[stage<second, J>])));
    }
    (std::make_integer_sequence<int, second_count>{});
  }

  /// How far these stages' slopes are from the first one's.
  template <const auto& terms, class Place>
  ODESTEP_INLINE auto spread(Place at) const {
    return [&]<int... J>(std::integer_sequence<int, J...>) ODESTEP_INLINE_LAMBDA {
      return (... + abs(at(k[stage<terms, J>]) - at(k[0])));
    }
    (std::make_integer_sequence<int, terms.count>{});
  }
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
