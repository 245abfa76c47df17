// An adaptive control, with all that keeps it from going wrong or giving up: the floors of the
// default tolerance, a limit on steps that would miss a wide feature, and a way past a jump.
// The contract is in fixed_control.hpp.
#pragma once

#include <cstdint>

#include "adaptive_control.hpp"
#include "collapse.hpp"
#include "floor_review.hpp"
#include "rounding_review.hpp"
#include "underflow_check.hpp"

namespace odestep::detail {

/// The part that does not depend on the model or the method.
template <class State>
class Supervisor {
  using Time = FloatOf<ScalarOf<State>>;

 public:
  Supervisor(Index size, Index floored)
      : floors(floored),
        underflow(floored),
        room_(unset_vectors<State, std::tuple_size_v<Room<State>>>(size)) {}

  Floors<State> floors;
  UnderflowCheck<State> underflow;
  Time start = not_a_number<Time>();  ///< Of the run.

  /// Within a step that failed at an onset. The floors must last until the run has got there.
  bool awaits_onset(Time t) const {
    return onset_[0] < onset_[1] ? t >= onset_[0] && t < onset_[1]
                                 : t <= onset_[0] && t > onset_[1];
  }

 protected:
  static constexpr int review_interval = 64;
  static constexpr int stair_wait = 32;  // in setbacks

  ODESTEP_COLD void review_start(AnyEquations<State>& f, const Trial<State>& trial,
                                 const ErrorScale<State>& scale, int order) {
    FloorReview(f, trial, scale, floors, room_).find_tails(order);
  }

  ODESTEP_COLD void review_rejection(AnyEquations<State>& f, const Trial<State>& trial,
                                     const State& y1, const ErrorScale<State>& scale, int order,
                                     std::int64_t attempts) {
    FloorReview review(f, trial, scale, floors, room_);
    const bool has_onset = review.has_onset(y1);
    if (has_onset) {
      review.find_onsets(y1, order);
      if (review.has_raised() && !awaits_onset(trial.t)) onset_ = {trial.t, trial.t + trial.h};
      review.find_tails(order);
    }
    const bool looks_for_stairs = ++setbacks_ >= next_stair_search_;
    if (!has_onset && !looks_for_stairs && attempts < next_measurement_) return;
    // Most rejections have nothing to do with rounding, so each one in vain doubles the wait.
    review_rounding(f, trial, scale, looks_for_stairs);
    wait_ = has_rounding_ ? 2 : min(2 * wait_, 4 * review_interval);
    next_measurement_ = attempts + wait_;
  }

  ODESTEP_COLD void review_progress(AnyEquations<State>& f, const Trial<State>& trial,
                                    const ErrorScale<State>& scale, bool has_slowed) {
    FloorReview review(f, trial, scale, floors, room_);
    if (has_rounding_ || has_slowed || f.has_algebraic_equations)
      review_rounding(f, trial, scale, has_rounding_ && (setbacks_ += 8) >= next_stair_search_);
    review.look_ahead(abs(trial.t - start));
  }

  ODESTEP_COLD void review_rounding(AnyEquations<State>& f, const Trial<State>& trial,
                                    const ErrorScale<State>& scale, bool looks_for_stairs) {
    RoundingReview review(f, trial, scale, floors, room_);
    if (looks_for_stairs) {
      const bool found = review.find_stairs(abs(trial.t - start));
      next_stair_search_ = setbacks_ + stair_wait + (found ? 0 : setbacks_ / 4);
    }
    has_rounding_ = review.set_floors(abs(trial.t - start));
  }

  Room<State> room_;
  std::array<Time, 2> onset_{not_a_number<Time>(), not_a_number<Time>()};
  bool has_rounding_ = false;
  int wait_ = 2;
  std::int64_t next_measurement_ = 0;
  std::int64_t setbacks_ = 0;  // rejections, and reviews of steps that rounding holds back
  std::int64_t next_stair_search_ = stair_wait;
};

template <class State, class Control>
class SupervisedControl : public Supervisor<State> {
  using Time = FloatOf<ScalarOf<State>>;
  using Base = Supervisor<State>;
  using Base::has_rounding_, Base::review_interval, Base::room_;

 public:
  using Base::floors, Base::start, Base::underflow;

  SupervisedControl(Index size, const Settings<State>& settings)
      : Base(size, settings.floored), control_(size) {}

  void forget() {
    control_.forget();
    underflow.forget();
    is_fresh_ = true;
  }

  Time recent_step() const { return control_.recent_step(); }
  Time& next_size() { return control_.next_size(); }

  template <class Run>
  ODESTEP_HOST_INLINE void begin(Run& run, Settings<State>& settings, const Leg<Time>& leg) {
    if constexpr (requires { Control::gap; }) {
      settings.limit_steps(Control::gap);
    } else {
      settings.limit_steps(widest_gap(run.stepper));
    }
    control_.begin(run, settings, leg);
    if (is_fresh_ && settings.floored > 0) begin_floors(run, settings, leg);
    is_fresh_ = false;
  }

  template <class Run>
  ODESTEP_HOST_INLINE Halt take_step(Run& run, Settings<State>& settings, const Leg<Time>& leg) {
    if constexpr (Switches<Run>) settings.limit_steps(widest_gap(run.stepper));
    if (--countdown_ <= 0) [[unlikely]] {
      if (const Halt halt = review(run, settings, leg)) return halt;
    }
    const auto on_rejection = [&](Time h) ODESTEP_INLINE_LAMBDA {
      if (settings.floored > 0) review_rejection(run, settings, leg, h);
    };
    [[maybe_unused]] const Time from = run.t;
    for (const std::int64_t steps = run.steps; run.steps == steps;) {
      if (const Halt halt = control_.take_step(run, settings, leg, on_rejection)) [[unlikely]] {
        if (const Halt verdict = recover(run, settings, leg, halt)) return verdict;
      } else if constexpr (Run::implicit) {
        if (run.f.is_singular()) take_back_if_over_pole(run);
      }
    }
    if constexpr (Run::implicit) {
      // The step takes in the few ticks by which a singular point was passed.
      if (run.step.t != from) [[unlikely]]
        run.step = {from, run.t - from, run.step.last};
    }
    if (settings.floored == 0) return {};
    follow(run, settings);
    if (underflow.is_active() || floors.has_lost(run.y)) [[unlikely]]
      return check_underflow(run);
    return {};
  }

  /// Looks for what holds the steps back. That is due every so many steps.
  template <class Run>
  ODESTEP_COLD Halt review(Run& run, Settings<State>& settings, const Leg<Time>& leg) {
    const Time remaining = abs(leg.end - run.t);
    const Time size = min(min(control_.next_size(), settings.max_step), remaining);
    const Trial<State> trial{run.t, leg.direction * size, run.y, leg};
    countdown_ = review_interval;
    {
      EquationsOf f(run);
      if (settings.floored > 0)
        Base::review_progress(f, trial, settings.scale, 4 * size < longest_reviewed_);
      // A floor for rounding is in proportion to the step, so it must follow one that grows.
      if (has_rounding_ && size > Time(1.25) * std::exchange(last_reviewed_, size)) countdown_ = 4;
      longest_reviewed_ = max(longest_reviewed_, size);
      const bool cannot_finish = remaining / 16 > size * static_cast<Time>(settings.max_steps);
      const bool chatters = cannot_finish && Collapse(f, trial, settings.scale, room_).chatters();
      // Not the first time, so that an event on the jump can still say it better.
      if (std::exchange(has_chattered_, chatters) && chatters) return model_chatters;
    }
    if (settings.floored > 0) apply(run, settings);
    return {};
  }

  /// Sets the tolerances for a step from where the run stands.
  template <class Run>
  ODESTEP_OUTLINE void apply(Run& run, Settings<State>& settings) {
    floors.apply(run.y, settings.scale);
    if constexpr (Run::implicit) run.f.follow_tolerances(settings.scale, floors.peak);
  }

 private:
  template <class Run>
  ODESTEP_HOST_INLINE void follow(Run& run, Settings<State>& settings) {
    const Time pace =
        this->awaits_onset(run.step.t) ? -1 : onset_pace(run.step.h, run.step.t - start);
    floors.follow(run.y, pace, settings.scale);
    if constexpr (Run::implicit) run.f.follow_tolerances(settings.scale, floors.peak);
  }

  template <class Run>
  ODESTEP_COLD Halt check_underflow(Run& run) {
    EquationsOf f(run);
    const Halt halt = underflow.check(f, run.step.last, run.y, floors, room_);
    if (halt) run.undo_step();
    return halt;
  }

  /// The state may have jumped to where the old floors mean nothing.
  template <class Run>
  ODESTEP_OUTLINE void begin_floors(Run& run, Settings<State>& settings, const Leg<Time>& leg) {
    if (std::isnan(start)) start = run.t;
    floors.restart(run.y);
    EquationsOf f(run);
    const Time size = min(min(control_.next_size(), settings.max_step), abs(leg.end - run.t));
    Base::review_start(f, {run.t, leg.direction * size, run.y, leg}, settings.scale, order(run));
    // An unknown without mass may have no size but that of its equation's rounding.
    if (f.has_algebraic_equations) countdown_ = 2;
    apply(run, settings);
  }

  template <class Run>
  ODESTEP_COLD void review_rejection(Run& run, Settings<State>& settings, const Leg<Time>& leg,
                                     Time h) {
    EquationsOf f(run);
    Base::review_rejection(f, {run.t, h, run.y, leg}, run.other, settings.scale, order(run),
                           run.steps + run.rejected);
    apply(run, settings);
  }

  template <class Run>
  static int order(const Run& run) {
    if constexpr (Switches<Run>) {
      if (run.stepper.is_stiff()) return Run::Stepper::stiff_error_order;
    }
    return max(Run::Stepper::error_order, 4);
  }

  /// After the control has given up. Takes a step, or moves the run by no more than rounding
  /// so that the control can go on, or names the cause.
  template <class Run>
  ODESTEP_COLD Halt recover(Run& run, Settings<State>& settings, const Leg<Time>& leg, Halt halt) {
    const bool is_limit = halt.status == Status::step_limit;
    const bool has_collapsed = halt.reason == step_collapsed.reason ||
                               halt.status == Status::non_finite || halt.status == Status::singular;
    if (!is_limit && !has_collapsed) return halt;
    const Time size = max(control_.last_trial(), shortest_step(run.t));
    const Time to = step_end(run.t, size, settings.max_step, leg);
    const Trial<State> trial{run.t, to - run.t, run.y, leg};
    // Each recovery must have led somewhere before it is forgotten.
    if (!(abs(run.t - recovered_at_) <= Time(0x1p24) * size)) recoveries_ = 0;
    recovered_at_ = run.t;

    EquationsOf f(run);
    Collapse collapse(f, trial, settings.scale, room_);
    if (collapse.chatters()) return model_chatters;
    if (is_limit) return halt;
    if (++recoveries_ <= 8) {
      // The steps may have been this short from the start, with no rejection to learn from.
      if (recoveries_ == 1 && settings.floored > 0 && !has_rounding_) {
        Base::review_rounding(f, trial, settings.scale, true);
        apply(run, settings);
        if (has_rounding_) return {};
      }
      const auto negligible = [&](Index i) {
        return i < settings.floored ? settings.scale.rtol[i] * floors.peak[i]
                                    : settings.scale.atol[i];
      };
      if (collapse.runs_out(negligible, run.other)) return restart_at_other(run, trial);
      if (f.has_algebraic_equations) {
        if (passes_singular_point(run, trial, collapse.slope())) return {};
      } else {
        run.stepper.start(run.f, trial.after(0), run.y);
        run.attempt(to, leg);
        if (collapse.crosses_jump(run.other)) {
          run.accept(to);
          return {};
        }
        // An implicit step may have no solution across a jump. One tick's motion is only rounding.
        for (Index i = 0; i < run.y.size(); ++i)
          run.other[i] = run.y[i] + trial.h * collapse.slope()[i];
        if (collapse.crosses_jump(run.other)) return restart_at_other(run, trial);
      }
    }
    return halt.reason == step_collapsed.reason && collapse.grows() ? blows_up : halt;
  }

  /// A concentration that an equation divides by can reach its other root in one smooth step.
  template <class Run>
  ODESTEP_OUTLINE void take_back_if_over_pole(Run& run) {
    State& point = room_[0];
    State& value = room_[1];
    for (Index i = 0; i < run.y.size(); ++i) {
      if (!(alignment(run.other[i], run.y[i]) < 0)) continue;
      const Time share = run.other[i] / (run.other[i] - run.y[i]);
      for (Index k = 0; k < run.y.size(); ++k)
        point[k] = k == i ? 0 : run.other[k] + share * (run.y[k] - run.other[k]);
      EquationsOf(run).right_side(run.step.t + share * run.step.h, point, value);
      const Time shorter = share * abs(run.step.h) / 2;
      if (!value.array().isInf().any() || shorter < shortest_step(run.t)) continue;
      run.undo_step();
      run.stepper.start(run.f, run.t, run.y);
      control_.next_size() = shorter;
      return;
    }
  }

  /// Where an unknown without mass has an infinite slope, as a root has at zero, no step can pass.
  /// Moves the run to just beyond, if the equations have a solution there.
  template <class Run>
  bool passes_singular_point([[maybe_unused]] Run& run, [[maybe_unused]] const Trial<State>& trial,
                             [[maybe_unused]] const State& slope) const {
    if constexpr (Run::implicit) {
      const Time remaining = abs(trial.leg.end - trial.t);
      const Time tick = max(abs(trial.h), min(remaining, Time(1)) * epsilon<Time> * epsilon<Time>);
      const Time beyond = trial.leg.direction * tick * static_cast<Time>(128 << recoveries_);
      if (abs(beyond) > sqrt(epsilon<Time>) * remaining) return false;
      for (Index i = 0; i < slope.size(); ++i) run.other[i] = run.y[i] + beyond * slope[i];
      if (!all_finite(run.other) || !run.f.follow_branch(run.t + beyond, run.other)) return false;
      exchange(run.y, run.other);
      run.t += beyond;
      run.stepper.start(run.f, run.t, run.y);
      return true;
    }
    return false;
  }

  template <class Run>
  Halt restart_at_other(Run& run, const Trial<State>& trial) {
    exchange(run.y, run.other);
    run.stepper.start(run.f, trial.after(0), run.y);
    return {};
  }

  Control control_;
  bool is_fresh_ = true;
  bool has_chattered_ = false;
  int countdown_ = review_interval;
  Time longest_reviewed_ = 0;
  Time last_reviewed_ = 0;
  int recoveries_ = 0;
  Time recovered_at_ = not_a_number<Time>();
};

}  // namespace odestep::detail
