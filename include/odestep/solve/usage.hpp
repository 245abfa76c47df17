// Short compile errors for a model, state and method that do not go together.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "../methods/automatic.hpp"
#include "../methods/step_doubling.hpp"
#include "../model/forms.hpp"
#include "../model/hooks.hpp"
#include "../model/parametric.hpp"
#include "../model/separable.hpp"
#include "events/event.hpp"

namespace odestep::detail {

/// What a model is, for a given state.
struct ModelFacts {
  Form form;
  bool separable;
  bool real_state;
  bool refuses_state;  ///< Whether the state is complex, and the model takes only real ones.
  bool compiled;
};

/// What a method asks of a model.
struct MethodNeeds {
  bool separable;
  bool second_order;
  bool real_state;
  bool takes_dae;
  bool compiled;
};

/// Dual numbers, which energies, constraints and invariants run on, and sparse factors are real.
template <class Model, class RealState>
concept RealOnly =
    GivesDynamics<Model> || SparseMass<Model> || Projects<Model, RealState> || HasMomenta<Model>;

template <class Model, class State>
constexpr ModelFacts find_facts() {
  using T = ScalarOf<State>;
  using RealState = Vec<FloatOf<T>, size_of<State>>;
  constexpr bool refuses_state = is_complex<T> && RealOnly<Model, RealState>;
  // Even to ask such a model for its form with complex numbers could be an error within it.
  return {.form = form_of<Model, std::conditional_t<refuses_state, RealState, State>>,
          .separable = DeclaredSeparable<Model>,
          .real_state = std::is_floating_point_v<T> || Multiprecision<T>,
          .refuses_state = refuses_state,
          .compiled = HasKernels<Model, T>};
}

template <class Model, class State>
inline constexpr ModelFacts facts_of = find_facts<Model, State>();

template <class Method>
concept TakesDae = MethodTraits<Method>::takes_dae;

template <class Method>
concept CompiledOnly = MethodTraits<Method>::compiled_only;

template <class Method>
inline constexpr MethodNeeds needs_of{
    .separable = needs_separable<Method>,
    .second_order = needs_second_order<Method>,
    .real_state =
        is_implicit<Method> && !std::derived_from<MethodTraits<Method>, MethodTraits<Automatic>>,
    .takes_dae = TakesDae<Method>,
    .compiled = CompiledOnly<Method>};

enum class Misuse : std::uint8_t {
  none,
  no_form,
  not_compiled,
  not_separable,
  not_second_order,
  no_dae,
  complex_model,
  complex_implicit
};

/// The first fault only. docs/combinations.md has this as a table.
constexpr Misuse find_misuse(ModelFacts model, MethodNeeds method) {
  const bool mechanical = is_mechanical(model.form);
  const bool dae = model.form == Form::dae;
  if (model.form == Form::none) return Misuse::no_form;
  if (method.compiled && !model.compiled) return Misuse::not_compiled;
  if (method.separable && !(mechanical && model.separable)) return Misuse::not_separable;
  if (method.second_order && !mechanical) return Misuse::not_second_order;
  if (dae && !method.takes_dae) return Misuse::no_dae;
  if (model.real_state) return Misuse::none;
  if (method.real_state || dae) return Misuse::complex_implicit;
  return model.refuses_state ? Misuse::complex_model : Misuse::none;
}

template <class Method>
inline constexpr bool doubles_adaptive_steps = false;
template <IsMethod Method>
inline constexpr bool doubles_adaptive_steps<StepDoubling<Method>> = is_adaptive<Method>;

/// What a multiprecision scalar asks of itself and of the method.
template <class T, class Method>
constexpr bool check_precision() {
  if constexpr (Multiprecision<T>) {
    constexpr bool is_plain =
        std::is_same_v<decltype(T() + T()), T> && std::numeric_limits<T>::digits10 <= 250;
    static_assert(is_plain,
                  "odestep: a multiprecision type needs a fixed precision of at most 250 digits, "
                  "and no expression templates");
    constexpr bool is_exact = requires { requires MethodTraits<Method>::has_exact_coefficients(); };
    static_assert(is_exact,
                  "odestep: this method's coefficients are rounded. For a multiprecision state use "
                  "Gauss, a textbook method such as Rk4, or StepDoubling of one");
    return is_plain && is_exact;
  }
  return true;
}

/// Whether it is a multistep method in a wrapper, which would take away its error control.
template <class Method>
inline constexpr bool fixes_multistep = requires(const Method& wrapper) {
  wrapper.method;
  MethodTraits<Method>::multistep;
};

/// Callers skip their work if it returns false.
template <class Model, class State, class Method>
constexpr bool check_usage() {
  constexpr bool floating = !std::is_integral_v<FloatOf<State>>;
  static_assert(floating, "odestep: the state must be made of floating-point numbers");
  constexpr bool is_method = IsMethod<Method>;
  static_assert(is_method,
                "odestep: a method such as odestep::Tsit5{} must follow the state, and come before "
                "the options and observers");
  static_assert(!doubles_adaptive_steps<Method>, "odestep: StepDoubling wraps a fixed-step method");
  static_assert(
      !fixes_multistep<Method>,
      "odestep: Bdf picks its own steps and order. For a fixed step use FixedStep{Radau5{}}");
  static_assert(
      !is_parametric<Model>,
      "odestep: one run takes one model, such as make(p), or family(p) of a compiled one");
  if constexpr (floating && is_method && !doubles_adaptive_steps<Method> &&
                !fixes_multistep<Method> && !is_parametric<Model>) {
    constexpr Misuse misuse = find_misuse(facts_of<Model, State>, needs_of<Method>);
    static_assert(misuse != Misuse::no_form,
                  "odestep: the model must be f(t, y), returning an Eigen vector of y's size, or "
                  "f(t, y, dydt), returning void. For q'' = a(t, q, v) pass second_order(a) or "
                  "mass_matrix(M, F), for a(t, q) separable(a), and the state state(q, v)");
    static_assert(misuse != Misuse::not_separable,
                  "odestep: this method needs a separable(a) model, q'' = a(t, q). For a force "
                  "that depends on v, use Rkn5 or a general method");
    static_assert(misuse != Misuse::not_second_order,
                  "odestep: this method needs a second_order(a) or mass_matrix(M, F) model");
    static_assert(
        misuse != Misuse::no_dae,
        "odestep: a dae(M, f) model needs an implicit method for stiff problems, such as Radau5");
    static_assert(
        misuse != Misuse::complex_model,
        "odestep: this model needs a state of real numbers, as does any with a lagrangian, a "
        "hamiltonian, constraints, an invariant, or a sparse or diagonal mass");
    static_assert(misuse != Misuse::complex_implicit,
                  "odestep: an implicit method needs a state of real numbers");
    static_assert(misuse != Misuse::not_compiled,
                  "odestep: Taylor needs a model from compile(model, y0)");
    return misuse == Misuse::none && check_memory_scalar<Model, ScalarOf<State>>() &&
           check_precision<FloatOf<State>, Method>();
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
    constexpr bool valid = EventFunctionOn<decltype(Extra::function), FloatOf<State>, State>;
    static_assert(
        valid, "odestep: an event's g(t, y) returns one real number that crosses zero, not a bool");
    return valid;
  }
}

}  // namespace odestep::detail
