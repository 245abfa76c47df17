// Short compile errors for a model, state and method that do not go together.
#pragma once

#include <concepts>
#include <type_traits>

#include "../methods/automatic.hpp"
#include "../model/forms.hpp"
#include "../model/separable.hpp"
#include "event.hpp"

namespace odestep::detail {

/// Reports the first fault only. Callers skip their work if it returns false.
template <class Model, class State, class Method>
constexpr bool check_usage() {
  constexpr bool floating = std::is_floating_point_v<FloatOf<ScalarOf<State>>>;
  static_assert(floating, "odestep: the state must be made of floating-point numbers");
  static_assert(IsMethod<Method>,
                "odestep: a method such as odestep::Tsit5{} must follow the state, and come before "
                "the options and observers");
  if constexpr (floating && IsMethod<Method>) {
    constexpr Form form = form_of<Model, State>;
    static_assert(form != Form::none,
                  "odestep: the model must be f(t, y), returning an Eigen vector of y's size, or "
                  "f(t, y, dydt), returning void. For q'' = a(t, q, v) pass second_order(a) or "
                  "mass_matrix(M, F), for a(t, q) separable(a), and the state state(q, v)");
    constexpr bool keeps_order = form == Form::none || !needs_separable<Method> ||
                                 (is_mechanical(form) && DeclaredSeparable<Model>);
    static_assert(keeps_order,
                  "odestep: this method needs a separable(a) model, q'' = a(t, q). For a force "
                  "that depends on v, use Rkn5 or a general method");
    constexpr bool suits =
        form == Form::none || is_mechanical(form) || !needs_second_order<Method> || !keeps_order;
    static_assert(suits, "odestep: this method needs a second_order(a) or mass_matrix(M, F) model");
    constexpr bool real = std::is_floating_point_v<ScalarOf<State>>;
    constexpr bool solvable = real || !is_implicit<Method> || std::is_same_v<Method, Automatic>;
    static_assert(solvable, "odestep: an implicit method needs a state of real numbers");
    constexpr bool copes = form != Form::dae || (is_implicit<Method> && real);
    static_assert(copes, "odestep: a dae(M, f) model needs an implicit method, such as Radau5");
    return form != Form::none && keeps_order && suits && solvable && copes;
  }
  return false;
}

/// The same for an event, or a std::vector of them. Anything else passes.
template <class State, class Extra>
constexpr bool check_event() {
  if constexpr (!is_event<Extra>) {
    return true;
  } else if constexpr (requires { typename Extra::value_type; }) {
    return check_event<State, typename Extra::value_type>();
  } else {
    using Time = FloatOf<ScalarOf<State>>;
    using Function = decltype(Extra::function);
    constexpr bool valid = requires(Function g, Time t, const State& y) {
      { g(t, y) } -> std::convertible_to<Time>;
      requires !std::is_same_v<decltype(g(t, y)), bool>;
    };
    static_assert(
        valid, "odestep: an event's g(t, y) returns one real number that crosses zero, not a bool");
    return valid;
  }
}

}  // namespace odestep::detail
