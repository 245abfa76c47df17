// Taylor's method. One kernel finds the solution's series at a step's start, sums it, and asks the
// model at the end. The series' slope there is off by (order + 1) / h times its error, so that
// defect measures all the terms that were left out, even where the last few happen to be zero.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "../graph/taylor_series.hpp"
#include "../methods/explicit/dop853.hpp"
#include "../solve/control/step_size.hpp"
#include "recorded_step.hpp"

namespace odestep {

/// Taylor's series, for a compiled model that is not stiff.
/// Its order follows from `rtol`, from 8 to 20, and the series is also its dense output.
struct Taylor {};

namespace detail {

inline constexpr int least_taylor_order = 8;
inline constexpr int most_taylor_order = 20;

inline constexpr Failure series_too_large{
    Status::too_large,
    "the model's Taylor series has over four million operations; use a method such as Vern9"};

/// Jorba and Zou's rule, under which a step is about 1/e^2 of the radius of convergence.
inline int taylor_order(double rtol) {
  const auto order = static_cast<int>(std::ceil(2 - std::log(rtol) / 2));
  return std::clamp(order, least_taylor_order, most_taylor_order);
}

enum TaylorOutput { taylor_end, taylor_error, taylor_lost, taylor_end_slope, taylor_terms };

/// The series is in the share of the step, so that no unit of time can make its terms overflow.
inline Program record_taylor_step(const CompiledEquations& equations, int order, bool shares_clock,
                                  bool estimates) {
  Recording recording;
  const StepInputs in(equations, shares_clock);
  const Vec<Expression>& y0 = in.start.y;
  const Expression& h = in.step.h;
  const Index size = y0.size();
  const Vec<Expression> slope = equations.slope(in.start);
  if (recording.has_failed()) return recording.finish();

  std::vector<Expression> moving(y0.begin(), y0.end());
  moving.push_back(in.step.t);
  TaylorSeries series(moving);
  series.set(in.step.t, h);
  Mat<Expression> terms(size, order);
  for (int n = 1; n <= order; ++n) {
    for (Index i = 0; i < size; ++i)
      terms(i, n - 1) = slope_times(series.term(slope[i], n - 1), h * (1.0 / n));
    for (Index i = 0; i < size; ++i) series.set(y0[i], terms(i, n - 1));
    if (n < order) series.extend(n);
  }
  output_vector(taylor_terms, terms.data(), terms.size());

  Vec<Expression> y1(size);
  for (int i = 0; i < size; ++i) {
    Expression change = 0;
    for (int n = order; n > 1; --n) change += terms(i, n - 1);
    change = terms(i, 0) + (change + in.lost[i]);
    y1[i] = y0[i] + change;
    recording.output(taylor_lost, i, (y0[i] - y1[i]) + change);
  }
  const Vec<Expression> end_slope = in.slope(in.step.last, y1);
  output_vector(taylor_end, y1);
  output_vector(taylor_end_slope, end_slope);

  ErrorNorm<Vec<Expression>> norm;
  for (int i = 0; estimates && i < size; ++i) {
    Expression rise = 0;
    for (int n = order; n > 0; --n) rise += n * terms(i, n - 1);
    const Expression defect = abs(rise - h * end_slope[i]) * (1.0 / (order + 1));
    // A defect could pass through zero. Each term is about an eighth of the one before.
    norm.add((defect + abs(terms(i, order - 1)) / 8) / in(Component{i}, y0, y1));
  }
  recording.output(taylor_error, 0,
                   estimates ? norm.squared(size) : zero_if_finite(y1) + zero_if_finite(end_slope));
  return recording.finish();
}

template <class State, class Time = FloatOf<ScalarOf<State>>>
class TaylorStepper {
  using T = ScalarOf<State>;
  /// Where a series does not exist, as for a root of zero or while the run slides, Dop853 takes the
  /// step. A lane leaves that to its member.
  static constexpr bool has_pair = std::is_same_v<T, double>;
  using Pair = ExplicitStepper<Dop853, State>;

 public:
  static constexpr int dense_terms = most_taylor_order - 1;
  /// The error is reported as if it had this order, whatever the series' own.
  static constexpr int error_order = least_taylor_order;
  static constexpr bool samples_end = true;
  static constexpr double gap = 1;

  TaylorStepper(const Taylor& method, Index size)
      : slope_(unset_vector<State>(size)), end_slope_(slope_), sum_(size), pair_(method, size) {}

  const State& slope() const { return slope_; }
  State& slope() { return slope_; }
  void forget(int lane) { sum_.forget(lane); }

  void start(auto& f, Time t, const State& y) {
    sum_.forget();
    attempts_ = 0;
    f(t, y, slope_);
  }

  ODESTEP_HOST_INLINE void resume(auto& f, Time t, const State& y) {
    attempts_ = 0;
    if (used_pair_) [[unlikely]]
      return start(f, t, y);
    copy(end_slope_, slope_);
  }

  const State& end_slope(auto&, const StepTimes<Time>&, const State&) const { return end_slope_; }

  void attempt(auto& f, const StepTimes<Time>& step, const State& y0, State& y1) {
    order_ = most_taylor_order;
    T error;
    if (expand(f, nullptr, step, y0, y1, error)) return;
    if constexpr (has_pair) pair(f, step.t, y0).attempt(f, step, y0, y1);
  }

  T estimate(auto& f, const ErrorScale<State>& scale, const StepTimes<Time>& step, const State& y0,
             State& y1) {
    if (order_ == 0) order_ = taylor_order(*std::min_element(scale.rtol.begin(), scale.rtol.end()));
    T error;
    // Just past a singular point the series exists, but only for steps that the clock cannot take.
    const bool has_failed_twice = has_pair && ++attempts_ > 2;
    if (!has_failed_twice && expand(f, &scale, step, y0, y1, error))
      return select(isfinite(error), rough_exp2(rough_log2(error) * error_order / order_), error);
    if constexpr (has_pair) return pair(f, step.t, y0).estimate(f, scale, step, y0, y1);
    return not_a_number<T>();
  }

  void fit(auto& f, const StepTimes<Time>& step, const State& y0, const State& y1,
           std::array<State, dense_terms>& out) {
    for (State& coefficient : out) set_all(coefficient, T(0));
    if constexpr (has_pair) {
      if (used_pair_) {
        std::array<State, Pair::dense_terms> own;
        std::move(out.begin(), out.begin() + own.size(), own.begin());
        pair_.fit(f, step, y0, y1, own);
        std::move(own.begin(), own.end(), out.begin());
        return;
      }
    }
    // Peels the nesting of interpolant.hpp: the value at 1 comes off and 1 - s is divided out, and
    // then the value at 0 and s.
    for (Index i = 0; i < y0.size(); ++i) {
      std::array<T, most_taylor_order> p;
      for (int n = 0; n < order_; ++n) p[n] = terms_[n * y0.size() + i];
      for (int m = 0; m < order_; m += 2) {
        for (int n = order_ - 1; n > m; --n) p[n - 1] += p[n];
        const double sign = m % 4 == 0 ? 1 : -1;
        if (m > 0) out[m - 1][i] = sign * p[m];
        if (m + 1 < order_) out[m][i] = -sign * p[m + 1];
      }
    }
  }

 private:
  Pair& pair(auto& f, Time t, const State& y) requires(has_pair) {
    used_pair_ = true;
    pair_.start(f, t, y);
    return pair_;
  }

  /// Returns false if there is no series.
  ODESTEP_HOST_INLINE bool expand(auto& f, const ErrorScale<State>* scale,
                                  const StepTimes<Time>& step, const State& y0, State& y1,
                                  T& error) {
    auto& evaluator = f.evaluator();
    CompiledCall<T>& call = evaluator.compiled;
    used_pair_ = false;
    error = not_a_number<T>();
    if (!call.follow(evaluator.model) || !call.is_smooth()) {
      set_nan(y1);
      return false;
    }
    const CompiledEquations& equations = call.equations();
    const auto make = [&] {
      return Kernel(
          record_taylor_step(equations, order_, !std::is_same_v<Time, T>, scale != nullptr),
          call.lanes, equations.set);
    };
    const Kernel& kernel =
        equations.kernels.get<Taylor, T, Time>(make, scale != nullptr ? order_ : 0);
    if (kernel.failure()) [[unlikely]] {
      keep_first(evaluator.fault, series_too_large);
      set_nan(y1);
      return true;
    }
    terms_.resize(order_ * y0.size());
    sum_.begin(step.t, y0);
    const std::array out{numbers_of(y1.data()), numbers_of(&error),
                         numbers_of(sum_.end_lost.data()), numbers_of(end_slope_.data()),
                         numbers_of(terms_.data())};
    kernel(step_arguments<State>(call, step, y0, slope_, sum_.lost.data(), scale).data(),
           out.data());
    evaluator.count += 2;
    if constexpr (has_pair) return !isnan(error);
    return true;
  }

  State slope_;
  State end_slope_;
  Vec<T> terms_;  // order by order
  CompensatedSum<State, Time> sum_;
  MemberIf<has_pair, Pair> pair_;
  int order_ = 0;
  int attempts_ = 0;  // at this step
  bool used_pair_ = false;
};

template <>
struct MethodTraits<Taylor> {
  static constexpr int order = most_taylor_order;
  static constexpr bool adaptive = true;
  static constexpr bool second_order_only = false;
  static constexpr bool compiled_only = true;
  static constexpr bool steps_in_lanes = true;
  template <class Model, class State>
  using SystemFor = System<Model, State>;
  template <class F>
  using Stepper = TaylorStepper<typename F::State>;
  template <class Packed>
  using StepperInLanes = TaylorStepper<Packed, ScalarOf<Packed>>;
};

}  // namespace detail
}  // namespace odestep
