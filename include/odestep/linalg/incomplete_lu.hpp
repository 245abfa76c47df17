// Gaussian elimination that drops whatever falls outside the matrix's own pattern: ILU(0). It is
// the library's own because Eigen's sparse module would add seconds to compiling each `solve`.
#pragma once

#include <vector>

#include "sparse.hpp"

namespace odestep::detail {

template <class T>
class IncompleteLu {
 public:
  /// The matrix, in the order of a pattern that has the whole diagonal; then its factors.
  std::vector<T> values;

  void factor(const Pattern& pattern);
  void solve(const Pattern& pattern, T* x) const;

 private:
  std::vector<int> diagonal_;  // where each row has its pivot's inverse
};

template <class T>
void IncompleteLu<T>::factor(const Pattern& pattern) {
  const int* const columns = pattern.columns.data();
  diagonal_.resize(pattern.rows());
  std::vector<int> entry_at(pattern.rows(), -1);  // of the present row, by column
  for (int i = 0; i < pattern.rows(); ++i) {
    const int begin = pattern.starts[i];
    const int end = pattern.starts[i + 1];
    T largest = 0;
    for (int k = begin; k < end; ++k) {
      entry_at[columns[k]] = k;
      largest = max(largest, abs(values[k]));
    }
    diagonal_[i] = entry_at[i];
    for (int k = begin; k < diagonal_[i]; ++k) {
      const int above = columns[k];
      values[k] *= values[diagonal_[above]];
      for (int u = diagonal_[above] + 1; u < pattern.starts[above + 1]; ++u) {
        const int entry = entry_at[columns[u]];
        if (entry >= begin) values[entry] -= values[k] * values[u];
      }
    }
    // There is no pivoting, and any number serves a preconditioner better than zero.
    T& pivot = values[diagonal_[i]];
    pivot = 1 / (abs(pivot) > epsilon<T> * largest ? pivot : largest);
  }
}

template <class T>
void IncompleteLu<T>::solve(const Pattern& pattern, T* x) const {
  const int* const starts = pattern.starts.data();
  const int* const columns = pattern.columns.data();
  const T* const entries = values.data();
  // The nearest unknown comes last in each sum, since it is the one to be waited for.
  for (int i = 0; i < pattern.rows(); ++i) {
    T sum = x[i];
    for (int k = starts[i]; k < diagonal_[i]; ++k) sum -= entries[k] * x[columns[k]];
    x[i] = sum;
  }
  for (int i = pattern.rows() - 1; i >= 0; --i) {
    T sum = x[i];
    for (int k = starts[i + 1] - 1; k > diagonal_[i]; --k) sum -= entries[k] * x[columns[k]];
    x[i] = sum * entries[diagonal_[i]];
  }
}

}  // namespace odestep::detail
