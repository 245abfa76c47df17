// A stabilised explicit method. Its stable step grows as the square of its number of stages, which
// it picks for each step. The coefficients are in rock_coefficients.hpp.
#pragma once

#include <array>

#include "../compensated_sum.hpp"
#include "../interpolant.hpp"
#include "../stepper.hpp"
#include "rock_coefficients.hpp"
#include "spectral_radius.hpp"

namespace odestep {

/// For large problems of diffusion: adaptive, explicit and of order 4, with no matrix.
/// A step h takes about 2 sqrt(h r) evaluations, where r is the model's fastest rate of decay.
struct Rock4 {};

namespace detail {

inline constexpr Failure rock_step_too_long{
    Status::unstable, "this fixed step is too long for Rock4's stages; try a shorter step"};

template <class State>
class RockStepper {
  using T = ScalarOf<State>;
  using Real = RealOf<T>;
  using Model = AnyModel<State>;

 public:
  static constexpr int dense_terms = 2;
  static constexpr int error_order = 4;
  static constexpr bool samples_end = true;
  static constexpr double gap = rock_gap;

  RockStepper(const Rock4&, Index size)
      : start_slope_(unset_vector<State>(size)),
        end_slope_(start_slope_),
        move_(start_slope_),
        base_(start_slope_),
        k_(unset_vectors<State, 4>(size)),
        spectral_radius_(size),
        sum_(size) {}

  const State& slope() const { return start_slope_; }
  /// Of the last attempt.
  int evaluations() const { return coefficients_.stages + 4; }
  /// With a margin.
  Real radius() const { return radius_; }

  void start(auto& f, Real t, const State& y) {
    f(t, y, start_slope_);
    start_time_ = t;
    radius_age_ = most_radius_age;
    attempts_ = 0;
  }

  void resume(auto&, Real t, const State&) {
    exchange(start_slope_, end_slope_);
    start_time_ = t;
    ++radius_age_;
    attempts_ = 0;
  }

  template <class F>
  void attempt(F& f, const StepTimes<Real>& step, const State& y0, State& y1) {
    ErasedModel<F, true> model(f);
    update_radius(model, y0, nullptr);
    f.clear_fault();
    // The last four stages multiply rounding errors by about (h r)^4 / 100, and nothing would tell.
    if (squared_size(squared_size(step.h * radius_)) / 100 > 1 / sqrt(epsilon<Real>)) {
      keep_first(f.evaluator().fault, rock_step_too_long);
      return set_nan(y1);
    }
    run_stages(model, step, y0, y1);
  }

  template <class F>
  Real estimate(F& f, const ErrorScale<State>& scale, const StepTimes<Real>& step, const State& y0,
                State& y1) {
    ErasedModel<F, true> model(f);
    if (needs_radius(step.h)) {
      update_radius(model, y0, scale.atol.data());
      f.clear_fault();
    }
    return run_and_estimate(model, scale, step, y0, y1);
  }

  Real limit_step_growth(Real growth) const { return min(growth, most_growth_); }

  template <std::size_t Count>
  void fit(auto&, const StepTimes<Real>& step, const State& y0, const State& y1,
           std::array<State, Count>& out) const {
    hermite_dense(step.h, y0, start_slope_, y1, end_slope_, out);
    for (std::size_t m = dense_terms; m < Count; ++m) set_all(out[m], T(0));
  }

 private:
  static constexpr int most_radius_age = 16;  // in steps

  ODESTEP_HOST_INLINE void each(const auto& body) const {
    for_each_wide<State>(move_.size(), body);
  }

  /// A rejected step may have been unstable, unless it was short.
  bool needs_radius(Real h) {
    ++attempts_;
    const bool is_in_doubt = attempts_ == 2 && abs(h) * radius_ > Real(0.25);
    if (is_in_doubt) spectral_radius_.forget();
    return is_in_doubt || radius_age_ >= most_radius_age;
  }

  void update_radius(Model& f, const State& y, const Real* atol) {
    const Real found = spectral_radius_.find(f, {start_time_, y, start_slope_, atol, k_.data()});
    radius_ = max(Real(1.15L) * found, attempts_ > 1 ? radius_ : Real(0));
    radius_age_ = 0;
  }

  ODESTEP_OUTLINE Real run_and_estimate(Model& f, const ErrorScale<State>& scale,
                                        const StepTimes<Real>& step, const State& y0, State& y1) {
    most_growth_ = Real(rock_reach(most_rock_stages)) / (abs(step.h) * radius_);
    if (most_growth_ < Real(0.95L)) {
      copy(y0, y1);
      return Real(1e9);
    }
    run_stages(f, step, y0, y1);
    const auto& w = coefficients_.embedded;
    ErrorNorm<State> norm;
    each([&](auto at) ODESTEP_INLINE_LAMBDA {
      auto slope = w[0] * at(start_slope_) + w[5] * at(end_slope_);
      ODESTEP_UNROLL for (int i = 0; i < 4; ++i) slope += w[i + 1] * at(k_[i]);
      norm.add((at(move_) - step.h * slope) / scale(at, y0, y1));
    });
    return norm.squared(y0.size());
  }

  /// Leaves y1 - y0 in `move_`.
  ODESTEP_OUTLINE void run_stages(Model& f, const StepTimes<Real>& step, const State& y0,
                                  State& y1) {
    const int stages = rock_stages(static_cast<double>(abs(step.h) * radius_));
    if (stages != coefficients_.stages) coefficients_ = RockCoefficients<Real>(stages);
    run_recurrence(f, step, y0);

    f(step.t + coefficients_.c[0] * step.h, base_, k_[0]);
    run_late_stage<1>(f, step, y1);
    run_late_stage<2>(f, step, y1);
    run_late_stage<3>(f, step, y1);
    each([&](auto at) ODESTEP_INLINE_LAMBDA {
      // A single stage's move has not been rounded to the state's digits.
      const auto first = stages == 1 ? at(move_) : at(base_) - at(y0);
      at.set(move_, first + step.h * weighted<4>(coefficients_.b, at));
      at.set(y1, at(y0) + at(move_));
    });
    if constexpr (needs_compensation<State>) {
      sum_.begin(step.t, y0);
      for (Index i = 0; i < y0.size(); ++i) y1[i] = sum_(Component{i}, y0, move_[i]);
    }
    f(step.last, y1, end_slope_);
  }

  /// Ends at `base_`.
  ODESTEP_HOST_INLINE void run_recurrence(Model& f, const StepTimes<Real>& step, const State& y0) {
    Real time_move = coefficients_.stage_at(1).weight * step.h;
    Real elapsed = time_move;
    each([&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(move_, time_move * at(start_slope_));
      at.set(base_, at(y0) + at(move_));
    });
    for (int j = 2; j <= coefficients_.stages; ++j) {
      f(step.t + elapsed, base_, k_[0]);
      const auto stage = coefficients_.stage_at(j);
      const Real weight = stage.weight * step.h;
      each([carry = stage.carry, weight, move = view(move_), base = view(base_),
            rate = view(k_[0])](auto at) ODESTEP_INLINE_LAMBDA {
        const auto next = carry * at(move) + weight * at(rate);
        at.set(move, next);
        at.set(base, at(base) + next);
      });
      time_move = stage.carry * time_move + weight;
      elapsed += time_move;
    }
  }

  template <int I>
  ODESTEP_HOST_INLINE void run_late_stage(Model& f, const StepTimes<Real>& step, State& point) {
    each([&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(point, at(base_) + step.h * weighted<I>(coefficients_.a[I], at));
    });
    f(step.t + coefficients_.c[I] * step.h, point, k_[I]);
  }

  template <int Count>
  ODESTEP_HOST_INLINE auto weighted(const std::array<Real, 4>& weights, auto at) const {
    auto total = weights[0] * at(k_[0]);
    ODESTEP_UNROLL for (int i = 1; i < Count; ++i) total += weights[i] * at(k_[i]);
    return total;
  }

  State start_slope_;
  State end_slope_;
  State move_;
  State base_;
  std::array<State, 4> k_;
  SpectralRadius<State> spectral_radius_;
  MemberIf<needs_compensation<State>, CompensatedSum<State>> sum_;
  RockCoefficients<Real> coefficients_{1};
  Real start_time_ = 0;
  Real radius_ = 0;
  Real most_growth_ = 1;  // for which there are stages enough
  int radius_age_ = 0;
  int attempts_ = 0;  // at this step
};

template <>
struct MethodTraits<Rock4> {
  static constexpr int order = 4;
  static constexpr bool adaptive = true;
  static constexpr bool second_order_only = false;
  static constexpr bool stabilised = true;
  template <class Model, class State>
  using SystemFor = System<Model, State>;
  template <class F>
  using Stepper = RockStepper<typename F::State>;
};

}  // namespace detail
}  // namespace odestep
