// The classic implicit methods. With a share theta of 1 or 1/2, each solves
//
//   M w / (theta h) = g(t + c h, y0 + w) + (g(t, y0), for the trapezoid rule)
//
// and ends at y0 + w / c.
#pragma once

#include "implicit_start.hpp"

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

template <class Method, class State>
class OneStageStepper : public ImplicitStart<State> {
  using T = ScalarOf<State>;
  using Base = ImplicitStart<State>;
  using Base::g0_, Base::g_, Base::room_;
  static constexpr bool midpoint = std::is_same_v<Method, ImplicitMidpoint>;
  static constexpr bool trapezoid = std::is_same_v<Method, Trapezoid>;
  static constexpr T theta = midpoint || trapezoid ? T(0.5) : T(1);

 public:
  static constexpr int dense_terms = 2;
  static constexpr int error_order = 0;
  static constexpr bool samples_end = !midpoint;

  OneStageStepper(const Method&, Index size) : Base(size), w_(g_), change_(g_), before_(g_) {}

  template <class F>
  ODESTEP_OUTLINE void attempt(F& f, const StepTimes<T>& step, const State& y0, State& y1) {
    const T t = midpoint ? step.t + step.h / 2 : step.last;
    const T shift = 1 / (theta * step.h);
    const Index n = y0.size();
    bool evaluated = false;
    const auto evaluate = [&] {
      if (!std::exchange(evaluated, true)) f.right_side_apart(t, y1, g_);
    };
    const auto renew = [&] {
      evaluate();
      return all_finite(g_) && f.linearise(t, y1, g_) && f.factor(shift);
    };
    const auto propose = [&] {
      evaluate();
      const State& inertia = f.times_mass(w_, room_);
      for_each_place<State>(n, [&](auto at) {
        at.set(change_, (trapezoid ? at(g_) + at(g0_) : at(g_)) - shift * at(inertia));
      });
      f.solve(change_);
      return sqrt(Base::squared_norm(f, y0, y1, change_));
    };
    const auto apply = [&](T share) {
      move_unknowns(w_, before_, change_, share);
      for_each_place<State>(n, [&](auto at) { at.set(y1, at(y0) + at(w_)); });
      evaluated = false;
    };

    copy(y0, y1);
    w_.setZero();
    if (!renew()) return Base::spoil(y1);
    if constexpr (std::is_same_v<Method, LinearisedImplicitEuler>) {
      if (!f.trusts_jacobian(t, y0, g_)) return Base::spoil(y1);
    }
    if constexpr (F::linear || std::is_same_v<Method, LinearisedImplicitEuler>) {
      propose();
      apply(1);
    } else if (const Newton verdict = converge(exact_goal(f.rtol()), propose, apply, renew);
               verdict != Newton::converged) {
      if (verdict == Newton::too_slow) f.fail(newton_failed);
      return Base::spoil(y1);
    }
    if constexpr (midpoint) {
      for_each_place<State>(n, [&](auto at) { at.set(y1, at(y0) + T(2) * at(w_)); });
    }
    Base::compensate(step.t, y0, y1, [&](Index i) { return midpoint ? 2 * w_[i] : w_[i]; });
  }

  /// A parabola. Its coefficient passes through the step's matrix, which keeps a stiff component's
  /// slope at the start from throwing it wide.
  template <class F>
  void fit(F& f, const StepTimes<T>& step, const State& y0, const State& y1,
           std::array<State, dense_terms>& out) {
    for_each_place<State>(y0.size(), [&](auto at) { at.set(change_, at(y1) - at(y0)); });
    const State& inertia = f.times_mass(change_, room_);
    for_each_place<State>(y0.size(), [&](auto at) {
      at.set(out[0], (at(g0_) - at(inertia) / step.h) / (2 * theta * theta));
    });
    f.solve(out[0]);
    out[1].setZero();
  }

 private:
  State w_;
  State change_;
  State before_;
};

template <class Method, int Order>
struct OneStageTraits : ImplicitTraits<Order, false> {
  template <class State>
  using Stepper = OneStageStepper<Method, State>;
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
