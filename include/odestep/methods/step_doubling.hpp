// Error control for any fixed-step method: take each step whole and in two halves, keep the halves,
// and take the difference as the error.
#pragma once

#include <array>

#include "interpolant.hpp"
#include "motion_fit.hpp"
#include "stepper.hpp"

namespace odestep {

/// Makes a fixed-step method adaptive: `StepDoubling{Rk4{}}`.
template <class Method>
struct StepDoubling {
  Method method{};
};

template <class Method>
StepDoubling(Method) -> StepDoubling<Method>;

namespace detail {

template <class Method, class F>
class DoublingStepper {
  static_assert(!is_adaptive<Method>, "odestep: StepDoubling wraps a fixed-step method");
  using State = typename F::State;
  using Inner = StepperOf<Method, F>;
  using Float = FloatOf<ScalarOf<State>>;

  // Euler and midpoint never look at the last part of a step, so a jump there would pass unseen.
  // Simpson's rule does look, costs no evaluation, and is accurate enough to judge up to order 4.
  static constexpr bool checks_end = !Inner::samples_end && order_of<Method> <= 4;
  static constexpr bool fits_motion = needs_separable<Method> && (order_of<Method> > 4);

 public:
  // Two halves are far more accurate than one step, so their fit takes one more round.
  static constexpr int dense_terms = fits_motion ? motion_terms(order_of<Method> + 2) : 4;
  static constexpr int error_order = order_of<Method> + 1;
  static constexpr bool samples_end = Inner::samples_end;

  ODESTEP_HOST_DEVICE DoublingStepper(const auto& method, Index size)
      : halves_{Inner(method, size), Inner(method, size)},
        whole_(unset_vector<State>(size)),
        middle_(whole_),
        defect_(whole_) {}

  ODESTEP_INLINE const State& slope() const { return halves_[lead_].slope(); }

  ODESTEP_INLINE void start(F& f, Float t, const State& y) { first().start(f, t, y); }

  /// The stepper that took the second half knows the step's end, so it leads the next step.
  ODESTEP_INLINE void resume(F& f, Float t, const State& y) {
    lead_ = 1 - lead_;
    if constexpr (is_implicit<Method>) {
      first().start(f, t, y);  // only this gives the slope
    } else {
      first().resume(f, t, y);
    }
  }

  ODESTEP_HOST_DEVICE void attempt(F& f, const StepTimes<Float>& step, const State& y0, State& y1) {
    const StepTimes<Float> late = second_half(step);
    cross(first(), f, step, y0, whole_);
    cross(first(), f, {step.t, late.h, late.t}, y0, middle_);
    if constexpr (requires { second().follow(first()); }) {
      second().follow(first());
    } else {
      second().start(f, late.t, middle_);
    }
    cross(second(), f, late, middle_, y1);
    if constexpr (checks_end) {
      const State& end = end_slope(f, step, y1);
      for_each_place<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
        const auto slopes = at(slope()) + Float(4) * at(second().slope()) + at(end);
        at.set(defect_, (at(y1) - at(y0)) - (step.h / 6) * slopes);
      });
    }
  }

  ODESTEP_INLINE auto estimate(F& f, const ErrorScale<State>& scale, const StepTimes<Float>& step,
                               const State& y0, State& y1) {
    attempt(f, step, y0, y1);
    const auto gap = scale.squared_norm(y0, y1, [&](auto at) { return at(y1) - at(whole_); });
    if constexpr (checks_end) {
      // Halved, the defect stays below the gap wherever the solution is smooth.
      const auto defect = scale.squared_norm(y0, y1, [&](auto at) { return at(defect_); }) / 4;
      return select(defect <= gap, gap, defect + 0 * gap);
    } else {
      return gap;
    }
  }

  ODESTEP_INLINE const State& end_slope(F& f, const StepTimes<Float>& step, const State& y1) {
    if constexpr (is_implicit<Method>) {
      f(step.last, y1, defect_);
      return defect_;
    } else {
      return second().end_slope(f, second_half(step), y1);
    }
  }

  ODESTEP_INLINE auto mean_velocity_change(Float h, const State& y0, auto q, auto v) const {
    const auto early = halves_[lead_].mean_velocity_change(h / 2, y0, q, v);
    const auto late = halves_[1 - lead_].mean_velocity_change(h / 2, middle_, q, v);
    return (early + late + (v(middle_) - v(y0))) / Float(2);
  }

  ODESTEP_HOST_DEVICE void fit(F& f, const StepTimes<Float>& step, const State& y0, const State& y1,
                               std::array<State, dense_terms>& out) {
    if constexpr (fits_motion) {
      fit_motion(f, step, y0, slope(), y1, end_slope(f, step, y1), *this, out);
    } else {
      fit_quintic(f, step, y0, y1, out);
    }
  }

 private:
  /// Through the values and slopes at the start, the middle and the end.
  ODESTEP_INLINE void fit_quintic(F& f, const StepTimes<Float>& step, const State& y0,
                                  const State& y1, std::array<State, dense_terms>& out) {
    hermite_dense(step.h, y0, slope(), y1, end_slope(f, step, y1), out);
    for_each_place<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto chord = at(y1) - at(y0);
      const auto cubic_rise = chord / Float(2) + at(out[0]) / Float(4) + at(out[1]) / Float(8);
      const auto cubic_slope = chord + at(out[1]) / Float(4);
      at.set(out[3], Float(16) * (step.h * at(second().slope()) - cubic_slope));
      at.set(out[2], Float(16) * ((at(middle_) - at(y0)) - cubic_rise) - at(out[3]) / Float(2));
    });
  }

  ODESTEP_INLINE Inner& first() { return halves_[lead_]; }
  ODESTEP_INLINE Inner& second() { return halves_[1 - lead_]; }

  static ODESTEP_INLINE StepTimes<Float> second_half(const StepTimes<Float>& step) {
    return {step.t + step.h / 2, step.h / 2, step.last};
  }

  /// Not forced inline, so that the three crossings can share one copy of the unrolled stages.
  static ODESTEP_HOST_DEVICE void cross(Inner& inner, F& f, const StepTimes<Float>& step,
                                        const State& from, State& to) {
    inner.attempt(f, step, from, to);
  }

  std::array<Inner, 2> halves_;
  std::size_t lead_ = 0;
  State whole_;
  State middle_;
  State defect_;
};

template <IsMethod Method>
struct MethodTraits<StepDoubling<Method>> : MethodTraits<Method> {
  static constexpr bool adaptive = true;
  static constexpr bool steps_in_lanes = false;
  template <class F>
  using Stepper = DoublingStepper<Method, F>;
};

}  // namespace detail
}  // namespace odestep
