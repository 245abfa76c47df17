// How well the data determine the parameters, from the Jacobian at the minimum.
#pragma once

#include <cmath>

#include "data.hpp"
#include "levenberg_marquardt.hpp"

namespace odestep::detail {

/// The covariance is the residuals' variance times the inverse of J^T J, which comes from J's
/// singular values. A parameter with a share in a singular vector whose value is zero is
/// undetermined.
inline void describe_minimum(const LeastSquares& problem, const Minimum& best, Fit& fit) {
  const Index count = best.p.size();
  const Vec<double> scales = column_norms(best.at.jacobian);
  const JacobiSvd svd = problem.decompose(best.p, best.at, scales);

  Mat<double> inverse = Mat<double>::Zero(count, count);  // of the scaled J^T J
  Vec<double> null_shares = Vec<double>::Zero(count);
  fit.degrees_of_freedom = best.at.values.size();
  for (Index k = 0; k < count; ++k) {
    const double s = svd.values[k];
    const bool is_null = s <= problem.least_singular_value;
    if (!is_null) --fit.degrees_of_freedom;
    for (Index j = 0; j < count; ++j) {
      if (is_null) {
        null_shares[j] += svd.V(j, k) * svd.V(j, k);
      } else {
        add_multiple(&inverse(0, j), svd.V(j, k) / (s * s), &svd.V(0, k), count);
      }
    }
  }

  const auto nan = not_a_number<double>();
  const auto freedom = static_cast<double>(fit.degrees_of_freedom);
  const double variance = freedom > 0 ? best.sum_of_squares() / freedom : nan;
  Vec<double> roots = Vec<double>::Constant(count, nan);
  for (Index j = 0; j < count; ++j) {
    if (problem.is_held(j, best.p, best.at)) {
      fit.at_bound.push_back(j);
    } else if (null_shares[j] > 1e-8) {
      fit.undetermined.push_back(j);
      fit.standard_errors[j] = HUGE_VAL;
    } else {
      roots[j] = std::sqrt(inverse(j, j));
      fit.standard_errors[j] = std::sqrt(variance) * roots[j] / scales[j];
    }
  }
  for (Index j = 0; j < count; ++j) {
    for (Index i = 0; i < count; ++i)
      fit.correlations(i, j) = inverse(i, j) / (roots[i] * roots[j]);
  }
}

}  // namespace odestep::detail
