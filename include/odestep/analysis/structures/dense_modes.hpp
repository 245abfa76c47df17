// All modes of a small pair, either of whose matrices may be singular.
//
// For a shift s > 0, A = K + s M = L L^T is positive definite, and K x = lambda M x becomes the
// standard symmetric problem (L^-1 M L^-T) y = y / (lambda + s), with x = L^-T y. Rigid-body modes
// then have the eigenvalue 1 / s and massless motions have 0, so neither is a special case.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <vector>

#include "matrices.hpp"

namespace odestep::detail::modal {

/// Coordinates in which both matrices are diagonal.
template <class T>
struct Decoupled {
  Mat<T> shapes;
  Vec<T> mass;       ///< 1 for the modes, which come first; then 0.
  Vec<T> stiffness;  ///< For the modes, omega^2 in ascending order.
  Index modes = 0;
};

/// What rounding may add to x^T K x, where `magnitude` is the same sum over K's diagonal alone.
template <class T>
T energy_noise(T magnitude) {
  return 4 * rounding * magnitude;
}

/// What is left of a rigid-body mode's x^T K x is rounding.
template <class T>
T without_rounding(T energy, T magnitude) {
  return energy > energy_noise(magnitude) ? energy : 0;
}

template <class T>
Failure decouple(const Mat<T>& M, const Mat<T>& K, T shift, Decoupled<T>& result) {
  const Index n = M.rows();
  const Eigen::LLT<Mat<T>> cholesky(Mat<T>(K + shift * M));
  if (cholesky.info() != Eigen::Success) return Pair<T>::mechanism;
  Mat<T> X = Mat<T>::Identity(n, n);
  cholesky.matrixU().solveInPlace(X);
  const Mat<T> transposed = X.transpose();
  const Eigen::SelfAdjointEigenSolver<Mat<T>> solver(Mat<T>(transposed * Mat<T>(M * X)));
  if (solver.info() != Eigen::Success) {
    return {Status::not_converged, "the eigenvalues did not converge"};
  }
  X = X * solver.eigenvectors();

  // Rayleigh quotients keep the digits that lambda = (lambda + s) - s would lose.
  const Mat<T> MX = M * X;
  const Mat<T> KX = K * X;
  struct Motion {
    bool has_mass;
    T stiffness;
    T scale;
    Index column;
  };
  std::vector<Motion> motions;
  for (Index j = 0; j < n; ++j) {
    const Vec<T> squares = X.col(j).cwiseAbs2();
    const T m = X.col(j).dot(MX.col(j));
    const T k = without_rounding(X.col(j).dot(KX.col(j)), squares.dot(K.diagonal()) + rounding);
    const bool has_mass = m > 1e-14 / shift + 1e-12 * squares.dot(M.diagonal());
    motions.push_back(has_mass ? Motion{true, k / m, 1 / std::sqrt(m), j} : Motion{false, k, 1, j});
  }
  std::sort(motions.begin(), motions.end(), [](const Motion& a, const Motion& b) {
    return a.has_mass != b.has_mass ? a.has_mass : a.stiffness < b.stiffness;
  });

  result = {Mat<T>(n, n), Vec<T>(n), Vec<T>(n)};
  Index j = 0;
  for (const Motion& motion : motions) {
    result.shapes.col(j) = motion.scale * X.col(motion.column);
    result.mass[j] = motion.has_mass ? 1 : 0;
    result.stiffness[j++] = motion.stiffness;
    result.modes += motion.has_mass ? 1 : 0;
  }
  return {};
}

/// The same for the projection of `pair` on a few vectors. A shift near their own frequencies is
/// the most accurate, but it must stay clear of the rounding in K.
template <class T>
Failure decouple_projection(const Pair<T>& pair, const Mat<T>& M, const Mat<T>& K,
                            Decoupled<T>& result) {
  const T shift = typical_ratio<T>(K.diagonal(), M.diagonal());
  return decouple(M, K, std::clamp(shift, 1e-6 * pair.typical, pair.typical), result);
}

}  // namespace odestep::detail::modal
