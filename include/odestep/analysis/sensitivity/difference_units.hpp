// The distance in each component over which a plain model is smooth, which sets the increments of
// its central differences.
//
// A search for the true slopes is too dear for every evaluation. So it is made at the start, and
// again when a component has outgrown it, to choose the unit whose differences give those slopes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "../../equations/jacobian/slope_search.hpp"
#include "flow.hpp"

namespace odestep::detail {

/// A large angle still turns once in 2 pi, so the increment grows slower than the size of x.
template <class T>
T increment_for(T unit, T x) {
  const T root = cbrt(max(T(1), abs(x) / unit));
  return cbrt(epsilon<T>) * unit * root * root;
}

template <class T>
class DifferenceUnits {
  using Vector = Vec<T>;

 public:
  /// A component keeps the unit that is given, if that serves.
  explicit DifferenceUnits(Vector given) : given_(std::move(given)), units_(given_) {
    find_distinct();
  }

  T of(Index i) const { return units_[i]; }
  const std::vector<T>& distinct() const { return distinct_; }

  /// At the start and after each step.
  void follow(Flow<T>& flow, T t, const Vector& z) {
    const Index n = flow.size;
    // Of a large state, one component speaks for a block of its neighbours.
    const Index block = 1 + (n - 1) / most_entries;
    bool is_due = sizes_.size() == 0;
    for (Index j = 0; j < n && !is_due; j += block) is_due = abs(z[j]) > 1024 * sizes_[j];
    if (!is_due) return;

    const Vector y = z.head(n);
    if (sizes_.size() == 0) sizes_ = Vector::Zero(n);
    for (Index j = 0; j < n; ++j) sizes_[j] = max(sizes_[j], abs(y[j]));
    for (Index j = 0; j < n; j += block) {
      const Column column{flow, t, y, j, max(T(1), sizes_.maxCoeff()) / 16};
      std::fill_n(units_.data() + j, min(block, n - j), choose(column));
    }
    flow.fault = {};
    find_distinct();
  }

 private:
  /// Of the columns that are searched, and of the rows in each.
  static constexpr Index most_entries = 64;
  static constexpr T ratio = 16;
  static constexpr int rungs = 30;

  /// The model as a function of one component.
  struct Column {
    Flow<T>& flow;
    T t;
    const Vector& y;
    Index j;
    T reach;  ///< The model is not asked further from the run than this.

    Vector at(T x) const {
      Vector moved = y;
      moved[j] = x;
      if (!(abs(x - y[j]) <= reach)) return unset_vector<Vector>(y.size());
      return value_or_nan<T>(y.size(), [&] { return flow.slope(t, moved); });
    }
  };

  struct Entry {
    Index row;
    T slope;
  };

  T choose(const Column& column) const {
    const std::vector<Entry> entries = true_slopes(column);
    const T given = given_[column.j];
    T best = given;
    T least = mismatch(column, entries, given);
    if (least <= sqrt(epsilon<T>)) return given;
    // Where no unit comes near the slopes, as at a kink, there is nothing to go by.
    least = min(least, sqrt(sqrt(epsilon<T>)));
    T factor = 1;
    for (int rung = 0; rung < rungs && least > 4 * cbrt(epsilon<T> * epsilon<T>); ++rung) {
      factor *= ratio;
      for (const T unit : {given / factor, given * factor}) {
        const T error = mismatch(column, entries, unit);
        if (!(error < least)) continue;
        least = error;
        best = unit;
      }
    }
    return best;
  }

  /// Those that are finite and not zero.
  static std::vector<Entry> true_slopes(const Column& column) {
    const T x = column.y[column.j];
    const T outward = x < 0 ? -1 : 1;
    const Vector here = column.at(x);
    const Vector beside = column.at(x + outward * column.reach / 2);
    std::vector<Index> rows;
    for (Index i = 0; i < here.size() && std::ssize(rows) < most_entries; ++i) {
      if (beside[i] != here[i]) rows.push_back(i);
    }
    const auto of_rows = [&](T moved) {
      const Vector all = column.at(moved);
      Vector some(std::ssize(rows));
      for (Index k = 0; k < some.size(); ++k) some[k] = all[rows[static_cast<std::size_t>(k)]];
      return some;
    };
    SlopeSearch<T> search(of_rows, x, outward, max(T(1), 64 * epsilon<T> * column.reach));
    std::vector<Entry> entries;
    for (Index k = 0; k < std::ssize(rows); ++k) {
      const T slope = search.slope(k);
      if (slope != 0 && isfinite(slope))
        entries.push_back({rows[static_cast<std::size_t>(k)], slope});
    }
    return entries;
  }

  /// The largest relative error of the differences in this unit, but at most 1.
  static T mismatch(const Column& column, const std::vector<Entry>& entries, T unit) {
    const T x = column.y[column.j];
    const T increment = increment_for(unit, x);
    const Vector ahead = column.at(x + increment);
    const Vector behind = column.at(x - increment);
    T worst = 0;
    for (const auto& [row, slope] : entries) {
      const T error = abs((ahead[row] - behind[row]) / (2 * increment) / slope - 1);
      // Round numbers can agree by chance, where their neighbours would not.
      const T rounding = epsilon<T> * (abs(x) + abs(ahead[row] / slope)) / increment;
      worst = max(worst, error + rounding < 1 ? max(error, rounding) : T(1));
    }
    return worst;
  }

  void find_distinct() {
    distinct_.assign(units_.begin(), units_.end());
    std::sort(distinct_.begin(), distinct_.end());
    distinct_.erase(std::unique(distinct_.begin(), distinct_.end()), distinct_.end());
  }

  Vector given_;
  Vector units_;
  std::vector<T> distinct_;
  Vector sizes_;  ///< The largest that each component has been at a search.
};

}  // namespace odestep::detail
