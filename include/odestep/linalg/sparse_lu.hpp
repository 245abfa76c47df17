// Gaussian elimination of a sparse matrix, row by row in a given order.
//
// The first factorisation picks the pivots, on the diagonal wherever that is safe, and finds the
// factors' pattern. Later ones reuse both for as long as the pivots stay safe.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "field.hpp"
#include "ordering.hpp"

namespace odestep::detail {

enum class Factored { ok, singular, too_large };

inline constexpr int most_factor_entries = 1 << 27;

template <class S>
class SparseLu {
  using Real = RealOf<S>;

 public:
  /// For a new pattern.
  void reset() { order_.clear(); }

  /// With `definite`, pivots are taken from the diagonal alone, and must be positive.
  Factored factor(const Pattern& pattern, const S* values, bool definite = false) {
    if (order_.empty()) {
      order_ = MinimumDegree<>::order(pattern);
      pivots_.clear();
    }
    row_.assign(order_.size(), S(0));
    if (!definite && pivots_.size() == order_.size() && refactor(pattern, values)) {
      return Factored::ok;
    }
    return factor_anew(pattern, values, definite);
  }

  /// Only after a factorisation that succeeded.
  void solve(S* x) { solve(x, row_.data()); }

  /// The same for numbers with derivatives. z is work space.
  template <class X>
  void solve(X* x, X* z) const {
    const int n = count(order_);
    for (int k = 0; k < n; ++k) z[k] = x[order_[k]] - lower_.times(k, z);
    for (int k = n - 1; k >= 0; --k) {
      x[pivots_[k]] = (z[k] - upper_.times(k, x)) * inverse_pivots_[k];
    }
  }

 private:
  /// A pivot may be this much smaller than the largest candidate.
  static constexpr Real threshold = Real(0.01L);

  struct Triangle : Pattern {
    std::vector<S> values;

    void add(int column, const S& value) {
      columns.push_back(column);
      values.push_back(value);
    }

    /// Two sums, so that neither waits for the other.
    template <class X>
    ODESTEP_HOST_INLINE X times(int row, const X* x) const {
      X even(0);
      X odd(0);
      int k = starts[row];
      const int end = starts[row + 1];
      for (; k + 1 < end; k += 2) {
        even += values[k] * x[columns[k]];
        odd += values[k + 1] * x[columns[k + 1]];
      }
      if (k < end) even += values[k] * x[columns[k]];
      return even + odd;
    }
  };

  Real merit(int column) const { return magnitude(row_[column]) * weights_[column]; }

  /// Takes a multiple of an earlier row off the present one, and returns the multiplier.
  ODESTEP_HOST_INLINE S eliminate(int step) {
    S* const row = row_.data();
    const S multiplier = std::exchange(row[pivots_[step]], S(0)) * inverse_pivots_[step];
    for (int k = upper_.starts[step]; k < upper_.starts[step + 1]; ++k) {
      row[upper_.columns[k]] -= multiplier * upper_.values[k];
    }
    return multiplier;
  }

  bool refactor(const Pattern& pattern, const S* values) {
    for (int step = 0; step < count(order_); ++step) {
      const int i = order_[step];
      for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
        row_[pattern.columns[k]] = values[k];
      }
      for (int k = lower_.starts[step]; k < lower_.starts[step + 1]; ++k) {
        lower_.values[k] = eliminate(lower_.columns[k]);
      }
      Real best = 0;
      for (int k = upper_.starts[step]; k < upper_.starts[step + 1]; ++k) {
        best = max(best, merit(upper_.columns[k]));
        upper_.values[k] = std::exchange(row_[upper_.columns[k]], S(0));
      }
      const bool safe = merit(pivots_[step]) > threshold / 4 * best;
      inverse_pivots_[step] = reciprocal(std::exchange(row_[pivots_[step]], S(0)));
      if (!safe) return false;
    }
    return true;
  }

  Factored factor_anew(const Pattern& pattern, const S* values, bool definite) {
    const int n = count(order_);
    weigh_columns(pattern, values);
    lower_ = upper_ = {};
    pivots_.clear();
    inverse_pivots_.clear();
    std::vector<int> step_of(n, -1);  // the step that took each column as its pivot
    std::vector<int> met_at(n, -1);
    std::vector<int> pending;  // a heap of the steps still to be eliminated from this row
    std::vector<int> candidates;
    for (int step = 0; step < n; ++step) {
      const auto meet = [&](int column) {
        if (std::exchange(met_at[column], step) == step) return;
        if (step_of[column] < 0) return candidates.push_back(column);
        pending.push_back(step_of[column]);
        std::push_heap(pending.begin(), pending.end(), std::greater<>());
      };
      const int i = order_[step];
      candidates.clear();
      for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
        meet(pattern.columns[k]);
        row_[pattern.columns[k]] = values[k];
      }
      const Real diagonal = real_part(row_[i]);
      while (!pending.empty()) {
        std::pop_heap(pending.begin(), pending.end(), std::greater<>());
        const int earlier = pending.back();
        pending.pop_back();
        for (int k = upper_.starts[earlier]; k < upper_.starts[earlier + 1]; ++k) {
          meet(upper_.columns[k]);
        }
        lower_.add(earlier, eliminate(earlier));
      }
      if (definite && !(real_part(row_[i]) > 4 * epsilon<S> * abs(diagonal))) {
        return Factored::singular;
      }
      const int pivot = definite ? i : choose_pivot(candidates, i);
      if (pivot < 0) return Factored::singular;
      step_of[pivot] = step;
      keep_row(pivot, candidates);
      if (lower_.entries() + upper_.entries() > most_factor_entries) {
        lower_ = upper_ = {};
        pivots_.clear();
        return Factored::too_large;
      }
    }
    return Factored::ok;
  }

  /// So that the choice of pivots does not depend on the unknowns' units.
  void weigh_columns(const Pattern& pattern, const S* values) {
    weights_.assign(order_.size(), 0);
    pattern.for_each(
        [&](int, int j, int k) { weights_[j] = max(weights_[j], magnitude(values[k])); });
    for (Real& weight : weights_) weight = weight > 0 ? 1 / weight : 0;
  }

  int choose_pivot(const std::vector<int>& candidates, int diagonal) const {
    int best = -1;
    for (const int column : candidates) {
      if (merit(column) > (best < 0 ? 0 : merit(best))) best = column;
    }
    // A column that an earlier step took holds zero by now.
    return best >= 0 && merit(diagonal) > threshold * merit(best) ? diagonal : best;
  }

  void keep_row(int pivot, std::vector<int>& candidates) {
    pivots_.push_back(pivot);
    inverse_pivots_.push_back(reciprocal(std::exchange(row_[pivot], S(0))));
    std::sort(candidates.begin(), candidates.end());
    for (const int column : candidates) {
      if (column != pivot) upper_.add(column, std::exchange(row_[column], S(0)));
    }
    lower_.end_row();
    upper_.end_row();
  }

  std::vector<int> order_;   // the row of each step
  std::vector<int> pivots_;  // and its column
  Triangle lower_;           // its columns are steps
  Triangle upper_;           // its columns are the matrix's
  std::vector<S> inverse_pivots_;
  std::vector<Real> weights_;
  std::vector<S> row_;
};

}  // namespace odestep::detail
