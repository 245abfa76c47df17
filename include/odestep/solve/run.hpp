// The state of a run, which step control advances and observers look at.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "../core/status.hpp"
#include "../equations/implicit_system.hpp"
#include "../methods/stepper.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

ODESTEP_CONSTANT Failure out_of_steps{Status::step_limit,
                                      "max_steps were attempted before the end; raise it, or check "
                                      "that any atol is above the model's rounding"};
ODESTEP_CONSTANT Failure step_below_resolution{
    Status::step_too_small, "the step asked for is too short to move the clock at this time"};
ODESTEP_CONSTANT Failure step_collapsed{
    Status::step_too_small,
    "no step that moves the clock meets the tolerance; the model may be singular here, or the "
    "tolerance below its rounding"};

/// Below this, rounding t + h would change h by more than a few percent.
template <class Time>
ODESTEP_INLINE Time shortest_step(Time t) {
  return max(8 * epsilon<Time> * abs(t), Time(std::numeric_limits<FloatOf<Time>>::min()));
}

/// How far apart two times can be and still mean the same. Users write times as `double`s, whatever
/// the state's type.
template <class Time>
ODESTEP_INLINE Time time_slack(Time a, Time b) {
  return 4 * max(Time{epsilon<Time>}, static_cast<Time>(epsilon<double>)) * max(abs(a), abs(b));
}

/// A stretch of time with no declared discontinuity inside.
template <class Time>
struct Interval {
  Time direction;  ///< 1 or -1.
  Time end;
  /// When to evaluate the model at the ends: next to a discontinuity, just on this side of it.
  Time first;
  Time last;
  bool to_knot = false;  ///< Whether it ends on one of the model's knots,
  bool kink = false;     ///< and whether the model is continuous there.

  /// The state moves by the step that the clock takes, not by the one that was asked for.
  ODESTEP_INLINE StepTimes<Time> step(Time from, Time to) const {
    return {from, to - from, to == end ? last : to};
  }
};

template <class Model, class StateType, class Method>
struct Run {
  using State = StateType;
  using Time = FloatOf<ScalarOf<State>>;
  using F = SystemOf<Method, Model, State>;
  using Stepper = StepperOf<Method, F>;
  static constexpr int order = order_of<Method>;
  static constexpr bool implicit = std::is_same_v<F, ImplicitSystem<Model, State>>;
  static constexpr bool is_explicit = !is_implicit<Method>;

  ODESTEP_SHARED_CONSTRUCTOR
  ODESTEP_HOST_DEVICE Run(Model model, Time t0, State y0, const Method& method)
      : f(std::move(model), y0),
        stepper(innermost(method), y0.size()),
        t(t0),
        y(std::move(y0)),
        other(unset_vector<State>(y.size())),
        dense(spare_vectors<State, Stepper::dense_terms>(y.size())) {
    if constexpr (implicit) f.equations().has_error_control = is_adaptive<Method>;
  }

  // Out of line, these two are compiled once, however many places need them.

  ODESTEP_OUTLINE ODESTEP_HOST_DEVICE void slope(Time time, const State& at, State& dydt) {
    f(time, at, dydt);
  }

  /// Makes the stepper forget the past. `time` is t, or a rounding beside it.
  ODESTEP_OUTLINE ODESTEP_HOST_DEVICE void start(Time time) { stepper.start(f, time, y); }

  /// As `attempt`, and returns the square of the error.
  ODESTEP_INLINE Time estimate(Time to, const ErrorScale<State>& scale) {
    f.clear_fault();
    step = interval.step(t, to);
    const Time error = stepper.estimate(f, scale, step, y, other);
    return all_finite(other) ? error : not_a_number<Time>();
  }

  /// Tries the step from t to `to`, leaving its result in `other`.
  ODESTEP_INLINE void attempt(Time to) {
    step = interval.step(t, to);
    stepper.attempt(f, step, y, other);
  }

  ODESTEP_INLINE void accept(Time to) {
    exchange(y, other);
    t = to;
    ++steps;
  }

  ODESTEP_HOST_DEVICE void undo_step() {
    exchange(y, other);
    t = step.t;
    --steps;
    ++rejected;
  }

  ODESTEP_INLINE bool may_attempt() const { return steps + rejected < attempt_limit; }

  /// Why values are not finite: what went wrong in the model if that is known, or else `reason`.
  ODESTEP_HOST_DEVICE Failure non_finite(const char* reason) const {
    return f.fault() ? f.fault() : Failure{Status::non_finite, reason};
  }

  F f;
  Stepper stepper;
  Time t;
  State y;
  State other;  ///< During a step, its result; after it, the state that it started from.
  Interval<Time> interval{};
  StepTimes<Time> step{};
  std::array<State, Stepper::dense_terms> dense;
  std::int64_t steps = 0;
  std::int64_t rejected = 0;
  std::int64_t attempt_limit = 0;
  bool is_watched = true;  ///< Whether anything has to see each step.
};

/// Whether its method turns implicit by itself.
template <class Run>
concept Switches = requires(const Run& run) {
  run.stepper.is_stiff();
};

template <class Run>
ODESTEP_INLINE bool takes_implicit_steps(const Run& run) {
  if constexpr (Switches<Run>) return run.stepper.is_implicit();
  return Run::implicit;
}

}  // namespace odestep::detail
ODESTEP_END_SHARED
