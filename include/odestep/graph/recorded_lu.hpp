// The LU factorisation of a sparse matrix of Expressions, real or complex. A graph cannot exchange
// rows, so the pivots are the diagonal's, and whoever runs it must check the solutions.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "../linalg/field.hpp"
#include "recording.hpp"

namespace odestep::detail {

template <class S>
class RecordedLu {
  using Complex = ComplexOf<Expression>;

 public:
  /// Each row by its columns, with the diagonal.
  using Rows = std::vector<std::map<Index, S>>;

  explicit RecordedLu(Rows matrix) : rows_(std::move(matrix)) {
    for (Index i = 0; i < std::ssize(rows_) && !Recording::current()->has_failed(); ++i) {
      auto& row = rows_[i];
      for (auto entry = row.begin(); entry->first < i; ++entry) {
        const auto& above = rows_[entry->first];
        auto rest = above.find(entry->first);
        entry->second = times(entry->second, rest->second);
        for (++rest; rest != above.end(); ++rest)
          row.try_emplace(rest->first, 0).first->second -= times(entry->second, rest->second);
      }
      row.at(i) = inverse(row.at(i));
    }
  }

  void solve_in_place(S* x) const {
    if (Recording::current()->has_failed()) return;
    for (Index i = 0; i < std::ssize(rows_); ++i) {
      for (auto entry = rows_[i].begin(); entry->first < i; ++entry)
        x[i] -= times(x[entry->first], entry->second);
    }
    for (Index i = std::ssize(rows_) - 1; i >= 0; --i) {
      auto entry = rows_[i].rbegin();
      for (; entry->first > i; ++entry) x[i] -= times(x[entry->first], entry->second);
      x[i] = times(x[i], entry->second);
    }
  }

  /// Calls visit(Expression&) for each of the factors' real numbers that is not a constant.
  void for_each_number(const auto& visit) {
    const auto if_varying = [&](Expression& x) {
      if (!x.is_constant()) visit(x);
    };
    for (auto& row : rows_) {
      for (auto& [column, entry] : row) {
        if constexpr (is_complex<S>) {
          if_varying(entry.re);
          if_varying(entry.im);
        } else {
          if_varying(entry);
        }
      }
    }
  }

 private:
  static Expression times(const Expression& a, const Expression& b) { return slope_times(a, b); }
  static Complex times(const Complex& a, const Complex& b) {
    return {times(a.re, b.re) - times(a.im, b.im), times(a.re, b.im) + times(a.im, b.re)};
  }

  static Expression inverse(const Expression& x) { return 1 / x; }
  /// NaN where the square overflows.
  static Complex inverse(const Complex& x) {
    const Expression square = x.re * x.re + x.im * x.im;
    const Expression factor = 1 / square + 0 * square;
    return {x.re * factor, -x.im * factor};
  }

  Rows rows_;  // L without its ones, the pivots' inverses, and the rest of U
};

}  // namespace odestep::detail
