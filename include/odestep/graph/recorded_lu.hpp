// The LU factorisation of a sparse matrix of Expressions. A graph cannot exchange rows, so the
// pivots are the diagonal's, and whoever runs it must check the solutions.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "recording.hpp"

namespace odestep::detail {

class RecordedLu {
 public:
  /// Each row by its columns, with the diagonal.
  using Rows = std::vector<std::map<Index, Expression>>;

  explicit RecordedLu(Rows matrix) : rows_(std::move(matrix)) {
    for (Index i = 0; i < std::ssize(rows_) && !Recording::current()->has_failed(); ++i) {
      auto& row = rows_[i];
      for (auto entry = row.begin(); entry->first < i; ++entry) {
        const auto& above = rows_[entry->first];
        auto rest = above.find(entry->first);
        entry->second *= rest->second;
        for (++rest; rest != above.end(); ++rest)
          row.try_emplace(rest->first, 0).first->second -= entry->second * rest->second;
      }
      row[i] = 1 / row[i];
    }
  }

  void solve_in_place(Expression* x) const {
    if (Recording::current()->has_failed()) return;
    for (Index i = 0; i < std::ssize(rows_); ++i) {
      for (auto entry = rows_[i].begin(); entry->first < i; ++entry)
        x[i] -= slope_times(x[entry->first], entry->second);
    }
    for (Index i = std::ssize(rows_) - 1; i >= 0; --i) {
      auto entry = rows_[i].rbegin();
      for (; entry->first > i; ++entry) x[i] -= slope_times(x[entry->first], entry->second);
      x[i] = slope_times(x[i], entry->second);
    }
  }

 private:
  Rows rows_;  // L without its ones, the pivots' inverses, and the rest of U
};

}  // namespace odestep::detail
