// The rows of a square matrix that are combinations of those before them.
#pragma once

#include <vector>

#include "sparse.hpp"

namespace odestep::detail {

/// In a larger matrix only rows of zeros are found.
inline constexpr int most_rows_to_combine = 1000;

/// Row i of the result is empty, or has the weights with which row i and earlier ones sum to zero.
template <class T>
SparseMatrix<T> dependent_rows(const SparseMatrix<T>& matrix) {
  const int n = matrix.pattern.rows();
  SparseMatrix<T> sums{{}, {}, n};
  const auto add = [&](int row, T weight) {
    sums.pattern.columns.push_back(row);
    sums.values.push_back(weight);
  };
  struct Reduced {
    std::vector<T> entries;  // the row's, then the weights that made it
    int pivot;
  };
  std::vector<Reduced> independent;
  const bool combine = n <= most_rows_to_combine && matrix.pattern.reach() > 0;
  for (int i = 0; i < n; sums.pattern.end_row(), ++i) {
    const auto begin = matrix.values.begin() + matrix.pattern.starts[i];
    const auto end = matrix.values.begin() + matrix.pattern.starts[i + 1];
    if (std::all_of(begin, end, [](T value) { return value == 0; })) {
      add(i, 1);
    } else if (combine) {
      std::vector<T> row(2 * matrix.rows());
      for (int j = 0; j < n; ++j) row[j] = matrix(i, j);
      row[n + i] = 1;
      for (const Reduced& earlier : independent) {
        const T multiplier = row[earlier.pivot] / earlier.entries[earlier.pivot];
        for (int j = 0; multiplier != 0 && j < 2 * n; ++j) {
          const T left = row[j] - multiplier * earlier.entries[j];
          row[j] = abs(left) > 1024 * epsilon<T> * abs(row[j]) ? left : 0;
        }
      }
      const auto pivot =
          std::max_element(row.begin(), row.begin() + n, [](T a, T b) { return abs(a) < abs(b); });
      if (*pivot != 0) {
        independent.push_back({row, static_cast<int>(pivot - row.begin())});
        continue;
      }
      for (int j = 0; j <= i; ++j) {
        if (row[n + j] != 0) add(j, row[n + j]);
      }
    }
  }
  return sums;
}

}  // namespace odestep::detail
