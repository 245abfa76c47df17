// Finds one step's events in order of time, and cuts the step at the first that interrupts the run.
// A place in the step is its share s. A root is taken just past zero, so it is not found again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "event_functions.hpp"

namespace odestep::detail {

inline constexpr Failure zeno_behaviour{
    Status::events_accumulate,
    "events accumulate, as when a bouncing body comes to rest (or an impact's normal points the "
    "wrong way); go on with the model at rest"};
inline constexpr Failure chattering{
    Status::events_accumulate,
    "an event chatters: the model drives its function back to zero from both sides, as when dry "
    "friction sticks; go on with the model at rest (if it should turn back, give it a direction)"};
inline constexpr Failure event_not_finite{Status::non_finite,
                                          "an event's function gave NaN or infinity"};
inline constexpr Failure event_too_rough{
    Status::step_limit,
    "an event's function varies too fast to follow within a step; set max_step"};

template <class Run, class... Events>
struct EventLocator {
  using Time = typename Run::Time;
  using Tracker = EventTracker<Time>;

  EventFunctions<Run, Events...>& g;
  std::vector<Tracker>& events;
  EventLog<typename Run::State>& log;
  Run& run;
  const Step<Run>& step;
  Time widest_fit;
  std::int64_t fits_left = 1'000'000;

  ODESTEP_OUTLINE Failure search(const auto* onsets) {
    g.h = run.step.h;
    log.verdict = {};
    for (Tracker& event : events) {
      if (event.is_state_new && event.has_action) detect_bounce_by_hand(event);
      if (event.is_state_new && event.is_contact) detect_closed_contact(event);
      // A body that lifts off in mid-step may seem to sink first, by as much as the step's error.
      if (onsets != nullptr && event.side == 0 && event.rebound_side == 0)
        event.band = max(event.band, g.onset_error(event, step, *onsets));
      if (run.order == 1) event.sinks = sinks_from_rest(event);
      event.crossed_at = -1;
      const bool is_searched = event.may_have_root && !event.has_underflowed();
      event.next = is_searched ? next_change(event, {0, event.value}) : SignChange<Time>{};
    }

    // Roots that only rounding separates are simultaneous, and all of them fire.
    const Time rounding = 4 * epsilon<Time> * abs(step.t1 / g.h) + 64 * epsilon<Time>;
    const auto is_sooner = [](const auto& a, const auto& b) { return a.next.at.s < b.next.at.s; };
    Time first_cut = 1;
    Time cut = 1;
    while (true) {
      Tracker& event = *std::min_element(events.begin(), events.end(), is_sooner);
      const SignChange<Time> change = event.next;
      if (change.kind == Change::none || change.at.s > first_cut + rounding) break;
      if (change.kind == Change::not_finite) return event_not_finite;
      if (change.kind == Change::too_rough) return event_too_rough;

      bool interrupts = false;
      if (change.kind == Change::departure) {
        if (!event.leave_zero(change.at.value)) return zeno_behaviour;
      } else if (cross(event, change)) {
        fire(event, change);
        interrupts = event.has_action || log.verdict;
      }
      if (interrupts) {
        first_cut = min(first_cut, change.at.s);
        log.interrupted = true;
      }
      if (log.interrupted) cut = change.at.s;
      event.next = interrupts ? SignChange<Time>{} : next_change(event, change.at);
    }
    return log.interrupted ? cut_step(cut, max(first_cut - rounding, Time(0))) : Failure{};
  }

 private:
  static constexpr ConstantOf<Time> ds = EventFunctions<Run, Events...>::ds;

  SignChange<Time> next_change(const Tracker& event, Sample<Time> from) {
    const auto value = [&](Time s) { return g.value(event, step, s); };
    const auto noise = [&](Time s) { return g.noise(event, step.time_at(s), g.state_at(step, s)); };
    auto change = next_sign_change(value, noise, from, event.samples, event.side, event.band,
                                   widest_fit, fits_left);
    const Time side = sign_of(change.at.value);
    if (change.kind != Change::departure || !event.fires_on_leaving_to(side)) return change;
    if (event.sinks) return {Change::crossing, change.at, from.s};

    // A contact fires once it has left zero by more than rounding. A body that was at rest has a
    // speed by then, so its action shows whether that is a bounce.
    Time rounding = event.band;
    for (const Time& sample : event.samples) rounding = max(rounding, epsilon<Time> * abs(sample));
    const Time level = side * min(rounding, abs(change.at.value));
    SignChange<Time> root{Change::crossing, from, from.s};
    if (side * (from.value - level) < 0) {
      const auto excess = [&](Time s) { return value(s) - level; };
      const auto later = refine_root(excess, -side, {from.s, from.value - level},
                                     {change.at.s, change.at.value - level});
      if (later.at.s > 256 * epsilon<Time>) root = later;
    }
    root.at.value = value(root.at.s);
    return root;
  }

  /// Takes the event across this root, and returns whether it fires there.
  bool cross(Tracker& event, const SignChange<Time>& root) {
    const bool has_crossed_before = event.crossed_at >= 0;
    event.cross(root.at);
    const Time earlier = max(root.at.s - ds, Time(0));
    event.speed = abs(g.value(event, step, earlier + ds) - g.value(event, step, earlier)) / ds;

    // The zero on which a run restarts is no crossing, except for a contact that has yet to fire.
    const bool is_at_restart = event.just_restarted && root.at.s <= restart_rounding() &&
                               !(event.is_contact && event.is_armed);
    // Neither is a spurious crossing, nor the way back from one.
    const bool is_way_back = event.is_spurious;
    event.is_spurious = has_crossed_before && !is_way_back && is_spurious(event, root);
    const bool fires =
        event.fires_from(event.came_from) && !is_at_restart && !is_way_back && !event.is_spurious;
    event.is_armed = !fires;
    return fires;
  }

  void fire(Tracker& event, const SignChange<Time>& root) {
    const Time t = step.time_at(root.at.s);
    auto& record = log.add();
    record.t = t;
    step.state_at(root.at.s, record.y);
    record.index = event.index;
    record.crossing = event.came_from > 0 ? Crossing::falling : Crossing::rising;
    record.action = Action::resume;

    if (!log.interrupted) g.bracket(event, step, root);
    // A method of order 1 gets a bounce's energy wrong. Another event may have sent the body back.
    const bool bounces_alone = event.has_action && log.last_actor == event.index;
    if (event.detect_zeno(t, run.steps, run.order == 1 && bounces_alone))
      log.verdict = zeno_behaviour;
    if (event.has_action) {
      log.last_actor = event.index;
    } else if (g.drives_back(event, run, t) && g.drives_on(event, run, t)) {
      log.verdict = chattering;
    }
  }

  /// Ends the step at `cut`. The events that crossed from `simultaneous` on stand on their zeros.
  Failure cut_step(Time cut, Time simultaneous) {
    if (cut < 1) {
      auto&& y = g.state_at(step, cut);
      shorten(cut, step.y0, step.y1, run.dense);
      run.t = step.time_at(cut);
      run.step.h *= cut;
      exchange(run.y, y);
    }
    for (Tracker& event : events) {
      event.end_value = g.value(event, run.t, run.y);
      if (event.crossed_at < 0 && event.side != 0) continue;
      const Time noise = g.noise(event, run.t, run.y);
      // A function that overshot by more has jumped across zero, and does not stand on it.
      const Time smooth_overshoot =
          16 * noise + event.speed * ds / 16 + sqrt(epsilon<Time>) * abs(event.value);
      if (event.crossed_at >= simultaneous && !(event.overshoot > smooth_overshoot)) {
        event.side = 0;
        event.band = 2 * abs(event.end_value) + noise;
      } else {
        event.crossed_at = -1;
        // It may have been on its way from zero, and the action may send it straight back.
        const bool has_left = event.side == 0 && abs(event.end_value) > max(event.band, noise);
        if (has_left && !event.leave_zero(event.end_value)) return zeno_behaviour;
      }
    }
    return {};
  }

  /// Whether the dense output crosses against the model's motion on both sides, as it can in a step
  /// over a jump of the model.
  bool is_spurious(const Tracker& event, const SignChange<Time>& root) {
    const bool has_jumped = event.overshoot > event.speed * ds / 16;
    if (event.has_action || log.interrupted || has_jumped) return false;
    g.bracket(event, step, root);
    const Time t = step.time_at(root.at.s);
    return g.drives_back(event, run, t) &&
           event.came_from * g.rate(event, run, t, g.before_root) > 0;
  }

  /// Whether a contact is closed, and gains most of its speed inwards in this very step.
  bool sinks_from_rest(const Tracker& event) {
    if (event.side != 0 || !event.fires_on_leaving_to(event.direction)) return false;
    const Time speed_before = event.direction * g.rate(event, run, step.t0, step.y0);
    const Time speed_after = event.direction * g.rate(event, run, step.t1, step.y1);
    return 3 * speed_before < 2 * speed_after;
  }

  /// A run that starts on the zero of an event, and moves off it, may follow a bounce that was made
  /// by hand. Like one made in an action, that must not end on the far side of zero.
  void detect_bounce_by_hand(Tracker& event) {
    const Time speed = abs(event.samples[1] - event.value) / ChebyshevFit<Time>::node(1);
    if (abs(event.value) > event.band + restart_rounding() * speed) return;
    const Time side = sign_of(g.rate(event, run, step.t0, step.y0));
    if (side == 0 || !event.fires_from(side) || event.rebound_side != 0) return;
    event.band = max(event.band, 2 * abs(event.value));
    event.side = 0;
    event.rebound_side = side;
    event.just_restarted = false;
  }

  /// A contact that starts past its zero by next to nothing, as where an earlier run stopped, is on
  /// it.
  void detect_closed_contact(Tracker& event) {
    const Time travel = event.direction * (event.end_value - event.value);
    // A component that starts next to zero can make the first step as short as its own size.
    const Time instant = 4096 * epsilon<Time> * min(abs(run.interval.end - step.t0), Time(1));
    const Time share = max(restart_rounding(), instant / abs(g.h));
    if (event.side != event.direction || !(abs(event.value) <= share * travel)) return;
    event.band = max(event.band, 2 * abs(event.value));
    event.side = 0;
  }

  /// The share of a first step within which a root is the start itself. A state that an earlier run
  /// left at a root is off by that run's rounding, of which the time is the only clue.
  Time restart_rounding() const {
    const Time steps_from_zero = abs(step.t0 / g.h);
    return epsilon<Time> *
           (4 * steps_from_zero + 256 * min(1 + steps_from_zero, 1 / sqrt(epsilon<Time>)));
  }
};

}  // namespace odestep::detail
