// Adaptive step control on a GPU. The contract is in solve/fixed_control.hpp.
#pragma once

#include "relay.hpp"

namespace odestep::detail {

/// Keeps the floors current, and gives up where a SupervisedControl would
/// have to look into the steps: after many rejections in a row, or when they crawl.
template <class Run>
class StintControl {
  using State = typename Run::State;
  using Time = typename Run::Time;

 public:
  ODESTEP_HOST_DEVICE StintControl(Index size, const StepLimits<State>&)
      : control_(size), floors_(size) {}

  ODESTEP_INLINE Time next_size() { return control_.next_size(); }

  ODESTEP_INLINE void begin(Run& run, StepLimits<State>& limits, const Leg<Time>& leg) {
    control_.begin(run, limits, leg);
    if (run.steps > 0 || limits.floored == 0) return;
    start_ = run.t;
    floors_.restart(run.y);
    floors_.apply(run.y, limits.scale);
  }

  ODESTEP_INLINE Halt take_step(Run& run, StepLimits<State>& limits, const Leg<Time>& leg) {
    const bool crawls =
        run.steps % 1024 == 1023 &&
        abs(leg.end - run.t) > control_.recent_step() * static_cast<Time>(limits.max_steps);
    if (crawls) return out_of_steps;
    run.attempt_limit =
        min(run.steps + run.rejected + most_rejections, limits.max_steps - own_attempts);
    if (const Halt halt = control_.take_step(run, limits, leg)) return halt;
    if (limits.floored > 0)
      floors_.follow(run.y, onset_pace(run.step.h, run.step.t - start_), limits.scale);
    return {};
  }

 private:
  static constexpr int most_rejections = 8;

  AdaptiveControl<State, Run::Stepper::error_order> control_;
  Floors<State> floors_;
  Time start_ = 0;
};

}  // namespace odestep::detail
