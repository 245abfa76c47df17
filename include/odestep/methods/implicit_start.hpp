// What the implicit steppers share. Their `f` is an ImplicitSystem, and an attempt that fails gives
// NaN and leaves the reason there.
#pragma once

#include <array>

#include "../model/implicit_system.hpp"
#include "interpolant.hpp"
#include "stepper.hpp"

namespace odestep::detail {

template <class State>
class ImplicitStart {
 protected:
  using T = ScalarOf<State>;

 public:
  explicit ImplicitStart(Index size)
      : g0_(unset_vector<State>(size)), g_(g0_), room_(g0_), slope_(g0_) {}

  /// After `start` only.
  const State& slope() const { return slope_; }

  template <class F>
  void start(F& f, T t, const State& y) {
    f.right_side_apart(t0_ = t, y, g0_);
    copy(g0_, slope_);
    f.divide_by_mass(t, y, slope_);
    jacobian_ = -1;
  }

  template <class F>
  ODESTEP_INLINE void resume(F& f, T t, const State& y) {
    f.right_side(t0_ = t, y, g0_);
    jacobian_ = -1;
  }

  template <class F>
  const State& end_slope(F& f, const StepTimes<T>& step, const State& y1) {
    f(step.last, y1, g_);
    return g_;
  }

 protected:
  /// Makes f hold the Jacobian at the start of the step.
  template <class F>
  ODESTEP_INLINE bool linearise_at_start(F& f, const State& y0) {
    if (jacobian_ != f.jacobians && !f.linearise(t0_, y0, g0_)) return false;
    jacobian_ = f.jacobians;
    return true;
  }

  static void spoil(State& y1) { y1.fill(not_a_number<T>()); }

  /// The size of a change, in tolerances.
  template <class F>
  static ODESTEP_INLINE T mean_square(F& f, const State& y0, const State& y1, const State& change) {
    return f.scale().mean_square(y0, y1, [&](auto at) ODESTEP_INLINE_LAMBDA { return at(change); });
  }

  /// A stiff or algebraic component is right at the end of a step of any length, so the error there
  /// says nothing of the interpolant. This finds its error at the middle from the residual, and
  /// allows it ten tolerances. The real matrix must have been factored.
  template <class F, std::size_t Count>
  ODESTEP_OUTLINE T interpolant_error(F& f, const StepTimes<T>& step, const State& y0,
                                      const State& y1, const std::array<State, Count>& bends,
                                      State& middle) {
    for_each_place<State>(y0.size(), [&](auto at) {
      at.set(middle,
             interpolate(T(0.5), at(y0), at(y1), Count, [&](int m) { return at(bends[m]); }));
    });
    f.right_side_apart(step.t + step.h / 2, middle, g_);
    for_each_place<State>(y0.size(), [&](auto at) {
      at.set(middle, ((at(y1) - at(y0)) + at(bends[1]) / 4) / step.h);
    });
    const State& inertia = f.times_mass(middle, room_);
    for_each_place<State>(y0.size(), [&](auto at) { at.set(g_, at(g_) - at(inertia)); });
    f.solve(g_);
    return mean_square(f, y0, y1, g_) / 100;
  }

  /// The larger of two errors, or NaN if either is.
  static T worse(T a, T b) { return a >= b || std::isnan(a) ? a : b; }

  T t0_ = 0;
  State g0_;  ///< The right side at the start of the step.
  State g_;
  State room_;
  State slope_;

 private:
  std::int64_t jacobian_ = -1;
};

}  // namespace odestep::detail
