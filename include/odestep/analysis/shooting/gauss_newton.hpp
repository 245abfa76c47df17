// Newton's method for equations that may be too few, or depend on each other. Each step is the
// shortest that solves the linearised equations, and is damped until Deuflhard's natural
// monotonicity test holds: the next step, with the same Jacobian, would be shorter.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "../../core/status.hpp"
#include "../../linalg/gram_schmidt.hpp"

namespace odestep::detail {

/// Equations at a point. All lengths are measured in its units.
struct Linearisation : Outcome<double> {
  Vec<double> residual{};
  Mat<double> jacobian{};
  Vec<double> residual_units{};
  Vec<double> units{};  ///< Of the unknowns. One whose unit is zero is held.

  /// The largest, in its unit.
  double misfit() const { return residual.cwiseQuotient(residual_units).cwiseAbs().maxCoeff(); }
};

/// Of the Jacobian in its units.
class PseudoInverse {
 public:
  PseudoInverse(const Linearisation& at, double tolerance)
      : residual_units_(at.residual_units), width_(at.units.size()) {
    std::vector<double> rows;
    std::vector<double> lengths;  // so that a row which is only noise counts as dependent
    for (Index i = 0; i < at.residual.size(); ++i) {
      for (Index j = 0; j < width_; ++j)
        rows.push_back(at.jacobian(i, j) * at.units[j] / residual_units_[i]);
      lengths.push_back(std::sqrt(dot(&rows[i * width_], &rows[i * width_], width_)));
    }
    factors_.factor(at.residual.size(), width_, rows.data(), nullptr,
                    {min(100 * tolerance, 1e-5), width_, lengths.data()});
  }

  Vec<double> step(const Vec<double>& residual) {
    Vec<double> target = -residual.cwiseQuotient(residual_units_);
    Vec<double> x = Vec<double>::Zero(width_);
    factors_.solve(target.data(), x.data());
    return x;
  }

  /// The part of x along which the equations do not change.
  Vec<double> null_part(Vec<double> x) {
    factors_.restrict(x.data());
    return x;
  }

  Index rank() const { return factors_.rank(); }

 private:
  Vec<double> residual_units_;
  Index width_;
  GramSchmidt<double> factors_;
};

struct NewtonLimits {
  int iterations = 40;
  double least_damping = 1e-3;
  /// If given, it is asked before each trial, with the length of the full step.
  std::function<bool(double)> may_go_on{};
};

/// `Point` is a Linearisation, with whatever else the equations find on their way.
template <class Point>
struct Root {
  Vec<double> x;
  Point at;  ///< Not `ok()` only if the very first evaluation has failed.
  bool has_converged = false;
  bool has_full_rank = false;
};

template <class Point>
Root<Point> gauss_newton(const std::function<Point(const Vec<double>&)>& equations,
                         const Vec<double>& guess, double tolerance, const NewtonLimits& limits) {
  Root<Point> root{guess, equations(guess)};
  for (int iteration = 0; root.at.ok() && iteration < limits.iterations; ++iteration) {
    PseudoInverse inverse(root.at, tolerance);
    root.has_full_rank = inverse.rank() == root.at.residual.size();
    const Vec<double> step = inverse.step(root.at.residual);
    const double length = step.norm();
    const bool is_last = length <= tolerance;
    if (is_last && root.at.misfit() <= tolerance) {
      root.x += step.cwiseProduct(root.at.units);
      root.has_converged = true;
      return root;
    }
    for (double damping = 1;; damping /= 2) {
      if (damping < limits.least_damping) return root;
      if (limits.may_go_on && !limits.may_go_on(length)) return root;
      Vec<double> x = root.x + damping * step.cwiseProduct(root.at.units);
      Point at = equations(x);
      if (at.ok() && (is_last || inverse.step(at.residual).norm() <= (1 - damping / 4) * length)) {
        root.x = std::move(x);
        root.at = std::move(at);
        break;
      }
      // The runs' own error is all that is left.
      root.has_converged = root.at.misfit() <= 10 * tolerance && length <= 1e4 * tolerance;
      if (root.has_converged) return root;
    }
    if (is_last) {
      root.has_converged = root.at.misfit() <= 100 * tolerance;  // in the dependent rows too
      return root;
    }
  }
  return root;
}

}  // namespace odestep::detail
