// A run that can be advanced, changed and advanced again. `solve` and ensembles are built on it.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include "../core/mode_change.hpp"
#include "../equations/bounds_check.hpp"
#include "../methods/automatic.hpp"
#include "control/checked_control.hpp"
#include "control/halving_control.hpp"
#include "control/supervised_control.hpp"
#include "driver.hpp"
#include "events/event.hpp"
#include "events/event_handler.hpp"
#include "events/own_events.hpp"
#include "model_hooks.hpp"
#include "output/observe.hpp"
#include "run_view.hpp"
#include "usage.hpp"

namespace odestep {
namespace detail {

using DefaultMethod = Automatic;

inline constexpr Failure state_not_finite =
    refuse("the state has a component that is NaN or infinite");

inline constexpr const char* friction_not_unique =
    "the run reached its end, but its answer is not unique: rigid friction let a contact either "
    "slide on or lift off, and it has lifted off";

inline constexpr Failure own_events_not_followed = refuse(
    "a model with events of its own needs a state of real numbers, and within a run can only be "
    "replaced by one with the same events");

template <class Method, class Run, class State = typename Run::State>
auto choose_control() {
  if constexpr (is_adaptive<Method>) {
    return std::type_identity<
        SupervisedControl<State, typename AdaptiveControlOf<Method, Run>::Type>>{};
  } else {
    constexpr bool is_one_run = std::is_same_v<RealOf<ScalarOf<State>>, typename Run::Time>;
    return std::type_identity<CheckedControl<Run, is_one_run>>{};
  }
}

/// What only the library tells an Integrator.
struct Internals {
  /// It is about to go from where it stands to `end`, and must see all wide features on the way,
  /// unless its model is smooth, or stands in for one that is.
  template <class Integrator>
  static void set_span(Integrator& integrator, const auto& end, bool is_smooth = false) {
    integrator.set_span(static_cast<typename Integrator::Time>(end), is_smooth);
  }

  /// For an observer: whether an event or a switch has ended the step that it is shown.
  static bool is_interrupted(const auto& integrator) { return integrator.interrupted(); }

  /// Whether the observers, although they take steps, will read only their ends.
  static void set_observers_read_ends(auto& integrator, bool only_ends) {
    integrator.observers_read_ends_ = only_ends;
  }

  /// Before its first call: the first `count` components get floors in place of the given atol.
  static void set_floored(auto& integrator, Index count) {
    integrator.settings_.floored = count;
    integrator.control_ = {integrator.y().size(), integrator.settings_};
  }

  /// Raises component i's floor for the next few steps, if the method has floors.
  template <class Integrator>
  static void raise_floor(Integrator& integrator, Index i, typename Integrator::Time floor) {
    if constexpr (requires { integrator.control_.floors; }) {
      auto& onset = integrator.control_.floors.onset;
      if (i < onset.size()) onset[i] = max(onset[i], floor);
    }
  }
};

template <class Model, class State, class Method, class... Events>
class MemberRun;
template <class Run>
class SwitchHandler;

}  // namespace detail

/// A run that can be advanced, changed and advanced again.
/// Allocates in its constructor, and after that only to record more than 16 events in one call,
/// or for stiff steps of a large or dynamic size.
/// `advance_to` and `step` evaluate the model afresh, so its parameters may change between calls by
/// any means.
template <class Model, class State, class Method = detail::DefaultMethod, class... Events>
class Integrator {
  static_assert(
      (detail::IsEvent<Events> && ...),
      "odestep: an Integrator takes events in its constructor, and observers in each call");
  static_assert(detail::check_usage<Model, State, Method>() &&
                (detail::check_event<State, Events>() && ...));
  using Run = detail::Run<Model, State, Method>;
  using Failure = detail::Failure;
  using Hooks = detail::ModelHooks<Model, State, Method>;
  static constexpr bool is_compiled = detail::HasKernels<Model, typename Run::Time> &&
                                      std::is_same_v<detail::ScalarOf<State>, double>;
  static constexpr bool has_knots = detail::HasKnots<Model>;
  static constexpr bool takes_own_events =
      detail::HasOwnEvents<Model> && std::is_same_v<detail::ScalarOf<State>, typename Run::Time>;
  static constexpr bool has_events = sizeof...(Events) > 0 || takes_own_events;
  using View = detail::ViewOfRun<Run>;
  using EventHandler =
      detail::MemberIf<has_events,
                       detail::WithOwnEvents<Model, detail::EventHandler, View, Events...>>;

 public:
  using Time = typename Run::Time;

  /// Starts at time t0 in the state y0, with the default options.
  template <detail::EigenVector Start>
  Integrator(Model equations, detail::RealNumber auto t0, const Start& y0,
             const Method& method = {})
      : Integrator(std::move(equations), t0, y0, method, Options{}) {}

  /// The same with options, and after them any events.
  template <detail::EigenVector Start>
  Integrator(Model equations, detail::RealNumber auto t0, const Start& y0, const Method& method,
             const Options& options, Events... triggers)
      : run_(std::move(equations), static_cast<Time>(t0), State(y0.matrix()), method),
        settings_(options, run_.y.size(), method),
        control_(run_.y.size(), settings_),
        events_(detail::with_own_events<EventHandler>(Hooks::joined(model()), run_.y.size(), run_.t,
                                                      std::move(triggers)...)),
        switches_(run_.y.size()),
        hooks_(run_.y.size()) {
    if constexpr (Run::implicit) {
      run_.f.equations().set_tolerances(settings_.scale);
      run_.f.equations().is_projected = Hooks::projects && detail::has_hooks(model());
      if constexpr (detail::may_be_large<State>)
        run_.f.equations().large.krylov.wish = options.linear_solver;
    }
  }

  /// Steps until the time is exactly t, forward or backward.
  template <class... Observers>
  Outcome<Time> advance_to(detail::RealNumber auto t, Observers&&... observers) {
    return finish(advance(static_cast<Time>(t), false, observers...));
  }

  /// As `advance_to`, on the promise that the model and the events have not changed since the last
  /// call. A run that was stopped takes the steps of an unbroken one, and its `max_steps` counts
  /// on.
  template <class... Observers>
  Outcome<Time> resume_to(detail::RealNumber auto t, Observers&&... observers) {
    const auto end = static_cast<Time>(t);
    const bool smooth = is_warm_ && (end - run_.t) * run_.step.h > 0;
    const std::int64_t limit = run_.attempt_limit;
    if (const Failure failure = open(end, observers...)) return finish(failure);
    if (was_stopped_) run_.attempt_limit = limit;
    return finish(proceed<true>(end, false, smooth, observers...));
  }

  /// Takes one step forward in time.
  template <class... Observers>
  Outcome<Time> step(Observers&&... observers) {
    if (std::is_same_v<Method, Rk4m> && settings_.step == 0) {
      return finish(
          detail::refuse("to take single steps, Rk4m needs the option step as its frame"));
    }
    return finish(advance(std::numeric_limits<Time>::max(), true, observers...));
  }

  /// Makes the state jump. After one of another size, calls fail until a fitting one is set.
  template <detail::EigenVector Vector>
  void set_state(const Vector& y) {
    state_fits_ = y.size() == run_.y.size();
    if (!state_fits_) return;
    // By way of a copy, since y may be an expression on the present state.
    run_.other.noalias() = y.matrix().template cast<detail::ScalarOf<State>>();
    detail::exchange(run_.y, run_.other);
    control_.forget();
    if constexpr (has_events) events_.forget();
    if constexpr (is_compiled) run_.f.evaluator().compiled.modes.release();
    point_is_new_ = true;
    is_warm_ = false;
  }

  /// The time reached; after a failure, the last good one.
  Time t() const { return run_.t; }
  /// The state at `t()`.
  const State& y() const { return run_.y; }

  /// The integrator's own copy of the model.
  Model& model() { return run_.f.model(); }
  /// The same, to read.
  const Model& model() const { return run_.f.model(); }

  /// The events that fired during the last call, in order. Room for 16 is reserved.
  std::span<const EventRecord<State>> events() const {
    if constexpr (has_events) {
      return events_.records();
    } else {
      return {};
    }
  }

  /// The impacts and changes of mode of the model's contacts during the last call, in order.
  std::span<const ModeChange> mode_changes() const {
    if constexpr (detail::HasModes<Model>) return model().mode_changes();
    return {};
  }

  /// Totals since construction.
  Stats stats() const {
    Stats totals{run_.steps, run_.rejected, run_.f.evaluations()};
    if constexpr (Run::implicit) run_.f.equations().report(totals);
    return totals;
  }

 private:
  friend class detail::MemberRun<Model, State, Method, Events...>;
  friend struct detail::Internals;

  void set_span(Time end, bool is_smooth = false) {
    settings_.set_span(run_.t, end, is_smooth || detail::Smooth<Model>);
    if constexpr (has_events) events_.set_window(settings_.window);
  }

  bool follows_own_events() {
    if constexpr (takes_own_events) return detail::point_at(model(), events_.last_group());
    return !detail::has_own_events(model());
  }

  Failure check_input(Time end) {
    using namespace detail;
    Hooks::joined(model());
    if (const Failure failure = run_.f.prepare()) return failure;
    if (settings_.refusal) return settings_.refusal;
    if (!follows_own_events()) return own_events_not_followed;
    if (!state_fits_) return refuse("set_state was given a state of another size");
    if (!isfinite(run_.t) || !isfinite(end)) return refuse("the start or end time is not finite");
    if (!any_lane(all_finite(run_.y))) return state_not_finite;
    if constexpr (HasMemory<Model>) {
      if (const Failure failure = Hooks::check_memory(run_, end)) return failure;
    }
    if constexpr (has_checked_bounds<State>) {
      if (run_.f.evaluations() == 0 && run_.t != end) {
        const Time t = next_interval(end).first;
        if (model_overruns(model(), t, run_.y)) return state_too_short;
        if constexpr (has_events) {
          if (events_.overruns(t, run_.y)) return state_too_short;
        }
      }
    }
    return {};
  }

  template <class... Observers>
  Failure advance(Time end, bool one_step, Observers&... observers) {
    if (const Failure failure = open(end, observers...)) return failure;
    return proceed<false>(end, one_step, false, observers...);
  }

  /// What a call does once, before its first step.
  template <class... Observers>
  ODESTEP_HOST_INLINE Failure open(Time end, Observers&... observers) {
    using namespace detail;
    static_assert(!(IsEvent<Observers> || ...),
                  "odestep: an Integrator takes its events in its constructor, after the options");
    static_assert(((ObserverOf<Observers, Run> || IsEvent<Observers>)&&...),
                  "odestep: an observer is called as (t, y) or as (step), with const arguments");
    is_warm_ = false;
    steps_at_open_ = run_.steps;
    if constexpr (has_events) events_.clear_records();
    if constexpr (HasModes<Model>) model().mode_changes().clear();
    if (const Failure failure = check_input(end)) return failure;
    if constexpr (Run::implicit)
      run_.f.equations().needs_dense_output =
          watches_events() || has_switches() ||
          (!observers_read_ends_ && (looks_inside<Observers, Run> || ...));
    if (point_is_new_) {
      if (run_.t != end) {
        if (const Failure failure = make_consistent(end)) return failure;
      }
      if (const Failure failure = hooks_.on_start(run_)) return failure;
      point_is_new_ = false;
      if (const Failure failure = observe_point(run_, observers...)) return failure;
    }
    run_.attempt_limit = run_.steps + run_.rejected + settings_.max_steps;
    return {};
  }

  /// With `smooth`, the stepper goes on from its last step.
  template <bool MayResume, class... Observers>
  Failure proceed(Time end, bool one_step, bool smooth, Observers&... observers) {
    using namespace detail;
    run_.is_watched = one_step || sizeof...(Observers) > 0 || watches_events() ||
                      Hooks::sees_steps(model()) || has_switches();
    while (run_.t != end) {
      Failure failure = begin<MayResume>(end, smooth);
      if (failure) return failure;
      bool is_first = true;
      const std::int64_t steps = run_.steps;
      failure = take_steps(run_, control_, settings_, [&]() ODESTEP_INLINE_LAMBDA {
        const Failure verdict = on_accept(is_first, false, observers...);
        is_first = false;
        return Next{verdict, one_step || interrupted()};
      });
      if (failure || (one_step && run_.steps > steps)) return failure;
      smooth = run_.interval.kink && !interrupted();
    }
    return {};
  }

  detail::Interval<Time> next_interval(Time end) const {
    detail::Interval<Time> interval = settings_.interval(run_.t, end);
    if constexpr (has_knots) detail::stop_at_knot(interval, run_.t, model().knots());
    return interval;
  }

  ODESTEP_HOST_INLINE Failure make_consistent(Time end) {
    if constexpr (detail::MayBeSingular<typename Run::F>) {
      const detail::Interval<Time> interval = next_interval(end);
      return run_.f.make_consistent(interval.first, interval.last, run_.y);
    }
    return {};
  }

  template <bool MayResume>
  ODESTEP_HOST_INLINE Failure begin(Time end, bool smooth) {
    run_.interval = next_interval(end);
    if constexpr (MayResume || has_knots) {
      if (smooth) {
        run_.stepper.resume(run_.f, run_.interval.first, run_.y);
        control_.begin(run_, settings_);
        return {};
      }
    }
    // Equations without mass need the modes, and the modes a state that has had its hooks.
    const bool settles_last = detail::HooksRestart<Model, State> && detail::has_hooks(model());
    if (const Failure failure = settles_last ? Failure{} : settle_switches()) return failure;
    if (const Failure failure = make_consistent(end)) return failure;
    if (const Failure failure = hooks_.on_restart(run_)) return failure;
    if (const Failure failure = settles_last ? settle_switches() : Failure{}) return failure;
    if (const Failure failure = detail::restart(run_, control_, settings_)) return failure;
    allow_rounding();
    if constexpr (is_compiled && is_adaptive<Method>)
      switches_.review_first_step(run_.t, control_.next_size());
    if (const Failure failure = hooks_.check_start(run_)) return failure;
    if constexpr (has_events) return events_.synchronise(detail::view_of(run_));
    return {};
  }

  /// Puts the step just accepted before the model's hooks, its switches, the events and the
  /// observers.
  template <class... Observers>
  ODESTEP_HOST_INLINE Failure on_accept(bool first, bool fitted, Observers&... observers) {
    using namespace detail;
    Failure failure = hooks_.project(run_);
    if (failure) [[unlikely]] {
      run_.undo_step();
      return failure;
    }
    [[maybe_unused]] auto&& view = view_of(run_);
    if constexpr (is_compiled) {
      if (has_switches()) {
        failure = switches_.locate(view, step_of(run_, view, first, fitted), settings_.window);
        fitted = true;
        if (switches_.interrupted()) control_.forget();
        if (failure || switches_.takes_back()) {
          run_.undo_step();
          return failure;
        }
      }
    }
    if constexpr (has_events) {
      if (watches_events()) {
        failure = events_.locate(view, step_of(run_, view, first, fitted), onset_floors());
        fitted = true;
      }
    }
    if (!failure && !interrupted()) {
      failure = hooks_.on_accept(run_, settings_.window);
      allow_rounding();
    }
    if constexpr (sizeof...(Observers) > 0) {
      if (!failure) failure = observe_step(run_, Step<Run>(run_, first, fitted), observers...);
    }
    if (failure.is_error()) [[unlikely]] {
      run_.undo_step();
      if constexpr (has_events) events_.undo();
      return failure;
    }
    if constexpr (HasMemory<Model>) model().commit(run_.y);
    if constexpr (has_events) {
      bool jumped = false;
      if (const Failure verdict = events_.conclude(view, jumped)) failure = verdict;
      if (events_.interrupted()) control_.forget();
      if (jumped && observe_point(run_, observers...) && !failure) failure = stopped_by_observer;
    }
    return failure;
  }

  /// Contacts mix the velocities, so that one which should be zero has the others' rounding.
  ODESTEP_HOST_INLINE void allow_rounding() {
    if constexpr (detail::HasModes<Model> && is_adaptive<Method> && takes_own_events) {
      if (settings_.floored == 0 || !detail::has_hooks(model())) return;
      model().list_rounding(run_.y, [&](Index i, double size) {
        detail::Internals::raise_floor(*this, i, static_cast<Time>(size));
      });
      control_.apply_floors(run_, settings_);
    }
  }

  ODESTEP_HOST_INLINE const Vec<Time, detail::size_of<State>>* onset_floors() const {
    if constexpr (is_adaptive<Method>) {
      if (settings_.floored == run_.y.size()) return &control_.floors.onset;
    }
    return nullptr;
  }

  ODESTEP_HOST_INLINE bool watches_events() const {
    if constexpr (takes_own_events) return !events_.empty();
    return has_events;
  }

  ODESTEP_HOST_INLINE bool has_switches() const {
    if constexpr (is_compiled) return !model().compiled()->switches.empty();
    return false;
  }

  ODESTEP_HOST_INLINE Failure settle_switches() {
    if constexpr (is_compiled) {
      auto&& view = detail::view_of(run_);
      if (has_switches()) return switches_.settle(view, settings_);
    }
    return {};
  }

  ODESTEP_HOST_INLINE bool interrupted() const {
    if constexpr (is_compiled) {
      if (switches_.interrupted()) return true;
    }
    if constexpr (has_events) return events_.interrupted();
    return false;
  }

  Outcome<Time> finish(Failure failure) {
    for (const ModeChange& change : mode_changes()) {
      if (!failure && !change.is_unique) failure.reason = detail::friction_not_unique;
    }
    const Outcome<Time> outcome{failure.status, failure.reason, run_.t};
    if (!outcome.ok()) control_.forget();
    was_stopped_ = failure.status == Status::stopped && run_.attempt_limit > 0;
    // A step that ends on a jump of the model evaluates it a rounding earlier.
    is_warm_ =
        outcome.ok() && run_.steps > steps_at_open_ && !interrupted() && run_.step.last == run_.t;
    return outcome;
  }

  Run run_;
  detail::Settings<State> settings_;
  typename decltype(detail::choose_control<Method, Run>())::type control_;
  EventHandler events_;
  detail::MemberIf<is_compiled, detail::SwitchHandler<View>> switches_;
  Hooks hooks_;
  bool point_is_new_ = true;
  bool state_fits_ = true;
  bool was_stopped_ = false;
  bool observers_read_ends_ = false;
  bool is_warm_ = false;  ///< Whether the stepper could go on from its last step.
  std::int64_t steps_at_open_ = 0;
};

template <class Model, class Time, class Start, class Method = detail::DefaultMethod>
Integrator(Model, Time, const Start&, const Method& = {}, const Options& = {})
    -> Integrator<Model, detail::VecOf<Start>, Method>;

template <class Model, class Time, class Start, class Method = detail::DefaultMethod, class Event,
          class... More>
Integrator(Model, Time, const Start&, const Method&, const Options&, Event, More...)
    -> Integrator<Model, detail::VecOf<Start>, Method, Event, More...>;

}  // namespace odestep
