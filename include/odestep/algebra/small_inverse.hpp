// The inverse of a small matrix of fixed size. A step solves with one matrix many times, and a
// product with the inverse has none of the long chains of dependence of a triangular solve.
//
// Gauss and Jordan's elimination, done on columns so that each operation is on whole registers.
#pragma once

#include <array>
#include <utility>

#include "../core/loops.hpp"
#include "field.hpp"

namespace odestep::detail {

template <class S, int N>
class SmallInverse {
  using Column = Vec<S, N>;

 public:
  SmallInverse() : columns_(unset_vectors<Column, N>(N)) {}

  /// entry(at, j) gives the matrix at the place `at` of column j. A singular matrix gives an
  /// inverse that is not finite.
  template <class Entry>
  ODESTEP_HOST_INLINE void factor(const Entry& entry) {
    std::array<Column, N> a;
    each([&](Index j) ODESTEP_INLINE_LAMBDA {
      for_each_wide<Column>(N, [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(a[j], entry(at, j)); });
    });
    if constexpr (N == 2) {
      // Cramer's rule is as accurate at this size, and has one division for two.
      const S scale = reciprocal(times(a[0][0], a[1][1]) - times(a[0][1], a[1][0]));
      if (magnitude(scale) > 0 && is_finite(scale)) [[likely]] {
        columns_[0][0] = times(a[1][1], scale);
        columns_[0][1] = -times(a[0][1], scale);
        columns_[1][0] = -times(a[1][0], scale);
        columns_[1][1] = times(a[0][0], scale);
        return;
      }
    }
    std::array<Index, N> swaps;
    bool swapped = false;
    each([&](Index k) ODESTEP_INLINE_LAMBDA {
      swaps[k] = bring_pivot(a, k);
      swapped |= swaps[k] != k;
      eliminate(a, k);
    });
    each([&](Index j) ODESTEP_INLINE_LAMBDA {
      for_each_wide<Column>(N,
                            [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(columns_[j], at(a[j])); });
    });
    for (Index k = N - 1; swapped && k >= 0; --k) {
      for (Column& column : columns_) std::swap(column[k], column[swaps[k]]);
    }
  }

  ODESTEP_HOST_INLINE void solve(S* x) const {
    std::array<S, N> given;
    each([&](Index j) ODESTEP_INLINE_LAMBDA { given[j] = x[j]; });
    Eigen::Map<Column> out(x);
    for_each_wide<Column>(N, [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto sum = [&](Index begin, Index end) ODESTEP_INLINE_LAMBDA {
        auto total = times(at(columns_[begin]), given[begin]);
        for_each_index<unrolled>(begin + 1, end, [&](Index j) ODESTEP_INLINE_LAMBDA {
          total += times(at(columns_[j]), given[j]);
        });
        return total;
      };
      if constexpr (N < 4) {
        at.set(out, sum(0, N));
      } else {
        at.set(out, sum(0, N / 2) + sum(N / 2, N));
      }
    });
  }

 private:
  /// Unrolling N^3 operations pays only while they are few, or packed.
  static constexpr int unrolled = N <= 3 || (Packable<S> && N <= 8) ? N : Dynamic;

  template <class Body>
  static ODESTEP_HOST_INLINE void each(const Body& body) {
    for_each_index<unrolled>(0, N, body);
  }

  /// Swaps column k with a later one if its own pivot is too small, and returns that one.
  static ODESTEP_HOST_INLINE Index bring_pivot(std::array<Column, N>& a, Index k) {
    RealOf<S> largest = 0;
    for_each_index<unrolled>(k + 1, N, [&](Index j) ODESTEP_INLINE_LAMBDA {
      largest = max(largest, magnitude(a[j][k]));
    });
    if (!(largest > 16 * magnitude(a[k][k]))) [[likely]]
      return k;
    Index best = k;
    for_each_index<unrolled>(k + 1, N, [&](Index j) ODESTEP_INLINE_LAMBDA {
      if (best != k || magnitude(a[j][k]) != largest) return;
      best = j;
      for_each_wide<Column>(N, [&](auto at) ODESTEP_INLINE_LAMBDA {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the original is overwritten
        const auto held = at(a[k]);
        at.set(a[k], at(a[j]));
        at.set(a[j], held);
      });
    });
    return best;
  }

  /// Row k, which the elimination would make trivial, takes up that row of the inverse instead.
  static ODESTEP_HOST_INLINE void eliminate(std::array<Column, N>& a, Index k) {
    const S inverse = reciprocal(a[k][k]);
    for_each_wide<Column>(N, [&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(a[k], times(at.replaced(a[k], k, S(1)), inverse));
    });
    each([&](Index j) ODESTEP_INLINE_LAMBDA {
      if (j == k) return;
      const S multiplier = a[j][k];
      for_each_wide<Column>(N, [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(a[j], at.replaced(a[j], k, S(0)) - times(at(a[k]), multiplier));
      });
    });
  }

  std::array<Column, N> columns_;
};

}  // namespace odestep::detail
