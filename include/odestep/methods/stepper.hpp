// The contract between a method and the driver.
//
// A method is a small value. `MethodTraits<Method>` gives its `order`, whether it is `adaptive` and
// `second_order_only`, the `SystemFor<Model, State>` as which it sees a model, and the `Stepper<F>`
// that does its work on such a system f. The stepper has:
//
//   dense_terms                       how many coefficients its dense output has
//   error_order                       its error estimate, if it has one, is O(h^error_order)
//   samples_end                       whether a step evaluates the model at its own end
//   gap                               the widest share of a step between its samples, if not 1/2
//   Stepper(method, size)             allocates all that it will ever need
//   start(f, t, y)                    forgets the past, and evaluates slope() at (t, y)
//   attempt(f, step, y0, y1)          one step; it may be repeated with another size
//   estimate(f, scale, step, y0, y1)  the same, and returns the square of its error; 1 just passes
//   fit(f, step, y0, y1, dense)       the dense output of that attempt
//   resume(f, t, y)                   as start, at the end of that attempt, reusing what it can
//
// An attempt that fails gives NaN, and may leave the reason in f. A stepper never picks a step size
// and has no loop over steps, though `limit_step_growth(factor)`, if it has that, may adjust the
// next one. A method's `check()`, if it has one, says why its parameters are refused.
//
// If the traits say `separable_only`, the stepper hands the model NaN for v, and has the
// `mean_velocity_change` that motion_fit.hpp describes. One that has `follow(other)` can resume
// where another of its type ended.
//
// A model of the library's own may spare an explicit stepper work: `stands_for_smooth()` says at
// run time what `smooth` says at compile time, and `components_read()` how many the stages need.
#pragma once

#include "../equations/system.hpp"
#include "../linalg/error_scale.hpp"

namespace odestep {
namespace detail {

template <class Method>
struct MethodTraits;

template <class Model, class State>
class ImplicitSystem;

template <int Order, bool Adaptive>
struct ImplicitTraits {
  static constexpr int order = Order;
  static constexpr bool adaptive = Adaptive;
  static constexpr bool second_order_only = false;
  static constexpr bool implicit = true;
  static constexpr bool takes_dae = true;
  template <class Model, class State>
  using SystemFor = ImplicitSystem<Model, State>;
};

template <class Method>
concept IsMethod = requires {
  MethodTraits<Method>::order;
};

/// It picks its stages by the model's fastest rate of decay.
template <class Method>
concept Stabilised = MethodTraits<Method>::stabilised;

/// The model as the method needs it.
template <class Method, class Model, class State>
using SystemOf = typename MethodTraits<Method>::template SystemFor<Model, State>;

template <class Method, class F>
using StepperOf = typename MethodTraits<Method>::template Stepper<F>;

/// The method within any wrappers, which holds the parameters. A stepper is made from this.
ODESTEP_HOST_DEVICE const auto& innermost(const auto& method) {
  if constexpr (requires { method.method; }) {
    return innermost(method.method);
  } else {
    return method;
  }
}

/// The largest share of a step that its error estimate does not sample.
template <class Stepper>
inline constexpr double gap_of = 0.5;
template <class Stepper>
requires requires { Stepper::gap; }
inline constexpr double gap_of<Stepper> = Stepper::gap;

template <class Stepper>
ODESTEP_HOST_INLINE double widest_gap(const Stepper& stepper) {
  if constexpr (requires { stepper.present_gap(); }) return stepper.present_gap();
  return gap_of<Stepper>;
}

/// A system of a compiled model, for which a whole step can be one kernel.
template <class F>
concept RunsKernels = requires(F& f) {
  f.evaluator().compiled.equations();
};

template <class Time>
struct StepTimes {
  Time t;
  Time h;
  /// When to evaluate the model at the step's end: t + h could round past the span or a jump.
  Time last;
};

}  // namespace detail

/// The order p of a method: its error over a fixed span falls as h^p.
template <class Method>
inline constexpr int order_of = detail::MethodTraits<Method>::order;

/// Whether the method picks its own steps to meet `rtol` and `atol`. If not, it needs `step`.
template <class Method>
inline constexpr bool is_adaptive = detail::MethodTraits<Method>::adaptive;

/// Whether the method solves equations with the model's Jacobian.
template <class Method>
inline constexpr bool is_implicit = requires {
  requires detail::MethodTraits<Method>::implicit;
};

/// Whether the method works only on second-order and mass-matrix models.
template <class Method>
inline constexpr bool needs_second_order = detail::MethodTraits<Method>::second_order_only;

/// Whether the method works only on models declared separable, q'' = a(t, q).
template <class Method>
inline constexpr bool needs_separable = requires {
  requires detail::MethodTraits<Method>::separable_only;
};

}  // namespace odestep
