// The contract between a method and the driver.
//
// A method is a small value. `MethodTraits<Method>` gives its `order`, whether it is `adaptive` and
// `second_order_only`, and the `Stepper<State>` that does its work. That has:
//
//   bends                          how many bends its interpolant has
//   error_order                    its error estimate, if it has one, is O(h^error_order)
//   samples_end                    whether a step evaluates the model at its own end
//   Stepper(method, size)          allocates all that it will ever need
//   start(f, t, y)                 forgets the past, and evaluates slope() at (t, y)
//   attempt(f, step, y0, y1)       one step; it may be repeated with another size
//   error(scale, step, y0, y1)     the square of that attempt's error, where 1 just passes
//   fit(f, step, y0, y1, bends)    the interpolant of that attempt
//   resume(f, t, y)                as start, at the end of that attempt, reusing what it can
//
// It never picks a step size and has no loop over steps.
#pragma once

#include "../core/loops.hpp"

namespace odestep {
namespace detail {

template <class Method>
struct MethodTraits;

template <class Method>
concept IsMethod = requires {
  MethodTraits<Method>::order;
};

template <class Method, class State>
using StepperOf = typename MethodTraits<Method>::template Stepper<State>;

template <class Time>
struct StepTimes {
  Time t;
  Time h;
  /// When to evaluate the model at the step's end: t + h could round past the span or a jump.
  Time last;
};

/// What counts as an error of 1, component by component.
template <class State>
struct ErrorScale {
  using Weights = Vec<FloatOf<ScalarOf<State>>, size_of<State>>;
  Weights rtol;
  Weights atol;

  template <class Place>
  ODESTEP_INLINE auto operator()(Place at, const State& y0, const State& y1) const {
    return at(atol) + at(rtol) * max(abs(at(y0)), abs(at(y1)));
  }

  /// The mean square of error(at) / scale.
  template <class Error>
  ODESTEP_INLINE auto mean_square(const State& y0, const State& y1, const Error& error) const {
    using Float = FloatOf<ScalarOf<State>>;
    Total<RealOf<ScalarOf<State>>> total;
    for_each_place<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      total.add(squared_size(error(at) / (*this)(at, y0, y1)));
    });
    return total.value() * (1 / static_cast<Float>(y0.size()));
  }
};

}  // namespace detail

template <class Method>
inline constexpr int order_of = detail::MethodTraits<Method>::order;

/// Whether the method picks its own steps to meet `rtol` and `atol`. If not, it needs `step`.
template <class Method>
inline constexpr bool is_adaptive = detail::MethodTraits<Method>::adaptive;

/// Whether the method works only on second-order and mass-matrix models.
template <class Method>
inline constexpr bool needs_second_order = detail::MethodTraits<Method>::second_order_only;

}  // namespace odestep
