// What is tried after an adaptive control has given up.
#pragma once

#include "adaptive_control.hpp"
#include "collapse.hpp"
#include "supervisor.hpp"

namespace odestep::detail {

template <class State>
class Recovery {
  using Time = FloatOf<ScalarOf<State>>;

 public:
  /// Takes a step, or moves the run by no more than rounding so that the control can go on, or
  /// names the cause.
  template <class Run>
  ODESTEP_COLD Failure recover(Run& run, Settings<State>& settings, const Interval<Time>& interval,
                               Failure failure, Time last_trial, Supervisor<State>& supervisor) {
    const bool is_limit = failure.status == Status::step_limit;
    const bool has_collapsed = failure.reason == step_collapsed.reason ||
                               failure.status == Status::non_finite ||
                               failure.status == Status::singular;
    if (!is_limit && !has_collapsed) return failure;
    const Time size = max(last_trial, shortest_step(run.t));
    const Time to = step_end(run.t, size, settings.max_step, interval);
    const Trial<State> trial{run.t, to - run.t, run.y, interval};
    // Each recovery must have led somewhere before it is forgotten.
    if (!(abs(run.t - recovered_at_) <= Time(0x1p24) * size)) recoveries_ = 0;
    recovered_at_ = run.t;

    EquationsOf f(run);
    Collapse collapse(f, trial, settings.scale, supervisor.room);
    if (collapse.chatters()) return model_chatters;
    if (is_limit) return failure;
    const Failure verdict =
        failure.reason == step_collapsed.reason && collapse.grows() ? blows_up : failure;
    if (++recoveries_ <= 8) {
      const auto negligible = [&](Index i) {
        return i < settings.floored ? settings.scale.rtol[i] * supervisor.floors.peak[i]
                                    : settings.scale.atol[i];
      };
      if (collapse.runs_out(negligible, run.other)) return restart_at_other(run, trial);
      if (f.has_algebraic_equations) {
        if (passes_singular_point(run, trial, collapse.slope())) return {};
      } else {
        run.stepper.start(run.f, trial.after(0), run.y);
        run.attempt(to, interval);
        if (collapse.crosses_jump(run.other)) {
          run.accept(to);
          return {};
        }
        // An implicit step may have no solution across a jump. One tick's motion is only rounding.
        for (Index i = 0; i < run.y.size(); ++i)
          run.other[i] = run.y[i] + trial.h * collapse.slope()[i];
        if (collapse.crosses_jump(run.other)) return restart_at_other(run, trial);
      }
      // The steps may have become this short with no rejection to learn from.
      if (settings.floored > 0) {
        const bool is_at_onset =
            recoveries_ <= 2 && supervisor.excuse_onsets(f, trial, settings.scale);
        const bool matters = supervisor.review_rounding(f, trial, settings.scale, true);
        supervisor.apply(run, settings);
        if (matters || is_at_onset) return {};
      }
    }
    return verdict;
  }

 private:
  /// Where an unknown without mass has an infinite slope, as a root has at zero, no step can pass.
  /// Moves the run to just beyond, if the equations have a solution there.
  template <class Run>
  bool passes_singular_point([[maybe_unused]] Run& run, [[maybe_unused]] const Trial<State>& trial,
                             [[maybe_unused]] const State& slope) const {
    if constexpr (Run::implicit) {
      const Time remaining = abs(trial.interval.end - trial.t);
      const Time tick = max(abs(trial.h), min(remaining, Time(1)) * epsilon<Time> * epsilon<Time>);
      const Time beyond = trial.interval.direction * tick * static_cast<Time>(128 << recoveries_);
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
  Failure restart_at_other(Run& run, const Trial<State>& trial) {
    exchange(run.y, run.other);
    run.stepper.start(run.f, trial.after(0), run.y);
    return {};
  }

  int recoveries_ = 0;
  Time recovered_at_ = not_a_number<Time>();
};

}  // namespace odestep::detail
