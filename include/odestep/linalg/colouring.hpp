// Columns that share no row can be differentiated together. This sorts a pattern's columns into
// few such groups, the colours.
#pragma once

#include <vector>

#include "sparse.hpp"

namespace odestep::detail {

/// A Jacobian of more colours, or more entries, counts as too large.
inline constexpr int most_colours = 4096;
inline constexpr int most_entries = most_colours * most_colours;

struct Colouring {
  std::vector<int> of_column;
  Pattern entries;          ///< Row c lists the entries in columns of colour c.
  std::vector<int> row_of;  ///< The row of each entry.

  int colours() const { return entries.rows(); }

  /// Calls visit(row, entry) for the entries of one colour.
  void for_each(int colour, const auto& visit) const {
    for (int k = entries.starts[colour]; k < entries.starts[colour + 1]; ++k) {
      visit(row_of[entries.columns[k]], entries.columns[k]);
    }
  }

  /// Returns false if that takes too many colours, or if finding and factoring such a Jacobian
  /// would take far more multiply-adds for each row than the `allowance`.
  bool colour(const auto& pattern, int width, double allowance) {
    int longest = 0;
    double squares = 0;
    for (int i = 0; i < pattern.rows(); ++i) {
      const int length = pattern.starts[i + 1] - pattern.starts[i];
      longest = max(longest, length);
      squares += static_cast<double>(length) * length;
    }
    if (longest > most_colours || 100.0 * longest + 20 * squares / pattern.rows() > allowance)
      return false;
    // A band needs as many colours as it is wide, and a long row leaves little to be gained.
    const int period = min(2 * pattern.reach() + 1, width);
    int used = period;
    of_column.resize(width);
    if (period <= longest || (period <= 4 * longest && longest > 64)) {
      for (int j = 0; j < width; ++j) of_column[j] = j % period;
    } else {
      used = colour_greedily(pattern);
    }
    if (used > most_colours) return false;
    row_of.resize(pattern.entries());
    pattern.for_each([&](int i, int, int k) { row_of[k] = i; });
    entries = Pattern::of(used, [&](const auto& add) {
      for (int k = 0; k < pattern.entries(); ++k) add(of_column[pattern.columns[k]], k);
    });
    return true;
  }

 private:
  /// Gives each column the lowest colour that none of its rows has yet.
  int colour_greedily(const auto& pattern) {
    const Pattern rows_of = Pattern::of(count(of_column), [&](const auto& add) {
      pattern.for_each([&](int i, int j, int) { add(j, i); });
    });
    std::vector<int> barred_for;  // by colour, the last column that could not have it
    for (int j = 0; j < count(of_column); ++j) {
      for (int r = rows_of.starts[j]; r < rows_of.starts[j + 1]; ++r) {
        for (int k = pattern.starts[rows_of.columns[r]]; pattern.columns[k] < j; ++k) {
          barred_for[of_column[pattern.columns[k]]] = j;
        }
      }
      int free = 0;
      while (free < count(barred_for) && barred_for[free] == j) ++free;
      if (free == count(barred_for)) barred_for.push_back(-1);
      of_column[j] = free;
    }
    return count(barred_for);
  }
};

}  // namespace odestep::detail
