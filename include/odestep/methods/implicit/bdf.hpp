// The backward differentiation formulas of orders 2 to 5, on any grid.
//
// The past is a table of divided differences D_j = h^j y[t_n, ..., t_(n-j)]. At order k, the
// polynomial through the last k + 1 points predicts y and y' at the step's end. The result is the
// prediction plus d, where  M (predicted y' + shift d) = g(predicted y + d),  and d tells the
// error.
#pragma once

#include <array>

#include "residual_check.hpp"

namespace odestep {

/// Backward differentiation, adaptive and implicit, of an order from 2 to 5 that it picks itself.
/// A step solves one real system, which suits large problems. It starts again from order 2 after an
/// event or a jump, and needs short steps for fast, lightly damped oscillations.
struct Bdf {};

namespace detail {

template <class Equations>
class BdfStepper {
  using State = typename Equations::State;
  using T = ScalarOf<State>;
  static constexpr int lowest_order = 2;
  static constexpr int highest_order = 5;
  static constexpr int columns = highest_order + 1;

 public:
  static constexpr int dense_terms = highest_order - 1;
  static constexpr int error_order = highest_order + 1;
  static constexpr bool samples_end = true;
  static constexpr double gap = 1;

  BdfStepper(const Bdf&, Index size)
      : start_(size),
        check_(size),
        table_(unset_vectors<State, columns>(size)),
        predicted_move_(table_[0]),
        predicted_slope_(table_[0]),
        correction_(table_[0]),
        change_(table_[0]),
        slope_(table_[0]) {}

  const State& slope() const { return start_.slope; }

  /// A run that goes on where it stopped, with the same right side there, keeps its past. Starting
  /// afresh at each call would hold a real-time loop to the lowest order.
  ODESTEP_OUTLINE void start(Equations& f, T t, const State& y) {
    f.solves_roughly = true;
    start_.restart(f, t, y);
    if (has_passed_ && check_.ended_with(t, start_.g)) {
      add_last_step();
    } else {
      forget_past();
    }
    check_.forget();
  }

  ODESTEP_OUTLINE void resume(Equations& f, T t, const State& y) {
    check_.resume(f, t, y, start_);
    add_last_step();
  }

  ODESTEP_OUTLINE T estimate(Equations& f, const ErrorScale<State>&, const StepTimes<T>& step,
                             const State& y0, State& y1) {
    if (ages_[1] != 0 && (ages_[1] < 0) != (step.h < 0)) forget_past();  // the run has turned back
    has_passed_ = false;
    ++attempts_;
    if (attempts_ > 1) {
      order_ = attempts_ > 3 ? lowest_order : next_order_;
      steps_since_change_ = 0;
    }
    next_order_ = order_;
    predict(step.h);
    // First with an earlier step's Jacobian, and then with a new one.
    Newton verdict = keeps_jacobian_ ? correct(f, step, y0, y1) : Newton::too_slow;
    if (verdict != Newton::converged) {
      keeps_jacobian_ = false;
      jacobian_age_ = 0;
      factored_shift_ = 0;
      verdict = start_.linearise(f, y0) ? correct(f, step, y0, y1) : Newton::not_finite;
    }
    if (verdict == Newton::not_finite) {
      set_nan(y1);
      return not_a_number<T>();
    }
    constexpr T quarters_the_step = 1 << 20;
    if (verdict == Newton::too_slow) {
      copy(y0, y1);
      return quarters_the_step;
    }
    start_.compensate(step.t, y0, y1, [&](Index i) { return predicted_move_[i] + correction_[i]; });

    const T error = choose_order(f, y0, y1);
    // The controller takes every error to be of the highest order.
    if (!(error <= 1)) return pow(error, T(error_order) / T(order_ + 1));
    const T hidden =
        check_.at_end(*f.model, f, step, factored_shift_, y0, y1, slope_, keeps_jacobian_);
    if (f.jacobian.is_constant) f.model->right_side(step.last, y1, check_.room_for_end(step.last));
    has_passed_ = hidden <= 1;
    if (!has_passed_) keeps_jacobian_ = false;
    return worse(error, hidden);
  }

  T limit_step_growth(T) const { return growth_; }

  /// The polynomial through the new point and the `order_` before it.
  ODESTEP_OUTLINE void fit(Equations&, const StepTimes<T>&, const State&, const State&,
                           std::array<State, dense_terms>& out) const {
    each([&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto differences = new_differences(at);
      // Its departure from the chord is s (s - 1) times a cubic, whose nodes become 0, 1, 0.
      std::array<typename decltype(differences)::value_type, dense_terms> a;
      ODESTEP_UNROLL for (int j = 0; j < dense_terms; ++j) {
        a[j] = T(j + 1 < order_ ? 1 : 0) * differences[j + 1];
      }
      ODESTEP_UNROLL for (int moved = 0; moved < dense_terms - 1; ++moved) {
        ODESTEP_UNROLL for (int j = dense_terms - 2; j >= moved; --j) {
          a[j] += (T(moved % 2) - (1 - lags_[j - moved + 1])) * a[j + 1];
        }
      }
      ODESTEP_UNROLL for (int m = 0; m < dense_terms; ++m) {
        at.set(out[m], T(m < 2 ? -1 : 1) * a[m]);
      }
    });
  }

 private:
  ODESTEP_HOST_INLINE void each(const auto& body) const {
    for_each_wide<State>(change_.size(), body);
  }

  /// The first point counts thrice, with its slope and no curvature. The first step is then the
  /// trapezoid rule, which is exact for a free fall, and Euler's rule predicts it.
  void forget_past() {
    copy(start_.slope, table_[0]);
    for (int j = 1; j < columns; ++j) set_all(table_[j], T(0));
    table_step_ = 1;
    ages_.fill(0);
    order_ = next_order_ = lowest_order;
    steps_since_change_ = 0;
    attempts_ = 0;
    has_passed_ = false;
    keeps_jacobian_ = false;
  }

  void add_last_step() {
    each([&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto next = new_differences(at);
      ODESTEP_UNROLL for (int j = 0; j < columns; ++j) at.set(table_[j], next[j]);
    });
    table_step_ = h_;
    for (int j = columns - 1; j > 0; --j) ages_[j] = ages_[j - 1] + h_;
    const bool changes = next_order_ != order_ || growth_ > 1;
    steps_since_change_ = changes ? 0 : steps_since_change_ + 1;
    order_ = next_order_;
    attempts_ = 0;
    has_passed_ = false;
    ++jacobian_age_;
    keeps_jacobian_ = jacobian_age_ < 50 && !check_.is_jacobian_stale &&
                      (report_.iterations <= 2 || report_.rate < T(0.2L));
  }

  void predict(T h) {
    h_ = h;
    std::array<T, highest_order> value_weights{};
    std::array<T, highest_order> slope_weights{};
    T product = 1;
    T harmonic = 0;
    for (int j = 0; j < columns; ++j) {
      lags_[j] = 1 + ages_[j] / h;
      product *= lags_[j];
      lag_products_[j] = product;
      // The columns past the order count as zero, and a power of the first ratio could overflow.
      rescale_[j] = j > order_ || (j > 0 && ages_[j] == ages_[j - 1])
                        ? 0
                        : (j == 0 ? 1 : rescale_[j - 1]) * (h / table_step_);
      if (j >= order_) continue;
      harmonic += 1 / lags_[j];
      value_weights[j] = rescale_[j] * product;
      slope_weights[j] = value_weights[j] * harmonic / h;
    }
    shift_ = harmonic / h;
    each([&](auto at) ODESTEP_INLINE_LAMBDA {
      auto move = value_weights[0] * at(table_[0]);
      auto rate = slope_weights[0] * at(table_[0]);
      for (int j = 1; j < order_; ++j) {
        move += value_weights[j] * at(table_[j]);
        rate += slope_weights[j] * at(table_[j]);
      }
      at.set(predicted_move_, move);
      at.set(predicted_slope_, rate);
    });
  }

  /// The table with the new point, from its first differences on.
  ODESTEP_HOST_INLINE auto new_differences(auto at) const {
    const auto top = at(correction_) * (1 / lag_products_[order_]);
    std::array<std::remove_const_t<decltype(top)>, columns> next;
    next.fill(T(0) * top);
    next[order_] = top;
    for (int j = order_ - 1; j >= 0; --j)
      next[j] = rescale_[j] * at(table_[j]) + lags_[j + 1] * next[j + 1];
    if (order_ < highest_order)
      next[order_ + 1] = (top - rescale_[order_] * at(table_[order_])) * (1 / lags_[order_ + 1]);
    return next;
  }

  Newton correct(Equations& f, const StepTimes<T>& step, const State& y0, State& y1) {
    const bool is_near = abs(shift_ - factored_shift_) < abs(shift_) / 4;
    if (!is_near || !f.has_dear_factors()) factored_shift_ = shift_;
    if (!f.factor(factored_shift_)) return Newton::not_finite;
    // With another shift's factors, this lies between what stiff and slow components need.
    const T damping = 2 * factored_shift_ / (factored_shift_ + shift_);
    const T goal = max(10 * epsilon<T> / f.rtol, T(0.03L));

    const auto apply = [&](T share) {
      each([&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(correction_, at(correction_) + share * damping * at(change_));
        at.set(y1, at(y0) + (at(predicted_move_) + at(correction_)));
        at.set(slope_, at(predicted_slope_) + shift_ * at(correction_));
      });
    };
    const auto propose = [&] {
      f.model->right_side(step.last, y1, check_.uncorrected);
      const State& inertia = f.mass.times(slope_);
      each([&](auto at)
               ODESTEP_INLINE_LAMBDA { at.set(change_, at(check_.uncorrected) - at(inertia)); });
      f.aim_solves(y0, y1, goal);
      f.solve(change_);
      return sqrt(f.squared_norm(y0, y1, change_));
    };
    set_all(correction_, T(0));
    set_all(change_, T(0));
    apply(0);
    report_ = iterate<T>({goal, largest_last_correction(f.rtol), goal, 4}, propose, apply);
    return report_.verdict;
  }

  /// Picks the next order and step, and returns the square of this one's error.
  T choose_order(Equations& f, const State& y0, const State& y1) {
    const int lowest = max(order_ - 1, lowest_order);
    const bool may_change = steps_since_change_ >= order_;
    const int highest = may_change ? min(order_ + 1, highest_order) : order_;
    std::array<T, columns> weights{};
    // Not over the whole lag, which after a cut of the step would hide a jump of the model.
    for (int k = lowest; k <= highest; ++k) weights[k] = lag_products_[k] / min(lags_[k], T(k + 1));
    std::array<ErrorNorm<State>, 3> norms;
    each([&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto differences = new_differences(at);
      const auto unit = 1 / f.scale(at, y0, y1);
      for (int k = lowest; k <= highest; ++k)
        norms[k - lowest].add(weights[k] * differences[k] * unit);
    });

    const T error = norms[order_ - lowest].squared(y0.size());
    growth_ = 0;
    for (int k = lowest; k <= highest; ++k) {
      if (k != order_ && (error <= 1 ? !may_change : k > order_)) continue;
      // It aims at a sixth of the tolerance, and lower still for another order.
      const T margin = k == order_ ? 36 : k < order_ ? 49 : 100;
      const T growth = pow(margin * norms[k - lowest].squared(y0.size()), T(-0.5) / T(k + 1));
      if (growth > growth_) next_order_ = k;
      growth_ = max(growth_, growth);
    }
    // The formulas are stable on any grid that is even for so many steps between its changes.
    const bool stays = growth_ > T(0.9L) && (!may_change || growth_ < T(1.2L));
    growth_ = stays ? 1 : min(max(growth_, T(0.5)), T(10));
    return error;
  }

  StepStart<Equations> start_;
  ResidualCheck<Equations> check_;
  std::array<State, columns> table_;  // D_1 on; D_0 is the state
  T table_step_ = 1;                  // the h of the table
  std::array<T, columns> ages_{};     // t_n - t_(n-j)

  // Of the last attempt.
  T h_ = 0;
  T shift_ = 0;
  std::array<T, columns> lags_{};  // from t_(n-j) to its end, in steps
  std::array<T, columns> lag_products_{};
  std::array<T, columns> rescale_{};  // takes the table to its h
  State predicted_move_;
  State predicted_slope_;
  State correction_;
  State change_;
  State slope_;
  NewtonReport<T> report_{};
  bool has_passed_ = false;

  int order_ = lowest_order;
  int next_order_ = lowest_order;
  T growth_ = 1;
  int steps_since_change_ = 0;  // of the order, or to a longer step
  int attempts_ = 0;            // at this step
  T factored_shift_ = 0;
  int jacobian_age_ = 0;  // in steps
  bool keeps_jacobian_ = false;
};

template <>
struct MethodTraits<Bdf> : ImplicitTraits<5, true> {
  static constexpr bool multistep = true;
  template <class F>
  using Stepper = BdfStepper<typename F::Equations>;
};

}  // namespace detail
}  // namespace odestep
