// A mechanical state as its two halves, q and v.
#pragma once

#include <type_traits>

#include "../core/loops.hpp"
#include "../model/separable.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

/// Calls body(q, v) with the places of the same coordinates in the two halves of a state.
template <class State, class Body>
ODESTEP_INLINE void for_each_coordinate(const State& like, const Body& body) {
  const Index n = like.size() / 2;
  for_each_place<Vec<ScalarOf<State>, half_size(size_of<State>)>>(
      n, [&](auto q) ODESTEP_INLINE_LAMBDA { body(q, q + n); });
}

/// f(t, y) for a separable model. The model is called with `blind`, whose velocities are NaN and
/// stay so: one that reads them after all fails at once, rather than losing the method's order.
template <class F, class Time, class State>
ODESTEP_INLINE void separable_slope(F& f, Time t, const State& y, State& blind, State& slope) {
  // Not every caller is a run: stability analysis would take the NaN for a result.
  constexpr bool declared = DeclaredSeparable<std::remove_cvref_t<decltype(f.model())>>;
  static_assert(declared, "odestep: this method needs a separable(a) model, q'' = a(t, q)");
  for_each_coordinate(y, [&](auto q, auto) ODESTEP_INLINE_LAMBDA { q.set(blind, q(y)); });
  f(t, blind, slope);
  for_each_coordinate(y, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA { q.set(slope, v(y)); });
}

}  // namespace odestep::detail
ODESTEP_END_SHARED
