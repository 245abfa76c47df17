// Events: something to do, or to note, where a function of the state crosses zero.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../core/status.hpp"
#include "../../model/forms.hpp"

namespace odestep {

/// Which way the function goes as the run proceeds, be that forward or backward in time.
enum class Crossing { falling = -1, either = 0, rising = 1 };

/// One firing of an event.
template <class State>
struct EventRecord {
  detail::FloatOf<State> t = 0;
  State y;                ///< Before the event's action.
  std::size_t index = 0;  ///< The event's place among those of the run, from 0.
  Crossing crossing = Crossing::either;
  Action action = Action::resume;  ///< What the action asked for.
};

namespace detail {

struct OnlyRecord {};

inline constexpr Failure stopped_by_event{Status::stopped, "an event stopped the run"};

/// What an action answered.
struct Reply {
  Failure failure{};
  bool is_impact = false;       ///< That is a bounce, whatever it did to the state.
  bool is_mode_change = false;  ///< It has made the event's function another, which is positive.
  bool is_unlisted = is_mode_change;  ///< The firing is not recorded, unless it stops the run.
};

template <class F, class Answer, class... Arguments>
concept HasSignature = std::is_same_v<F, Answer (*)(Arguments...)> || requires {
  static_cast<Answer (F::*)(Arguments...) const>(&F::operator());
} || requires {
  static_cast<Answer (F::*)(Arguments...)>(&F::operator());
};

template <class F, class Answer, class Time, class... Rest>
concept TakesAfterTime =
    HasSignature<F, Answer, Time, Rest...> || HasSignature<F, Answer, const Time&, Rest...>;

/// An action that changed a copy of the state or of the model would be lost without a sign.
template <class F, class Answer, class Time, class State, class Model>
concept TakesACopy =
    TakesAfterTime<F, Answer, Time, State> || TakesAfterTime<F, Answer, Time, State, Model&> ||
    TakesAfterTime<F, Answer, Time, State, const Model&> ||
    TakesAfterTime<F, Answer, Time, State&, Model> ||
    TakesAfterTime<F, Answer, Time, const State&, Model>;

template <class Function, class Reaction>
struct Event {
  static constexpr bool acts = !std::is_same_v<Reaction, OnlyRecord>;
  static constexpr bool has_callable_action = acts && !std::is_same_v<Reaction, Action>;

  Function function;
  Crossing crossing;
  Reaction reaction;

  auto with_generic_parts() && {
    using Marked = std::conditional_t<has_callable_action, MarkedGeneric<Reaction>, Reaction>;
    auto g = odestep::generic(std::move(function));
    return Event<decltype(g), Marked>{std::move(g), crossing, Marked{std::move(reaction)}};
  }

  template <class Time, class State>
  ODESTEP_HOST_INLINE Time value(Time t, const State& y) {
    return static_cast<Time>(function(t, y));
  }

  template <class Time, class State, class Model>
  Reply act(Time t, State& y, Model& model) {
    if constexpr (std::is_same_v<Reaction, Action>) {
      return reply_to(reaction);
    } else if constexpr (std::is_invocable_v<Reaction&, Time, State&>) {
      return call_action<Model>(t, y);
    } else if constexpr (std::is_invocable_v<Reaction&, Time, State&, Model&>) {
      return call_action<Model>(t, y, model);
    } else {
      static_assert(!acts,
                    "odestep: an event's action is Action::stop, or takes (t, y) or (t, y, model)");
      return {};
    }
  }

 private:
  static Reply reply_to(Action action) {
    return {action == Action::stop ? stopped_by_event : Failure{}};
  }

  template <class Model, class Time, class State>
  Reply call_action(Time t, State& y, auto&... model) {
    using Answer = std::decay_t<decltype(reaction(t, y, model...))>;
    static_assert(
        !TakesACopy<Reaction, Answer, Time, State, Model>,
        "odestep: an event's action takes y and the model as `auto&` to change them, or as "
        "`const auto&` to read them, but not as copies");
    if constexpr (std::is_same_v<Answer, Action>) {
      return reply_to(reaction(t, y, model...));
    } else if constexpr (std::is_same_v<Answer, Reply>) {
      return reaction(t, y, model...);
    } else if constexpr (requires { &Answer::energy_change; }) {
      const auto impact = reaction(t, y, model...);
      return {{impact.status, impact.reason}, true};
    } else {
      static_assert(
          std::is_void_v<Answer>,
          "odestep: an event's action returns nothing, an Action, or what impact() returns");
      reaction(t, y, model...);
      return {};
    }
  }
};

template <class T>
inline constexpr bool is_event = false;
template <class Function, class Reaction>
inline constexpr bool is_event<Event<Function, Reaction>> = true;
template <class T>
inline constexpr bool is_event<std::vector<T>> = is_event<T>;

template <class T>
inline constexpr bool is_generic_event = Generic<decltype(T::function)>;
template <class T>
inline constexpr bool is_generic_event<std::vector<T>> = is_generic_event<T>;

template <class Function, class Time, class State>
concept EventFunctionOn = requires(Function g, Time t, const State& y) {
  { g(t, y) } -> std::convertible_to<Time>;
  requires !std::is_same_v<decltype(g(t, y)), bool>;
};

/// Whether its action is handed the model, and so may change it.
template <class T, class State>
inline constexpr bool reaches_model =
    T::has_callable_action &&
    !std::is_invocable_v<decltype(T::reaction)&, FloatOf<ScalarOf<State>>, State&>;
template <class T, class State>
inline constexpr bool reaches_model<std::vector<T>, State> = reaches_model<T, State>;

/// An event, or a std::vector of them.
template <class T>
concept IsEvent = is_event<std::remove_cvref_t<T>>;

/// Events of any types, numbered from 0 in the order given.
template <class... Events>
class EventList {
 public:
  explicit EventList(Events... events) : groups_(std::move(events)...) {}

  /// Calls body(event, index) for each.
  template <std::size_t Group = 0, class Body>
  ODESTEP_HOST_INLINE void for_each(const Body& body, std::size_t first = 0) {
    if constexpr (Group < sizeof...(Events)) {
      const auto group = as_span(std::get<Group>(groups_));
      for (std::size_t i = 0; i < group.size(); ++i) body(group[i], first + i);
      for_each<Group + 1>(body, first + group.size());
    }
  }

  /// Calls body(event) for one.
  template <std::size_t Group = 0, class Body>
  ODESTEP_HOST_INLINE void visit(std::size_t index, const Body& body) {
    if constexpr (Group < sizeof...(Events)) {
      const auto group = as_span(std::get<Group>(groups_));
      if (index < group.size()) return body(group[index]);
      visit<Group + 1>(index - group.size(), body);
    }
  }

  auto& last_group() { return std::get<sizeof...(Events) - 1>(groups_); }

 private:
  static ODESTEP_HOST_INLINE auto as_span(auto& event) { return std::span(&event, 1); }
  template <class Each>
  static ODESTEP_HOST_INLINE std::span<Each> as_span(std::vector<Each>& events) {
    return events;
  }

  std::tuple<Events...> groups_;
};

}  // namespace detail

/// An event at the zeros of g(t, y). Without an action it is only recorded. The action is
/// `Action::stop`, or a function (t, y) or (t, y, model) that may change y and the model.
template <class Function, class Reaction = detail::OnlyRecord>
detail::Event<Function, Reaction> event(Function g, Crossing crossing = Crossing::either,
                                        Reaction action = {}) {
  return {std::move(g), crossing, std::move(action)};
}

}  // namespace odestep
