// Finds the events in each step, and cuts the step at the first that interrupts the run.
//
// A root is taken just past the crossing, so it is not found again. Where the run restarts on a
// root, the function counts as zero until it has clearly left zero.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "../../equations/bounds_check.hpp"
#include "event_log.hpp"
#include "event_probe.hpp"
#include "event_state.hpp"

namespace odestep::detail {

inline constexpr Failure accumulating{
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
class EventSearch {
  using State = typename Run::State;
  using Time = typename Run::Time;
  using Sizes = Vec<Time, size_of<State>>;
  using Fit = ChebyshevFit<Time>;
  using Kind = typename SignChange<Time>::Kind;
  using Probe = EventProbe<Run, Events...>;

 public:
  EventSearch(Index size, Time t0, Events... events)
      : probe_(size, std::move(events)...),
        log_(size),
        near_(unset_vector<State>(size)),
        far_(near_),
        changed_(near_) {
    states_.reserve(sizeof...(Events));
    probe_.list.for_each([&](const auto& event, std::size_t) {
      states_.push_back({.crossing = event.crossing,
                         .acts = event.acts,
                         .is_wall = event.has_callable_action && event.crossing != Crossing::either,
                         .last_time = t0});
    });
  }

  std::span<const EventRecord<State>> records() const { return log_.all(); }
  void clear_records() { log_.shrink_to(0); }

  /// No stretch of time this long may go without a sample of the functions.
  void set_window(Time window) { longest_fit_ = window / Fit::widest_gap; }

  /// Whether some function reads past the end of the state.
  bool overruns(Time t, const State& y) {
    bool found = false;
    probe_.list.for_each(
        [&](auto& event, std::size_t) { found |= event_overruns(event.function, t, y); });
    return found;
  }

  /// Before a step that may follow a change of the state or of a parameter.
  Failure synchronise(const Run& run) {
    for (std::size_t i = 0; i < states_.size(); ++i) {
      const Time value = probe_.value(i, run.t, run.y);
      if (!isfinite(value)) return event_not_finite;
      if (value != states_[i].value) states_[i].restart(value, probe_.noise(i, run.t, run.y));
    }
    return {};
  }

  /// Records the events of the step just accepted, and cuts it short if one of them must interrupt
  /// the run. After a failure the step has to be taken back, with `undo`. `onsets` are the floors
  /// of components that rise from nothing, if the run has such.
  ODESTEP_HOST_INLINE Failure locate(Run& run, const Step<Run>& step, const Sizes* onsets) {
    first_record_ = log_.size();
    interrupted_ = false;
    const auto sample = probe_.sampler(step);
    const bool is_short_enough = abs(run.step.h) <= longest_fit_;
    bool quiet = true;
    probe_.list.for_each([&](auto& event, std::size_t i) ODESTEP_INLINE_LAMBDA {
      auto& state = states_[i];
      typename Fit::Values values{state.value};
      sample(event, values);
      values[Fit::degree] = state.end_value = event.value(step.t1, step.y1);
      state.side_at_start = state.side;
      const bool clear = Fit::rules_out_roots(values) && is_short_enough && !state.is_new &&
                         static_cast<Time>(state.side) * state.value > 0;
      state.next.kind = clear ? Kind::none : Kind::crossing;
      if (!clear) state.samples = values;
      quiet = quiet && clear;
    });
    if (step.failure()) [[unlikely]]
      return step.failure();
    return quiet ? Failure{} : search(run, step, onsets);
  }

  void undo() {
    log_.shrink_to(first_record_);
    for (auto& state : states_) state.side = state.side_at_start;
  }

  /// Whether the run must start afresh after this step.
  bool interrupted() const { return interrupted_; }

 protected:
  /// Goes through all sign changes in order of time, up to the first that interrupts.
  ODESTEP_OUTLINE Failure search(Run& run, const Step<Run>& step, const Sizes* onsets) {
    h_ = run.step.h;
    budget_ = 1'000'000;
    verdict_ = {};
    const Time rounding = 4 * epsilon<Time> * abs(step.t1 / h_) + 64 * epsilon<Time>;
    for (std::size_t i = 0; i < states_.size(); ++i) {
      auto& state = states_[i];
      if (state.is_new && state.acts) guard_bounce_by_hand(i, run, step);
      if (onsets != nullptr && state.side == 0 && state.rebound_side == 0)
        state.band = max(state.band, doubt_at_onset(i, step, *onsets));
      if constexpr (Run::order == 1) state.sinks = sinks_from_rest(i, run, step);
      state.crossed_at = -1;
      const bool is_clear = state.next.kind == Kind::none || state.has_underflowed();
      state.next = is_clear ? SignChange<Time>{} : scan(i, step, {0, state.value});
    }

    Time first_cut = 1;
    Time cut = 1;
    while (true) {
      const auto soonest =
          std::min_element(states_.begin(), states_.end(),
                           [](const auto& a, const auto& b) { return a.next.at.s < b.next.at.s; });
      const auto i = static_cast<std::size_t>(soonest - states_.begin());
      auto& state = *soonest;
      const SignChange<Time> change = state.next;
      // Roots that only rounding separates are simultaneous, and all of them fire.
      if (change.kind == Kind::none || change.at.s > first_cut + rounding) break;
      if (change.kind == Kind::not_finite) return event_not_finite;
      if (change.kind == Kind::too_rough) return event_too_rough;

      bool interrupts = false;
      if (change.kind == Kind::departure) {
        if (!state.departs_to(change.at.value)) return accumulating;
      } else {
        if (state.side == 0) state.side = -static_cast<int>(state.crossing);
        interrupts = cross(i, run, step, change);
      }
      if (interrupts) {
        first_cut = min(first_cut, change.at.s);
        interrupted_ = true;
      }
      if (interrupted_) cut = change.at.s;
      state.next = interrupts ? SignChange<Time>{} : scan(i, step, change.at);
    }
    return interrupted_ ? cut_step(run, step, cut, first_cut - rounding) : Failure{};
  }

  SignChange<Time> scan(std::size_t i, const Step<Run>& step, Sample<Time> from) {
    const auto& state = states_[i];
    const auto g = [&](Time s) { return probe_.value(i, step, s); };
    const auto noise = [&](Time s) { return probe_.noise(i, step, s); };
    const SignChange<Time> change = next_sign_change(g, noise, from, state.samples, state.side,
                                                     state.band, longest_fit_ / abs(h_), budget_);
    const int new_side = sign_of(change.at.value);
    if (change.kind != Kind::departure || !state.fires_on_leaving_to(new_side)) return change;
    if (state.sinks) return {Kind::crossing, change.at, from.s};

    // It fires once it has left zero by more than rounding. A body that was at rest has a speed by
    // then, so its action shows whether that is a bounce.
    Time rounding = state.band;
    for (const Time value : state.samples) rounding = max(rounding, epsilon<Time> * abs(value));
    const Time level = static_cast<Time>(new_side) * min(rounding, abs(change.at.value));
    const auto beyond = [&](Time s) { return g(s) - level; };
    SignChange<Time> leaving{Kind::crossing, from, from.s};
    if (static_cast<Time>(new_side) * (from.value - level) < 0) {
      leaving = narrow(beyond, -new_side, {from.s, from.value - level},
                       Sample<Time>{change.at.s, change.at.value - level});
    }
    if (leaving.at.s <= 256 * epsilon<Time>) leaving = {Kind::crossing, from, from.s};
    leaving.at.value = g(leaving.at.s);
    return leaving;
  }

  /// A body that lifts off in mid-step may seem to sink first, by as much as the step's error.
  Time doubt_at_onset(std::size_t i, const Step<Run>& step, const Sizes& onsets) {
    if (!(onsets.maxCoeff() > least_floor<Time>)) return 0;
    for (Index k = 0; k < onsets.size(); ++k)
      changed_[k] = step.y0[k] + 512 * pseudo_random<Time>(k) * onsets[k];
    const Time doubt = abs(probe_.value(i, step.t0, changed_) - states_[i].value);
    // A function that jumps has no doubt of that size.
    return doubt < onsets.maxCoeff() / epsilon<Time> / 1024 ? doubt : 0;
  }

  /// Whether a contact is closed, and gains most of its speed inwards in this very step.
  bool sinks_from_rest(std::size_t i, Run& run, const Step<Run>& step) {
    const int inwards = static_cast<int>(states_[i].crossing);
    return states_[i].side == 0 && states_[i].fires_on_leaving_to(inwards) &&
           3 * rate_towards(inwards, i, run, step.t0, step.y0) <
               2 * rate_towards(inwards, i, run, step.t1, step.y1);
  }

  /// A run that starts on the zero of an event, and moves off it, may follow a bounce that was made
  /// by hand. Like one made in an action, that must not end on the far side of zero.
  void guard_bounce_by_hand(std::size_t i, Run& run, const Step<Run>& step) {
    auto& state = states_[i];
    const Time change_in_step = abs(state.samples[1] - state.value) / Fit::node(1);
    if (abs(state.value) > state.band + start_window(step) * change_in_step) return;
    const int side = sign_of(probe_.rate(i, run, step.t0, step.y0, h_));
    if (side == 0 || !state.listens_from(side) || state.rebound_side != 0) return;
    state.band = max(state.band, 2 * abs(state.value));
    state.side = 0;
    state.rebound_side = side;
    state.just_started = false;
  }

  /// Handles one crossing, and returns whether it interrupts the run.
  bool cross(std::size_t i, Run& run, const Step<Run>& step, const SignChange<Time>& change) {
    auto& state = states_[i];
    const Time s = change.at.s;
    state.came_from = state.side;
    state.side = change.at.value == 0 ? 0 : -state.side;
    state.band = 0;
    state.rebound_side = 0;
    const bool has_crossed_before = state.crossed_at >= 0;
    state.crossed_at = s;
    state.overshoot = abs(change.at.value);
    const Time earlier = max(s - Probe::nudge, Time(0));
    state.speed =
        abs(probe_.value(i, step, earlier + Probe::nudge) - probe_.value(i, step, earlier)) /
        Probe::nudge;
    const bool is_zero_at_start =
        state.just_started && s <= start_window(step) && !(state.is_wall && state.is_armed);
    const bool was_wiggle = std::exchange(state.is_wiggle, false);
    if (!state.acts && has_crossed_before && !was_wiggle)
      state.is_wiggle = is_wiggle(i, run, step, change);
    const bool fires =
        state.listens_from(state.came_from) && !is_zero_at_start && !was_wiggle && !state.is_wiggle;
    state.is_armed = !fires;
    if (!fires) return false;

    auto& record = log_.add();
    record.t = step.time_at(s);
    step.state_at(s, record.y);
    record.index = i;
    record.crossing = state.came_from > 0 ? Crossing::falling : Crossing::rising;
    record.action = Action::resume;

    if (!interrupted_) straddle(i, step, change);
    const bool repeats = !state.acts || std::exchange(last_actor_, i) == i;
    if (state.fires_too_often(record.t, run.steps, Run::order == 1 && repeats))
      verdict_ = accumulating;
    if (!state.acts && turns_back(i, run, record.t) && presses_on(i, run, record.t))
      verdict_ = chattering;
    return state.acts || verdict_;
  }

  /// Whether the dense output crosses against the model's motion on both sides, as it can in a step
  /// over a jump of the model. Its way back is then no event either.
  bool is_wiggle(std::size_t i, Run& run, const Step<Run>& step, const SignChange<Time>& change) {
    const auto& state = states_[i];
    if (interrupted_ || state.overshoot > state.speed * Probe::nudge / 16) return false;
    straddle(i, step, change);
    const Time t = step.time_at(change.at.s);
    return turns_back(i, run, t) && rate_towards(state.came_from, i, run, t, near_) > 0;
  }

  /// The share of a first step within which a root is a zero at the start. A state that an earlier
  /// run left at a root is off by that run's rounding, of which the time is the only clue.
  Time start_window(const Step<Run>& step) const {
    const Time steps_from_zero = abs(step.t0 / h_);
    return epsilon<Time> *
           (4 * steps_from_zero + 256 * min(1 + steps_from_zero, 1 / sqrt(epsilon<Time>)));
  }

  /// Keeps a state just before the crossing, and one strictly past it.
  void straddle(std::size_t i, const Step<Run>& step, const SignChange<Time>& change) {
    const auto onward = static_cast<Time>(-states_[i].came_from);
    Time past = 0;
    while (past < Probe::nudge && !(onward * probe_.value(i, step, change.at.s + past) > 0)) {
      past = 16 * max(past, epsilon<Time>);
    }
    step.state_at(change.before, near_);
    step.state_at(change.at.s + past, far_);
  }

  /// How far the model would take the function towards this side in a step, from (t, y).
  Time rate_towards(int side, std::size_t i, Run& run, Time t, const State& y) {
    return static_cast<Time>(side) * probe_.rate(i, run, t, y, h_);
  }

  /// Where both hold, the model jumps across the zero and points at it from either side.
  bool turns_back(std::size_t i, Run& run, Time t) {
    return rate_towards(states_[i].came_from, i, run, t, far_) > negligible * states_[i].speed;
  }
  bool presses_on(std::size_t i, Run& run, Time t) {
    return rate_towards(-states_[i].came_from, i, run, t, near_) > Time(1e-3L) * states_[i].speed;
  }

  Failure cut_step(Run& run, const Step<Run>& step, Time cut, Time simultaneous_from) {
    if (cut < 1) {
      step.state_at(cut, changed_);
      shorten(cut, step.y0, step.y1, run.dense);
      run.t = step.time_at(cut);
      run.step.h *= cut;
      exchange(run.y, changed_);
    }
    for (std::size_t i = 0; i < states_.size(); ++i) {
      auto& state = states_[i];
      state.end_value = probe_.value(i, run.t, run.y);
      if (state.crossed_at < 0 && state.side != 0) continue;
      const Time noise = probe_.noise(i, run.t, run.y);
      const bool jumped_across = state.overshoot > 16 * noise + state.speed * Probe::nudge / 16 +
                                                       sqrt(epsilon<Time>) * abs(state.value);
      if (state.crossed_at >= max(simultaneous_from, Time(0)) && !jumped_across) {
        state.side = 0;
        state.band = 2 * abs(state.end_value) + noise;
      } else {
        state.crossed_at = -1;
        // It may have been on its way from zero, and the action may send it straight back.
        const bool has_left = state.side == 0 && abs(state.end_value) > max(state.band, noise);
        if (has_left && !state.departs_to(state.end_value)) return accumulating;
      }
    }
    return {};
  }

  static constexpr Time negligible = max(Time(1e-6L), 4096 * epsilon<Time>);

  Probe probe_;
  EventLog<State> log_;
  std::vector<EventState<Time>> states_;
  std::size_t last_actor_ = 0;
  Time longest_fit_ = std::numeric_limits<Time>::infinity();

  State near_;
  State far_;
  State changed_;

  // Of the last step.
  Time h_ = 0;  ///< Before any cut.
  std::size_t first_record_ = 0;
  std::int64_t budget_ = 0;
  bool interrupted_ = false;
  Failure verdict_;
};

}  // namespace odestep::detail
