// Equal steps, with a check that they stay stable. The contract is in driver.hpp.
//
// In SIMD lanes and on a GPU there is no reference run to judge growth by. A state that would need
// one is set to NaN there, so that its member is run again by itself.
#pragma once

#include "fixed_control.hpp"
#include "stability_check.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

template <class Run, bool HasReference>
class CheckedControl {
  using State = typename Run::State;
  using Time = typename Run::Time;
  static constexpr bool mechanical = Run::F::mechanical;
  using Check = StabilityCheck<State, mechanical, Run::implicit>;
  using Watch = Growth<State, mechanical, Run::order>;

 public:
  ODESTEP_SHARED_CONSTRUCTOR
  ODESTEP_HOST_DEVICE CheckedControl(Index size, const StepLimits<State>&)
      : control_(size), growth_(size), check_(size) {}

  void forget() { has_jumped_ = true; }

  ODESTEP_INLINE void begin(Run& run, StepLimits<State>& limits) {
    control_.begin(run, limits);
    if (has_jumped_) growth_.restart(run.y);
    if constexpr (HasReference) {
      if (has_jumped_) can_be_unstable_ = can_be_unstable(run);
      check_.begin(run.t, run.y, has_jumped_);
    }
    has_jumped_ = false;
  }

  /// Unless the run is watched, it may go on for as long as the steps are ordinary.
  ODESTEP_INLINE Failure take_step(Run& run, StepLimits<State>& limits) {
    if constexpr (Run::implicit) {
      if (!is_linear(run) && limits.floored > 0) scale_tolerances(run, limits);
    }
    bool is_ordinary = true;
    const auto is_usable = [&](const State& y) ODESTEP_INLINE_LAMBDA {
      is_ordinary = growth_.is_ordinary(y);
      return is_ordinary || any_lane(all_finite(y));
    };
    [[maybe_unused]] MemberIf<carries, State> y;
    [[maybe_unused]] MemberIf<carries, State> slope;
    if constexpr (carries) take_apart(run, y, slope);
    while (true) {
      if constexpr (carries) {
        copy(y, run.y);
        copy(slope, run.stepper.slope());
      }
      if (const Failure failure = control_.take_step(run, limits, is_usable)) [[unlikely]]
        return failure;
      if (!is_ordinary || run.t == run.interval.end) [[unlikely]]
        return review(run, limits, is_ordinary);
      if (!carries || run.is_watched) return {};
      if constexpr (carries) {
        run.stepper.resume(run.f, run.t, run.y);
        take_apart(run, y, slope);
      }
    }
  }

 private:
  /// Carried in locals through a loop that makes no call, a short state stays in registers.
  static constexpr bool carries =
      HasReference && is_short(size_of<State>) && Packable<ScalarOf<State>> &&
      std::is_same_v<decltype(std::declval<Run&>().stepper.slope()), State&>;

  static ODESTEP_INLINE void take_apart(const Run& run, State& y, State& slope) {
    for_each_place<State>(y.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(y, kept_apart(at(run.y)));
      at.set(slope, kept_apart(at(run.stepper.slope())));
    });
  }

  static bool is_linear(const Run& run) { return run.f.equations().jacobian.is_constant; }

  static bool can_be_unstable(const Run& run) {
    if constexpr (Run::implicit) {
      // The reference could not follow equations without mass.
      if (is_singular(run.f)) return false;
      if constexpr (requires { run.stepper.is_stable_for_any_step(); })
        return !is_linear(run) || !run.stepper.is_stable_for_any_step();
      return !is_linear(run);
    }
    return true;
  }

  /// A fixed step has tolerances only for Newton's iteration and for finite differences.
  ODESTEP_OUTLINE void scale_tolerances(Run& run, StepLimits<State>& limits) const {
    const Time size = sqrt(growth_.peak.total());
    const Time unit = size > 0 ? min(size, Time(1)) : 1;
    for (Index i = 0; i < run.y.size(); ++i)
      limits.scale.atol[i] = max(limits.scale.rtol[i] / 1000 * unit, least_floor<Time>);
    run.f.equations().set_tolerances(limits.scale);
  }

  ODESTEP_OUTLINE ODESTEP_HOST_DEVICE Failure review(Run& run, const StepLimits<State>& limits,
                                                     bool is_ordinary) {
    const bool at_record = !is_ordinary && growth_.follow(run.other, run.y, run.step.h, run.steps);
    const bool is_final = run.t == limits.span_end;
    if (limits.allows_instability || !can_be_unstable_) return {};
    if constexpr (HasReference) {
      if (const Failure failure =
              judge(run, min(limits.step, limits.max_step), at_record, is_final)) {
        run.t = check_.good_t;
        copy(check_.good_y, run.y);
        return failure;
      }
    } else if (at_record || is_final) {
      const auto needs_check =
          growth_.needs_check(run.y, run.steps, at_record, is_final) || overshoots(run);
      run.y[0] = select(needs_check, not_a_number<ScalarOf<State>>(), run.y[0]);
    }
    return {};
  }

  Failure judge(Run& run, Time h, bool at_record, bool is_final) {
    typename Check::Point point{run.t, run.y, growth_.peak, run.steps, h, run.interval};
    point.peak.raise_to(Watch::Sizes::of(run.y));
    check_.note_sizes(point.peak);
    // An unstable step can also turn a fast decay into a smooth growth.
    if (at_record && overshoots(run)) growth_.is_doubtful = true;
    if (check_.is_running() || growth_.needs_check(run.y, run.steps, at_record, is_final)) {
      ErasedModel f(run.f);
      if (const Failure failure = check_.check(f, point, at_record, is_final)) return failure;
      growth_.is_doubtful = false;
      if (check_.is_excessive()) growth_.ask_for_next_step();
    } else if (at_record) {
      check_.trust(point);
    }
    if (is_final && overshoots(run)) {
      ErasedModel f(run.f);
      if (check_.ends_too_large(f, point)) return step_unstable;
    }
    return {};
  }

  static ODESTEP_INLINE MaskOf<ScalarOf<State>> overshoots(const Run& run) {
    if constexpr (Run::is_explicit)
      return Watch::overshoots(run.other, run.stepper.slope(), run.step.h, run.y);
    return false;
  }

  FixedControl<State> control_;
  Watch growth_;
  MemberIf<HasReference, Check> check_;
  bool has_jumped_ = true;
  bool can_be_unstable_ = true;
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
