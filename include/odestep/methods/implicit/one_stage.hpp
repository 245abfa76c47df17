// The classic implicit methods. With a share theta of 1 or 1/2, each solves
//
//   M w / (theta h) = g(t + c h, y0 + w) + (g(t, y0), for the trapezoid rule)
//
// and ends at y0 + w / c.
#pragma once

#include "../../equations/jacobian/jacobian_check.hpp"
#include "step_start.hpp"

namespace odestep {

/// Order 1 at a fixed step: the y1 that equals y + h f(t + h, y1). Fast motions die at once.
struct ImplicitEuler {};

/// Implicit Euler with one Newton iteration: y + h (I - h J)^-1 f(t + h, y).
struct LinearisedImplicitEuler {};

/// Implicit and of order 2, at a fixed step.
/// Keeps every quadratic invariant, and is symplectic where the mass is constant.
struct ImplicitMidpoint {};

/// Implicit and of order 2, at a fixed step. Fast motions ring on.
struct Trapezoid {};

namespace detail {

template <class Method, class Equations>
class OneStageStepper {
  using State = typename Equations::State;
  using T = ScalarOf<State>;
  static constexpr bool linearised = std::is_same_v<Method, LinearisedImplicitEuler>;
  static constexpr bool midpoint = std::is_same_v<Method, ImplicitMidpoint>;
  static constexpr bool trapezoid = std::is_same_v<Method, Trapezoid>;
  static constexpr T theta = midpoint || trapezoid ? T(0.5) : T(1);

 public:
  static constexpr int dense_terms = 2;
  static constexpr int error_order = 0;
  static constexpr bool samples_end = !midpoint;

  OneStageStepper(const Method&, Index size)
      : start_(size), g_(unset_vector<State>(size)), w_(g_), change_(g_), before_(g_) {}

  const State& slope() const { return start_.slope; }
  void start(Equations& f, T t, const State& y) { start_.restart(f, t, y); }
  void resume(Equations& f, T t, const State& y) { f.model->right_side(t, y, start_.g); }

  ODESTEP_OUTLINE void attempt(Equations& f, const StepTimes<T>& step, const State& y0, State& y1) {
    const T t = midpoint ? step.t + step.h / 2 : step.last;
    const T shift = 1 / (theta * step.h);
    const Index n = y0.size();
    bool evaluated = false;
    const auto evaluate = [&] {
      if (!evaluated) f.model->right_side(t, y1, g_);
      evaluated = true;
    };
    const auto renew = [&] {
      evaluate();
      return all_finite(g_) && f.linearise(t, y1, g_) && f.factor(shift);
    };
    const auto propose = [&] {
      evaluate();
      const State& inertia = f.mass.times(w_);
      for_each_place<State>(n, [&](auto at) {
        at.set(change_, (trapezoid ? at(g_) + at(start_.g) : at(g_)) - shift * at(inertia));
      });
      f.solve(change_);
      return sqrt(f.squared_norm(y0, y1, change_));
    };
    const auto apply = [&](T share) {
      move_unknowns(w_, before_, change_, share);
      for_each_place<State>(n, [&](auto at) { at.set(y1, at(y0) + at(w_)); });
      evaluated = false;
    };

    copy(y0, y1);
    set_all(w_, T(0));
    if (!renew()) return set_nan(y1);
    if constexpr (linearised) {
      if (!jacobian_check_.passes(f, t, y0, g_)) return set_nan(y1);
    }
    if (linearised || f.jacobian.is_constant) {
      propose();
      apply(1);
    } else {
      const Newton verdict = converge(exact_goal(f.rtol), propose, apply, renew);
      if (verdict == Newton::too_slow) f.fail(newton_failed);
      if (verdict != Newton::converged) return set_nan(y1);
    }
    if constexpr (midpoint) {
      for_each_place<State>(n, [&](auto at) { at.set(y1, at(y0) + T(2) * at(w_)); });
    }
    start_.compensate(step.t, y0, y1, [&](Index i) { return midpoint ? 2 * w_[i] : w_[i]; });
  }

  /// A parabola. Its curvature passes through the step's matrix, which keeps a stiff component's
  /// slope at the start from throwing it wide.
  void fit(Equations& f, const StepTimes<T>& step, const State& y0, const State& y1,
           std::array<State, dense_terms>& out) {
    for_each_place<State>(y0.size(), [&](auto at) { at.set(change_, at(y1) - at(y0)); });
    const State& inertia = f.mass.times(change_);
    for_each_place<State>(y0.size(), [&](auto at) {
      at.set(out[0], (at(start_.g) - at(inertia) / step.h) / (2 * theta * theta));
    });
    f.solve(out[0]);
    set_all(out[1], T(0));
  }

 private:
  StepStart<Equations> start_;
  MemberIf<linearised, JacobianCheck<State>> jacobian_check_;
  State g_;
  State w_;
  State change_;
  State before_;
};

template <class Method, int Order>
struct OneStageTraits : ImplicitTraits<Order, false> {
  template <class F>
  using Stepper = OneStageStepper<Method, typename F::Equations>;
};

template <>
struct MethodTraits<ImplicitEuler> : OneStageTraits<ImplicitEuler, 1> {};
template <>
struct MethodTraits<LinearisedImplicitEuler> : OneStageTraits<LinearisedImplicitEuler, 1> {};
template <>
struct MethodTraits<ImplicitMidpoint> : OneStageTraits<ImplicitMidpoint, 2> {};
template <>
struct MethodTraits<Trapezoid> : OneStageTraits<Trapezoid, 2> {};

}  // namespace detail
}  // namespace odestep
