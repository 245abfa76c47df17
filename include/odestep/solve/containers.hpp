// `solve` and `Integrator` for a state that is a std::array, a std::vector or an Eigen matrix. They
// run on an Eigen vector, and copy it into a container wherever the user's code is to see it.
#pragma once

#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "../model/container_model.hpp"
#include "error_estimate.hpp"
#include "output/energy_monitor.hpp"
#include "output/samples.hpp"
#include "output/solution.hpp"

namespace odestep {
namespace detail {

/// Callers skip their work if it returns false.
template <class Model, class State>
constexpr bool check_container_model() {
  using Flat = FlatOf<State>;
  constexpr bool takes_container = container_form_of<AsClass<Model>, State> != Form::none;
  constexpr bool fits = [] {
    // Whatever sees a matrix's entries as a vector has lost its shape.
    if constexpr (EigenDense<State>)
      return takes_container && !Projects<Model, Flat>;
    else if constexpr (takes_container)
      return true;
    else
      return form_of<Model, Flat> != Form::none;
  }();
  static_assert(fits,
                "odestep: the model must be f(t, y), returning y's type, or f(t, y, dydt), "
                "returning void, or such a function in second_order, separable, mass_matrix or "
                "dae. For other models, make the state an Eigen vector");
  return fits;
}

/// An event's g(t, y).
template <class Function, class State>
struct ContainerEventFunction {
  static constexpr bool is_fixed = ContainerTraits<State>::size != Dynamic;
  static constexpr bool generic = is_fixed && Generic<Function>;
  Function function;
  State y;

  template <class Time, class T, int N>
  ODESTEP_HOST_INLINE auto operator()(const Time& t, const Vec<T, N>& flat)
      -> std::decay_t<std::invoke_result_t<Function&, const Time&, const Like<State, T>&>> {
    if constexpr (is_fixed) {
      const auto x = reshaped(flat, y);
      return function(t, x);
    } else {
      copy_entries(flat, y);
      return function(t, std::as_const(y));
    }
  }
};

/// An event's action, which is given the user's own model if it asks for one.
template <class Reaction, class State, class Model>
struct ContainerAction {
  using Time = FloatOf<State>;
  Reaction reaction;
  State like;
  State y = like;

  auto operator()(Time t, FlatOf<State>& flat, auto&... model)
      -> std::decay_t<decltype(reaction(t, y, static_cast<Model&>(model)...))> {
    using Answer = decltype((*this)(t, flat, model...));
    constexpr bool takes_copy = TakesACopy<Reaction, Answer, Time, State, Model>;
    static_assert(!takes_copy,
                  "odestep: an event's action takes y and the model by reference, not as copies");
    copy_entries(flat, y);
    if constexpr (std::is_void_v<Answer>) {
      reaction(t, y, static_cast<Model&>(model)...);
      copy_back(flat);
    } else {
      const Answer answer = reaction(t, y, static_cast<Model&>(model)...);
      copy_back(flat);
      return answer;
    }
  }

  void copy_back(FlatOf<State>& flat) {
    if (have_one_shape(y, like)) return copy_entries(y, flat);
    y = like;
    report_wrong_size(flat);
  }
};

template <class Model, class Function, class Reaction, class State>
auto event_for_vectors(const Event<Function, Reaction>& given, const State& like) {
  const ContainerEventFunction<Function, State> g{given.function, like};
  if constexpr (Event<Function, Reaction>::has_callable_action) {
    return event(g, given.crossing,
                 ContainerAction<Reaction, State, AsClass<Model>>{given.reaction, like});
  } else {
    return event(g, given.crossing, given.reaction);
  }
}

template <class Model, class Event, class State>
auto event_for_vectors(const std::vector<Event>& given, const State& like) {
  std::vector<decltype(event_for_vectors<Model>(given[0], like))> events;
  events.reserve(given.size());
  for (const Event& each : given) events.push_back(event_for_vectors<Model>(each, like));
  return events;
}

/// The containers in which observers are shown a run.
template <class State>
struct Views {
  State y;
  State y0 = y;
  FlatOf<State> flat = flattened(y);
};

/// As `Step`.
template <class FlatStep, class StateType>
class ContainerStep {
  const FlatStep& step_;
  Views<StateType>& views_;

 public:
  using State = StateType;
  using Time = typename FlatStep::Time;

  ContainerStep(const FlatStep& step, Views<State>& views) : step_(step), views_(views) {
    copy_entries(step.y0, views.y0);
    copy_entries(step.y1, views.y);
  }

  const Time t0 = step_.t0;
  const Time t1 = step_.t1;
  const State& y0 = views_.y0;
  const State& y1 = views_.y;

  State at(Time t) const {
    State y = y0;
    at(t, y);
    return y;
  }

  void at(Time t, State& y) const {
    if (!have_one_shape(y, y0)) y = y0;
    step_.at(t, views_.flat);
    copy_entries(views_.flat, y);
  }

  // For the library's own observers.
  const auto& dense() const { return step_.dense(); }
  bool after_pause() const { return step_.after_pause(); }
};

template <class Observer, class State>
struct ContainerObserver {
  using Time = FloatOf<State>;
  Observer& observer;
  Views<State>& views;

  template <class Wrapped = Observer>
  auto operator()(Time t, const FlatOf<State>& y)
      -> std::invoke_result_t<Wrapped&, Time, const State&> {
    copy_entries(y, views.y);
    return observer(t, std::as_const(views.y));
  }

  template <class FlatStep>
  auto operator()(const FlatStep& step)
      -> std::invoke_result_t<Observer&, const ContainerStep<FlatStep, State>&> {
    const ContainerStep<FlatStep, State> shown(step, views);
    return observer(shown);
  }

  Failure prepare(Time t0, Time t1) { return Hooks::prepare(observer, t0, t1); }

  template <class FlatStep>
  auto check_step(const FlatStep& step)
      -> decltype(Hooks::pass_on(observer, std::declval<ContainerStep<FlatStep, State>>())) {
    return Hooks::pass_on(observer, ContainerStep<FlatStep, State>(step, views));
  }
};

/// Whether an observer is given the run's Eigen vectors.
template <class Observer>
inline constexpr bool observes_vectors = std::is_same_v<Observer, EnergyMonitor<>>;
template <class T>
inline constexpr bool observes_vectors<Samples<T>> = !Container<T>;
template <class T>
inline constexpr bool observes_vectors<Solution<T>> = !Container<T>;

/// An event or an observer.
template <class Model, class Extra, class State>
decltype(auto) extra_for_vectors(Extra& extra, Views<State>& views) {
  if constexpr (IsEvent<Extra>) {
    return event_for_vectors<Model>(extra, views.y);
  } else if constexpr (observes_vectors<Extra>) {
    return extra;
  } else {
    return ContainerObserver<Extra, State>{extra, views};
  }
}

template <class State>
void copy_record(const EventRecord<FlatOf<State>>& from, EventRecord<State>& to) {
  to.t = from.t;
  copy_entries(from.y, to.y);
  to.index = from.index;
  to.crossing = from.crossing;
  to.action = from.action;
}

template <class State>
Result<State> reshaped_result(const Result<FlatOf<State>>& run, const State& like) {
  Result<State> result{{run.status, run.reason, run.t}, reshaped(run.y, like), run.stats};
  result.mode_changes = run.mode_changes;
  result.events.resize(run.events.size(), {.y = like});
  for (std::size_t i = 0; i < run.events.size(); ++i) copy_record(run.events[i], result.events[i]);
  return result;
}

}  // namespace detail

/// `solve`, for a state that is a std::array, a std::vector or an Eigen matrix. The model, the
/// events, the observers and the result have the same type of state.
template <class Model, detail::Container Start, class Method = detail::DefaultMethod,
          class... Extras>
Result<detail::PlainOf<Start>> solve(Model model, detail::SpanFor<Start> span, const Start& y0,
                                     const Method& method = {}, const Options& options = {},
                                     Extras&&... extras) {
  using namespace detail;
  if constexpr (check_container_model<Model, PlainOf<Start>>()) {
    Views<PlainOf<Start>> views{y0};
    const auto run =
        odestep::solve(for_vectors(std::move(model), views.y), span, flattened(views.y), method,
                       options, extra_for_vectors<Model>(extras, views)...);
    return reshaped_result(run, views.y);
  } else {
    return {};
  }
}

/// `solve_with_error_estimate`, for such a state. The estimate has its shape.
template <class Model, detail::Container Start, class Method = detail::DefaultMethod,
          class... Extras>
EstimatedResult<detail::PlainOf<Start>> solve_with_error_estimate(
    const Model& model, detail::SpanFor<Start> span, const Start& y0, const Method& method = {},
    const Options& options = {}, Extras&&... extras) {
  using namespace detail;
  if constexpr (check_container_model<std::decay_t<Model>, PlainOf<Start>>()) {
    Views<PlainOf<Start>> views{y0};
    const auto run = odestep::solve_with_error_estimate(
        for_vectors(model, views.y), span, flattened(views.y), method, options,
        extra_for_vectors<std::decay_t<Model>>(extras, views)...);
    return {reshaped_result(run, views.y), reshaped(run.error_estimate, views.y),
            run.t_error_estimate};
  } else {
    return {};
  }
}

/// An Integrator whose state is a std::array, a std::vector or an Eigen matrix.
template <class Model, detail::Container State, class Method, class... Events>
class Integrator<Model, State, Method, Events...> {
  static_assert(detail::check_container_model<Model, State>());
  static_assert(
      (detail::IsEvent<Events> && ...),
      "odestep: an Integrator takes events in its constructor, and observers in each call");
  using Flat =
      Integrator<decltype(detail::for_vectors(std::declval<Model>(), std::declval<State>())),
                 detail::FlatOf<State>, Method,
                 decltype(detail::event_for_vectors<Model>(std::declval<Events>(),
                                                           std::declval<State>()))...>;

 public:
  using Time = typename Flat::Time;

  /// Starts at time t0 in the state y0, with the default options.
  Integrator(Model equations, detail::RealNumber auto t0, const State& y0,
             const Method& method = {})
      : Integrator(std::move(equations), t0, y0, method, Options{}) {}

  /// The same with options, and after them any events.
  Integrator(Model equations, detail::RealNumber auto t0, const State& y0, const Method& method,
             const Options& options, const Events&... triggers)
      : views_{y0},
        flat_(detail::for_vectors(std::move(equations), y0), t0, views_.flat, method, options,
              detail::event_for_vectors<Model>(triggers, y0)...),
        records_(sizeof...(Events) > 0 ? 16 : 0, {.y = y0}) {}

  /// Steps until the time is exactly t, forward or backward.
  Outcome<Time> advance_to(detail::RealNumber auto t, auto&&... observers) {
    return finish(flat_.advance_to(t, detail::extra_for_vectors<Model>(observers, views_)...));
  }

  /// As `advance_to`, on the promise that the model and the events have not changed.
  Outcome<Time> resume_to(detail::RealNumber auto t, auto&&... observers) {
    return finish(flat_.resume_to(t, detail::extra_for_vectors<Model>(observers, views_)...));
  }

  /// Takes one step forward in time.
  Outcome<Time> step(auto&&... observers) {
    return finish(flat_.step(detail::extra_for_vectors<Model>(observers, views_)...));
  }

  /// Makes the state jump. After one of another shape, calls fail until a fitting one is set.
  void set_state(const State& y) {
    if (!detail::have_one_shape(y, views_.y)) return flat_.set_state(views_.flat.head(0));
    detail::copy_entries(y, views_.flat);
    detail::copy_entries(y, views_.y);
    flat_.set_state(views_.flat);
  }

  /// The time reached; after a failure, the last good one.
  Time t() const { return flat_.t(); }
  /// The state at `t()`.
  const State& y() const { return views_.y; }

  /// The integrator's own copy of the model.
  detail::AsClass<Model>& model() { return flat_.model(); }
  /// The same, to read.
  const detail::AsClass<Model>& model() const { return flat_.model(); }

  /// The events that fired during the last call, in order. Room for 16 is reserved.
  std::span<const EventRecord<State>> events() const {
    return {records_.data(), flat_.events().size()};
  }

  /// The impacts and changes of mode of the model's contacts during the last call, in order.
  std::span<const ModeChange> mode_changes() const { return flat_.mode_changes(); }

  /// Totals since construction.
  Stats stats() const { return flat_.stats(); }

 private:
  Outcome<Time> finish(const Outcome<Time>& outcome) {
    detail::copy_entries(flat_.y(), views_.y);
    const auto fired = flat_.events();
    if (fired.size() > records_.size()) records_.resize(fired.size(), {.y = views_.y});
    for (std::size_t i = 0; i < fired.size(); ++i) detail::copy_record(fired[i], records_[i]);
    return outcome;
  }

  detail::Views<State> views_;
  Flat flat_;
  std::vector<EventRecord<State>> records_;
};

template <class Model, class Time, detail::Container Start, class Method = detail::DefaultMethod>
Integrator(Model, Time, const Start&, const Method& = {}, const Options& = {})
    -> Integrator<Model, detail::PlainOf<Start>, Method>;

template <class Model, class Time, detail::Container Start, class Method = detail::DefaultMethod,
          class Event, class... More>
Integrator(Model, Time, const Start&, const Method&, const Options&, Event, More...)
    -> Integrator<Model, detail::PlainOf<Start>, Method, Event, More...>;

/// The energy of a model that has `energy(q, v)` or `energy(t, q, v)`, for such a state.
template <class Model, detail::Container State>
auto energy(const Model& model, const detail::FloatOf<State>& t, const State& y) {
  const detail::PlainOf<State>& plain = y;
  return odestep::energy(detail::for_vectors(model, plain), t, detail::flattened(plain));
}

/// The same at t = 0.
template <class Model, detail::Container State>
auto energy(const Model& model, const State& y) {
  return odestep::energy(model, 0, y);
}

}  // namespace odestep
