// A run's events. Take a ball, with its height as g and an action that reverses its speed.
//
// After each step, `locate` samples g on the dense output, which mostly rules out a root. If not,
// an EventLocator finds the root and cuts the step there. `conclude` then applies the action.
//
// The run restarts on the root, where the sign of g is only rounding. So g counts as zero until it
// has left a hysteresis band. After a bounce it must do so on the side that it came from: a ball
// that reappears under the floor made a bounce too small to follow. Such Zeno behaviour ends the
// run. So does chattering, where the model drives g to zero from both sides.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "../../equations/bounds_check.hpp"
#include "event_locator.hpp"

namespace odestep::detail {

template <class Run, class... Events>
class EventHandler {
  using State = typename Run::State;
  using Time = typename Run::Time;
  using Fit = ChebyshevFit<Time>;
  using Tracker = EventTracker<Time>;

 public:
  EventHandler(Index size, Time t0, Events... events)
      : g_(size, std::move(events)...), y_old_(unset_vector<State>(size)) {
    events_.reserve(sizeof...(Events));
    g_.list.for_each([&](const auto& given, std::size_t i) {
      const auto direction = static_cast<Time>(static_cast<int>(given.crossing));
      events_.push_back({.index = i,
                         .direction = direction,
                         .has_action = given.acts,
                         .is_contact = given.has_callable_action && direction != 0,
                         .last_time = t0});
    });
    if (!empty()) log_.reserve(size);
  }

  bool empty() const { return events_.empty(); }
  auto& last_group() { return g_.list.last_group(); }

  std::span<const EventRecord<State>> records() const { return {log_.records.data(), log_.count}; }
  void clear_records() { log_.count = 0; }

  /// No stretch of time this long may go without a sample of the functions.
  void set_window(Time window) { longest_fit_ = window / Fit::widest_gap; }

  /// Whether some function reads past the end of the state.
  bool overruns(Time t, const State& y) {
    bool found = false;
    g_.list.for_each([&](auto& given, auto) { found |= event_overruns(given.function, t, y); });
    return found;
  }

  /// The user has set the state, so earlier firings are no sign of Zeno behaviour.
  void forget() {
    for (Tracker& event : events_) {
      event.close_firings = 0;
      event.is_state_new = true;
    }
  }

  /// Before a step that may follow a change of the state or of a parameter.
  Failure synchronise(const Run& run) {
    for (Tracker& event : events_) {
      const Time value = g_.value(event, run.t, run.y);
      if (!isfinite(value)) return event_not_finite;
      if (value != event.value) event.restart(value, g_.noise(event, run.t, run.y));
    }
    return {};
  }

  /// The run has moved on by steps that were known to hold no root.
  void catch_up(const Run& run) {
    for (Tracker& event : events_) {
      event.end_step(g_.value(event, run.t, run.y));
      if (event.side == 0 && abs(event.value) > event.band) event.leave_zero(event.value);
    }
  }

  /// Records the events of the step just accepted, and cuts it short if one of them must interrupt
  /// the run. After a failure the step has to be taken back, with `undo`. `onsets` are the floors
  /// of components that rise from nothing, if the run has such.
  ODESTEP_HOST_INLINE Failure locate(Run& run, const Step<Run>& step,
                                     const Vec<Time, size_of<State>>* onsets) {
    log_.count_before_step = log_.count;
    log_.interrupted = false;
    const auto& states = g_.states_at_nodes(step);
    const bool takes_one_fit = abs(run.step.h) <= longest_fit_;
    bool all_clear = true;
    g_.list.for_each([&](auto& given, std::size_t i) ODESTEP_INLINE_LAMBDA {
      Tracker& event = events_[i];
      typename Fit::Values values{event.value};
      g_.sample(given, step, states, values);
      values[Fit::degree] = event.end_value = given.value(step.t1, step.y1);
      event.side_at_start = event.side;
      const bool is_clear = Fit::rules_out_roots(values) && takes_one_fit && !event.is_state_new &&
                            event.side * event.value > 0;
      event.may_have_root = !is_clear;
      if (!is_clear) event.samples = values;
      all_clear = all_clear && is_clear;
    });
    if (step.failure()) [[unlikely]]
      return step.failure();
    if (all_clear) return {};
    const Time widest_fit = longest_fit_ / abs(run.step.h);
    return EventLocator<Run, Events...>{g_, events_, log_, run, step, widest_fit}.search(onsets);
  }

  void undo() {
    log_.count = log_.count_before_step;
    for (Tracker& event : events_) event.side = event.side_at_start;
  }

  /// Whether the run must restart after this step.
  bool interrupted() const { return log_.interrupted; }

  /// Once the observers have seen the step. Sets `jumped` if the state has changed.
  ODESTEP_HOST_INLINE Failure conclude(Run& run, bool& jumped) {
    for (Tracker& event : events_) event.end_step(event.end_value);
    return interrupted() ? apply_actions(run, jumped) : Failure{};
  }

 private:
  ODESTEP_OUTLINE Failure apply_actions(Run& run, bool& jumped) {
    Failure stop;
    copy(run.y, y_new_);
    for (std::size_t k = log_.count_before_step; k < log_.count; ++k) {
      auto& record = log_.records[k];
      if (!events_[record.index].has_action) continue;
      const Failure failure = apply_action(events_[record.index], run);
      if (failure.is_error()) {
        log_.drop_unlisted(events_);
        return failure;
      }
      if (failure) {
        record.action = Action::stop;
        stop = failure;
      }
    }
    log_.drop_unlisted(events_);
    const bool kicked = is_kick(run.y, run);
    jumped = y_new_ != run.y;
    exchange(run.y, y_new_);
    if (stop && !kicked) return stop;
    if (const Failure failure = synchronise(run)) return failure;
    for (Tracker& event : events_) {
      if (event.side != 0 || event.changes_modes) continue;
      if (!kicked) {
        review_switch(event, run);
      } else if (event.index != log_.last_actor) {
        rearm_if_knocked_back(event, run);
      }
    }
    return stop ? stop : log_.verdict;
  }

  /// Lets one action take `y_old_` to `y_new_`, and judges whether that was a bounce.
  Failure apply_action(Tracker& event, Run& run) {
    copy(y_new_, y_old_);
    Reply reply;
    const auto act = [&](auto& given) { reply = given.act(run.t, y_new_, run.f.model()); };
    g_.list.visit(event.index, act);
    event.changes_modes = reply.is_mode_change;
    event.is_unlisted = reply.is_unlisted;
    if (y_new_.size() != run.y.size()) {
      y_new_ = State(run.y);
      return refuse("an event's action changed the state's size; use Phases for that");
    }
    if (reply.failure.is_error()) return reply.failure;
    if (!all_finite(y_new_))
      return {Status::non_finite, "an event's action made the state NaN or infinite"};
    if (const Failure failure = run.f.prepare()) return failure;
    if (reply.is_mode_change) {
      event.renew();
      return reply.failure;
    }

    const auto rate_back = [&](const State& y) {
      return event.came_from * g_.rate(event, run, run.t, y);
    };
    // A body that sank from rest would bounce for ever.
    if (event.sinks && is_kick(y_old_, run) && rate_back(y_new_) >= 0)
      log_.verdict = zeno_behaviour;
    if (event.side != 0) return reply.failure;
    if (reply.is_impact) {
      event.rebound_side = event.came_from;
    } else if (is_kick(y_old_, run) && abs(g_.value(event, run.t, y_new_)) <= event.band) {
      // An action that leaves g on its zero is a bounce if it stops g or turns it back.
      const Time old_rate = rate_back(y_old_);
      if (rate_back(y_new_) >= -g_.negligible * abs(old_rate)) {
        event.rebound_side = event.came_from;
      } else if (old_rate > 0) {
        // The step crossed against the model's own motion, so reversing that drove it through.
        log_.verdict = zeno_behaviour;
      }
    } else if (run.order == 1 && reply.failure && event.direction != 0 && rate_back(y_old_) > 0) {
      return zeno_behaviour;  // So would a bounce by hand, after this stop.
    }
    return reply.failure;
  }

  /// Whether `y_new_` differs from y by more than being rounded onto an event.
  bool is_kick(const State& y, const Run& run) const {
    for (Index i = 0; i < y.size(); ++i) {
      const Time rounding =
          sqrt(epsilon<Time>) * abs(run.y[i] - run.other[i]) + 4 * epsilon<Time> * abs(y[i]);
      if (abs(y_new_[i] - y[i]) > rounding) return true;
    }
    return false;
  }

  /// For a function that is at zero after actions which changed only the equations.
  void review_switch(Tracker& event, Run& run) {
    if (event.crossed_at < 0) {
      // Whatever an earlier action brought to rest here may now be meant to move on.
      event.rebound_side = 0;
    } else if (g_.drives_back(event, run, run.t) &&
               (event.fires_from(-event.came_from) || g_.drives_on(event, run, run.t))) {
      log_.verdict = chattering;
    }
  }

  /// A body that has just bounced can be knocked straight back, as in a wedge, and bounces again.
  void rearm_if_knocked_back(Tracker& event, Run& run) {
    if (event.rebound_side != 0 && event.rebound_side * g_.rate(event, run, run.t, run.y) < 0) {
      event.side = event.rebound_side;
      event.just_restarted = false;
    }
  }

  EventFunctions<Run, Events...> g_;
  std::vector<Tracker> events_;
  EventLog<State> log_;
  Time longest_fit_ = std::numeric_limits<Time>::infinity();
  State y_old_;
  State y_new_ = y_old_;
};

}  // namespace odestep::detail
