// What a run remembers about its events. A side is a sign: 1, -1, or 0 for zero itself.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../linalg/roots.hpp"
#include "../run.hpp"
#include "event.hpp"

namespace odestep::detail {

template <class Time>
Time sign_of(Time x) {
  return static_cast<Time>(int{x > 0} - int{x < 0});
}

/// Follows the sign of one event's function g from step to step.
template <class Time>
struct EventTracker {
  std::size_t index;
  Time direction;  ///< The side to which g must go to fire, or 0 for either.
  bool has_action;
  /// It has one direction and an action of the user's, and also fires where g leaves zero that way.
  bool is_contact;
  bool changes_modes = false;  ///< As its action has answered,
  bool is_unlisted = false;    ///< and so is this.

  // Between steps.
  Time value = not_a_number<Time>();
  Time side = 0;
  Time band = 0;               ///< Hysteresis: g keeps the side 0 until it is further from zero.
  Time rebound_side = 0;       ///< After a bounce, the side on which g must reappear.
  bool just_restarted = true;  ///< A root within rounding of the step's start is no crossing.
  bool is_armed = true;        ///< It has not fired at the zero where it stands.
  bool is_state_new = true;    ///< The user has set the state, perhaps to make a bounce by hand.

  // Within a step.
  bool may_have_root = false;
  typename ChebyshevFit<Time>::Values samples{};  ///< Kept only if it may.
  Time end_value = 0;
  Time side_at_start = 0;
  SignChange<Time> next{};
  bool sinks = false;  ///< From rest, under a method of order 1, whose bounces would never die out.

  // The last crossing.
  Time crossed_at = 0;  ///< As a share of this step; negative if there was none in it.
  Time came_from = 0;
  Time speed = 0;            ///< |dg/dt|, times the step.
  Time overshoot = 0;        ///< |g| just past it: rounding, unless g jumped across.
  bool is_spurious = false;  ///< Only the dense output crossed, not the solution.

  // How closely its firings follow each other.
  Time last_time = 0;
  std::int64_t last_step = 0;
  Time longest_gap = 0;
  int close_firings = 0;

  bool fires_from(Time old_side) const { return direction != old_side; }

  bool fires_on_leaving_to(Time new_side) const {
    return is_contact && is_armed && rebound_side == 0 && new_side == direction;
  }

  /// Whether g has decayed so far that this step's samples have no sign.
  bool has_underflowed() const {
    const auto is_tiny = [&](Time sample) { return abs(sample) < near_underflow<Time>; };
    return std::all_of(samples.begin(), samples.end(), is_tiny);
  }

  void end_step(Time new_value) {
    value = new_value;
    just_restarted = is_state_new = false;
  }

  /// Takes a value that g did not reach by integration, so nothing fires.
  void restart(Time new_value, Time noise) {
    value = new_value;
    if (side != 0) is_armed = true;
    band = max(side == 0 ? band : 0, noise);
    side = abs(value) <= band ? 0 : sign_of(value);
    just_restarted = true;
    if (side == 0) return;
    rebound_side = 0;
    is_armed = true;
  }

  /// g has become another function, which has no past. Whoever made it so sees to Zeno behaviour.
  void renew() {
    value = not_a_number<Time>();
    side = 1;
    rebound_side = longest_gap = 0;
    close_firings = 0;
  }

  /// Lets g leave the band. Returns false if that is on the wrong side of a bounce.
  bool leave_zero(Time new_value) {
    if (rebound_side == -sign_of(new_value)) return false;
    side = sign_of(new_value);
    rebound_side = 0;
    return true;
  }

  void cross(Sample<Time> root) {
    came_from = side != 0 ? side : -direction;
    side = root.value == 0 ? 0 : -came_from;
    band = rebound_side = 0;
    crossed_at = root.s;
    overshoot = abs(root.value);
  }

  /// Notes a firing, and returns whether eight in a row have come too close to go on. Where steps
  /// get a bounce's energy wrong, bounces a few steps long never die out, and so count as close.
  bool detect_zeno(Time t, std::int64_t step, bool is_inexact_bounce) {
    const Time gap = abs(t - last_time);
    const bool is_unresolved = is_inexact_bounce && step - last_step <= 4 && gap < longest_gap / 16;
    const bool is_rounding = gap <= max(2 * shortest_step(t), 1024 * epsilon<Time> * longest_gap);
    last_time = t;
    last_step = step;
    longest_gap = max(longest_gap, gap);
    close_firings = is_unresolved || is_rounding ? close_firings + 1 : 0;
    return close_firings >= 8;
  }
};

/// The firings of one call, and what those of the last step mean for the run.
template <class State>
struct EventLog {
  void reserve(Index size) { records.assign(16, {.y = unset_vector<State>(size)}); }

  EventRecord<State>& add() {
    if (count == records.size()) records.push_back(records.back());
    return records[count++];
  }

  /// Of the last step. The model keeps a list of its own.
  void drop_unlisted(const auto& events) {
    std::size_t kept = count_before_step;
    for (std::size_t k = kept; k < count; ++k) {
      if (events[records[k].index].is_unlisted && records[k].action != Action::stop) continue;
      if (kept != k) records[kept] = records[k];
      ++kept;
    }
    count = kept;
  }

  /// Those past `count` are kept for later, so that a real-time loop does not allocate.
  std::vector<EventRecord<State>> records;
  std::size_t count = 0;
  std::size_t count_before_step = 0;
  std::size_t last_actor = 0;  ///< The last event with an action that fired.
  bool interrupted = false;    ///< The run must restart after the step,
  Failure verdict;             ///< or end there for this reason.
};

}  // namespace odestep::detail
