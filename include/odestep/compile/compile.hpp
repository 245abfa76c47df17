// `compile`, for models, their wrappers, events and parametric families.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "../mechanisms/constraints.hpp"
#include "../model/container_model.hpp"
#include "../model/invariant.hpp"
#include "../model/parametric.hpp"
#include "../solve/events/event.hpp"
#include "record_mechanism.hpp"

namespace odestep {
namespace detail {

template <class Model, class Invariant>
struct CompiledInvariant : WithInvariant<Model, Invariant> {
  template <class Q>
  auto with_parameters(const Vec<Q>& p) const {
    if constexpr (std::is_same_v<Invariant, OwnEnergy>) {
      return join(Model::with_parameters(p), OwnEnergy{});
    } else {
      return join(Model::with_parameters(p), this->invariant.with_parameters(p));
    }
  }

  template <class M, class I>
  static CompiledInvariant<M, I> join(M model, I invariant) {
    return {{{std::move(model)}, std::move(invariant)}};
  }
};

template <class P, class Reaction>
struct CompiledEvent : Event<CompiledFunction<P, true>, Reaction>, CompileOutcome {};

template <class P, class Reaction>
inline constexpr bool is_event<CompiledEvent<P, Reaction>> = true;

// These find a wrapper among the marks that derive from it.
template <class Model, class Invariant>
WithInvariant<Model, Invariant> as_invariant(const WithInvariant<Model, Invariant>& model) {
  return model;
}
template <class Model, class Invariant>
Model without_invariant(const WithInvariant<Model, Invariant>& model) {
  return model;
}

template <class Function, int N>
inline constexpr bool gives_number =
    !EigenDense<decltype(at_time(std::declval<Function>(), Expression(), Vec<Expression, N>()))>;

/// make(p) gives a mechanism's parts.
template <bool IsSmooth, class At>
auto compile_mechanism(const auto& make, const At& at, const auto& finish) {
  using Parts = decltype(make(at.parameter_inputs()));
  using State = Vec<Expression, At::size>;
  if constexpr (Parts::has_quaternions) {
    const auto graphs = record_tree(make, at);
    finish(*graphs);
    return CompiledTree<Shape{.smooth = IsSmooth}, typename Parts::Run>(graphs, at.parameters);
  } else {
    const auto free = [&](const auto& p) { return make(p).model; };
    constexpr Shape of_free = [] {
      Shape own = shape_of<decltype(Parts::model), State>();
      own.mass = MassKind::varying;
      return own;
    }();
    const auto graphs = ModelRecorder<of_free, decltype(free), At>(free, at).record();
    keep_first(graphs->failure, refuse(make(at.parameters).check()));
    const auto mechanism = record_rows<size_of<PositionsOf<State>>>(make, at, *graphs);
    mechanism->dynamics = graphs->dynamics;
    graphs->mechanism = mechanism;
    finish(*graphs);
    constexpr Shape shape{
        .form = Form::second_order, .smooth = IsSmooth, .has_energy = of_free.has_energy};
    return CompiledMechanism<shape, typename Parts::Run>(graphs, at.parameters);
  }
}

/// make(p) gives the model. finish(equations) is for the graphs that the run takes its steps on.
template <bool IsSmooth, class At>
auto compile_model(const auto& make, const At& at, const auto& finish) {
  using Model = decltype(make(at.parameter_inputs()));
  using State = Vec<Expression, At::size>;
  constexpr bool is_smooth = IsSmooth || Smooth<Model>;
  if constexpr (requires(const Model& model) { as_invariant(model); }) {
    const auto inner = [&](const auto& p) { return without_invariant(make(p)); };
    const auto of = [&](const auto& p) { return as_invariant(make(p)).invariant; };
    using Invariant = decltype(of(at.parameter_inputs()));
    if constexpr (std::is_same_v<Invariant, OwnEnergy>) {
      auto model = compile_model<is_smooth>(inner, at, finish);
      return CompiledInvariant<decltype(model), OwnEnergy>::join(model, OwnEnergy{});
    } else {
      auto level =
          record_function<gives_number<Invariant, At::size>, At::size>(of, at, at.y.size());
      auto model = compile_model<is_smooth>(inner, at, [&](CompiledEquations& equations) {
        keep_first(equations.failure, level.compiled()->failure);
        finish(equations);
      });
      return CompiledInvariant<decltype(model), decltype(level)>::join(model, level);
    }
  } else if constexpr (IsMechanism<Model>) {
    return compile_mechanism<is_smooth>([&](const auto& p) { return own_parts(make(p)); }, at,
                                        finish);
  } else {
    constexpr Shape shape = [] {
      Shape own = shape_of<Model, State>();
      own.smooth = is_smooth;
      return own;
    }();
    const auto graphs = ModelRecorder<shape, std::decay_t<decltype(make)>, At>(make, at).record();
    finish(*graphs);
    return Compiled<shape>(graphs, at.parameters);
  }
}

template <class Model, class State>
constexpr bool check_compile() {
  constexpr bool is_double = std::is_same_v<ScalarOf<State>, double>;
  static_assert(is_double, "odestep: compile takes a start and parameters of doubles");
  if constexpr (IsEvent<Model>) {
    constexpr bool is_generic = requires(Model event, Vec<Expression, size_of<State>> y) {
      event.function(Expression(), y);
    };
    static_assert(is_generic, "odestep: to be compiled, an event's g(t, y) takes both as `auto`");
    return is_double && is_generic;
  } else if constexpr (HasMemory<Model>) {
    return check_memory_scalar<Model, Expression>();
  } else if constexpr (HasKnots<Model>) {
    static_assert(!HasKnots<Model>,
                  "odestep: a model with a Record cannot be compiled; run it as it is");
    return false;
  } else {
    constexpr bool is_generic = form_of<Model, Vec<Expression, size_of<State>>> != Form::none;
    static_assert(
        is_generic,
        "odestep: to be compiled, a model takes (auto t, const auto& y), and calls only the "
        "functions of odestep::math, without std::");
    return is_double && is_generic;
  }
}

/// Makes a compiled model for any parameters.
template <class Prototype>
struct Rebinder {
  static constexpr bool generic = true;
  Prototype prototype;

  template <EigenVector Parameters>
  auto operator()(const Parameters& p) const {
    return prototype.with_parameters(Vec<ScalarOf<Parameters>>(p));
  }
};

/// The action is not compiled, and is made anew.
template <class Make>
struct EventRebinder {
  static constexpr bool generic = true;
  CompiledFunction<double, true> prototype;
  Make make;

  template <EigenVector Parameters>
  auto operator()(const Parameters& p) const {
    auto given = odestep::generic(make(p));
    return event(prototype.with_parameters(Vec<ScalarOf<Parameters>>(p)), given.crossing,
                 std::move(given.reaction));
  }
};

template <class Make>
struct CompiledFamily : Parametric<Make>, CompileOutcome {
  /// The model or event for these parameters.
  auto operator()(const EigenVector auto& p) const { return this->make(p); }
};

template <class Make>
inline constexpr bool is_parametric<CompiledFamily<Make>> = true;

inline void finish_compiling(CompiledEquations& equations) {
  if (!equations.failure) equations.find_switches();
  if (!equations.failure) equations.rows.kernel();
}

}  // namespace detail

/// Records a generic model, or event, and turns it into machine code. y0 gives the sizes. The
/// result holds all that it needs, and serves wherever the original does.
template <class Model, detail::EigenVector Start>
auto compile(const Model& model, const Start& y0) {
  using namespace detail;
  static_assert(!is_parametric<Model>, "odestep: a parametric model is compiled as (model, y0, p)");
  if constexpr (std::is_base_of_v<CompileOutcome, Model>) {
    return model;
  } else if constexpr (!is_parametric<Model> && check_compile<Model, VecOf<Start>>()) {
    const CompilePoint<size_of<Start>, 0> at{y0.matrix(), {}};
    if constexpr (IsEvent<Model>) {
      const auto g = record_function<true, size_of<Start>>(
          [&](const auto&) { return model.function; }, at, at.y.size());
      using Reaction = decltype(model.reaction);
      return CompiledEvent<double, Reaction>{{g, model.crossing, model.reaction},
                                             CompileOutcome(g.compiled())};
    } else {
      return compile_model<false>([&](const auto&) { return model; }, at, finish_compiling);
    }
  }
}

/// The same for a model whose state is a std::array or a std::vector.
template <class Model, detail::StandardContainer Start>
auto compile(const Model& model, const Start& y0) {
  return odestep::compile(detail::for_vectors(model, y0), detail::flattened(y0));
}

/// The same for a `parametric` model or event. The result is parametric too, and result(p) is the
/// model for any parameters of p's size, with no more compiling.
template <class Make, detail::EigenVector Start, detail::EigenVector Parameters>
auto compile(const detail::Parametric<Make>& family, const Start& y0, const Parameters& p) {
  using namespace detail;
  using Inputs = Vec<Expression, size_of<Parameters>>;
  constexpr bool takes_any = std::is_invocable_v<const Make&, const Inputs&> && !requires {
    &Make::operator();
  };
  static_assert(takes_any, "odestep: to be compiled, parametric(make) takes p as `const auto&`");
  if constexpr (takes_any) {
    using Model = std::invoke_result_t<const Make&, const Inputs&>;
    if constexpr (check_compile<Model, VecOf<Start>>()) {
      const CompilePoint<size_of<Start>, size_of<Parameters>> at{y0.matrix(), p.matrix()};
      if constexpr (IsEvent<Model>) {
        const auto g = record_function<true, size_of<Start>>(
            [&](const auto& values) { return family.make(values).function; }, at, at.y.size());
        return CompiledFamily<EventRebinder<Make>>{{{g, family.make}},
                                                   CompileOutcome(g.compiled())};
      } else {
        const auto prototype = compile_model<false>(family.make, at, [&](auto& equations) {
          if constexpr (requires { family.make(at.parameters).check(); }) {
            equations.check_parameters = [make = family.make](const Vec<double>& values) {
              auto model = make(VecOf<Parameters>(values));
              return fault_of(model);
            };
          }
          finish_compiling(equations);
        });
        return CompiledFamily<Rebinder<std::decay_t<decltype(prototype)>>>{
            {{prototype}}, CompileOutcome(prototype.compiled())};
      }
    }
  }
}

}  // namespace odestep
