// What a run remembers about one event.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "../../linalg/roots.hpp"
#include "../run.hpp"
#include "event.hpp"

namespace odestep::detail {

template <class Time>
int sign_of(Time x) {
  return static_cast<int>(x > 0) - static_cast<int>(x < 0);
}

template <class Time>
struct EventState {
  Crossing crossing;
  bool acts;
  /// Whether it has an action of the user's and one direction, as a floor or a contact has. Such an
  /// event also fires where its function leaves zero that way.
  bool is_wall;

  // Where the function stands between steps.
  Time value = std::numeric_limits<Time>::quiet_NaN();
  int side = 0;              ///< Its sign, or 0 while it is at zero,
  Time band = 0;             ///< which means within this.
  bool just_started = true;  ///< A root within rounding of the step's start is a zero at the start.

  bool is_armed = true;  ///< It has not fired at the zero where it stands.
  bool is_new = true;    ///< The user has set the state, perhaps after a bounce made by hand.

  /// After a bounce, the side on which the function must reappear.
  int rebound_side = 0;

  // The search within one step.
  typename ChebyshevFit<Time>::Values samples{};  ///< Kept only if they leave room for a root.
  Time end_value = 0;
  int side_at_start = 0;
  SignChange<Time> next{};
  Time crossed_at = 0;  ///< Where it last crossed in this step; negative if it has not.
  int came_from = 0;
  bool sinks = false;  ///< From rest, under a method of order 1, whose bounces would never die out.
  bool is_wiggle = false;  ///< Whether that was only the dense output's doing.
  Time speed = 0;          ///< How fast it crossed, per step.
  Time overshoot = 0;      ///< Its size just past the crossing: rounding, unless it jumped across.

  // How closely its firings follow each other.
  Time last_time = 0;
  std::int64_t last_step = 0;
  Time longest_gap = 0;
  int crowded = 0;

  bool listens_from(int old_side) const { return static_cast<int>(crossing) != old_side; }

  /// Whether it has decayed so far that this step's samples have no sign.
  bool has_underflowed() const {
    const auto is_tiny = [](Time sample) { return abs(sample) < 1024 * least_floor<Time>; };
    return std::all_of(samples.begin(), samples.end(), is_tiny);
  }

  bool fires_on_leaving_to(int new_side) const {
    return is_wall && is_armed && rebound_side == 0 && new_side == static_cast<int>(crossing);
  }

  /// Takes the function's value as new, without firing.
  void restart(Time new_value, Time noise) {
    value = new_value;
    is_armed = is_armed || side != 0;
    band = max(side == 0 ? band : 0, noise);
    side = abs(value) <= band ? 0 : sign_of(value);
    just_started = true;
    if (side != 0) rebound_side = 0;
  }

  /// Lets the function leave zero, unless that is on the wrong side of a bounce.
  bool departs_to(Time new_value) {
    if (rebound_side == -sign_of(new_value)) return false;
    side = sign_of(new_value);
    rebound_side = 0;
    return true;
  }

  /// Notes a firing, and returns whether they have come too close to go on. A method of order 1
  /// gets a bounce's energy wrong, so that bounces a few steps long would never die out; `suspect`
  /// says that it is such a method, and that no other event has sent the body back.
  bool fires_too_often(Time t, std::int64_t step, bool suspect) {
    const Time gap = abs(t - std::exchange(last_time, t));
    const bool unresolved = suspect && acts && step - last_step <= 4 && gap < longest_gap / 16;
    const bool close = gap <= max(2 * shortest_step(t), 1024 * epsilon<Time> * longest_gap);
    last_step = step;
    longest_gap = max(longest_gap, gap);
    crowded = unresolved || close ? crowded + 1 : 0;
    return crowded >= 8;
  }
};

}  // namespace odestep::detail
