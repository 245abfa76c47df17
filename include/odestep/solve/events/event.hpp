// Events: something to do, or to note, where a function of the state crosses zero.
#pragma once

#include <cstddef>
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
  detail::FloatOf<detail::ScalarOf<State>> t = 0;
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
  bool is_impact = false;  ///< Then its zero is a wall, whatever it did to the state.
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
    using Marked = decltype(odestep::generic(std::move(function)));
    if constexpr (has_callable_action) {
      return Event<Marked, MarkedGeneric<Reaction>>{
          odestep::generic(std::move(function)), crossing, {std::move(reaction)}};
    } else {
      return Event<Marked, Reaction>{odestep::generic(std::move(function)), crossing, reaction};
    }
  }

  template <class Time, class State>
  ODESTEP_HOST_INLINE Time value(Time t, const State& y) {
    return static_cast<Time>(function(t, y));
  }

  template <class Time, class State, class Model>
  Reply act([[maybe_unused]] Time t, [[maybe_unused]] State& y, [[maybe_unused]] Model& model) {
    if constexpr (!acts) {
      return {};
    } else if constexpr (std::is_same_v<Reaction, Action>) {
      return understand([&] { return reaction; });
    } else if constexpr (std::is_invocable_v<Reaction&, Time, State&>) {
      return understand_action<Time, State, Model>([&] { return reaction(t, y); });
    } else {
      constexpr bool valid = std::is_invocable_v<Reaction&, Time, State&, Model&>;
      static_assert(valid,
                    "odestep: an event's action is Action::stop, or takes (t, y) or (t, y, model)");
      if constexpr (valid)
        return understand_action<Time, State, Model>([&] { return reaction(t, y, model); });
    }
  }

 private:
  template <class Time, class State, class Model, class Call>
  static Reply understand_action(const Call& call) {
    static_assert(
        !TakesACopy<Reaction, decltype(call()), Time, State, Model>,
        "odestep: an event's action takes y and the model as `auto&` to change them, or as "
        "`const auto&` to read them, but not as copies");
    return understand(call);
  }

  template <class Call>
  static Reply understand(const Call& call) {
    using Answer = decltype(call());
    if constexpr (std::is_void_v<Answer>) {
      call();
      return {};
    } else if constexpr (std::is_same_v<Answer, Action>) {
      return {call() == Action::stop ? stopped_by_event : Failure{}};
    } else {
      constexpr bool is_impact = requires(Answer answer) { answer.energy_change; };
      static_assert(
          is_impact,
          "odestep: an event's action returns nothing, an Action, or what impact() returns");
      if constexpr (is_impact) {
        const auto answer = call();
        return {{answer.status, answer.reason}, true};
      }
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
inline constexpr bool is_generic_event = false;
template <class Function, class Reaction>
inline constexpr bool is_generic_event<Event<Function, Reaction>> = Generic<Function>;
template <class T>
inline constexpr bool is_generic_event<std::vector<T>> = is_generic_event<T>;

/// Whether its action is handed the model, and so may change it.
template <class T, class State>
inline constexpr bool reaches_model = false;
template <class Function, class Reaction, class State>
inline constexpr bool reaches_model<Event<Function, Reaction>, State> =
    Event<Function, Reaction>::has_callable_action &&
    !std::is_invocable_v<Reaction&, FloatOf<ScalarOf<State>>, State&>;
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
  template <class Body>
  ODESTEP_HOST_INLINE void for_each(const Body& body) {
    std::size_t index = 0;
    for_each_group([&](auto* first, std::size_t count) ODESTEP_INLINE_LAMBDA {
      for (std::size_t i = 0; i < count; ++i) body(first[i], index++);
    });
  }

  /// Calls body(event) for one.
  template <class Body>
  ODESTEP_HOST_INLINE void visit(std::size_t index, const Body& body) {
    // An index that has been passed wraps round, and then fits no group.
    for_each_group([&](auto* first, std::size_t count) ODESTEP_INLINE_LAMBDA {
      if (index < count) body(first[index]);
      index -= count;
    });
  }

 private:
  template <class Body>
  ODESTEP_HOST_INLINE void for_each_group(const Body& body) {
    const auto as_array = [&](auto& group) ODESTEP_INLINE_LAMBDA {
      if constexpr (requires { group.data(); }) {
        body(group.data(), group.size());
      } else {
        body(&group, 1);
      }
    };
    [&]<std::size_t... I>(std::index_sequence<I...>) ODESTEP_INLINE_LAMBDA {
      (as_array(std::get<I>(groups_)), ...);
    }
    (std::index_sequence_for<Events...>{});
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
