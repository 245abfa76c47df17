// Nonlinear least squares within bounds, by Levenberg and Marquardt's method with Moré's scaling
// and Nielsen's rule for the damping. A parameter that presses on its bound is held for that step.
//
// Eigen's LevenbergMarquardt has no bounds, and ends at an evaluation that fails.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "../tangent_solver.hpp"
#include "jacobi_svd.hpp"

namespace odestep::detail {

/// The weighted differences of a model from its data, with their derivatives in the parameters.
struct Residuals : Outcome<double> {
  Vec<double> values{};
  Mat<double> jacobian{};
  double error = 0;        ///< The norm of what the runs' tolerance allows in the values.
  std::int64_t steps = 0;  ///< Of the longest run.
};

struct LeastSquares {
  std::function<Residuals(const Vec<double>& p, std::int64_t most_steps)> residuals;
  Vec<double> lower;
  Vec<double> upper;
  /// A singular value under this, of columns of length 1, may be the runs' error alone.
  double least_singular_value;

  bool is_held(Index j, const Vec<double>& p, const Residuals& at) const {
    const double slope = dot(&at.jacobian(0, j), at.values.data(), at.values.size());
    return (p[j] <= lower[j] && slope > 0) || (p[j] >= upper[j] && slope < 0) ||
           lower[j] == upper[j];
  }

  /// Of the Jacobian with its columns divided by `scales`, and zero where they are held.
  JacobiSvd decompose(const Vec<double>& p, const Residuals& at, const Vec<double>& scales) const {
    Mat<double> scaled = at.jacobian;
    for (Index j = 0; j < p.size(); ++j)
      scaled.col(j) *= scales[j] > 0 && !is_held(j, p, at) ? 1 / scales[j] : 0;
    return JacobiSvd(std::move(scaled));
  }
};

struct Minimum {
  Vec<double> p;
  Residuals at;  ///< Not `ok()` only if the very first evaluation has failed.
  bool has_converged = false;

  double sum_of_squares() const { return at.ok() ? at.values.squaredNorm() : HUGE_VAL; }

  /// By more than the search's goal and the runs' error could explain.
  bool is_deeper_than(const Minimum& other) const {
    if (!at.ok() || !other.at.ok()) return at.ok();
    const double length = std::sqrt(other.sum_of_squares());
    return length - std::sqrt(sum_of_squares()) > 1e-7 * length + 10 * other.at.error;
  }
};

inline Vec<double> column_norms(const Mat<double>& A) {
  Vec<double> norms(A.cols());
  for (Index j = 0; j < A.cols(); ++j) norms[j] = std::sqrt(dot(&A(0, j), &A(0, j), A.rows()));
  return norms;
}

/// The length of the part of the residuals that a full Gauss-Newton step would remove. Unlike the
/// length of a damped step, it is small only at a stationary point (Bates and Watts' offset).
inline double offset(const LeastSquares& problem, const Minimum& point) {
  const JacobiSvd svd = problem.decompose(point.p, point.at, column_norms(point.at.jacobian));
  double sum = 0;
  for (Index j = 0; j < point.p.size(); ++j) {
    if (svd.values[j] > problem.least_singular_value)
      sum += std::pow(svd.coordinate(j, point.at.values), 2);
  }
  return std::sqrt(sum);
}

inline Vec<double> damped_trial(const LeastSquares& problem, const Minimum& point,
                                const Vec<double>& scales, double damping) {
  const JacobiSvd svd = problem.decompose(point.p, point.at, scales);
  Vec<double> step = Vec<double>::Zero(scales.size());
  for (Index j = 0; j < step.size(); ++j) {
    const double s = svd.values[j];
    const double length = -s / (s * s + damping) * svd.coordinate(j, point.at.values);
    add_multiple(step.data(), length, &svd.V(0, j), step.size());
  }
  Vec<double> trial = point.p;
  for (Index j = 0; j < step.size(); ++j) {
    if (scales[j] > 0)
      trial[j] = std::clamp(trial[j] + step[j] / scales[j], problem.lower[j], problem.upper[j]);
  }
  return trial;
}

/// It aims at an offset of `goal` times the residuals' length.
inline Minimum levenberg_marquardt(const LeastSquares& problem, const Vec<double>& guess,
                                   double goal, int most_trials) {
  Minimum best{guess, problem.residuals(guess, any_steps)};
  if (!best.at.ok()) return best;
  const std::int64_t first_steps = best.at.steps;
  Vec<double> scales = column_norms(best.at.jacobian);
  double remaining = offset(problem, best);
  double damping = 1e-2;
  double growth = 2;
  for (int trials = 0;; ++trials) {
    const double squares = best.sum_of_squares();
    // From here on the runs' error may hide a gain, so a trial that fails ends the search.
    best.has_converged = remaining <= max(max(goal, 1e-5) * std::sqrt(squares), 10 * best.at.error);
    const bool is_at_goal = remaining <= max(goal * std::sqrt(squares), best.at.error / 100);
    if (is_at_goal || trials == most_trials) return best;

    Minimum trial{damped_trial(problem, best, scales, damping), {}};
    trial.at = problem.residuals(trial.p, steps_for_trial(max(first_steps, best.at.steps)));
    const double gain = squares - trial.sum_of_squares();
    if (!(gain > 0)) {
      if (best.has_converged) return best;
      if (damping > 1e12) {
        // Over a long run the error grows far past the tolerance.
        best.has_converged = remaining <= max(1e-3 * std::sqrt(squares), 1000 * best.at.error);
        return best;
      }
      damping *= growth;
      growth *= 2;
      continue;
    }

    Vec<double> linear = best.at.values;
    for (Index j = 0; j < guess.size(); ++j)
      add_multiple(linear.data(), trial.p[j] - best.p[j], &best.at.jacobian(0, j), linear.size());
    const double ratio = std::clamp(gain / (squares - linear.squaredNorm()), 0.0, 1.0);
    damping = max(damping * max(0.1, 1 - std::pow(2 * ratio - 1, 3)), 1e-20);
    growth = 2;
    best = std::move(trial);
    scales = scales.cwiseMax(column_norms(best.at.jacobian));
    remaining = offset(problem, best);
  }
}

}  // namespace odestep::detail
