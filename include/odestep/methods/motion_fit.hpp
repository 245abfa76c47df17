// Dense output for q'' = a, as one polynomial for q whose derivative is v.
//
// It starts as the quintic through q, v and a at both ends. If a depends on q alone, an error of
// O(h^p) in the polynomial gives accelerations that are good for one of O(h^(p+2)). So round r
// evaluates the model at 2 r points of the curve so far, and fits those with 2 r coefficients
// beyond the quintic's. Order 12 takes 2 + 4 + 6 + 8 evaluations, where one sub-step would take 17.
//
// B_m of interpolant.hpp multiplies phi_m = s (1 - s) s (1 - s) ..., with m + 2 factors. If q's
// coefficients are h b_m, differentiating those products gives v's, for k >= 0:
//
//   V_2k = (2k + 3) b_(2k+1) + (k + 2) b_(2k+2),   V_(2k+1) = -(k + 2) (2 b_(2k+2) + b_(2k+3)),
//
// and at the ends, v0 = (q1 - q0) / h + b_0 and v1 = v0 - 2 b_0 - b_1.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>

#include "../linalg/constant_inverse.hpp"
#include "../model/separable.hpp"
#include "interpolant.hpp"
#include "stepper.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

inline constexpr int quintic_terms = 4;
inline constexpr int most_fit_rounds = 4;

/// The coefficients that keep up with a method of this order on a separable model.
constexpr int motion_terms(int order) {
  return quintic_terms + 2 * std::clamp((order - 4) / 2, 0, most_fit_rounds);
}

/// phi_m''(s).
constexpr long double basis_curvature(int m, long double s) {
  long double value = 1;
  long double slope = 0;
  long double curvature = 0;
  for (int i = 0; i < m + 2; ++i) {
    const long double factor = i % 2 == 0 ? s : 1 - s;
    const long double rate = i % 2 == 0 ? 1 : -1;
    curvature = curvature * factor + 2 * slope * rate;
    slope = slope * factor + value * rate;
    value *= factor;
  }
  return curvature;
}

template <class Float>
struct FitRound {
  static constexpr int room = 2 * most_fit_rounds;
  Float node[room]{};
  Float quintic_curvature[room][quintic_terms]{};
  /// From what the quintic lacks of h a at each node, to the further b_m.
  Float inverse[room][room]{};
};

template <class Float>
constexpr FitRound<Float> make_fit_round(int round) {
  // Lobatto's inner points, in 512ths from the middle, without the innermost pair: that q and v
  // must reach their end values takes its place. Leaving out any other pair converges more slowly.
  constexpr int offsets[][most_fit_rounds] = {
      {196}, {152, 223}, {122, 189, 235}, {102, 162, 210, 242}};
  constexpr int room = FitRound<Float>::room;
  const int n = 2 * round;
  FitRound<Float> result;
  ConstantMatrix<room> rows{};
  for (int j = 0; j < n; ++j) {
    const int offset = offsets[round - 1][j / 2];
    const long double s = 0.5L + (j % 2 == 0 ? -offset : offset) / 512.0L;
    result.node[j] = static_cast<Float>(s);
    for (int m = 0; m < quintic_terms; ++m)
      result.quintic_curvature[j][m] = static_cast<Float>(basis_curvature(m, s));
    for (int m = 0; m < n; ++m) rows[j][m] = basis_curvature(quintic_terms + m, s);
  }
  const auto inverse = constant_inverse(rows, n);
  for (int m = 0; m < n; ++m) {
    for (int j = 0; j < n; ++j) result.inverse[m][j] = static_cast<Float>(inverse[m][j]);
  }
  return result;
}

template <class Float>
ODESTEP_CONSTANT FitRound<Float> fit_rounds[most_fit_rounds] = {
    make_fit_round<Float>(1), make_fit_round<Float>(2), make_fit_round<Float>(3),
    make_fit_round<Float>(4)};

/// Adds the b_m beyond the quintic's to the q halves of `dense`. It needs no room of its own:
/// the v halves are free, and so are the last two coefficients until the last round has its values.
template <class F, class Time, class State, std::size_t Count>
ODESTEP_HOST_DEVICE void refine_motion(F& f, const StepTimes<Time>& step, const State& y0,
                                       const State& y1, std::array<State, Count>& dense) {
  using Float = FloatOf<Time>;
  State& q_only = dense[Count - 1];
  State& slope = dense[Count - 2];
  q_only.fill(not_a_number<ScalarOf<State>>());
  for (int nodes = 2; quintic_terms + nodes <= static_cast<int>(Count); nodes += 2) {
    const FitRound<Float>& round = fit_rounds<Float>[nodes / 2 - 1];
    for (int j = 0; j < nodes; ++j) {
      for_each_coordinate(y0, [&](auto q, auto) ODESTEP_INLINE_LAMBDA {
        const auto coefficient = [&](int m) ODESTEP_INLINE_LAMBDA { return step.h * q(dense[m]); };
        q.set(q_only,
              interpolate(round.node[j], q(y0), q(y1), quintic_terms + nodes - 2, coefficient));
      });
      f(step.t + round.node[j] * step.h, q_only, slope);
      for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
        auto lack = step.h * v(slope);
        for (int m = 0; m < quintic_terms; ++m) lack -= round.quintic_curvature[j][m] * q(dense[m]);
        v.set(dense[j], lack);
      });
    }
    for (int m = 0; m < nodes; ++m) {
      for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
        auto sum = round.inverse[m][0] * v(dense[0]);
        for (int j = 1; j < nodes; ++j) sum += round.inverse[m][j] * v(dense[j]);
        q.set(dense[quintic_terms + m], sum);
      });
    }
  }
}

/// The coefficients of a step with the slopes f0 and f1 at its ends. More than the quintic's need a
/// separable model. The stepper's mean_velocity_change(h, y0, q, v) is (q1 - q0) / h - v0 at those
/// places. From the rounded positions, it would spoil v in a short step or far from the origin.
template <class F, class Time, class State, class Stepper, std::size_t Count>
ODESTEP_HOST_DEVICE void fit_motion(F& f, const StepTimes<Time>& step, const State& y0,
                                    const State& f0, const State& y1, const State& f1,
                                    const Stepper& stepper, std::array<State, Count>& dense) {
  using Float = FloatOf<Time>;
  for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
    const auto gain = v(y1) - v(y0);
    const auto b0 = -stepper.mean_velocity_change(step.h, y0, q, v);
    const auto b1 = -(gain + (b0 + b0));
    const auto b2 = (step.h * v(f0) - gain - Float(3) * b1) / Float(2);
    q.set(dense[0], b0);
    q.set(dense[1], b1);
    q.set(dense[2], b2);
    q.set(dense[3], (step.h / 2) * (v(f0) + v(f1)) - gain - (b2 + b2));
  });
  if constexpr (Count > quintic_terms) refine_motion(f, step, y0, y1, dense);
  for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
    using Value = std::remove_cvref_t<decltype(q(y0))>;
    const auto b = [&](std::size_t m) ODESTEP_INLINE_LAMBDA {
      return m < Count ? Value(q(dense[m])) : Value(Float(0));
    };
    ODESTEP_UNROLL for (std::size_t k = 0; k < Count / 2; ++k) {
      const std::size_t m = 2 * k;
      v.set(dense[m], Float(m + 3) * b(m + 1) + Float(k + 2) * b(m + 2));
      v.set(dense[m + 1], -Float(k + 2) * (Float(2) * b(m + 2) + b(m + 3)));
      q.set(dense[m], step.h * b(m));
      q.set(dense[m + 1], step.h * b(m + 1));
    }
  });
}

/// Gives q the coefficients of v's integral. The last of v's coefficients must be zero.
template <class Time, class State, std::size_t Count>
ODESTEP_INLINE void integrate_velocity(Time h, const State& y0, const State& y1,
                                       std::array<State, Count>& dense) {
  using Float = FloatOf<Time>;
  for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
    auto b = v(dense[Count - 1]);
    ODESTEP_UNROLL for (std::size_t m = Count - 1; m > 0; --m) {
      const std::size_t k = (m - 1) / 2;
      b = m % 2 == 0 ? Float(-0.5) * ((1 / Float(k + 2)) * v(dense[m - 1]) + b)
                     : (1 / Float(m + 2)) * (v(dense[m - 1]) - Float(k + 2) * b);
      q.set(dense[m], h * b);
    }
    q.set(dense[0], (h / 2) * ((v(y0) - v(y1)) - b));
  });
}

}  // namespace odestep::detail
ODESTEP_END_SHARED
