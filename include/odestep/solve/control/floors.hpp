// The default absolute tolerance. Any fixed number would have a unit, and a component below it
// would have no correct digits, though it may grow again and decide the result. So a component is
// held to rtol of its own size, and has a floor only where that cannot or need not be met:
//
//   onset      it rises from nothing, like t^12, and is held to the size that it is heading for
//   rounding   the model's rounding errors swamp it
//
// onset_search.hpp and noise_estimate.hpp find them. This keeps them current from step to step.
#pragma once

#include "../../linalg/error_scale.hpp"

namespace odestep::detail {

/// A component above this is clear of underflow.
template <class Float>
inline constexpr ConstantOf<Float> clear_of_underflow = (1 << 30) * least_floor<Float>;

/// Whether a component has decayed to where `least_floor` leaves it few digits.
template <class Real>
ODESTEP_INLINE MaskOf<Real> has_underflowed(const Real& size, const Real& peak) {
  using Float = FloatOf<Real>;
  return size < Float{near_underflow<Float>} && size > 0 && peak > Float{clear_of_underflow<Float>};
}

template <class State>
struct Floors {
  using Real = RealOf<ScalarOf<State>>;
  using Float = FloatOf<Real>;
  using Sizes = Vec<Real, size_of<State>>;

  /// Of a vector of dynamic size, the first `count` components get floors.
  ODESTEP_HOST_DEVICE explicit Floors(Index count)
      : peak(unset_vector<Sizes>(count)), onset(peak), rounding(peak), rounding_share(peak) {
    set_all(peak, Real(0));
  }

  /// At the start, or where the state has jumped to y.
  ODESTEP_OUTLINE ODESTEP_HOST_DEVICE void restart(const State& y) {
    for (Component at{0}; at.i < peak.size(); ++at.i) {
      at.set(peak, max(at(peak), abs(at(y))));
      at.set(onset, Real(least_floor<Float>));
      at.set(rounding, Real(0));
      at.set(rounding_share, Real(0));
    }
  }

  /// After a step to y. A component is still rising if it has passed its peak by the share `pace`.
  ODESTEP_INLINE void follow(const State& y, const Real& pace, ErrorScale<State>& scale) {
    for_each_place<State>(peak.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      using Value = decltype(abs(at(y)));
      const Value size = abs(at(y));
      const Value faded = max(at(onset) * Float(0.0625), Value(least_floor<Float>));
      at.set(onset, select(size < at(peak) * (1 + pace), faded, at(onset)));
      at.set(peak, max(at(peak), size));
    });
    apply(y, scale);
  }

  /// Sets atol for a step from y.
  ODESTEP_INLINE void apply(const State& y, ErrorScale<State>& scale) const {
    for_each_place<State>(peak.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      using Value = decltype(abs(at(y)));
      // Thirty digits below its peak, a component may lose three of the digits asked for.
      const Value& rtol = at(scale.rtol);
      const Value deep = min(at(peak) * (rtol * (epsilon<Float> * epsilon<Float>)),
                             abs(at(y)) * min(rtol * Float(1000), Value(Float(1e-6))));
      const Value& share = at(rounding_share);
      const Value noise = select(share > 0, min(at(rounding), share * abs(at(y))), at(rounding));
      at.set(scale.atol, at(onset) + noise + deep);
    });
  }

  ODESTEP_INLINE MaskOf<Real> any_underflowed(const State& y) const {
    Largest<Real> found;
    for_each_place<State>(peak.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      using Value = decltype(abs(at(y)));
      found.add(select(has_underflowed<Value>(abs(at(y)), at(peak)), Value(1), Value(0)));
    });
    return found.value() > 0;
  }

  Sizes peak;  ///< The largest size so far.
  Sizes onset;
  Sizes rounding;
  /// Where rounding is far below a component, its floor must fall as the component does.
  Sizes rounding_share;
};

inline constexpr int onset_growth = 1024;

/// Whether a step from y0 to y1 takes some component from next to nothing.
template <class State>
ODESTEP_INLINE auto shows_onset(const State& y0, const State& y1) {
  using Real = RealOf<ScalarOf<State>>;
  MaskOf<Real> found = false;
  for (Index i = 0; i < y0.size(); ++i)
    found = found || FloatOf<Real>(onset_growth) * abs(y0[i]) < abs(y1[i]);
  return found;
}

/// The share by which the square of the time since the start grows in a step. What grows faster is
/// still at its onset.
template <class Time>
ODESTEP_INLINE Time onset_pace(const Time& h, const Time& since_start) {
  return 2 * abs(h) / (abs(since_start) + abs(h) + least_floor<FloatOf<Time>>);
}

}  // namespace odestep::detail
