// Applies the actions of the events that were found, and judges what they did.
//
// An action that turns its function back is a bounce, and the function must reappear on the side
// that it came from. A ball that reappears under the floor made a bounce too small to follow, so
// the run ends there.
#pragma once

#include <cstddef>
#include <utility>

#include "event_search.hpp"

namespace odestep::detail {

template <class Run, class... Events>
class EventHandler : public EventSearch<Run, Events...> {
  using State = typename Run::State;
  using Time = typename Run::Time;
  using Search = EventSearch<Run, Events...>;
  using Search::changed_, Search::probe_, Search::rate_towards, Search::states_, Search::verdict_;

 public:
  EventHandler(Index size, Time t0, Events... events)
      : Search(size, t0, std::move(events)...), before_(changed_) {}

  /// The user has set the state, so earlier firings no longer count as crowding the next.
  void forget() {
    for (auto& state : states_) {
      state.crowded = 0;
      state.is_new = true;
    }
  }

  /// The run has moved on by steps that were known to hold no root.
  void catch_up(const Run& run) {
    for (std::size_t i = 0; i < states_.size(); ++i) {
      auto& state = states_[i];
      state.value = probe_.value(i, run.t, run.y);
      state.just_started = state.is_new = false;
      if (state.side == 0 && abs(state.value) > state.band) state.departs_to(state.value);
    }
  }

  /// Once the observers have seen the step. Sets `jumped` if the state has changed.
  ODESTEP_HOST_INLINE Failure conclude(Run& run, bool& jumped) {
    for (auto& state : states_) {
      state.value = state.end_value;
      state.just_started = state.is_new = false;
    }
    return this->interrupted() ? act(run, jumped) : Failure{};
  }

 private:
  ODESTEP_OUTLINE Failure act(Run& run, bool& jumped) {
    Failure stop;

    copy(run.y, changed_);
    for (auto& record : this->log_.from(this->first_record_)) {
      if (!states_[record.index].acts) continue;
      const Failure failure = apply(record.index, run);
      if (failure.is_error()) return failure;
      if (failure) {
        record.action = Action::stop;
        stop = failure;
      }
    }
    const bool kicked = is_kick(run.y, run);
    jumped = changed_ != run.y;
    exchange(run.y, changed_);
    if (stop && !kicked) return stop;
    if (const Failure failure = this->synchronise(run)) return failure;
    for (std::size_t i = 0; i < states_.size(); ++i) {
      if (states_[i].side != 0) continue;
      if (!kicked) {
        review_switch(i, run);
      } else if (i != this->last_actor_) {
        rearm_if_driven_in(i, run);
      }
    }
    return stop ? stop : verdict_;
  }

  /// Lets one action work on `changed_`.
  Failure apply(std::size_t i, Run& run) {
    copy(changed_, before_);
    Reply reply;
    probe_.list.visit(i, [&](auto& event) { reply = event.act(run.t, changed_, run.f.model()); });
    if (changed_.size() != run.y.size()) {
      changed_ = State(run.y);
      return refuse("an event's action changed the state's size; use Phases for that");
    }
    if (reply.failure.is_error()) return reply.failure;
    if (!all_finite(changed_))
      return {Status::non_finite, "an event's action made the state NaN or infinite"};
    if (const Failure failure = run.f.prepare()) return failure;

    auto& state = states_[i];
    if (state.sinks && is_kick(before_, run) &&
        rate_towards(state.came_from, i, run, run.t, changed_) >= 0)
      verdict_ = accumulating;
    if (state.side != 0) return reply.failure;
    if (reply.is_impact) {
      state.rebound_side = state.came_from;
    } else if (is_kick(before_, run) && abs(probe_.value(i, run.t, changed_)) <= state.band) {
      const Time rate_before = -rate_towards(state.came_from, i, run, run.t, before_);
      if (-rate_towards(state.came_from, i, run, run.t, changed_) <=
          Search::negligible * abs(rate_before)) {
        state.rebound_side = state.came_from;
      } else if (rate_before < 0) {
        // The step crossed against the model's own motion, so reversing that drove it through.
        verdict_ = accumulating;
      }
    } else if (Run::order == 1 && reply.failure && state.crossing != Crossing::either &&
               rate_towards(state.came_from, i, run, run.t, before_) > 0) {
      // So would a bounce by hand.
      return accumulating;
    }
    return reply.failure;
  }

  /// Whether `changed_` differs from `old` by more than being rounded onto an event.
  bool is_kick(const State& old, const Run& run) const {
    for (Index i = 0; i < old.size(); ++i) {
      const Time rounding =
          sqrt(epsilon<Time>) * abs(run.y[i] - run.other[i]) + 4 * epsilon<Time> * abs(old[i]);
      if (abs(changed_[i] - old[i]) > rounding) return true;
    }
    return false;
  }

  /// For a function that is at zero after actions which changed only the equations.
  void review_switch(std::size_t i, Run& run) {
    auto& state = states_[i];
    if (state.crossed_at < 0) {
      // Whatever an earlier action brought to rest here may now be meant to move on.
      state.rebound_side = 0;
    } else if (this->turns_back(i, run, run.t) &&
               (state.listens_from(-state.came_from) || this->presses_on(i, run, run.t))) {
      verdict_ = chattering;
    }
  }

  /// A body that has just bounced can be knocked straight back, as in a wedge. It then bounces
  /// again.
  void rearm_if_driven_in(std::size_t i, Run& run) {
    auto& state = states_[i];
    if (state.rebound_side == 0 || !(rate_towards(state.rebound_side, i, run, run.t, run.y) < 0))
      return;
    state.side = state.rebound_side;
    state.just_started = false;
  }

  State before_;
};

}  // namespace odestep::detail
