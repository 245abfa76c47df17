// Calls the hooks of model/hooks.hpp, and checks that a model is what it was declared to be.
#pragma once

#include "../model/hooks.hpp"
#include "run.hpp"
#include "separability_check.hpp"

namespace odestep::detail {

template <class Model, class State, class Method>
class ModelHooks {
  using T = ScalarOf<State>;
  using Run = detail::Run<Model, State, Method>;
  using Time = typename Run::Time;
  static constexpr bool checks_separability = needs_separability_check<Model, Method>;

 public:
  static constexpr bool projects = Projects<Model, State>;

  static ODESTEP_HOST_INLINE bool sees_steps(const Model& model) {
    return checks_separability || HasMemory<Model> ||
           ((projects || HooksAccept<Model, State>)&&has_hooks(model));
  }

  static ODESTEP_HOST_INLINE Model& joined(Model& model) {
    if constexpr (HasMemory<Model>) model.join_run(is_adaptive<Method>);
    return model;
  }

  static Failure check_memory(Run& run, Time end) requires HasMemory<Model> {
    if (end < run.t) return refuse("a force with a memory runs only forward in time");
    return run.f.model().check_memory(run.y);
  }

  explicit ModelHooks(Index size) : restart_(size), separability_(size) {}

  /// The user has set the state.
  ODESTEP_HOST_INLINE Failure on_start(Run& run) {
    note_restart(run);
    return project(run);
  }

  ODESTEP_HOST_INLINE Failure on_restart(Run& run) {
    if constexpr (HooksRestart<Model, State>) {
      if (const Failure failure = run.f.model().on_restart(T(run.t), run.y)) return failure;
    }
    note_restart(run);
    return {};
  }

  /// After the stepper has found a slope there.
  ODESTEP_HOST_INLINE Failure check_start(Run& run) {
    if constexpr (checks_separability) return separability_.at_start(run, run.interval.first);
    return {};
  }

  ODESTEP_HOST_INLINE Failure project(Run& run) {
    if constexpr (projects) return run.f.model().project(restart_, T(run.t), run.y);
    return {};
  }

  /// No `window` of time goes without a check.
  ODESTEP_HOST_INLINE Failure on_accept(Run& run, Time window) {
    if constexpr (checks_separability) {
      if (const Failure failure = separability_.after_step(run, window)) return failure;
    }
    if constexpr (HooksAccept<Model, State>) {
      if (!has_hooks(run.f.model())) return {};
      ErasedModel f(run.f);
      const auto slope = [&](State& dydt) { f(run.step.last, run.y, dydt); };
      return run.f.model().on_accept(T(run.step.last), run.y, run.step.h, slope);
    }
    return {};
  }

 private:
  ODESTEP_HOST_INLINE void note_restart(const Run& run) {
    if constexpr (projects) {
      restart_.t = run.t;
      restart_.y = run.y;
    }
  }

  MemberIf<projects, RestartPoint<State>> restart_;
  MemberIf<checks_separability, SeparabilityCheck<State>> separability_;
};

}  // namespace odestep::detail
