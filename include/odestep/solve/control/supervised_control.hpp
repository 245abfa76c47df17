// An adaptive control, with all that keeps it from going wrong or giving up: the floors of the
// default tolerance, a limit on steps that would miss a wide feature, and a way past a jump.
// The contract is in fixed_control.hpp.
#pragma once

#include <cstdint>

#include "adaptive_control.hpp"
#include "recovery.hpp"

namespace odestep::detail {

template <class State, class Control>
class SupervisedControl : public Supervisor<State> {
  using Time = FloatOf<ScalarOf<State>>;
  using Base = Supervisor<State>;
  using Base::has_rounding_, Base::review_interval, Base::room;

 public:
  using Base::apply, Base::floors, Base::start, Base::underflow;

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
  ODESTEP_HOST_INLINE void begin(Run& run, Settings<State>& settings,
                                 const Interval<Time>& interval) {
    if constexpr (requires { Control::gap; }) {
      settings.limit_steps(Control::gap);
    } else {
      settings.limit_steps(widest_gap(run.stepper));
    }
    control_.begin(run, settings, interval);
    if (is_fresh_ && settings.floored > 0) begin_floors(run, settings, interval);
    is_fresh_ = false;
  }

  template <class Run>
  ODESTEP_HOST_INLINE Failure take_step(Run& run, Settings<State>& settings,
                                        const Interval<Time>& interval) {
    if constexpr (Switches<Run>) settings.limit_steps(widest_gap(run.stepper));
    if (--countdown_ <= 0) [[unlikely]] {
      if (const Failure failure = review(run, settings, interval)) return failure;
    }
    const auto on_rejection = [&](Time h) ODESTEP_INLINE_LAMBDA {
      if (settings.floored > 0) review_rejection(run, settings, interval, h);
    };
    [[maybe_unused]] const Time from = run.t;
    for (const std::int64_t steps = run.steps; run.steps == steps;) {
      if (const Failure failure = control_.take_step(run, settings, interval, on_rejection))
          [[unlikely]] {
        const Time last = control_.last_trial();
        if (const Failure verdict =
                recovery_.recover(run, settings, interval, failure, last, *this))
          return verdict;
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
  ODESTEP_COLD Failure review(Run& run, Settings<State>& settings, const Interval<Time>& interval) {
    const Time remaining = abs(interval.end - run.t);
    const Time size = min(min(control_.next_size(), settings.max_step), remaining);
    const Trial<State> trial{run.t, interval.direction * size, run.y, interval};
    countdown_ = review_interval;
    {
      EquationsOf f(run);
      if (settings.floored > 0)
        Base::review_progress(f, trial, settings.scale, 4 * size < longest_reviewed_);
      // A floor for rounding is in proportion to the step, so it must follow one that grows.
      if (has_rounding_ && size > Time(1.25) * std::exchange(last_reviewed_, size)) countdown_ = 4;
      longest_reviewed_ = max(longest_reviewed_, size);
      const bool cannot_finish = remaining / 16 > size * static_cast<Time>(settings.max_steps);
      const bool chatters = cannot_finish && Collapse(f, trial, settings.scale, room).chatters();
      // Not the first time, so that an event on the jump can still say it better.
      if (std::exchange(has_chattered_, chatters) && chatters) return model_chatters;
    }
    if (settings.floored > 0) apply(run, settings);
    return {};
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
  ODESTEP_COLD Failure check_underflow(Run& run) {
    EquationsOf f(run);
    const Failure failure = underflow.check(f, run.step.last, run.y, floors, room);
    if (failure) run.undo_step();
    return failure;
  }

  /// The state may have jumped to where the old floors mean nothing.
  template <class Run>
  ODESTEP_OUTLINE void begin_floors(Run& run, Settings<State>& settings,
                                    const Interval<Time>& interval) {
    if (std::isnan(start)) start = run.t;
    floors.restart(run.y);
    EquationsOf f(run);
    const Time size = min(min(control_.next_size(), settings.max_step), abs(interval.end - run.t));
    Base::review_start(f, {run.t, interval.direction * size, run.y, interval}, settings.scale,
                       order(run));
    // An unknown without mass may have no size but that of its equation's rounding.
    if (f.has_algebraic_equations) countdown_ = 2;
    apply(run, settings);
  }

  template <class Run>
  ODESTEP_COLD void review_rejection(Run& run, Settings<State>& settings,
                                     const Interval<Time>& interval, Time h) {
    EquationsOf f(run);
    Base::review_rejection(f, {run.t, h, run.y, interval}, run.other, settings.scale, order(run),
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

  /// A concentration that an equation divides by can reach its other root in one smooth step.
  template <class Run>
  ODESTEP_OUTLINE void take_back_if_over_pole(Run& run) {
    State& point = room[0];
    State& value = room[1];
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

  Control control_;
  Recovery<State> recovery_;
  bool is_fresh_ = true;
  bool has_chattered_ = false;
  int countdown_ = review_interval;
  Time longest_reviewed_ = 0;
  Time last_reviewed_ = 0;
};

}  // namespace odestep::detail
