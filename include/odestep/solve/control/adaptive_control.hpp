// Step control by the stepper's error estimate. The contract is in fixed_control.hpp.
#pragma once

#include <cmath>

#include "../run.hpp"
#include "../settings.hpp"
#include "step_size.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

inline constexpr const char* model_fails_ahead =
    "the model gives NaN or infinity just ahead, however short the step";

/// The time that a step of this size reaches, rounded so that the step is at most `max_step`.
template <class Time>
ODESTEP_INLINE Time step_end(Time t, Time size, Time max_step, const Interval<Time>& interval) {
  const Time remaining = abs(interval.end - t);
  if (remaining < 2 * size) [[unlikely]] {
    if (remaining <= min(Time(1.01L) * size, max_step)) return interval.end;
    size = remaining / 2;  // two even steps, rather than a full one and a sliver
  }
  const Time to = t + interval.direction * size;
  if (abs(to - t) > max_step) [[unlikely]]
    return std::nextafter(to, t);
  return to;
}

struct Ignore {
  ODESTEP_INLINE void operator()(auto) const {}
};

template <class State, int ErrorOrder>
class AdaptiveControl {
  using Time = FloatOf<ScalarOf<State>>;

 public:
  ODESTEP_HOST_DEVICE explicit AdaptiveControl(Index) {}

  void forget() {
    size_ = 0;
    rule_ = {};
  }

  /// The size of the last few steps, not counting the dips after rejections.
  ODESTEP_INLINE Time recent_step() const { return recent_; }

  /// The step that it would try next; zero if it has yet to choose one.
  ODESTEP_INLINE Time& next_size() { return size_; }

  /// After it has given up, a step as long as the last that it tried.
  Time last_trial() const { return size_; }

  template <class Run>
  ODESTEP_HOST_DEVICE void begin(Run& run, const StepLimits<State>& settings,
                                 const Interval<Time>& interval) {
    if (size_ == 0) size_ = settings.step;
    if (size_ > 0) return;
    size_ = settings.floored > 0 ? first_step_by_time_scale(run, settings, interval)
                                 : first_step(run, settings, interval);
  }

  /// on_rejection(h) is told of each attempt that failed, and may change the tolerances.
  template <class Run, class OnRejection = Ignore>
  ODESTEP_INLINE Failure take_step(Run& run, const StepLimits<State>& settings,
                                   const Interval<Time>& interval,
                                   const OnRejection& on_rejection = {}) {
    const Time shortest = shortest_step(run.t);
    if (settings.max_step < shortest) [[unlikely]]
      return step_below_resolution;
    while (run.may_attempt()) {
      const Time wanted = min(max(size_, shortest), settings.max_step);
      const Time to = step_end(run.t, wanted, settings.max_step, interval);
      run.f.clear_fault();
      run.attempt(to, interval);
      const Time size = abs(run.step.h);
      const Time error = run.stepper.error(run.f, settings.scale, run.step, run.y, run.other);
      if (error <= 1 && all_finite(run.other)) [[likely]] {
        // A step cut short to land says little about the next one.
        if (to != interval.end || size >= wanted) {
          auto growth = static_cast<Time>(
              rule_.after_success(static_cast<double>(error), static_cast<double>(size)));
          if constexpr (requires { run.stepper.limit_step_growth(growth); })
            growth = run.stepper.limit_step_growth(growth);
          size_ = size * growth;
        }
        recent_ = max(size, Time(0.9L) * recent_);
        run.accept(to);
        return {};
      }
      ++run.rejected;
      const Failure fault = run.f.fault();
      if (fault.status == Status::too_large || fault.status == Status::invalid_input) return fault;
      if (min(size, wanted) <= shortest) {
        size_ = shortest;
        const bool finite = !std::isnan(error) && all_finite(run.other);
        return finite ? step_collapsed : run.non_finite(model_fails_ahead);
      }
      on_rejection(run.step.h);
      size_ =
          min(size, wanted) * static_cast<Time>(rule_.after_failure(static_cast<double>(error)));
    }
    return out_of_steps;
  }

 private:
  /// Hairer, Norsett and Wanner's rule (II.4): estimate y'' from one small Euler step.
  template <class Run>
  static ODESTEP_HOST_DEVICE Time first_step(Run& run, const StepLimits<State>& settings,
                                             const Interval<Time>& interval) {
    const State& y = run.y;
    const State& slope = run.stepper.slope();
    const auto norm = [&](const auto& value) {
      return sqrt(settings.scale.squared_norm(y, y, value));
    };
    const Time size_of_y = norm([&](auto at) { return at(y); });
    const Time size_of_slope = norm([&](auto at) { return at(slope); });
    const Time remaining = abs(interval.last - run.t);
    const bool informative = min(size_of_y, size_of_slope) > Time(1e-5L);
    const Time guess = informative ? size_of_y / size_of_slope / 100 : Time(1e-6L);
    const Time probe = min(min(guess, remaining / 2), settings.max_step);
    const Time shortest = shortest_step(run.t);
    if (!(probe > shortest)) return 4 * shortest;

    const Time h = interval.direction * probe;
    State& probed = run.dense[0];
    for_each_place<State>(y.size(), [&](auto at) { at.set(run.other, at(y) + h * at(slope)); });
    run.f(run.t + h, run.other, probed);
    const Time curvature = norm([&](auto at) { return at(probed) - at(slope); }) / probe;
    if (!isfinite(curvature)) return probe;
    const auto rate = static_cast<double>(max(size_of_slope, curvature));
    if (rate == 0 && isfinite(settings.max_step)) return settings.max_step;
    const auto suited = static_cast<Time>(rough_exp2(-rough_log2(100 * rate) / ErrorOrder));
    // That rule takes the time scale to be near 1. Where it is far shorter, a step of one whole
    // time scale would be left to an error estimate that means nothing there.
    const double bits = informative ? max(0.0, rough_log2(static_cast<double>(size_of_y))) : 0.0;
    const Time longest = 100 * guess * static_cast<Time>(rough_exp2(-bits / ErrorOrder));
    return max(min(longest, suited), shortest);
  }

  /// That rule needs a unit for each component, and takes the time scale to be near 1. This one
  /// finds the time scale from each component's y, y' and y'', and so needs no unit.
  template <class Run>
  static ODESTEP_HOST_DEVICE Time first_step_by_time_scale(Run& run,
                                                           const StepLimits<State>& settings,
                                                           const Interval<Time>& interval) {
    const State& y = run.y;
    const State& slope = run.stepper.slope();
    const Time remaining = abs(interval.last - run.t);
    const bool has_end = remaining < std::numeric_limits<Time>::max() / 4;
    const Time longest = min(has_end ? remaining : 1, settings.max_step);
    const Time shortest = shortest_step(run.t);
    const Time probe = max(longest * sqrt(epsilon<Time>) * 64, 4 * shortest);
    if (!(probe < remaining)) return 4 * shortest;

    const Time h = interval.direction * probe;
    State& probed = run.dense[0];
    for_each_place<State>(y.size(), [&](auto at) { at.set(run.other, at(y) + h * at(slope)); });
    run.f(run.t + h, run.other, probed);
    if (!all_finite(probed)) return probe;
    Time rate = 0;  // in units of the probe
    Time rate_from_zero = 0;
    Time rtol = 1;
    for (Index i = 0; i < y.size(); ++i) {
      const Time bend = probe * abs(probed[i] - slope[i]);
      const Time motion = probe * abs(slope[i]) + sqrt(abs(y[i])) * sqrt(bend);
      Time& fastest = abs(y[i]) > 0 ? rate : rate_from_zero;
      if (motion > 0) fastest = max(fastest, bend / motion);
      rtol = min(rtol, settings.scale.rtol[i]);
    }
    // A slope that only passes through zero has no time scale, and a long explicit step is
    // harmless.
    if (rate > 0 && !takes_implicit_steps(run)) rate_from_zero = min(rate_from_zero, 4096 * rate);
    rate = max(rate, rate_from_zero);
    const auto share =
        static_cast<Time>(rough_exp2(rough_log2(static_cast<double>(rtol)) / ErrorOrder));
    return max(share * (rate * longest > probe ? probe / rate : longest), shortest);
  }

  Time size_ = 0;
  Time recent_ = 0;
  StepSizeRule<ErrorOrder> rule_;
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
