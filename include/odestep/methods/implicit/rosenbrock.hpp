// The engine of stiffly accurate Rosenbrock methods. They need no iteration: with the Jacobian J
// and dg/dt at the start of the step, stage i solves
//
//   (M / (gamma h) - J) u_i = g(t + c_i h, y0 + sum_j a_ij u_j)
//                             + M sum_j (C_ij / h) u_j + h d_i dg/dt
//
// The result is the last stage's argument plus its u, and that u is the error estimate.
#pragma once

#include <array>
#include <utility>

#include "../../equations/jacobian/jacobian_check.hpp"
#include "residual_check.hpp"

namespace odestep::detail {

template <int Stages, int DenseTerms>
struct RosenbrockTableau {
  static constexpr int stages = Stages;
  static constexpr int dense_terms = DenseTerms;

  int order;
  double gamma;
  double c[Stages];
  double d[Stages];
  /// The rows up to the first with c = 1. Each later stage adds the u before it to its argument.
  double a[Stages][Stages];
  double C[Stages][Stages];
  /// The interpolant departs from the chord by s (1 - s) sum_m s^m sum_j H_mj u_j.
  double H[DenseTerms][Stages];
};

template <class Method>
class RecordedRosenbrock;

template <class Method, class Equations>
class RosenbrockStepper {
  using State = typename Equations::State;
  using T = ScalarOf<State>;
  static constexpr const auto& tableau = Method::rosenbrock;
  static constexpr int stages = tableau.stages;

 public:
  static constexpr int dense_terms = tableau.dense_terms;
  static constexpr int error_order = tableau.order;
  static constexpr bool samples_end = true;

  RosenbrockStepper(const Method&, Index size)
      : start_(size),
        check_(size),
        u_(unset_vectors<State, stages>(size)),
        dense_(spare_vectors<State, dense_terms>(size)),
        g_(u_[0]),
        point_(g_) {}

  const State& slope() const { return start_.slope; }

  void start(Equations& f, T t, const State& y) {
    start_.restart(f, t, y);
    check_.forget();
  }

  ODESTEP_HOST_INLINE void resume(Equations& f, T t, const State& y) {
    check_.resume(f, t, y, start_);
  }

  ODESTEP_HOST_INLINE void attempt(auto& system, const StepTimes<T>& step, const State& y0,
                                   State& y1) {
    run_stages(callee(system), system, step, y0, y1);
  }

  ODESTEP_HOST_INLINE T estimate(auto& system, const ErrorScale<State>&, const StepTimes<T>& step,
                                 const State& y0, State& y1) {
    Equations& f = system;
    if constexpr (RunsKernels<decltype(system)>) {
      if (T error = 0; RecordedRosenbrock<Method>::run(*this, system, step, y0, y1, error))
        return error;
      f.recorded_shift = 0;
    }
    attempt(system, step, y0, y1);
    T error = f.squared_norm(y0, y1, u_[stages - 1]);
    if (!(error <= 1)) return error;
    const T shift = T(1 / tableau.gamma) / step.h;
    error = worse(error, check_.at_end(callee(system), f, step, shift, y0, y1, point_));
    if (!(error <= 1) || !f.needs_dense_output) return error;
    fit(f, step, y0, y1, dense_);
    return worse(error, check_.within(f, step, y0, y1, dense_, point_));
  }

  ODESTEP_OUTLINE void fit(Equations&, const StepTimes<T>&, const State& y0, const State&,
                           std::array<State, dense_terms>& out) const {
    for_each_wide<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      ODESTEP_UNROLL for (int m = 0; m < dense_terms; ++m) {
        auto coefficient = T(tableau.H[m][0]) * at(u_[0]);
        ODESTEP_UNROLL for (int j = 1; j < stages; ++j) coefficient +=
            T(tableau.H[m][j]) * at(u_[j]);
        at.set(out[m], coefficient);
      }
      if constexpr (dense_terms == 3) {
        // From powers of s to the nested form: s^2 = s - s (1 - s).
        at.set(out[1], at(out[1]) + at(out[2]));
        at.set(out[2], -at(out[2]));
      }
    });
  }

 private:
  friend class RecordedRosenbrock<Method>;

  static constexpr bool is_small = is_short(size_of<State>);
  /// A copy of a small vector, which can live in registers, or a large one itself.
  using Local = std::conditional_t<is_small, State, State&>;

  /// A small state's newest values stay in registers, since the next stage waits for them. The
  /// older ones are left in memory, or they would crowd those out.
  struct Attempt {
    Equations& f;
    StepTimes<T> step;
    T inverse;  // of the step
    View<const T> y0;
    View<const T> time_slope;
    Local argument;
    Local newest;  // only a small state uses these two
    Local unsolved;
    std::array<View<const T>, stages> u{};
  };

  /// Each stage waits for the last, so a small model must be inlined into them.
  static ODESTEP_HOST_INLINE auto& callee(auto& system) {
    if constexpr (is_small) {
      return system;
    } else {
      return *system.equations().model;
    }
  }

  ODESTEP_OUTLINE void run_stages(auto& model, Equations& f, const StepTimes<T>& step,
                                  const State& y0, State& y1) {
    const T inverse = 1 / step.h;
    const T shift = inverse * T(1 / tableau.gamma);
    if (!start_.linearise(f, y0) || !jacobian_check_.passes(f, start_.t, y0, start_.g) ||
        !f.factor(shift)) {
      return set_nan(y1);
    }
    f.jacobian.update_time_slope(*f.model, {start_.t, y0, start_.g, f.negligible}, step.h);
    Attempt work{f, step, inverse, view(y0), {f.jacobian.time_slope.data()}, y1, g_, g_};
    ODESTEP_UNROLL for (int i = 0; i < stages; ++i) work.u[i] = {from_memory(u_[i].data())};
    [&]<int... I>(std::integer_sequence<int, I...>) ODESTEP_INLINE_LAMBDA {
      (run_stage<I>(model, work), ...);
    }
    (std::make_integer_sequence<int, stages>{});
    for_each_wide<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto last = stage<stages, stages - 1>(work, at);
      at.set(y1, at(work.argument) + last);
      // The last stage is a Newton step towards this slope at the end.
      at.set(point_, shift * last - at(point_));
    });
    start_.compensate(step.t, y0, y1, [&](Index i) { return whole_change(i); });
  }

  T whole_change(Index i) const {
    int row = 1;
    while (tableau.c[row] != 1) ++row;
    T change = 0;
    for (int j = 0; j < stages; ++j) change += (j < row ? T(tableau.a[row][j]) : T(1)) * u_[j][i];
    return change;
  }

  /// Stage J, as stage I reads it.
  template <int I, int J, class Place>
  static ODESTEP_HOST_INLINE auto stage(const Attempt& work, Place at) {
    return is_small && J == I - 1 ? at(work.newest) : at(work.u[J]);
  }

  template <int I, int Count, class Place>
  static ODESTEP_HOST_INLINE auto sum(const double (&weights)[stages], const Attempt& work,
                                      Place at) {
    const auto term = T(weights[Count - 1]) * stage<I, Count - 1>(work, at);
    if constexpr (Count == 1) {
      return term;
    } else {
      return sum<I, Count - 1>(weights, work, at) + term;
    }
  }

  /// start + scale * sum, with the newest stage last, so that only one multiply-add waits for it.
  template <int I, class Value, class Place>
  static ODESTEP_HOST_INLINE Value add(Value start, T scale, const double (&weights)[stages],
                                       const Attempt& work, Place at) {
    if constexpr (I > 1) start += scale * sum<I, I - 1>(weights, work, at);
    return start + (scale * T(weights[I - 1])) * stage<I, I - 1>(work, at);
  }

  template <int I, class Place>
  static ODESTEP_HOST_INLINE auto argument(const Attempt& work, Place at) {
    if constexpr (tableau.c[I - 1] == 1) {
      return (is_small ? at(work.argument) : argument<I - 1>(work, at)) + stage<I, I - 1>(work, at);
    } else {
      return add<I>(at(work.y0), 1, tableau.a[I], work, at);
    }
  }

  /// Reads the earlier stages once, for both of its sums. The last stage keeps its argument, and
  /// leaves its sum with C in `point_`.
  template <int I>
  ODESTEP_HOST_INLINE void run_stage(auto& model, Attempt& work) {
    const Index n = g_.size();
    const auto u = view(is_small ? work.unsolved : u_[I]);
    const auto timed = [&](auto value, [[maybe_unused]] auto at) ODESTEP_INLINE_LAMBDA {
      if constexpr (tableau.d[I] != 0)
        value += (work.step.h * T(tableau.d[I])) * at(work.time_slope);
      return value;
    };
    if constexpr (I == 0) {
      for_each_place<State>(
          n, [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(u, timed(at(start_.g), at)); });
    } else {
      constexpr bool is_last = I == stages - 1;
      const auto prepare = [&](auto at) ODESTEP_INLINE_LAMBDA {
        const auto y = argument<I>(work, at);
        const auto earlier = add<I>(decltype(y)(-T(0)), work.inverse, tableau.C[I], work, at);
        if constexpr (is_last && !is_small) at.set(work.argument, y);
        if constexpr (is_last || Equations::has_mass) at.set(point_, earlier);
        if constexpr (!Equations::has_mass) at.set(u, timed(earlier, at));
        return y;
      };
      const auto use = [&](auto at, const auto& g) ODESTEP_INLINE_LAMBDA {
        if constexpr (is_last) at.set(check_.uncorrected, g);
        at.set(u, Equations::has_mass ? timed(g, at) : at(u) + g);
      };
      const T t = tableau.c[I] == 1 ? work.step.last : work.step.t + T(tableau.c[I]) * work.step.h;
      work.f.evaluate_stage(model, t, prepare, use, work.argument, g_);
      if constexpr (Equations::has_mass) {
        const State& inertia = work.f.mass.times(point_);
        for_each_place<State>(
            n, [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(u, at(u) + at(inertia)); });
      }
    }
    work.f.solve(u);
    if constexpr (is_small) {
      for_each_wide<State>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
        const auto value = at(u);
        at.set(work.newest, value);
        at.set(u_[I], value);
      });
    }
  }

  StepStart<Equations> start_;
  ResidualCheck<Equations> check_;
  JacobianCheck<State> jacobian_check_;
  std::array<State, stages> u_;
  std::array<State, dense_terms> dense_;
  State g_;
  State point_;
};

template <class Method>
requires requires { Method::rosenbrock.gamma; }
struct MethodTraits<Method> : ImplicitTraits<Method::rosenbrock.order, true> {
  static constexpr bool double_precision_only = true;
  template <class F>
  using Stepper = RosenbrockStepper<Method, typename F::Equations>;
};

}  // namespace odestep::detail
