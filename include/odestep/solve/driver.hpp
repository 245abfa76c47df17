// The loop over steps, for a single run, a reference run and a GPU's thread alike.
//
// A control picks the steps. Each has:
//
//   begin(run, limits)       before an interval's first step; the stepper has been started
//   take_step(run, limits)   makes the run accept one step, or says why it cannot
//   forget()                 the state has jumped, or the run has failed
#pragma once

#include "run.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

/// Starts afresh, trusting nothing that was computed before.
ODESTEP_INLINE Failure restart(auto& run, auto& control, auto& limits) {
  run.start(run.interval.first);
  if (!any_lane(all_finite(run.stepper.slope())))
    return run.non_finite("the model gave NaN or infinity, or left a component unset");
  control.begin(run, limits);
  return {};
}

/// What follows an accepted step.
struct Next {
  Failure failure{};
  bool pauses = false;
};

/// Steps to the end of the interval, unless the hook `on_accept()` fails or pauses the run.
ODESTEP_INLINE Failure take_steps(auto& run, auto& control, auto& limits, const auto& on_accept) {
  while (true) {
    if (const Failure failure = control.take_step(run, limits)) [[unlikely]]
      return failure;
    const Next next = on_accept();
    if (next.failure || next.pauses || run.t == run.interval.end) return next.failure;
    run.stepper.resume(run.f, run.t, run.y);
  }
}

}  // namespace odestep::detail
ODESTEP_END_SHARED
