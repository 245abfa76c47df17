// All modes of a small pencil, either of whose matrices may be singular.
//
// For a shift s > 0, A = K + s M = L L^T is positive definite, and K x = lambda M x becomes the
// standard symmetric problem (L^-1 M L^-T) y = y / (lambda + s), with x = L^-T y. Rigid-body modes
// then have the eigenvalue 1 / s and massless motions have 0, so neither is a special case.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "matrices.hpp"

namespace odestep::detail::modal {

inline constexpr Failure no_eigenvalues{Status::not_converged, "the eigenvalues did not converge"};

/// Coordinates in which both matrices are diagonal.
template <class T>
struct ModalBasis {
  Mat<T> shapes;
  Vec<T> mass;       ///< 1 for the modes, which come first; then 0.
  Vec<T> stiffness;  ///< For the modes, omega^2 in ascending order.
  Index modes = 0;
};

/// What rounding may add to x^T K x, where `magnitude` is the same sum over K's diagonal alone.
inline double energy_noise(double magnitude) { return 4 * rounding * magnitude; }

/// What is left of a rigid-body mode's x^T K x is rounding.
inline double without_rounding(double energy, double magnitude) {
  return energy > energy_noise(magnitude) ? energy : 0;
}

/// The indices of `keys`, from the least key to the greatest.
template <class T>
std::vector<Index> ascending_order(const Vec<T>& keys) {
  std::vector<Index> order(static_cast<std::size_t>(keys.size()));
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return std::pair(keys[a], a) < std::pair(keys[b], b); });
  return order;
}

/// Empty if the iteration fails. Eigen's solver does the same in one call, but its product of
/// Householder reflections takes longer to compile than all the rest.
template <class T>
Mat<T> symmetric_eigenvectors(Mat<T> A) {
  const Index n = A.rows();
  A /= std::max(A.cwiseAbs().maxCoeff(), std::numeric_limits<T>::min());
  const Eigen::Tridiagonalization<Mat<T>> reduced(A);
  Eigen::SelfAdjointEigenSolver<Mat<T>> solver;
  solver.computeFromTridiagonal(reduced.diagonal(), reduced.subDiagonal());
  if (solver.info() != Eigen::Success) return {};
  Mat<T> X = solver.eigenvectors();
  const Vec<T> tau = reduced.householderCoefficients();
  A = reduced.packedMatrix();
  constexpr Index panel = 32;  // columns, which stay in the cache for all the reflections
  for (Index first = 0; first < n; first += panel) {
    for (Index k = n - 2; k >= 0; --k) {
      A(k + 1, k) = 1;
      const auto v = A.col(k).tail(n - k - 1);
      for (Index j = first; j < std::min(first + panel, n); ++j) {
        auto x = X.col(j).tail(v.size());
        x -= tau[k] * v.dot(x) * v;
      }
    }
  }
  return X;
}

template <class T>
Failure diagonalise(const Mat<T>& M, const Mat<T>& K, T shift, ModalBasis<T>& result) {
  const Index n = M.rows();
  const Eigen::LLT<Mat<T>> cholesky(Mat<T>(K + shift * M));
  if (cholesky.info() != Eigen::Success) return Pencil<T>::mechanism;
  Mat<T> X = Mat<T>::Identity(n, n);
  cholesky.matrixU().solveInPlace(X);
  X = symmetric_eigenvectors(dots<T>(X, M * X));
  if (X.size() == 0) return no_eigenvalues;
  cholesky.matrixU().solveInPlace(X);

  // Rayleigh quotients keep the digits that lambda = (lambda + s) - s would lose.
  const Mat<T> MX = M * X;
  const Mat<T> KX = K * X;
  Vec<T> stiffness(n);
  Vec<T> omega_squared = Vec<T>::Constant(n, std::numeric_limits<T>::infinity());
  result = {Mat<T>(n, n), Vec<T>(n), Vec<T>(n)};
  for (Index j = 0; j < n; ++j) {
    const Vec<T> squares = X.col(j).cwiseAbs2();
    const T m = X.col(j).dot(MX.col(j));
    stiffness[j] = without_rounding(X.col(j).dot(KX.col(j)), squares.dot(K.diagonal()) + rounding);
    if (m > 1e-14 / shift + 1e-12 * squares.dot(M.diagonal())) {
      X.col(j) /= std::sqrt(m);
      stiffness[j] /= m;
      omega_squared[j] = stiffness[j];
      ++result.modes;
    }
  }
  const std::vector<Index> order = ascending_order(omega_squared);
  for (Index j = 0; j < n; ++j) {
    result.shapes.col(j) = X.col(order[j]);
    result.mass[j] = j < result.modes ? 1 : 0;
    result.stiffness[j] = stiffness[order[j]];
  }
  return {};
}

/// The same for the projection of `pencil` on a few vectors. A shift near their own frequencies is
/// the most accurate, but it must stay clear of the rounding in K.
template <class T>
Failure diagonalise_projection(const Pencil<T>& pencil, const Mat<T>& M, const Mat<T>& K,
                               ModalBasis<T>& result) {
  const T shift = typical_ratio<T>(K.diagonal(), M.diagonal());
  return diagonalise(M, K, std::clamp(shift, 1e-6 * pencil.typical, pencil.typical), result);
}

}  // namespace odestep::detail::modal
