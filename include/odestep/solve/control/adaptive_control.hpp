// Step control by the stepper's error estimate. The contract is in driver.hpp.
#pragma once

#include "../settings.hpp"
#include "initial_step.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

inline constexpr const char* model_fails_ahead =
    "the model gives NaN or infinity just ahead, however short the step";

struct Ignore {
  ODESTEP_INLINE void operator()(auto) const {}
};

template <class State, int ErrorOrder>
class AdaptiveControl {
  using Time = FloatOf<ScalarOf<State>>;

 public:
  ODESTEP_HOST_DEVICE explicit AdaptiveControl(Index) {}

  void forget() { controller_.reset(true, 0); }

  /// The size of the last few steps, not counting the dips after rejections.
  ODESTEP_INLINE Time recent_step() const { return recent_; }

  /// The step that it would try next; zero if it has yet to choose one.
  ODESTEP_INLINE Time& next_size() { return controller_.next_size; }

  /// After it has given up, a step as long as the last that it tried.
  Time last_trial() const { return controller_.next_size; }

  template <class Run>
  ODESTEP_INLINE void begin(Run& run, const StepLimits<State>& limits,
                            const Interval<Time>& interval) {
    if (next_size() == 0) next_size() = limits.step;
    if (next_size() == 0) next_size() = first_step(run, limits, interval);
  }

  /// on_rejection(h) is told of each attempt that failed, and may change the tolerances.
  template <class Run, class OnRejection = Ignore>
  ODESTEP_INLINE Failure take_step(Run& run, const StepLimits<State>& limits,
                                   const Interval<Time>& interval,
                                   const OnRejection& on_rejection = {}) {
    if (limits.max_step < shortest_step(run.t)) [[unlikely]]
      return step_below_resolution;
    const auto limit_growth = [&](Time growth) ODESTEP_INLINE_LAMBDA {
      if constexpr (requires { run.stepper.limit_step_growth(growth); })
        return run.stepper.limit_step_growth(growth);
      return growth;
    };
    while (run.may_attempt()) {
      const Time to = controller_.propose(run.t, limits.max_step, interval.end, interval.direction);
      const Time error = run.estimate(to, interval, limits.scale);
      const Time size = abs(run.step.h);
      if (controller_.judge(size, error, to == interval.end, limit_growth)) [[likely]] {
        recent_ = max(size, Time(0.9L) * recent_);
        run.accept(to);
        return {};
      }
      ++run.rejected;
      const Failure fault = run.f.fault();
      if (fault.status == Status::too_large || fault.status == Status::invalid_input) return fault;
      if (controller_.is_at_shortest(size))
        return isnan(error) ? run.non_finite(model_fails_ahead) : step_collapsed;
      on_rejection(run.step.h);
    }
    return out_of_steps;
  }

 private:
  template <class Run>
  static ODESTEP_COLD ODESTEP_HOST_DEVICE Time first_step(Run& run, const StepLimits<State>& limits,
                                                          const Interval<Time>& interval) {
    const InitialStep<ScalarOf<State>> rule{
        .size = run.y.size(),
        .y = run.y.data(),
        .slope = run.stepper.slope().data(),
        .rtol = limits.scale.rtol.data(),
        .atol = limits.floored > 0 ? nullptr : limits.scale.atol.data(),
        .error_order = ErrorOrder,
        .is_implicit = takes_implicit_steps(run),
        .shortest = shortest_step(run.t),
        .remaining = abs(interval.last - run.t),
        .max_step = limits.max_step};
    const Time probe = rule.probe();
    if (probe == 0) return 4 * rule.shortest;
    const Time h = interval.direction * probe;
    auto* const change = run.dense[0].data();
    for (Index i = 0; i < rule.size; ++i) run.other.data()[i] = rule.y[i] + h * rule.slope[i];
    run.slope(run.t + h, run.other, run.dense[0]);
    for (Index i = 0; i < rule.size; ++i) change[i] -= rule.slope[i];
    return rule.choose(probe, change);
  }

  StepSizeController<Time, ErrorOrder> controller_;
  Time recent_ = 0;
};

/// A method that picks its steps in another way specialises this.
template <class Method, class Run>
struct AdaptiveControlOf {
  using Type = AdaptiveControl<typename Run::State, Run::Stepper::error_order>;
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
