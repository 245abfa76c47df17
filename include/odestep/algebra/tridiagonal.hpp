// A tridiagonal system, eliminated from both ends towards the middle. Each row has to wait for the
// one before, so two chains take half the time of one.
#pragma once

#include <vector>

#include "field.hpp"
#include "sparse.hpp"

namespace odestep::detail {

template <class S>
class Tridiagonal {
 public:
  /// Reads the values of Pattern::band(size, 1), for a size of 3 or more. Returns false if the
  /// matrix needs pivoting.
  bool factor(Index size, const S* values) {
    rows_.resize(size);
    const Index middle = size / 2;
    const Index last = size - 1;
    bool stable = true;
    // `outer` and `inner` are the row's entries towards its end and towards the middle.
    const auto reduce = [&](Index i, const S& outer, const S& inner, S& carried)
                            ODESTEP_INLINE_LAMBDA {
                              const S diagonal = values[3 * i];
                              const S fill = times(outer, carried);
                              stable &= magnitude(fill) <= most_growth * magnitude(diagonal);
                              const S inverse = reciprocal(diagonal - fill);
                              carried = times(inner, inverse);
                              rows_[i] = {inverse, times(outer, inverse), carried};
                            };
    S above(0);
    S below(0);
    reduce(0, S(0), values[1], above);
    reduce(last, S(0), values[3 * last - 1], below);
    for (Index i = 1, j = last - 1; i < middle; ++i, --j) {
      reduce(i, values[3 * i - 1], values[3 * i + 1], above);
      if (j > middle) reduce(j, values[3 * j + 1], values[3 * j - 1], below);
    }
    const S left = values[3 * middle - 1];
    const S right = values[3 * middle + 1];
    const S diagonal = values[3 * middle];
    const S inverse = reciprocal(diagonal - times(left, above) - times(right, below));
    rows_[middle] = {inverse, times(left, inverse), times(right, inverse)};
    const auto fill = max(magnitude(times(left, above)), magnitude(times(right, below)));
    return stable && fill <= most_growth * magnitude(diagonal) && is_finite(inverse);
  }

  void solve(S* x) const {
    const Row* const rows = rows_.data();
    const Index last = count(rows_) - 1;
    const Index middle = count(rows_) / 2;
    const Index pairs = last - middle;  // the top has one more row if the size is even
    const auto inward = [&](Index i, S& carried) ODESTEP_INLINE_LAMBDA {
      x[i] = carried = times(x[i], rows[i].inverse) - times(rows[i].outer, carried);
    };
    const auto outward = [&](Index i, S& carried) ODESTEP_INLINE_LAMBDA {
      x[i] = carried = x[i] - times(rows[i].inner, carried);
    };
    S above(0);
    S below(0);
    for (Index i = 0; i < pairs; ++i) {
      inward(i, above);
      inward(last - i, below);
    }
    if (pairs < middle) inward(pairs, above);
    inward(middle, above);
    x[middle] = above = below = above - times(rows[middle].inner, below);
    if (pairs < middle) outward(pairs, above);
    for (Index i = pairs - 1; i >= 0; --i) {
      outward(i, above);
      outward(last - i, below);
    }
  }

 private:
  static constexpr RealOf<S> most_growth = 100;

  /// The pivot's inverse, and the row's other entries over the pivot.
  struct Row {
    S inverse, outer, inner;
  };
  std::vector<Row> rows_;
};

}  // namespace odestep::detail
