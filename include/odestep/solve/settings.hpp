// Options, checked once and put into the run's own number type.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <vector>

#include "../core/options.hpp"
#include "../methods/stepper.hpp"
#include "run.hpp"

namespace odestep::detail {

template <class Float>
inline constexpr auto default_rtol = static_cast<ConstantOf<Float>>(std::is_same_v<Float, float>
                                                                        ? 1e-5
                                                                        : 1e-9);

constexpr long double default_max_steps(bool adaptive) { return adaptive ? 1e7 : 1e9; }

/// Ends the interval on the next of a model's knots: rising times between which it is smooth. It
/// may jump at the first and the last. A knot within rounding of an end is that end.
template <class Time>
void stop_at_knot(Interval<Time>& interval, Time t, const std::vector<double>& knots) {
  const bool forward = interval.direction > 0;
  const auto n = static_cast<std::ptrdiff_t>(knots.size());
  const auto knot = [&](std::ptrdiff_t k) {
    return static_cast<Time>(knots[forward ? k : n - 1 - k]);
  };
  const auto is_past = [&](Time a, Time b) {
    return interval.direction * (a - b) > time_slack(a, b);
  };
  const auto split = std::partition_point(knots.begin(), knots.end(), [&](double time) {
    return is_past(static_cast<Time>(time), t) != forward;
  });
  const std::ptrdiff_t next = forward ? split - knots.begin() : knots.end() - split;
  if (next > 0 && !is_past(t, knot(next - 1))) {
    interval.first =
        nextafter(forward ? max(t, knot(next - 1)) : min(t, knot(next - 1)), interval.end);
  }
  if (next == n || is_past(knot(next), interval.end)) return;
  interval.to_knot = true;
  if (is_past(interval.end, knot(next))) {
    interval.end = knot(next);
    interval.kink = next > 0 && next < n - 1;
  }
  const Time nearer = forward ? min(interval.end, knot(next)) : max(interval.end, knot(next));
  interval.last = interval.kink ? nearer : nextafter(nearer, t);
}

/// As much of the settings as step control needs. At a fixed size it holds no pointer.
template <class State>
struct StepLimits {
  ErrorScale<State> scale;
  FloatOf<ScalarOf<State>> step;  ///< Zero if none was given.
  FloatOf<ScalarOf<State>> max_step;
  std::int64_t max_steps;
  Index floored;  ///< How many components, from the first, have floors in place of a given atol.
  bool allows_instability;
  FloatOf<ScalarOf<State>> span_end;  ///< NaN if the run has no span.
};

/// A run over a span sees whatever lasts this share of it.
inline constexpr long double narrowest_feature = 1.0L / 300;

inline int compare_times(const void* first, const void* second) {
  const long double a = *static_cast<const long double*>(first);
  const long double b = *static_cast<const long double*>(second);
  return a < b ? -1 : a > b ? 1 : 0;
}

template <class State>
class Settings : public StepLimits<State> {
  using Time = FloatOf<ScalarOf<State>>;
  using Limits = StepLimits<State>;

 public:
  using Limits::max_step, Limits::max_steps, Limits::scale, Limits::step;

  template <class Method>
  ODESTEP_HOST_INLINE Settings(const Options& options, Index size, const Method& method)
      : Settings(
            options, size, fault_of(innermost(method)), is_adaptive<Method>,
            requires { MethodTraits<Method>::double_precision_only; }) {}

  // Inlined beside a caller's empty options, this makes g++ warn that they are uninitialised.
  ODESTEP_OUTLINE Settings(const Options& options, Index size, const char* method_fault,
                           bool adaptive, bool double_precision_only)
      : refusal(refuse(method_fault)), jumps_(options.discontinuities.values) {
    step = static_cast<Time>(options.step.value_or(0));
    max_step = options.max_step ? static_cast<Time>(*options.max_step)
                                : std::numeric_limits<Time>::infinity();
    given_max_step_ = max_step;
    this->span_end = not_a_number<Time>();
    this->floored = options.atol.is_given() ? 0 : size;
    this->allows_instability = options.allow_instability;
    read_tolerances(options, size, adaptive, double_precision_only);
    require(!options.step || (step > 0 && isfinite(step)), "step must be positive and finite");
    require(adaptive || options.step, "this method takes fixed steps, so it needs the option step");
    require(max_step > 0, "max_step must be positive");

    const long double limit = options.max_steps.value_or(default_max_steps(adaptive));
    require(limit >= 1, "max_steps must be at least 1");
    max_steps = limit >= 1 ? static_cast<std::int64_t>(min(limit, 1e18L)) : 0;

    for (const long double t : jumps_)
      require(isfinite(static_cast<Time>(t)), "a time in discontinuities is not finite");
    // std::sort would be a twentieth of a small program's compile time.
    if (!refusal && jumps_.size() > 1)
      std::qsort(jumps_.data(), jumps_.size(), sizeof(long double), compare_times);
  }

  /// The run is to cover this span. Unless the model is smooth, that limits its steps.
  void set_span(Time t0, Time t1, bool is_smooth) {
    this->span_end = t1;
    // A little less, for the rounding of the clock.
    const Time share = Time(0.99L * narrowest_feature);
    window = max(abs(t1 * share - t0 * share), 64 * shortest_step(max(abs(t0), abs(t1))));
    if (!is_smooth) model_window_ = window;
  }

  /// For an adaptive method that leaves this share of a step without a sample.
  ODESTEP_HOST_INLINE void limit_steps(double gap) {
    max_step = min(given_max_step_, model_window_ / static_cast<Time>(gap));
  }

  /// From t to the next discontinuity, or to `end` if that comes first.
  ODESTEP_OUTLINE Interval<Time> interval(Time t, Time end) const {
    const bool forward = end > t;
    Interval<Time> interval{forward ? Time{1} : Time{-1}, end, t, end};
    const auto count = static_cast<std::ptrdiff_t>(jumps_.size());
    const auto jump = [&](std::ptrdiff_t k) {
      return static_cast<Time>(jumps_[forward ? k : count - 1 - k]);
    };
    const auto split = std::partition_point(jumps_.begin(), jumps_.end(), [&](long double time) {
      return (interval.direction * static_cast<Time>(time) > interval.direction * t) != forward;
    });
    const std::ptrdiff_t next = forward ? split - jumps_.begin() : jumps_.end() - split;
    if (next > 0 && jump(next - 1) == t) interval.first = nextafter(t, end);
    if (next < count && interval.direction * jump(next) <= interval.direction * end) {
      interval.end = jump(next);
      interval.last = nextafter(interval.end, t);
    }
    return interval;
  }

  Failure refusal;
  Time window = std::numeric_limits<Time>::infinity();  ///< The longest time without a sample.

 private:
  void require(bool condition, const char* reason) {
    if (!condition && !refusal) refusal = refuse(reason);
  }

  void read_tolerances(const Options& options, Index size, bool adaptive,
                       bool double_precision_only) {
    require(options.rtol.fits(size), "rtol has not as many components as the state");
    require(options.atol.fits(size), "atol has not as many components as the state");
    scale.rtol = unset_vector<decltype(scale.rtol)>(size);
    scale.atol = unset_vector<decltype(scale.atol)>(size);
    if (refusal) return;

    for (Index i = 0; i < size; ++i) {
      const auto rtol = static_cast<Time>(options.rtol.at(i, default_rtol<Time>));
      // Until floors take its place.
      const auto atol =
          static_cast<Time>(options.atol.at(i, static_cast<long double>(rtol / 1000)));
      scale.rtol.data()[i] = rtol;
      scale.atol.data()[i] = atol;
      require(rtol > 0 && isfinite(rtol), "rtol must be positive and finite");
      require(atol > 0 && isfinite(atol), "atol must be positive and finite");
      require(!adaptive || rtol >= epsilon<Time>,
              "rtol is below the rounding error of the state's number type");
      require(!adaptive || !double_precision_only || rtol >= epsilon<double>,
              "rtol is below the precision of this method's coefficients");
    }
  }

  std::vector<long double> jumps_;
  Time given_max_step_;
  Time model_window_ = std::numeric_limits<Time>::infinity();
};

}  // namespace odestep::detail
