// Solves with a matrix of run-time size, by whichever factorisation suits its pattern.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "../simd/loops.hpp"
#include "field.hpp"
#include "sparse.hpp"
#include "sparse_lu.hpp"

namespace odestep::detail {

/// Gaussian elimination with partial pivoting, for a full matrix. Eigen's would add seconds to the
/// compile time of every program that calls `solve`.
template <class S>
class DenseLu {
 public:
  /// Returns false if the matrix is singular.
  bool factor(const Pattern& pattern, const S* values) {
    const Index n = pattern.rows();
    swaps_.resize(n);
    entries_.assign(n * n, S(0));
    pattern.for_each([&](int i, int j, int k) { column(j)[i] = values[k]; });
    for (Index j = 0; j < n; ++j) {
      S* const x = column(j);
      forward(x, j);
      Index best = j;
      for (Index i = j + 1; i < n; ++i) best = magnitude(x[i]) > magnitude(x[best]) ? i : best;
      if (!(magnitude(x[best]) > 0)) return false;
      swaps_[j] = best;
      for (Index k = 0; best != j && k <= j; ++k) std::swap(column(k)[j], column(k)[best]);
      x[j] = reciprocal(x[j]);
      for (Index i = j + 1; i < n; ++i) x[i] = x[i] * x[j];
    }
    return true;
  }

  void solve(S* x) {
    forward(x, size());
    for (Index j = size() - 1; j >= 0; --j) {
      x[j] = x[j] * column(j)[j];
      subtract(x, column(j), x[j], j);
    }
  }

 private:
  Index size() const { return count(swaps_); }
  S* column(Index j) { return entries_.data() + j * size(); }

  /// Applies the first `steps` swaps and eliminations to x.
  void forward(S* x, Index steps) {
    for (Index k = 0; k < steps; ++k) std::swap(x[k], x[swaps_[k]]);
    for (Index k = 0; k < steps; ++k) {
      if (x[k] != S(0)) subtract(x + k + 1, column(k) + k + 1, x[k], size() - k - 1);
    }
  }

  static ODESTEP_HOST_INLINE void subtract(S* x, const S* from, S multiple, Index length) {
    Index i = 0;
    if constexpr (1 < native_lanes<S>) {
      for (; i + native_lanes<S> <= length; i += native_lanes<S>) {
        (Pack<S>::load(x + i) - multiple * Pack<S>::load(from + i)).store(x + i);
      }
    }
    for (; i < length; ++i) x[i] -= multiple * from[i];
  }

  std::vector<S> entries_;  // L below the diagonal, the pivots' inverses on it, and U above
  std::vector<Index> swaps_;
};

/// Whether the factors would be so full that an index for each entry costs more than it saves.
inline bool is_crowded(const Pattern& pattern) {
  const std::int64_t n = pattern.rows();
  return 6 * std::int64_t{pattern.entries()} >= n * n;
}

template <class S>
class DirectSolver {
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
