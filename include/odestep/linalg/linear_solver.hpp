// Solves with a matrix of run-time size, by whichever factorisation suits its pattern.
#pragma once

#include <cstdint>
#include <vector>

#include "dense_lu.hpp"
#include "sparse_lu.hpp"

namespace odestep::detail {

/// Whether the factors would be so full that an index for each entry costs more than it saves.
inline bool is_crowded(const Pattern& pattern) {
  const std::int64_t n = pattern.rows();
  return 6 * std::int64_t{pattern.entries()} >= n * n;
}

template <class S>
class LinearSolver {
 public:
  /// For a new pattern.
  void reset() { sparse_.reset(); }

  Factored factor(const Pattern& pattern, const S* values) {
    is_diagonal_ = factor_diagonal(pattern, values);
    if (is_diagonal_) return Factored::ok;
    is_dense_ = is_crowded(pattern);
    if (is_dense_) return dense_.factor(pattern, values) ? Factored::ok : Factored::singular;
    return sparse_.factor(pattern, values);
  }

  /// Only after a factorisation that succeeded.
  void solve(S* x) {
    if (!is_diagonal_) return is_dense_ ? dense_.solve(x) : sparse_.solve(x);
    for (int i = 0; i < count(inverses_); ++i) x[i] = x[i] * inverses_[i];
  }

 private:
  /// An explicit Newmark step has the stiffness matrix's pattern, but none of its values.
  bool factor_diagonal(const Pattern& pattern, const S* values) {
    inverses_.clear();
    for (int i = 0; i < pattern.rows(); ++i) {
      for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
        if ((pattern.columns[k] == i) != (values[k] != S(0))) return false;
        if (pattern.columns[k] == i) inverses_.push_back(reciprocal(values[k]));
      }
    }
    return count(inverses_) == pattern.rows();
  }

  bool is_diagonal_ = true;
  bool is_dense_ = false;
  std::vector<S> inverses_;
  DenseLu<S> dense_;
  SparseLu<S> sparse_;
};

}  // namespace odestep::detail
