// The events that a model brings with it, as in model/hooks.hpp. They follow the user's.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../model/hooks.hpp"
#include "event.hpp"

namespace odestep::detail {

template <class Model>
struct OwnEventFunction {
  static constexpr bool generic = true;
  const Model* model;
  std::size_t index;

  auto operator()(const auto& t, const auto& y) const { return model->event_value(index, t, y); }
};

template <class Model>
struct OwnEventAction {
  static constexpr bool generic = true;
  Model* model;
  std::size_t index;

  Reply operator()(const auto& t, auto& y) const { return model->apply_event(index, t, y); }
};

template <class Model>
using OwnEvents = std::vector<Event<OwnEventFunction<Model>, OwnEventAction<Model>>>;

/// List<Arguments...>, with the model's own events as one more, if it can have any.
template <class Model, template <class...> class List, class... Arguments>
using WithOwnEvents = std::conditional_t<HasOwnEvents<Model>, List<Arguments..., OwnEvents<Model>>,
                                         List<Arguments...>>;

/// Makes one of those. It refers to the model.
template <class List, class Model, class... Arguments>
List with_own_events(Model& model, Arguments&&... arguments) {
  if constexpr (HasOwnEvents<Model>) {
    OwnEvents<Model> own;
    for (std::size_t k = 0; k < model.event_count(); ++k)
      own.push_back({{&model, k}, model.event_crossing(k), {&model, k}});
    return List(std::forward<Arguments>(arguments)..., std::move(own));
  } else {
    return List(std::forward<Arguments>(arguments)...);
  }
}

/// For a model that may have moved, or been assigned another. Returns whether they are its events.
template <class Model>
bool point_at(Model& model, OwnEvents<Model>& events) {
  if (model.event_count() != events.size()) return false;
  for (auto& event : events) {
    if (event.crossing != model.event_crossing(event.function.index)) return false;
    event.function.model = &model;
    event.reaction.model = &model;
  }
  return true;
}

template <class Model>
bool has_own_events(const Model& model) {
  if constexpr (HasOwnEvents<Model>) return model.event_count() > 0;
  return false;
}

}  // namespace odestep::detail
