// Equal steps, with a check that they stay stable. The contract is in driver.hpp.
#pragma once

#include "fixed_control.hpp"
#include "stability_check.hpp"

namespace odestep::detail {

template <class Run>
class CheckedControl {
  using State = typename Run::State;
  using Time = typename Run::Time;
  static constexpr bool mechanical = Run::F::mechanical;
  using Check = StabilityCheck<State, mechanical, Run::implicit>;
  using Watch = Growth<State, mechanical, Run::order>;

 public:
  CheckedControl(Index size, const Settings<State>&)
      : control_(size), growth_(size), check_(size) {}

  void forget() { has_jumped_ = true; }

  ODESTEP_HOST_INLINE void begin(Run& run, Settings<State>& settings,
                                 const Interval<Time>& interval) {
    control_.begin(run, settings, interval);
    if (has_jumped_) {
      is_checked_ = !settings.allows_instability && can_be_unstable(run);
      growth_.restart(run.y);
    }
    check_.begin(run.t, run.y, has_jumped_);
    has_jumped_ = false;
  }

  /// Unless the run is watched, it may go on for as long as the steps are ordinary.
  ODESTEP_HOST_INLINE Failure take_step(Run& run, Settings<State>& settings,
                                        const Interval<Time>& interval) {
    if constexpr (Run::implicit) {
      if (!is_linear(run) && settings.floored > 0) scale_tolerances(run, settings);
    }
    bool is_ordinary = true;
    const auto is_usable = [&](const State& y) ODESTEP_INLINE_LAMBDA {
      is_ordinary = growth_.is_ordinary(y);
      return is_ordinary || all_finite(y);
    };
    [[maybe_unused]] MemberIf<carries, State> y;
    [[maybe_unused]] MemberIf<carries, State> slope;
    if constexpr (carries) take_apart(run, y, slope);
    while (true) {
      if constexpr (carries) {
        copy(y, run.y);
        copy(slope, run.stepper.slope());
      }
      if (const Failure failure = control_.take_step(run, settings, interval, is_usable))
          [[unlikely]]
        return failure;
      if (!is_ordinary || run.t == interval.end) [[unlikely]]
        return review(run, settings, interval, is_ordinary);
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
      is_short(size_of<State>) && Packable<ScalarOf<State>> &&
      std::is_same_v<decltype(std::declval<Run&>().stepper.slope()), State&>;

  static ODESTEP_HOST_INLINE void take_apart(const Run& run, State& y, State& slope) {
    for_each_place<State>(y.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(y, kept_apart(at(run.y)));
      at.set(slope, kept_apart(at(run.stepper.slope())));
    });
  }

  static bool is_linear(const Run& run) { return run.f.equations().jacobian.is_constant; }

  static bool can_be_unstable([[maybe_unused]] const Run& run) {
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
  ODESTEP_OUTLINE void scale_tolerances(Run& run, Settings<State>& settings) const {
    const Time size = sqrt(growth_.peak.total());
    const Time unit = size > 0 ? min(size, Time(1)) : 1;
    for (Index i = 0; i < run.y.size(); ++i)
      settings.scale.atol[i] = max(settings.scale.rtol[i] / 1000 * unit, least_floor<Time>);
    run.f.equations().set_tolerances(settings.scale);
  }

  ODESTEP_OUTLINE Failure review(Run& run, const Settings<State>& settings,
                                 const Interval<Time>& interval, bool is_ordinary) {
    const bool at_record = !is_ordinary && growth_.follow(run.other, run.y, run.step.h, run.steps);
    if (!is_checked_) return {};
    const bool is_final = run.t == settings.span_end;
    const Failure failure =
        judge(run, min(settings.step, settings.max_step), interval, at_record, is_final);
    if (failure) {
      run.t = check_.good_t;
      copy(check_.good_y, run.y);
    }
    return failure;
  }

  Failure judge(Run& run, Time h, const Interval<Time>& interval, bool at_record, bool is_final) {
    typename Check::Point point{run.t, run.y, growth_.peak, run.steps, h, interval};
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

  static bool overshoots([[maybe_unused]] const Run& run) {
    if constexpr (Run::is_explicit) {
      return Watch::overshoots(run.other, run.stepper.slope(), run.step.h, run.y);
    } else {
      return false;
    }
  }

  FixedControl<State> control_;
  Watch growth_;
  Check check_;
  bool has_jumped_ = true;
  bool is_checked_ = true;
};

}  // namespace odestep::detail
