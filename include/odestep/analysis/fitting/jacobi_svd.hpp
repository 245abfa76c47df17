// The singular value decomposition by Hestenes' one-sided Jacobi method, which rotates pairs of
// columns until all are orthogonal. Eigen's would add many seconds to compiling each fit.
#pragma once

#include <cmath>
#include <utility>

#include "../../linalg/gram_schmidt.hpp"

namespace odestep::detail {

/// A V = U S, where V is orthogonal. The values are in no order.
class JacobiSvd {
 public:
  explicit JacobiSvd(Mat<double> A)
      : values(A.cols()), V(Mat<double>::Identity(A.cols(), A.cols())), columns_(std::move(A)) {
    bool has_rotated = true;
    for (int sweep = 0; has_rotated && sweep < 40; ++sweep) {
      has_rotated = false;
      for (Index j = 1; j < V.cols(); ++j) {
        for (Index i = 0; i < j; ++i) has_rotated = orthogonalise(i, j) || has_rotated;
      }
    }
    for (Index j = 0; j < V.cols(); ++j) values[j] = std::sqrt(product(j, j));
  }

  /// Column j of U, times b.
  double coordinate(Index j, const Vec<double>& b) const {
    return values[j] > 0 ? dot(&columns_(0, j), b.data(), b.size()) / values[j] : 0;
  }

  Vec<double> values;
  Mat<double> V;

 private:
  double product(Index i, Index j) const {
    return dot(&columns_(0, i), &columns_(0, j), columns_.rows());
  }

  bool orthogonalise(Index i, Index j) {
    const double a = product(i, i);
    const double b = product(j, j);
    const double c = product(i, j);
    if (!(std::abs(c) > 1e-14 * std::sqrt(a * b)) || min(a, b) < 1e-32 * max(a, b)) return false;
    const double cotangent = (b - a) / (2 * c);  // of twice the angle
    const double tangent = 1 / (cotangent + std::copysign(std::hypot(1.0, cotangent), cotangent));
    const double cosine = 1 / std::hypot(1.0, tangent);
    for (Mat<double>* matrix : {&columns_, &V}) {
      double* const x = &(*matrix)(0, i);
      double* const y = &(*matrix)(0, j);
      for (Index k = 0, rows = matrix->rows(); k < rows; ++k) {
        const double rotated = cosine * (x[k] - tangent * y[k]);
        y[k] = cosine * (tangent * x[k] + y[k]);
        x[k] = rotated;
      }
    }
    return true;
  }

  Mat<double> columns_;  // U S
};

}  // namespace odestep::detail
