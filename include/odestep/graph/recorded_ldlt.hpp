// Crout's factorisation, as in linalg/ldlt.hpp, of a sparse matrix of Expressions. Zeros cost
// neither nodes nor time. Where the matrix is not symmetric and positive definite, solutions are
// NaN.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "recording.hpp"

namespace odestep::detail {

class RecordedLdlt {
 public:
  /// list(add) calls add(row, column, value) for its entries.
  RecordedLdlt(Index size, const auto& list) : columns_(size), inverse_pivots_(size) {
    std::vector<std::map<Index, Expression>> given(size);
    list([&](Index i, Index j, const Expression& value) {
      if (!value.is(0)) given[j][i] = value;
    });
    keep_lower_triangle(given);
    std::vector<std::vector<Entry>> scaled_rows(size);  // of L D
    std::vector<std::size_t> rows_done(size);           // in each column
    std::int64_t work = 0;
    for (Index j = 0; j < size; ++j) {
      std::map<Index, Expression> column = std::move(given[j]);
      const Expression diagonal = column.try_emplace(j, 0).first->second;
      for (const auto& [k, scaled] : scaled_rows[j]) {
        for (std::size_t m = rows_done[k]++; m < columns_[k].size(); ++m, ++work) {
          const auto& [i, factor] = columns_[k][m];
          column.try_emplace(i, 0).first->second -= factor * scaled;
        }
      }
      if (work > most_derived_nodes) {
        Recording::current()->fail(too_many_nodes);
        return;
      }
      const Expression pivot = column[j];
      inverse_pivots_[j] = require_above(1 / pivot, pivot, 4 * epsilon<double> * diagonal);
      for (const auto& [i, value] : column) {
        if (i == j) continue;
        scaled_rows[i].push_back({j, value});
        columns_[j].push_back({i, value * inverse_pivots_[j]});
      }
    }
  }

  void solve_in_place(Expression* x) const {
    const auto size = static_cast<Index>(columns_.size());
    for (Index j = 0; j < size; ++j) {
      for (const auto& [i, factor] : columns_[j]) x[i] -= slope_times(x[j], factor);
    }
    for (Index j = size - 1; j >= 0; --j) {
      x[j] *= inverse_pivots_[j];
      for (auto entry = columns_[j].rbegin(); entry != columns_[j].rend(); ++entry)
        x[j] -= slope_times(x[entry->index], entry->value);
    }
  }

 private:
  struct Entry {
    Index index;
    Expression value;
  };

  /// An entry that differs from its mirror image becomes NaN.
  static void keep_lower_triangle(std::vector<std::map<Index, Expression>>& columns) {
    for (Index j = 0; j < std::ssize(columns); ++j) {
      for (const auto& entry : columns[j]) columns[entry.first].try_emplace(j, 0);
    }
    for (Index j = 0; j < std::ssize(columns); ++j) {
      for (auto entry = columns[j].upper_bound(j); entry != columns[j].end(); ++entry) {
        auto& [i, below] = *entry;
        const Expression above = columns[i].extract(j).mapped();
        if (below.is_constant() ? above.is(below.sample()) : below.node() == above.node()) continue;
        const Expression gap = below - above;
        below = require_above(below, epsilon<double> * columns[i][i] * columns[j][j], gap * gap);
      }
    }
  }

  std::vector<std::vector<Entry>> columns_;  // of L, below the diagonal
  std::vector<Expression> inverse_pivots_;
};

}  // namespace odestep::detail
