// Equal steps in SIMD lanes and on a GPU, where there is no reference run to judge growth by. A
// state that would need one is set to NaN, so that its member is run again by itself.
// The contract is in driver.hpp.
#pragma once

#include "fixed_control.hpp"
#include "growth.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

template <class Run>
class ScreenedControl {
  using State = typename Run::State;
  using Time = typename Run::Time;
  using Watch = Growth<State, Run::F::mechanical, Run::order>;

 public:
  ODESTEP_HOST_DEVICE ScreenedControl(Index size, const StepLimits<State>&)
      : control_(size), growth_(size) {}

  void forget() { has_jumped_ = true; }

  ODESTEP_INLINE void begin(Run& run, const StepLimits<State>& limits,
                            const Interval<Time>& interval) {
    control_.begin(run, limits, interval);
    if (has_jumped_) growth_.restart(run.y);
    has_jumped_ = false;
  }

  ODESTEP_INLINE Failure take_step(Run& run, const StepLimits<State>& limits,
                                   const Interval<Time>& interval) {
    bool is_ordinary = true;
    const auto is_usable = [&](const State& y) ODESTEP_INLINE_LAMBDA {
      is_ordinary = growth_.is_ordinary(y);
      return is_ordinary || any_lane(all_finite(y));
    };
    if (const Failure failure = control_.take_step(run, limits, interval, is_usable)) [[unlikely]]
      return failure;
    if (!is_ordinary || run.t == interval.end) [[unlikely]]
      review(run, limits, is_ordinary);
    return {};
  }

 private:
  ODESTEP_OUTLINE ODESTEP_HOST_DEVICE void review(Run& run, const StepLimits<State>& limits,
                                                  bool is_ordinary) {
    const bool at_record = !is_ordinary && growth_.follow(run.other, run.y, run.step.h, run.steps);
    const bool is_final = run.t == limits.span_end;
    if (limits.allows_instability || (!at_record && !is_final)) return;
    const auto needs_check = growth_.needs_check(run.y, run.steps, at_record, is_final) ||
                             Watch::overshoots(run.other, run.stepper.slope(), run.step.h, run.y);
    run.y[0] = select(needs_check, not_a_number<ScalarOf<State>>(), run.y[0]);
  }

  FixedControl<State> control_;
  Watch growth_;
  bool has_jumped_ = true;
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
