// The inverse of a method's small matrix of constants, by Gauss and Jordan's elimination.
#pragma once

#include <array>
#include <cstddef>

namespace odestep::detail {

template <std::size_t Size, class T = long double>
using ConstantMatrix = std::array<std::array<T, Size>, Size>;

/// Only the first n rows and columns count.
template <std::size_t Size, class T>
constexpr ConstantMatrix<Size, T> constant_inverse(ConstantMatrix<Size, T> matrix, int n) {
  ConstantMatrix<Size, T> inverse{};
  for (int k = 0; k < n; ++k) inverse[k][k] = 1;
  for (int k = 0; k < n; ++k) {
    for (int row = k + 1; row < n; ++row) {
      if (matrix[row][k] * matrix[row][k] <= matrix[k][k] * matrix[k][k]) continue;
      matrix[row].swap(matrix[k]);
      inverse[row].swap(inverse[k]);
    }
    const T pivot = matrix[k][k];
    for (int j = 0; j < n; ++j) {
      matrix[k][j] /= pivot;
      inverse[k][j] /= pivot;
    }
    for (int row = 0; row < n; ++row) {
      const T multiple = row == k ? 0 : matrix[row][k];
      for (int j = 0; j < n; ++j) {
        matrix[row][j] -= multiple * matrix[k][j];
        inverse[row][j] -= multiple * inverse[k][j];
      }
    }
  }
  return inverse;
}

}  // namespace odestep::detail
