// What a text's event does. evaluate(function, y, out) runs one of the text's functions at the time
// of the event.
#pragma once

#include <cstddef>
#include <vector>

#include "parsed_equations.hpp"

namespace odestep::detail {

/// Take `when y < 0 and y' < 0`, whose action reverses y'. The last bounce is at no speed, and
/// changes nothing that the run could notice. Yet it makes the condition false, as any bounce does.
template <class T>
bool undoes_condition(const ParsedEquations& text, const ParsedEquations::When& event,
                      const Vec<T>& y, const auto& evaluate) {
  Vec<T> g(1);
  Vec<T> point = y;
  Vec<T> rates = y;
  evaluate(text.rates(), y, rates);
  evaluate(event.condition, point, g);
  // An exact zero has no sign to reverse, so this looks a little further on.
  for (int exponent = -960; g[0] == 0 && exponent < 0; exponent += 16) {
    for (Index i = 0; i < y.size(); ++i) point[i] = y[i] + ldexp(1.0, exponent) * rates[i];
    evaluate(event.condition, point, g);
  }
  if (!(g[0] >= 0)) return false;
  Vec<T> after = point;
  evaluate(event.action, point, after);
  evaluate(event.condition, after, g);
  return g[0] < 0;
}

/// Take `when x < 0: x = 0`. It changes x only by rounding, yet x must not go on downwards.
template <class T>
bool puts_back_on_bound(const ParsedEquations::When& event, const Vec<T>& y, const auto& evaluate) {
  Vec<T> g(1);
  evaluate(event.condition, y, g);
  const T rounding = 2 * abs(g[0]);
  Vec<T> point = y;
  for (const Output& assigned : event.action.program().outputs) {
    const int i = assigned.index;
    for (const double nudge : {1e-6, -1e-6}) {
      point[i] = y[i] + nudge * (1 + abs(y[i]));
      evaluate(event.condition, point, g);
      const T depth = g[0];
      if (!(depth > rounding)) continue;
      Vec<T> after = point;
      evaluate(event.action, point, after);
      evaluate(event.condition, after, g);
      if (abs(g[0]) < 2 * depth && g[0] < depth / 1024) return true;
    }
    point[i] = y[i];
  }
  return false;
}

/// An action can make another condition true by a jump. That event then acts too.
template <class T>
Reply act_on_event(const ParsedEquations& text, std::size_t first, Vec<T>& y,
                   const auto& evaluate) {
  const std::size_t count = text.events.size();
  const auto conditions = [&] {
    Vec<T> g = Vec<T>::Constant(count, T(0));
    if (count > 1) evaluate(text.all_conditions, y, g);
    return g;
  };
  const ParsedEquations::When& trigger = text.events[first];
  Reply reply;
  reply.is_impact =
      (trigger.is_conjunction && undoes_condition(text, trigger, y, evaluate)) ||
      (text.crossings[first] == Crossing::rising && puts_back_on_bound(trigger, y, evaluate));
  std::vector<std::size_t> due{first};
  Vec<T> before = conditions();
  for (std::size_t next = 0; next < due.size(); ++next) {
    if (next > 16 * count)
      return {{Status::events_accumulate, "the events set each other off without end"}};
    const ParsedEquations::When& event = text.events[due[next]];
    evaluate(event.action, Vec<T>(y), y);
    if (event.stops) reply.failure = stopped_by_event;
    const Vec<T> after = conditions();
    for (std::size_t k = 0; k < count; ++k) {
      if (k != due[next] && text.crossings[k] == Crossing::rising && before[k] < 0 && after[k] > 0)
        due.push_back(k);
    }
    before = after;
  }
  return reply;
}

}  // namespace odestep::detail
