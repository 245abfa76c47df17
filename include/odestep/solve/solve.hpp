// One run in one call.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include "integrator.hpp"

namespace odestep {

/// How a run ended, with its last good state.
template <class State>
struct [[nodiscard]] Result : Outcome<detail::FloatOf<State>> {
  State y;  ///< The state at `t`.
  Stats stats;
  std::vector<EventRecord<State>> events{};  ///< Each firing of an event, in order.
  std::vector<ModeChange> mode_changes{};    ///< Each impact and change of mode of a contact.

  /// Whether the event at this place among the run's events, from 0, asked to stop it.
  bool stopped_by(std::size_t index) const {
    for (auto record = events.rbegin(); this->ok() && record != events.rend(); ++record) {
      if (record->index == index && record->action == Action::stop) return true;
    }
    return false;
  }
};

namespace detail {

/// The result of a run that never began.
template <class State>
Result<State> not_run(Failure failure, long double t0, const State& y0) {
  return {{failure.status, failure.reason, static_cast<FloatOf<ScalarOf<State>>>(t0)}, y0, {}};
}

/// A tuple of references to those of the arguments that are events, or to those that are not.
template <bool WantEvents, class... Extras>
auto pick(Extras&... extras) {
  [[maybe_unused]] const auto keep = [](auto& extra) {
    if constexpr (IsEvent<decltype(extra)> == WantEvents) {
      return std::tie(extra);
    } else {
      return std::tuple<>{};
    }
  };
  return std::tuple_cat(keep(extras)...);
}

template <class State, class Integrator>
Result<State> result_of(const Integrator& integrator,
                        const Outcome<typename Integrator::Time>& outcome) {
  const auto events = integrator.events();
  Result<State> result{outcome, integrator.y(), integrator.stats(), {events.begin(), events.end()}};
  if constexpr (HasModes<std::decay_t<decltype(integrator.model())>>)
    result.mode_changes = integrator.model().mode_changes();
  return result;
}

template <class State, class Integrator, class... Observers>
Result<State> run_to_end(Integrator& integrator, const auto& end, Observers&... observers) {
  using Time = typename Integrator::Time;
  const Time t0 = integrator.t();
  const auto t1 = static_cast<Time>(end);
  Internals::set_span(integrator, t1);
  Failure failure;
  static_cast<void>((... || static_cast<bool>(failure = Hooks::prepare(observers, t0, t1))));
  const auto outcome = failure ? Outcome<Time>{failure.status, failure.reason, t0}
                               : integrator.advance_to(t1, observers...);
  return result_of<State>(integrator, outcome);
}

}  // namespace detail

/// Integrates a copy of the model over the span, from the state y0. Events and observers follow the
/// options, in any order.
template <class Model, detail::EigenVector Start, class Method = detail::DefaultMethod,
          class... Extras>
Result<detail::VecOf<Start>> solve(Model model, detail::SpanFor<Start> span, const Start& y0,
                                   const Method& method = {}, const Options& options = {},
                                   Extras&&... extras) {
  using State = detail::VecOf<Start>;
  if constexpr (detail::check_usage<Model, State, Method>() &&
                (detail::check_event<State, std::remove_cvref_t<Extras>>() && ...)) {
    const auto with_events = [&]<class... Events>(const Events&... events) {
      Integrator<Model, State, Method, Events...> integrator(std::move(model), span.t0, y0, method,
                                                             options, events...);
      const auto with_observers = [&](auto&... observers) {
        return detail::run_to_end<State>(integrator, span.t1, observers...);
      };
      return std::apply(with_observers, detail::pick<false>(extras...));
    };
    return std::apply(with_events, detail::pick<true>(extras...));
  } else {
    return {};
  }
}

}  // namespace odestep
