// The gradient of a loss, at a cost that does not grow with the number of parameters.
#pragma once

#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>

#include "../../compile/compile.hpp"
#include "../sensitivity/arguments.hpp"
#include "adjoint_run.hpp"
#include "refinement.hpp"

namespace odestep {

namespace detail {

/// The graphs of a model, with its parameters open.
template <class Model, class At>
std::shared_ptr<const CompiledEquations> graphs_of(const Model& model, const At& at) {
  const auto as_it_is = [](CompiledEquations&) {};
  if constexpr (!is_parametric<Model>) {
    const CompilePoint<At::size, 0> start{at.y, {}};
    return compile_model<false>([&](const auto&) { return model; }, start, as_it_is).compiled();
  } else if constexpr (std::is_base_of_v<CompileOutcome, Model>) {
    return model.compiled();
  } else {
    return compile_model<false>(model.make, at, as_it_is).compiled();
  }
}

template <class State, class Model>
Failure check_adjoint(const Model& model, const CompiledEquations& graphs, const State& y0) {
  if (graphs.failure) return graphs.failure;
  if (const char* reason = fault_of(model)) return refuse(reason);
  if (graphs.sizes.state() != y0.size())
    return refuse("the state's size does not match the model's");
  constexpr bool has_history = HooksAccept<Model, State> || HooksRestart<Model, State>;
  if (graphs.mechanism || graphs.tree_positions > 0 || has_own_events(model) ||
      (has_history && has_hooks(model))) {
    return refuse(
        "the adjoint cannot follow constraints, contacts, trees of bodies, or a model's own events "
        "or history; use sensitivities");
  }
  bool has_slope = graphs.has_slope;
  if constexpr (HasOptionalMass<Model>) has_slope = model.optional_mass().rows() == 0;
  if (!has_slope) return refuse("the adjoint cannot follow a dae or a singular mass");
  return AdjointEquations::of(graphs).failure();
}

inline bool have_same_rows(const CompiledEquations& a, const CompiledEquations& b) {
  return a.rows.program().nodes == b.rows.program().nodes &&
         a.rows.program().outputs == b.rows.program().outputs && a.constant_mass == b.constant_mass;
}

/// Gives the events, which must outlive the result, a state of their own size.
template <class State, class List, class Model>
AnyEvents erase_events(List& list, const Model& model, const auto& is_model_unchanged) {
  AnyEvents erased;
  list.for_each([&](const auto& event, std::size_t) {
    erased.triggers.push_back({event.crossing, event.acts, event.has_callable_action});
  });
  erased.value = [&list](std::size_t k, const Expression& t, const Vec<Expression>& y) {
    const State& state = y;
    Expression g;
    list.visit(k, [&](auto& event) { g = event.value(t, state); });
    return g;
  };
  erased.act = [&](std::size_t k, const Expression& t, Vec<Expression>& y) {
    State state = y;
    Reply reply;
    list.visit(k, [&](auto& event) {
      reply = event.act(t, state, model);
      if (event.has_callable_action && !reply.failure && !is_model_unchanged()) {
        reply.failure = refuse(
            "an event's action has changed the model, which the adjoint reads once; keep what "
            "changes in the state");
      }
    });
    y = state;
    return reply;
  };
  return erased;
}

template <class State, class Seeds, bool OfSamples, class Loss>
AnyLoss erase_loss(const Loss& loss) {
  const auto term = [&loss]([[maybe_unused]] std::size_t k, const Expression& t,
                            const Vec<Expression>& y, const Vec<Expression>& p) -> Expression {
    const State& state = y;
    Seeds seeds;
    if constexpr (is_parametric<Loss>) seeds = p;
    const auto& function = made(loss, seeds);
    if constexpr (OfSamples && requires { function(k, t, state); }) {
      return function(k, t, state);
    } else {
      constexpr bool is_loss = EventFunctionOn<decltype(function), Expression, State>;
      static_assert(is_loss,
                    "odestep: a loss takes (auto t, const auto& y), or with Times also (k, t, y), "
                    "and returns a number");
      if constexpr (is_loss) return function(t, state);
      return 0;
    }
  };
  return {is_parametric<Loss>, OfSamples, term};
}

/// `start` is y0 as a function of the tape's first inputs, or empty if it is not parametric.
template <bool HasEvents, class Method>
AdjointResult solve_adjoint(const AdjointProblem& problem, Tape& tape, const Vec<Expression>& start,
                            const Method& method, const Options& options) {
  AdjointRun<Method, HasEvents> run(problem, tape, method, options);
  AdjointResult result{{run.solve()}, run.magnification, run.rtol()};
  if (!result.ok()) return result;
  for (Index i = 0; i < start.size(); ++i) tape.seed(start[i], run.by_y0[i]);
  tape.sweep_to(0);
  result.loss = run.loss;
  result.by_y0 = run.by_y0;
  result.dloss_dp = run.by_p + tape.adjoints(0, problem.p.size());
  if (!all_finite(result.dloss_dp) || !all_finite(run.by_y0)) {
    result.status = slope_infinite.status;
    result.reason = slope_infinite.reason;
  } else if (start.size() == 0) {
    result.dloss_dy0 = run.by_y0;
    // No run starts on both sides of these.
    for (const Index i : run.singular_starts) result.dloss_dy0[i] = not_a_number<double>();
  }
  return result;
}

template <class State>
Gradient<State> with_state(const Gradient<Vec<double>>& run, Index starts, Index parameters) {
  Gradient<State> result{{{run}, run.y, run.stats}, run.loss, run.dloss_dy0, run.dloss_dp};
  for (const auto& e : run.events)
    result.events.push_back({e.t, e.y, e.index, e.crossing, e.action});
  if (!run.ok()) {
    result.loss = not_a_number<double>();
    result.dloss_dy0.setConstant(starts, result.loss);
    result.dloss_dp.setConstant(parameters, result.loss);
  }
  return result;
}

}  // namespace detail

/// As `solve`, with a loss and its derivatives in y0 and in the vector p, by the adjoint method.
/// The loss is loss(t, y) at the run's end. If `Times` follow the options, it is the sum over them
/// of loss(t, y), or of loss(k, t, y) for the k-th. The model, y0, the loss and each event may be
/// `parametric`. All are recorded, as by `compile`.
template <class Model, class Start, detail::EigenVector Parameters, class Loss,
          class Method = detail::DefaultMethod, class... Extras>
auto gradient(const Model& model, Span span, const Start& y0, const Parameters& parameters,
              const Loss& loss, const Method& method = {}, const Options& options = {},
              const Extras&... extras) {
  using namespace detail;
  using State = VecOf<Made<Start, VecOf<Parameters>>>;
  using Recorded = Vec<Expression, size_of<State>>;
  using Seeds = Vec<Expression, size_of<Parameters>>;
  constexpr bool doubles =
      std::is_same_v<ScalarOf<State>, double> && std::is_same_v<ScalarOf<Parameters>, double>;
  static_assert(doubles, "odestep: a gradient needs a start and parameters of doubles");
  constexpr bool is_method = IsMethod<Method>;
  static_assert(is_method, "odestep: a method must come before the options and the events");
  constexpr bool only_events =
      ((std::is_same_v<Extras, Times> || is_event<Made<Extras, Seeds>>)&&...);
  static_assert(only_events, "odestep: a gradient takes events and Times after the options");
  if constexpr (doubles && is_method && only_events && check_tangent_method<Method>() &&
                check_compile<Made<Model, Seeds>, State>()) {
    const VecOf<Parameters> p = parameters.matrix();
    const CompilePoint<size_of<State>, size_of<Parameters>> at{made(y0, p).matrix(), p};
    const Index starts = is_parametric<Start> ? 0 : at.y.size();
    const auto refused = [&](Failure failure) {
      return with_state<State>({not_run<Vec<double>>(failure, span.t0, at.y)}, starts, p.size());
    };
    if (!all_finite(at.y)) return refused(state_not_finite);
    if (!all_finite(p)) return refused(refuse("a parameter is NaN or infinite"));
    const auto graphs = graphs_of(model, at);
    if (const Failure failure = check_adjoint(made(model, p), *graphs, at.y))
      return refused(failure);

    const AdjointEquations& equations = AdjointEquations::of(*graphs);
    const bool is_smooth = Smooth<Made<Model, VecOf<Parameters>>> || equations.is_smooth();
    const AnyLoss any_loss =
        erase_loss<Recorded, Seeds, (std::is_same_v<Extras, Times> || ...)>(loss);
    const auto is_model_unchanged = [&] {
      const auto now = graphs_of(model, at);
      return now == graphs || have_same_rows(*now, *graphs);
    };
    const auto find = [&](const Options& tolerances) {
      Tape tape;
      const Seeds seeds = tape.inputs(p);
      Vec<Expression> start;
      if constexpr (is_parametric<Start>) {
        start = made(y0, seeds).matrix().template cast<Expression>();
        for (Expression& x : start) x = Tape::checked(x);
      }
      Times times;
      const auto run = [&](const AnyEvents& events, auto has_events) {
        const AdjointProblem problem{equations, is_smooth, events, any_loss, span, at.y, p, times};
        return solve_adjoint<has_events>(problem, tape, start, method, tolerances);
      };
      const auto with_events = [&]<class... Events>(const Events&... events) {
        if constexpr (sizeof...(Events) == 0) {
          return run(AnyEvents{}, std::false_type{});
        } else {
          EventList<Made<Events, Seeds>...> list(made(events, seeds)...);
          const auto& recorded_model = made(model, seeds);
          return run(erase_events<Recorded>(list, recorded_model, is_model_unchanged),
                     std::true_type{});
        }
      };
      return std::apply(with_events, set_times_apart(times, extras...));
    };
    return with_state<State>(refine_gradient(find, options, is_adaptive<Method>, p), starts,
                             p.size());
  } else {
    return Gradient<State>{};
  }
}

}  // namespace odestep
