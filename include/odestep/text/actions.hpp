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

template <class T>
Vec<T> conditions_at(const ParsedEquations& text, const Vec<T>& y, const auto& evaluate) {
  Vec<T> g = Vec<T>::Constant(std::ssize(text.events), T(0));
  if (g.size() > 0) evaluate(text.all_conditions, y, g);
  return g;
}

/// An action or an impact can make a condition true by a jump. That event then acts too.
/// `before` has the conditions before the jump. `actor` is the event that made it, if one did.
template <class T>
Failure follow_jump(const ParsedEquations& text, Vec<T> before, std::size_t actor, Vec<T>& y,
                    const auto& evaluate) {
  const std::size_t count = text.events.size();
  std::vector<std::size_t> due;
  Failure stop;
  for (std::size_t next = 0; next <= 16 * count; ++next) {
    const Vec<T> after = conditions_at(text, y, evaluate);
    for (std::size_t k = 0; k < count; ++k) {
      if (k != actor && text.crossings[k] == Crossing::rising && before[k] < 0 && after[k] > 0)
        due.push_back(k);
    }
    if (next == due.size()) return stop;
    before = after;
    actor = due[next];
    evaluate(text.events[actor].action, Vec<T>(y), y);
    if (text.events[actor].stops) stop = stopped_by_event;
  }
  return {Status::events_accumulate, "the events set each other off without end"};
}

template <class T>
Reply act_on_event(const ParsedEquations& text, std::size_t k, Vec<T>& y, const auto& evaluate) {
  const ParsedEquations::When& event = text.events[k];
  Reply reply;
  reply.is_impact =
      (event.is_conjunction && undoes_condition(text, event, y, evaluate)) ||
      (text.crossings[k] == Crossing::rising && puts_back_on_bound(event, y, evaluate));
  const bool has_others = text.events.size() > 1;
  const Vec<T> before = has_others ? conditions_at(text, y, evaluate) : Vec<T>();
  evaluate(event.action, Vec<T>(y), y);
  if (has_others) reply.failure = follow_jump(text, before, k, y, evaluate);
  if (event.stops && !reply.failure) reply.failure = stopped_by_event;
  return reply;
}

}  // namespace odestep::detail
