// What the implicit steppers share. Their `f` is an ImplicitSystem, and an attempt that fails gives
// NaN and leaves the reason there.
#pragma once

#include <array>

#include "../../equations/implicit_system.hpp"
#include "../compensated_sum.hpp"
#include "../interpolant.hpp"
#include "../stepper.hpp"

namespace odestep::detail {

template <class State>
class ImplicitStart {
 protected:
  using T = ScalarOf<State>;

 public:
  explicit ImplicitStart(Index size)
      : sum_(size),
        g0_(unset_vector<State>(size)),
        g_(g0_),
        room_(g0_),
        slope_(g0_),
        last_g_(g0_),
        g1_(g0_) {}

  /// Only between `start` and the first attempt's `error`.
  const State& slope() const { return slope_; }

  template <class F>
  void start(F& f, T t, const State& y) {
    f.right_side_apart(t0_ = t, y, g0_);
    t1_ = not_a_number<T>();
    copy(g0_, slope_);
    f.divide_by_mass(t, y, slope_);
    jacobian_ = -1;
  }

  template <class F>
  ODESTEP_HOST_INLINE void resume(F& f, T t, const State& y) {
    if (t == t1_ && !F::projects) {
      exchange(g0_, g1_);
    } else {
      f.right_side_apart(t, y, g0_);
    }
    t0_ = t;
    t1_ = not_a_number<T>();
    jacobian_ = -1;
  }

  template <class F>
  const State& end_slope(F& f, const StepTimes<T>& step, const State& y1) {
    f(step.last, y1, g_);
    return g_;
  }

 protected:
  CompensatedSumIf<needs_compensation<State>, State> sum_;

  /// Makes f hold the Jacobian at the start of the step.
  template <class F>
  ODESTEP_HOST_INLINE bool linearise_at_start(F& f, const State& y0) {
    if (jacobian_ != f.jacobians && !f.linearise(t0_, y0, g0_)) return false;
    jacobian_ = f.jacobians;
    return true;
  }

  /// Where small changes would be lost, sets y1 again, to y0 + change(i).
  template <class Change>
  ODESTEP_HOST_INLINE void compensate([[maybe_unused]] T t, [[maybe_unused]] const State& y0,
                                      [[maybe_unused]] State& y1,
                                      [[maybe_unused]] const Change& change) {
    if constexpr (needs_compensation<State>) {
      sum_.begin(t, y0);
      for (Index i = 0; i < y0.size(); ++i) y1[i] = sum_(Component{i}, y0, change(i));
    }
  }

  static void spoil(State& y1) { y1.fill(not_a_number<T>()); }

  /// The size of a change, in tolerances.
  template <class F>
  static ODESTEP_HOST_INLINE T squared_norm(F& f, const State& y0, const State& y1,
                                            const State& change) {
    ErrorNorm<State> norm;
    for_each_wide<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      norm.add(at(change) / f.scale()(at, y0, y1));
    });
    return norm.squared(y0.size());
  }

  /// Corrections and error estimates are divided by the stiffness at the step's start. If that is
  /// gone by its end, as when a valve or a contact opens, they are tiny however wrong the step is.
  /// The sign is a residual g - M slope, in some row, that the last correction did not shrink.
  template <class F>
  ODESTEP_HOST_INLINE T hidden_error(F& f, const StepTimes<T>& step, T shift, const State& y0,
                                     const State& y1, State& slope) {
    if constexpr (F::linear) return 0;
    f.right_side(step.last, y1, g1_);
    t1_ = step.last;
    const State& inertia = f.times_mass(slope, room_);
    const auto residual = [&](auto at) ODESTEP_INLINE_LAMBDA { return at(g1_) - at(inertia); };
    const auto passes = [&](auto at) ODESTEP_INLINE_LAMBDA {
      auto harmless = abs(at(last_g_) - at(inertia)) / 2;
      if constexpr (!F::has_mass) harmless = max(harmless, abs(shift) * f.scale()(at, y0, y1));
      return abs(residual(at)) <= harmless;
    };
    bool lingers = false;
    for_each_place<State>(
        y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA { lingers |= !all_lanes(passes(at)); });
    if (!lingers) [[likely]]
      return 0;
    for (Component at{0}; at.i < y0.size(); ++at.i) at.set(g_, passes(at) ? 0 : residual(at));
    return test_residual(f, step.last, shift, y0, y1, slope);
  }

  /// Corrects y1 by a whole tolerance for the residual in g_, and sees how much of it that removes.
  template <class F>
  ODESTEP_OUTLINE T test_residual(F& f, T t, T shift, const State& y0, const State& y1,
                                  State& change) {
    if (!all_finite(g_)) return not_a_number<T>();
    const auto tolerance = [&](Index i) { return f.scale()(Component{i}, y0, y1); };
    const auto harmless = [&](Index i) { return abs(shift) * f.mass_of(i) * tolerance(i); };
    bool matters = false;
    for (Index i = 0; i < y0.size(); ++i) {
      if (g_[i] != 0 && abs(g_[i]) <= harmless(i) + f.rounding_in(i, y1, g1_)) g_[i] = 0;
      matters |= g_[i] != 0;
    }
    if (!matters) return 0;
    copy(g_, change);
    f.solve(change);
    T size = std::numeric_limits<T>::min();
    for (Index i = 0; i < y0.size(); ++i) size = max(size, abs(change[i]) / tolerance(i));
    for (Index i = 0; i < y0.size(); ++i) {
      change[i] /= min(size, T(1));
      slope_[i] = y1[i] + change[i];
    }
    f.right_side_apart(t, slope_, last_g_);
    const State& inertia = f.times_mass(change, room_);
    T worst = 0;
    for (Index i = 0; i < y0.size(); ++i) {
      // Where the model has no value a tolerance away, `max` passes over the NaN.
      const T removed = abs(last_g_[i] - g1_[i] - shift * inertia[i]);
      if (g_[i] != 0) worst = max(worst, abs(g_[i]) / max(removed, harmless(i)));
    }
    return squared_size(worst / 4);
  }

  /// A stiff or algebraic component is right at the end of even a long step, so the error there
  /// says nothing of the interpolant. This finds its error from the residual, at two points since
  /// it can vanish at one, and allows it ten tolerances. The real matrix must have been factored.
  template <class F, std::size_t Count>
  ODESTEP_OUTLINE T interpolant_error(F& f, const StepTimes<T>& step, const State& y0,
                                      const State& y1, const std::array<State, Count>& dense,
                                      State& point) {
    using Number = Dual<T, 1>;
    T worst = 0;
    for (const T share : {T(0.3L), T(0.8L)}) {
      for (Index i = 0; i < y0.size(); ++i) {
        const Number y =
            interpolate(Number::variable(share, 0), Number(y0[i]), Number(y1[i]), Count,
                        [&](int m) ODESTEP_INLINE_LAMBDA { return Number(dense[m][i]); });
        point[i] = y.value;
        slope_[i] = y.slopes[0] / step.h;
      }
      f.right_side_apart(step.t + share * step.h, point, g_);
      const State& inertia = f.times_mass(slope_, room_);
      for_each_place<State>(y0.size(), [&](auto at) { at.set(g_, at(g_) - at(inertia)); });
      f.solve(g_);
      worst = worse(worst, squared_norm(f, y0, y1, g_) / 100);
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
  State last_g_;  ///< The right side at the step's end, before the last correction.

 private:
  State g1_;  // the right side at the end of the last attempt, if t1_ is its time
  T t1_ = not_a_number<T>();
  std::int64_t jacobian_ = -1;
};

}  // namespace odestep::detail
