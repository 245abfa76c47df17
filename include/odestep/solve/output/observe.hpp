// How observers are called.
//
// An observer is callable with (t, y), for each new point of the solution, or with (step), or both.
// It returns nothing or an Action. The library's own can also have:
//
//   Failure prepare(t0, t1)    `solve` is about to run this span
//   Failure check_step(step)   before any observer sees the step; a failure takes the step back
#pragma once

#include <type_traits>

#include "step.hpp"

namespace odestep::detail {

inline constexpr Failure stopped_by_observer{Status::stopped, "an observer stopped the run"};

/// Reaches the members that the library's observers keep private.
struct Hooks {
  template <class Observer, class Run>
  static constexpr bool can_check() {
    return requires(Observer & observer, const Step<Run>& step) { observer.check_step(step); };
  }

  /// For a wrapper of an observer, with its own type of step.
  static auto pass_on(auto& observer, const auto& step) -> decltype(observer.check_step(step)) {
    return observer.check_step(step);
  }

  template <class Observer, class Time>
  static Failure prepare([[maybe_unused]] Observer& observer, [[maybe_unused]] Time t0,
                         [[maybe_unused]] Time t1) {
    if constexpr (requires {
                    { observer.prepare(t0, t1) } -> std::same_as<Failure>;
                  }) {
      return observer.prepare(t0, t1);
    } else {
      return {};
    }
  }

  template <class Observer, class Run>
  static ODESTEP_HOST_INLINE Failure check_step([[maybe_unused]] Observer& observer,
                                                const Step<Run>& step) {
    if constexpr (can_check<Observer, Run>()) {
      if (const Failure failure = observer.check_step(step)) return failure;
    }
    return step.failure();
  }
};

template <class Observer, class Run>
inline constexpr bool looks_inside = std::is_invocable_v<Observer&, const Step<Run>&>;

template <class Observer, class Run>
concept ObserverOf = looks_inside<Observer, Run> ||
    std::is_invocable_v<Observer&, typename Run::Time, const typename Run::State&> ||
    (Hooks::can_check<Observer, Run>());

/// Calls the observer if it takes these arguments. Returns whether it asks to stop.
template <class Observer, class... Arguments>
ODESTEP_HOST_INLINE bool notify([[maybe_unused]] Observer& observer,
                                [[maybe_unused]] const Arguments&... arguments) {
  if constexpr (std::is_invocable_v<Observer&, const Arguments&...>) {
    using Answer = std::invoke_result_t<Observer&, const Arguments&...>;
    static_assert(std::is_void_v<Answer> || std::is_same_v<Answer, Action>,
                  "odestep: an observer returns nothing, or Action::stop or Action::resume");
    if constexpr (std::is_same_v<Answer, Action>) {
      return observer(arguments...) == Action::stop;
    } else {
      observer(arguments...);
    }
  }
  return false;
}

/// Shows every observer the current point, even after one has asked to stop.
ODESTEP_HOST_INLINE Failure observe_point([[maybe_unused]] const auto& run, auto&... observers) {
  bool stop = false;
  ((stop |= notify(observers, run.t, run.y)), ...);
  return stop ? stopped_by_observer : Failure{};
}

/// Shows every observer the step just accepted. After a failure the step has to be taken back.
template <class Run, class... Observers>
ODESTEP_HOST_INLINE Failure observe_step(const Run& run, const Step<Run>& step,
                                         Observers&... observers) {
  bool stop = false;
  // An event can cut a step to less than the clock resolves.
  if (step.t0 != step.t1) {
    Failure failure;
    ((failure = failure ? failure : Hooks::check_step(observers, step)), ...);
    if (failure) return failure;
    ((stop |= notify(observers, step)), ...);
    if (step.failure()) return step.failure();
  }
  const Failure failure = observe_point(run, observers...);
  return stop ? stopped_by_observer : failure;
}

}  // namespace odestep::detail
