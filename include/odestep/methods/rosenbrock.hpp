// The engine of stiffly accurate Rosenbrock methods. They need no iteration: with the Jacobian J
// and dg/dt at the start of the step, stage i solves
//
//   (M / (gamma h) - J) u_i = g(t + c_i h, y0 + sum_j a_ij u_j) + M sum_j (C_ij / h) u_j + h d_i
//   dg/dt
//
// The result is the last stage's argument plus its u, and that u is the error estimate.
#pragma once

#include <array>
#include <utility>

#include "implicit_start.hpp"

namespace odestep::detail {

template <int Stages, int Bends>
struct RosenbrockTableau {
  static constexpr int stages = Stages;
  static constexpr int bend_count = Bends;

  int order;
  double gamma;
  double c[Stages];
  double d[Stages];
  /// The rows up to the first with c = 1. Each later stage adds the u before it to its argument.
  double a[Stages][Stages];
  double C[Stages][Stages];
  /// The interpolant departs from the chord by s (1 - s) sum_m s^m sum_j H_mj u_j.
  double H[Bends][Stages];
};

template <class Method, class State>
class RosenbrockStepper : public ImplicitStart<State> {
  using T = ScalarOf<State>;
  using Base = ImplicitStart<State>;
  using Base::g0_, Base::g_, Base::room_;
  static constexpr const auto& tableau = Method::rosenbrock;
  static constexpr int stages = tableau.stages;

 public:
  static constexpr int bends = tableau.bend_count;
  static constexpr int error_order = tableau.order;
  static constexpr bool samples_end = true;

  RosenbrockStepper(const Method&, Index size)
      : Base(size),
        u_(unset_vectors<State, stages>(size)),
        bends_(unset_vectors<State, bends>(size)),
        point_(g_) {}

  template <class F>
  ODESTEP_OUTLINE void attempt(F& f, const StepTimes<T>& step, const State& y0, State& y1) {
    const T inverse = 1 / step.h;
    if (!Base::linearise_at_start(f, y0) || !f.factor(inverse * T(1 / tableau.gamma))) {
      return Base::spoil(y1);
    }
    const State& time_slope = f.time_slope(Base::t0_, step.h, y0, g0_);
    [&]<int... I>(std::integer_sequence<int, I...>) ODESTEP_INLINE_LAMBDA {
      (run_stage<I>(f, step, inverse, time_slope, y0, y1), ...);
    }
    (std::make_integer_sequence<int, stages>{});
    for_each_wide<State>(
        y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(y1, at(y1) + at(u_[stages - 1])); });
  }

  template <class F>
  ODESTEP_HOST_INLINE T error(F& f, const ErrorScale<State>&, const StepTimes<T>& step,
                              const State& y0, const State& y1) {
    T at_end = Base::mean_square(f, y0, y1, u_[stages - 1]);
    if (!(at_end <= 1)) return at_end;
    // The last stage is a Newton step towards this slope at the end.
    const T inverse = 1 / step.h;
    for_each_wide<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(point_, inverse * (T(1 / tableau.gamma) * at(u_[stages - 1]) -
                                sum<stages - 1>(tableau.C[stages - 1], at)));
    });
    at_end = Base::worse(
        at_end, Base::hidden_error(f, step, inverse * T(1 / tableau.gamma), y0, y1, point_));
    if (!(at_end <= 1) || !f.dense_output) return at_end;
    fit(f, step, y0, y1, bends_);
    return Base::worse(at_end, Base::interpolant_error(f, step, y0, y1, bends_, point_));
  }

  template <class F>
  ODESTEP_OUTLINE void fit(F&, const StepTimes<T>&, const State& y0, const State&,
                           std::array<State, bends>& out) const {
    for_each_wide<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      ODESTEP_UNROLL for (int m = 0; m < bends; ++m) {
        at.set(out[m], sum<stages>(tableau.H[m], at));
      }
      if constexpr (bends == 3) {
        // From powers of s to the nested form: s^2 = s - s (1 - s).
        at.set(out[1], at(out[1]) + at(out[2]));
        at.set(out[2], -at(out[2]));
      }
    });
  }

 private:
  template <int Count, class Place>
  ODESTEP_HOST_INLINE auto sum(const double (&weights)[stages], Place at) const {
    auto total = T(weights[0]) * at(u_[0]);
    ODESTEP_UNROLL for (int j = 1; j < Count; ++j) total += T(weights[j]) * at(u_[j]);
    return total;
  }

  /// start + scale * sum, with the newest stage last, so that only one multiply-add waits for it.
  template <int Count, class Value, class Place>
  ODESTEP_HOST_INLINE Value add(Value start, T scale, const double (&weights)[stages],
                                Place at) const {
    if constexpr (Count > 1) start += scale * sum<Count - 1>(weights, at);
    if constexpr (Count > 0) start += (scale * T(weights[Count - 1])) * at(u_[Count - 1]);
    return start;
  }

  /// y1 holds the stage's argument.
  template <int I, class F>
  ODESTEP_HOST_INLINE void run_stage(F& f, const StepTimes<T>& step, T inverse,
                                     const State& time_slope, const State& y0, State& y1) {
    const Index n = y0.size();
    State& u = u_[I];
    if constexpr (I > 0) {
      for_each_wide<State>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
        if constexpr (tableau.c[I - 1] == 1) {
          at.set(y1, at(y1) + at(u_[I - 1]));
        } else {
          at.set(y1, add<I>(at(y0), 1, tableau.a[I], at));
        }
      });
      f.right_side(tableau.c[I] == 1 ? step.last : step.t + T(tableau.c[I]) * step.h, y1, u);
      if constexpr (I == stages - 1) copy(u, Base::last_g_);
    }
    const State& g = I == 0 ? g0_ : u;
    const auto timed = [&](auto value, [[maybe_unused]] auto at) ODESTEP_INLINE_LAMBDA {
      if constexpr (tableau.d[I] != 0) value += (step.h * T(tableau.d[I])) * at(time_slope);
      return value;
    };
    if constexpr (I == 0) {
      for_each_place<State>(n, [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(u, timed(at(g), at)); });
    } else if constexpr (F::has_mass || is_short(size_of<State>)) {
      // A short vector's sums go in packs, though the model gives its values one by one.
      for_each_wide<State>(
          n, [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(g_, sum<I>(tableau.C[I], at)); });
      const State& earlier = f.times_mass(g_, room_);
      for_each_place<State>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(u, timed(inverse * at(earlier), at) + at(g));
      });
    } else {
      for_each_place<State>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(u, add<I>(timed(at(g), at), inverse, tableau.C[I], at));
      });
    }
    f.solve(u);
  }

  std::array<State, stages> u_;
  std::array<State, bends> bends_;
  State point_;
};

template <class Method>
requires requires { Method::rosenbrock.gamma; }
struct MethodTraits<Method> : ImplicitTraits<Method::rosenbrock.order, true> {
  static constexpr bool double_precision_only = true;
  template <class State>
  using Stepper = RosenbrockStepper<Method, State>;
};

}  // namespace odestep::detail
