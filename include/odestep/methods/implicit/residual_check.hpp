// Two errors of an implicit step that its own estimate cannot see. Both are found from the residual
// g - M y', and are given as squares, in tolerances. The real matrix must have been factored.
#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include "step_start.hpp"

namespace odestep::detail {

/// The larger of two errors, or NaN if either is.
template <class T>
T worse(T a, T b) {
  return a >= b || std::isnan(a) ? a : b;
}

/// The shares of a step at which its dense output is checked.
inline constexpr std::array dense_output_checks{0.3, 0.8};

template <class Equations>
class ResidualCheck {
  using State = typename Equations::State;
  using T = ScalarOf<State>;

 public:
  explicit ResidualCheck(Index size)
      : uncorrected(unset_vector<State>(size)),
        end_(uncorrected),
        residual_(uncorrected),
        point_(uncorrected) {}

  void forget() { end_time_ = not_a_number<T>(); }

  /// For the right side at the end of an attempt, which `resume` then takes.
  ODESTEP_HOST_INLINE State& room_for_end(T t) {
    end_time_ = t;
    return end_;
  }

  /// Whether the last attempt ended at this time, with this right side.
  bool ended_with(T t, const State& g) const {
    return t == end_time_ && std::equal(g.data(), g.data() + g.size(), end_.data());
  }

  /// Moves the start on to the end of the last attempt, whose right side `at_end` may have found.
  ODESTEP_HOST_INLINE void resume(Equations& f, T t, const State& y, StepStart<Equations>& start) {
    start.move_to(t);
    if (t == end_time_ && !f.is_projected) {
      exchange(start.g, end_);
    } else {
      f.model->right_side(t, y, start.g);
    }
    forget();
  }

  /// Corrections and error estimates are divided by the stiffness at the step's start. If that is
  /// gone by its end, as when a valve or a contact opens, they are tiny however wrong the step is.
  /// The sign is a row whose residual the last correction did not halve, and that is large enough
  /// to matter. `slope` is the step's own y' at its end, and is overwritten. An old Jacobian is an
  /// earlier step's.
  ODESTEP_HOST_INLINE T at_end(auto& callee, Equations& f, const StepTimes<T>& step, T shift,
                               const State& y0, const State& y1, State& slope,
                               bool is_jacobian_old = false) {
    is_jacobian_stale = false;
    if (f.jacobian.is_constant) return 0;
    callee.right_side(step.last, y1, room_for_end(step.last));
    const State& inertia = f.mass.times(slope);
    const auto residual = [&](auto at) ODESTEP_INLINE_LAMBDA { return at(end_) - at(inertia); };
    const auto passes = [&](auto at) ODESTEP_INLINE_LAMBDA {
      auto harmless = abs(at(uncorrected) - at(inertia)) / 2;
      if (f.mass.is_identity()) harmless = max(harmless, abs(shift) * f.scale(at, y0, y1));
      return abs(residual(at)) <= harmless;
    };
    bool all_pass = true;
    for_each_place<State>(
        y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA { all_pass &= all_lanes(passes(at)); });
    if (all_pass) [[likely]]
      return 0;
    for (Component at{0}; at.i < y0.size(); ++at.i)
      at.set(residual_, passes(at) ? 0 : residual(at));
    return test_residual(f, step.last, shift, y0, y1, slope, is_jacobian_old);
  }

  /// A stiff or algebraic component is right at the end of even a long step, so the error there
  /// says nothing of the dense output. This looks at two points, since the residual can vanish at
  /// one, and allows ten tolerances. `slope` is work space.
  template <std::size_t Count>
  ODESTEP_OUTLINE T within(Equations& f, const StepTimes<T>& step, const State& y0, const State& y1,
                           const std::array<State, Count>& dense, State& slope) {
    using Number = Dual<T, 1>;
    T worst = 0;
    for (const double place : dense_output_checks) {
      const auto share = static_cast<T>(place);
      for (Index i = 0; i < y0.size(); ++i) {
        const Number y =
            interpolate(Number::variable(share, 0), Number(y0[i]), Number(y1[i]), Count,
                        [&](int m) ODESTEP_INLINE_LAMBDA { return Number(dense[m][i]); });
        point_[i] = y.value;
        slope[i] = y.slopes[0] / step.h;
      }
      f.model->right_side(step.t + share * step.h, point_, residual_);
      const State& inertia = f.mass.times(slope);
      for_each_place<State>(y0.size(),
                            [&](auto at) { at.set(residual_, at(residual_) - at(inertia)); });
      f.solve(residual_);
      worst = worse(worst, f.squared_norm(y0, y1, residual_) / 100);
    }
    return worst;
  }

  /// The stepper leaves here the right side at the step's end, before its last correction.
  State uncorrected;
  /// Whether `at_end` has found that the Jacobian has a stiffness which the model has lost.
  bool is_jacobian_stale = false;

 private:
  /// Corrects y1 by at least a whole tolerance, and sees how much of the residual that removes.
  ODESTEP_COLD T test_residual(Equations& f, T t, T shift, const State& y0, const State& y1,
                               State& change, bool is_jacobian_old) {
    if (!all_finite(residual_)) return not_a_number<T>();
    T* const residual = residual_.data();
    const Index n = y0.size();
    const auto tolerance = [&](Index i) { return f.scale(Component{i}, y0, y1); };
    const auto harmless = [&](Index i) { return abs(shift) * f.mass.diagonal(i) * tolerance(i); };
    const auto exceeds = [&](Index i, bool with_rounding) {
      return abs(residual[i]) >
             harmless(i) + (with_rounding ? f.jacobian.rounding_in(i, y1, end_) : 0);
    };
    bool matters = false;
    for (Index i = 0; i < n; ++i) matters |= residual[i] != 0 && exceeds(i, true);
    // An old Jacobian may foretell rounding where there is no longer any. Only it is judged then.
    if (!matters && !is_jacobian_old) return 0;
    bool is_left = false;
    for (Index i = 0; i < n; ++i) {
      if (residual[i] != 0 && !exceeds(i, matters)) residual[i] = 0;
      is_left |= residual[i] != 0;
    }
    if (!is_left) return 0;

    copy(residual_, change);
    f.solve(change);
    T size = std::numeric_limits<T>::min();
    for (Index i = 0; i < n; ++i) size = max(size, abs(change[i]) / tolerance(i));
    for (Index i = 0; i < n; ++i) {
      change[i] /= min(size, T(1));
      point_[i] = y1[i] + change[i];
    }
    State& corrected = uncorrected;
    f.model->right_side(t, point_, corrected);
    const State& inertia = f.mass.times(change);
    T worst = 0;
    for (Index i = 0; i < n; ++i) {
      // Where the model has no value a tolerance away, `max` passes over the NaN.
      const T removed = abs(corrected[i] - end_[i] - shift * inertia[i]);
      if (residual[i] != 0) worst = max(worst, abs(residual[i]) / max(removed, harmless(i)));
    }
    is_jacobian_stale = worst > 4;
    return matters ? squared_size(worst / 4) : 0;
  }

  State end_;  // the right side at the end of the last attempt, if end_time_ is its time
  T end_time_ = not_a_number<T>();
  State residual_;
  State point_;
};

}  // namespace odestep::detail
