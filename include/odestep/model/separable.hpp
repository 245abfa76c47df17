// q'' = a(t, q): a second-order model whose acceleration does not depend on the velocity.
#pragma once

#include <type_traits>
#include <utility>

#include "forms.hpp"

namespace odestep {
namespace detail {

template <class Model>
concept DeclaredSeparable = Model::separable;

ODESTEP_BEGIN_SHARED
/// f(t, y) for a separable model. The model is called with `q_only`, whose velocities are NaN and
/// stay so: one that reads them after all fails at once, rather than losing the method's order.
template <class F, class Time, class State>
ODESTEP_INLINE void separable_slope(F& f, Time t, const State& y, State& q_only, State& slope) {
  // Not every caller is a run: stability analysis would take the NaN for a result.
  constexpr bool declared = DeclaredSeparable<std::remove_cvref_t<decltype(f.model())>>;
  static_assert(declared, "odestep: this method needs a separable(a) model, q'' = a(t, q)");
  for_each_coordinate(y, [&](auto q, auto) ODESTEP_INLINE_LAMBDA { q.set(q_only, q(y)); });
  f(t, q_only, slope);
  for_each_coordinate(y, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA { q.set(slope, v(y)); });
}
ODESTEP_END_SHARED

template <class Function>
struct SeparableModel {
  static constexpr bool generic = Generic<Function>;
  static constexpr bool separable = true;
  static constexpr bool hides_velocity = true;
  mutable Function function;

  template <class Time, class Q>
  static constexpr Style style = Derivative::style<Function, Q, NoWorkspace, Time, Q>();

  // A returned value may be a lazy expression on a by-value argument, so it is evaluated here: into
  // a new vector if the size is fixed, and otherwise in place, which allocates nothing.

  template <class Time, class Q>
  requires(size_of<Q> != Dynamic && style<Time, Q> == Style::returns)
      ODESTEP_INLINE auto acceleration(const Time& t, const Q& q, const Q&) const {
    return typename std::remove_cvref_t<decltype(function(t, q))>::PlainObject(function(t, q));
  }

  template <class Time, class Q>
  requires(style<Time, Q> != Style::absent)
      ODESTEP_INLINE void acceleration(const Time& t, const Q& q, const Q&, Q& a) const {
    NoWorkspace none;
    if (!Derivative::call(function, a, none, t, q)) report_wrong_size(a);
  }
};

}  // namespace detail

/// q'' = a(t, q), which Verlet's methods, `Rkn6` and `Rkn12` need and all others take. A struct
/// says the same with `static constexpr bool separable = true` beside its acceleration(t, q, v).
template <class Acceleration>
detail::SeparableModel<Acceleration> separable(Acceleration a) {
  return {std::move(a)};
}

}  // namespace odestep
