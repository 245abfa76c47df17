// Whether a large sparse matrix is positive definite, without its factors.
//
// The conjugate gradient method on A x = b either meets a direction p with p^T A p <= 0, which
// proves that A is not definite, or multiplies the residual by a polynomial whose roots are all
// positive. Such a polynomial cannot shrink the part of b that belongs to an eigenvalue of zero or
// less. So if a random b shrinks to a length of 1e-9, A is definite, but for a chance of that size.
#pragma once

#include <cmath>
#include <optional>

#include "multigrid.hpp"

namespace odestep::detail::modal {

/// Whether each entry of `diagonal` outweighs the rest of its column of A, as lumped masses and
/// networks of springs do. By Gershgorin's theorem the matrix is then definite.
template <class T>
bool is_diagonally_dominant(const Sparse<T>& A, const Vec<T>& diagonal) {
  for (Index j = 0; j < A.cols(); ++j) {
    T others = 0;
    for (typename Sparse<T>::InnerIterator entry(A, j); entry; ++entry) {
      if (entry.row() != j) others += std::abs(entry.value());
    }
    if (others >= diagonal[j]) return false;
  }
  return true;
}

/// Whether A is, once each diagonal entry d is replaced by scale d + offset. It is empty if these
/// iterations do not tell.
template <class T>
std::optional<bool> is_definite_by_iteration(const Sparse<T>& given, T scale, T offset,
                                             int iterations) {
  const Vec<T> old_diagonal = given.diagonal();
  const Vec<T> diagonal = scale * old_diagonal.array() + offset;
  if (diagonal.minCoeff() <= 0) return false;
  if (is_diagonally_dominant(given, diagonal)) return true;

  const Vec<T> root = diagonal.cwiseSqrt();
  Sparse<T> A = shifted<T>(scaled<T>(given, root.cwiseInverse()), 0);
  A.diagonal().setOnes();
  const Multigrid<T> preconditioner(A, root);
  Mat<T> residual = random_block<T>(1, A.rows());
  Mat<T> direction = Mat<T>::Zero(1, A.rows());
  const auto dot = [](const Mat<T>& x, const Mat<T>& y) { return x.cwiseProduct(y).sum(); };
  Mat<T> correction;
  Mat<T> image;
  T last_square = 1;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    preconditioner.solve(residual, correction);
    const T square = dot(residual, correction);
    if (!(square > 0 && std::isfinite(square))) return {};
    direction = correction + square / last_square * direction;
    last_square = square;
    multiply(direction, A, image);
    const T curvature = dot(direction, image);
    if (curvature <= 0) return false;
    residual -= square / curvature * image;
    if (std::sqrt(dot(residual, residual)) < 1e-9) return true;
  }
  return {};
}

}  // namespace odestep::detail::modal
