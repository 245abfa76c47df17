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

  ODESTEP_INLINE void begin(auto& run, const StepLimits<State>& limits) {
    if (next_size() == 0) next_size() = limits.step;
    if (next_size() == 0) next_size() = first_step(run, limits);
  }

  /// on_rejection(h) is told of each attempt that failed, and may change the tolerances.
  template <class Run, class OnRejection = Ignore>
  ODESTEP_INLINE Failure take_step(Run& run, const StepLimits<State>& limits,
                                   const OnRejection& on_rejection = {}) {
    if (limits.max_step < shortest_step(run.t)) [[unlikely]]
      return step_below_resolution;
    const auto limit_growth = [&](Time growth) ODESTEP_INLINE_LAMBDA {
      if constexpr (requires { run.stepper.limit_step_growth(growth); })
        return run.stepper.limit_step_growth(growth);
      return growth;
    };
    while (run.may_attempt()) {
      const Time to =
          controller_.propose(run.t, limits.max_step, run.interval.end, run.interval.direction);
      const Time error = run.estimate(to, limits.scale);
      const Time size = abs(run.step.h);
      if (controller_.judge(size, error, to == run.interval.end, limit_growth)) [[likely]] {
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
  static ODESTEP_COLD ODESTEP_HOST_DEVICE Time first_step(auto& run,
                                                          const StepLimits<State>& limits) {
    const Time remaining = abs(run.interval.last - run.t);
    const bool has_end = remaining < std::numeric_limits<Time>::max() / 4;
    const Time longest = min(has_end ? remaining : Time(1), limits.max_step);
    const Time shortest = shortest_step(run.t);
    const Time probe = max(Time(longest * sqrt(epsilon<Time>) * 64), Time(4 * shortest));
    if (!(probe < remaining)) return 4 * shortest;

    const InitialStep<ScalarOf<State>> rule{run.y.size(),
                                            run.y.data(),
                                            run.stepper.slope().data(),
                                            limits.scale.rtol.data(),
                                            limits.floored > 0 ? nullptr : limits.scale.atol.data(),
                                            ErrorOrder,
                                            takes_implicit_steps(run),
                                            longest,
                                            isfinite(limits.max_step),
                                            shortest};
    const Time h = run.interval.direction * probe;
    for (Index i = 0; i < rule.size; ++i) run.other.data()[i] = rule.y[i] + h * rule.slope[i];
    run.slope(run.t + h, run.other, run.dense[0]);
    return max(rule.choose(probe, run.dense[0].data()), shortest);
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
