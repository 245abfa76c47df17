// The inverse of a method's small matrix of constants, by Gauss and Jordan's elimination.
#pragma once

#include <array>
#include <cstddef>

namespace odestep::detail {

template <std::size_t Size>
using ConstantMatrix = std::array<std::array<long double, Size>, Size>;

/// Only the first n rows and columns count.
template <std::size_t Size>
constexpr ConstantMatrix<Size> constant_inverse(ConstantMatrix<Size> matrix, int n) {
  ConstantMatrix<Size> inverse{};
  for (int k = 0; k < n; ++k) inverse[k][k] = 1;
  for (int k = 0; k < n; ++k) {
    for (int row = k + 1; row < n; ++row) {
      if (matrix[row][k] * matrix[row][k] <= matrix[k][k] * matrix[k][k]) continue;
      matrix[row].swap(matrix[k]);
      inverse[row].swap(inverse[k]);
    }
    const long double pivot = matrix[k][k];
    for (int j = 0; j < n; ++j) {
      matrix[k][j] /= pivot;
      inverse[k][j] /= pivot;
    }
    for (int row = 0; row < n; ++row) {
      const long double multiple = row == k ? 0 : matrix[row][k];
      for (int j = 0; j < n; ++j) {
        matrix[row][j] -= multiple * matrix[k][j];
        inverse[row][j] -= multiple * inverse[k][j];
      }
    }
  }
  return inverse;
}

}  // namespace odestep::detail
