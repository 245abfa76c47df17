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

  /// Only between `start` and the first attempt's `error`.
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
  /// says nothing of the interpolant. This finds its error from the residual, at two points since
  /// it can vanish at one, and allows it ten tolerances. The real matrix must have been factored.
  template <class F, std::size_t Count>
  ODESTEP_OUTLINE T interpolant_error(F& f, const StepTimes<T>& step, const State& y0,
                                      const State& y1, const std::array<State, Count>& bends,
                                      State& point) {
    using Number = Dual<T, 1>;
    T worst = 0;
    for (const T share : {T(0.3L), T(0.8L)}) {
      for (Index i = 0; i < y0.size(); ++i) {
        const Number y =
            interpolate(Number::variable(share, 0), Number(y0[i]), Number(y1[i]), Count,
                        [&](int m) ODESTEP_INLINE_LAMBDA { return Number(bends[m][i]); });
        point[i] = y.value;
        slope_[i] = y.slopes[0] / step.h;
      }
      f.right_side_apart(step.t + share * step.h, point, g_);
      const State& inertia = f.times_mass(slope_, room_);
      for_each_place<State>(y0.size(), [&](auto at) { at.set(g_, at(g_) - at(inertia)); });
      f.solve(g_);
      worst = worse(worst, mean_square(f, y0, y1, g_) / 100);
    }
    return worst;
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
