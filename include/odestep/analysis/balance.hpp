// Osborne's balancing: a change of the components' units after which a matrix's rows and columns
// weigh alike. Eigenvalues stay as they are, but rounding, and any test against the matrix's size,
// then no longer depend on the units that the model was written in.
#pragma once

#include <algorithm>
#include <cmath>

#include "../core/vector.hpp"

namespace odestep::detail {

/// A size of A that no change of units alters.
template <class T>
T invariant_size(const Mat<T>& A) {
  return std::sqrt(A.cwiseProduct(A.transpose()).cwiseAbs().maxCoeff());
}

/// The powers of two d for which A(i, j) d[j] / d[i] is balanced.
template <class T>
Vec<T> balancing_units(Mat<T> A) {
  Vec<T> units = Vec<T>::Ones(A.rows());
  const T size = invariant_size(A);
  A.diagonal().setZero();
  bool changed = true;
  for (int sweep = 0; changed && sweep < 256; ++sweep) {
    changed = false;
    for (Index i = 0; i < A.rows(); ++i) {
      T row = A.row(i).cwiseAbs().sum();
      T column = A.col(i).cwiseAbs().sum();
      // A coupling that goes one way only has no balance, so it is just kept from being large.
      if (row == 0) row = std::min(column, size);
      if (column == 0) column = std::min(row, size);
      if (row == 0 || column == 0 || (row < 4 * column && column < 4 * row)) continue;
      const T factor = std::ldexp(T(1), (std::ilogb(row) - std::ilogb(column)) / 2);
      A.col(i) *= factor;
      A.row(i) /= factor;
      units[i] *= factor;
      changed = true;
    }
  }
  return units;
}

/// A, for components that are measured in these units.
template <class T>
Mat<T> in_units(Mat<T> A, const Vec<T>& units) {
  for (Index j = 0; j < A.cols(); ++j) {
    for (Index i = 0; i < A.rows(); ++i) A(i, j) *= units[j] / units[i];
  }
  return A;
}

template <class T>
Mat<T> balanced(const Mat<T>& A) {
  return in_units(A, balancing_units(A));
}

}  // namespace odestep::detail
