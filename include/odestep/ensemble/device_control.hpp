// Adaptive step control on a GPU. The contract is in solve/driver.hpp.
#pragma once

#include "member_run.hpp"

namespace odestep::detail {

/// Keeps the floors current, and gives up where a SupervisedControl would have to look into the
/// steps: at an onset or an underflow, after many rejections in a row, or when they crawl.
template <class Run>
class DeviceControl {
  using State = typename Run::State;
  using Time = typename Run::Time;

 public:
  ODESTEP_HOST_DEVICE DeviceControl(Index size, const StepLimits<State>&)
      : control_(size), floors_(size) {}

  ODESTEP_INLINE Time next_size() { return control_.next_size(); }

  ODESTEP_INLINE void begin(Run& run, StepLimits<State>& limits) {
    control_.begin(run, limits);
    if (run.steps > 0 || limits.floored == 0) return;
    start_ = run.t;
    floors_.restart(run.y);
    floors_.apply(run.y, limits.scale);
  }

  ODESTEP_INLINE Failure take_step(Run& run, StepLimits<State>& limits) {
    const bool crawls = run.steps % 1024 == 1023 &&
                        abs(run.interval.end - run.t) >
                            control_.recent_step() * static_cast<Time>(limits.max_steps);
    if (crawls || (limits.floored > 0 && floors_.any_underflowed(run.y))) return out_of_steps;
    run.attempt_limit =
        min(run.steps + run.rejected + most_rejections, limits.max_steps - own_attempts);
    // Without a floor, the steps would close in on an onset until they could not pass it.
    Time before_onset = 0;
    const auto on_rejection = [&](Time h) {
      if (limits.floored == 0 || !shows_onset(run.y, run.other) || ++onsets_ < 2) return;
      before_onset = abs(h);
      run.attempt_limit = 0;
    };
    if (const Failure failure = control_.take_step(run, limits, on_rejection)) {
      if (before_onset > 0) control_.next_size() = before_onset;
      return failure;
    }
    if (limits.floored > 0)
      floors_.follow(run.y, onset_pace(run.step.h, run.step.t - start_), limits.scale);
    return {};
  }

 private:
  static constexpr int most_rejections = 8;

  AdaptiveControl<State, Run::Stepper::error_order> control_;
  Floors<State> floors_;
  Time start_ = 0;
  int onsets_ = 0;  // steps that failed at one
};

}  // namespace odestep::detail
