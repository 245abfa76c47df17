// The inverse of a small matrix of fixed size. A step solves with one matrix many times, and a
// product with the inverse has none of the long chains of dependence of a triangular solve.
//
// Gauss and Jordan's elimination, done on columns so that each operation is on whole registers.
#pragma once

#include <array>

#include "field.hpp"

namespace odestep::detail {

template <class S, int N>
class SmallInverse {
  using T = FloatOf<S>;
  using Real = Vec<T, N>;
  using Column = PartsOf<S, Real>;
  using Matrix = std::array<Column, N>;

 public:
  SmallInverse() {
    for (Column& column : columns_) fill_with_zeros(column, N);
  }

  /// entry(at, j) gives the matrix at the place `at` of column j. A singular matrix gives an
  /// inverse that is not finite.
  ODESTEP_HOST_INLINE void factor(const auto& entry) {
    Matrix a;
    for_each_index<unrolled>(0, N, [&](Index j) ODESTEP_INLINE_LAMBDA {
      for_each_wide<Real>(N, [&](auto at) ODESTEP_INLINE_LAMBDA { put(at, a[j], entry(at, j)); });
    });
    if constexpr (N == 2 || N == 3) {
      if (use_cofactors(a)) [[likely]]
        return;
    }
    std::array<Index, N> swaps;
    bool swapped = false;
    for_each_index<unrolled>(0, N, [&](Index k) ODESTEP_INLINE_LAMBDA {
      swaps[k] = bring_pivot(a, k);
      swapped |= swaps[k] != k;
      eliminate(a, k);
    });
    for_each_index<unrolled>(0, N, [&](Index j) ODESTEP_INLINE_LAMBDA {
      for_each_wide<Real>(
          N, [&](auto at) ODESTEP_INLINE_LAMBDA { put(at, columns_[j], peek(at, a[j])); });
    });
    for (Index k = N - 1; swapped && k >= 0; --k) {
      if (swaps[k] == k) continue;
      for (Column& column : columns_)
        exchange_at(Component{k}, column, Component{swaps[k]}, column);
    }
  }

  ODESTEP_HOST_INLINE void solve(ViewOf<S> x) const {
    std::array<S, N> given;
    for_each_index<N>(0, N, [&](Index j) ODESTEP_INLINE_LAMBDA { given[j] = item(x, j); });
    for_each_wide<Real>(N, [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto sum = [&](Index begin, Index end) ODESTEP_INLINE_LAMBDA {
        auto total = peek(at, columns_[begin]) * given[begin];
        for_each_index<N>(begin + 1, end, [&](Index j) ODESTEP_INLINE_LAMBDA {
          total += peek(at, columns_[j]) * given[j];
        });
        return total;
      };
      if constexpr (N < 4) {
        put(at, x, sum(0, N));
      } else {
        put(at, x, sum(0, N / 2) + sum(N / 2, N));
      }
    });
  }

 private:
  /// Unrolling N^3 operations pays only while they are few, or packed.
  static constexpr int unrolled = N <= 3 || (Packable<S> && N <= 8) ? N : Dynamic;

  static ODESTEP_HOST_INLINE S item(const auto& column, Index i) {
    return peek(Component{i}, column);
  }

  template <class Place>
  static ODESTEP_HOST_INLINE void exchange_at(Place here, Column& a, Place there, Column& b) {
    const auto held = peek(here, a);
    put(here, a, peek(there, b));
    put(there, b, held);
  }

  /// As peek(at, x), with a real number in place of x[k].
  static ODESTEP_HOST_INLINE auto replaced(auto at, const Column& x, Index k, T value) {
    if constexpr (is_complex<S>) {
      return ComplexOf(at.replaced(x.re, k, value), at.replaced(x.im, k, T(0)));
    } else {
      return at.replaced(x, k, value);
    }
  }

  /// Cramer's rule waits for one division in all. It is as accurate as elimination at size 2, and
  /// at size 3 while the determinant's terms do not cancel. Returns whether it served.
  ODESTEP_HOST_INLINE bool use_cofactors(const Matrix& a) {
    const auto entry = [&](Index i, Index j)
                           ODESTEP_INLINE_LAMBDA { return item(a[j % N], i % N); };
    std::array<std::array<S, N>, N> cofactors;
    T terms = 0;
    for_each_index<unrolled>(0, N, [&](Index i) ODESTEP_INLINE_LAMBDA {
      for_each_index<unrolled>(0, N, [&](Index j) ODESTEP_INLINE_LAMBDA {
        if constexpr (N == 2) {
          cofactors[i][j] = i == j ? entry(i + 1, j + 1) : -entry(i + 1, j + 1);
        } else {
          const S plus = entry(i + 1, j + 1) * entry(i + 2, j + 2);
          const S minus = entry(i + 1, j + 2) * entry(i + 2, j + 1);
          cofactors[i][j] = plus - minus;
          if (i == 0) terms += magnitude(entry(0, j)) * (magnitude(plus) + magnitude(minus));
        }
      });
    });
    S determinant = entry(0, 0) * cofactors[0][0] + entry(0, 1) * cofactors[0][1];
    if constexpr (N == 3) determinant += entry(0, 2) * cofactors[0][2];
    const S scale = reciprocal(determinant);
    constexpr T most_cancellation = 1024;
    if (!(magnitude(scale) > 0 && magnitude(scale) * terms < most_cancellation)) return false;
    for_each_index<unrolled>(0, N, [&](Index i) ODESTEP_INLINE_LAMBDA {
      for_each_index<unrolled>(0, N, [&](Index j) ODESTEP_INLINE_LAMBDA {
        put(Component{j}, columns_[i], cofactors[i][j] * scale);
      });
    });
    return true;
  }

  /// Swaps column k with a later one if its own pivot is too small, and returns that one.
  static ODESTEP_HOST_INLINE Index bring_pivot(Matrix& a, Index k) {
    T largest = 0;
    for_each_index<unrolled>(k + 1, N, [&](Index j) ODESTEP_INLINE_LAMBDA {
      largest = max(largest, magnitude(item(a[j], k)));
    });
    if (!(largest > 16 * magnitude(item(a[k], k)))) [[likely]]
      return k;
    Index best = k;
    for_each_index<unrolled>(k + 1, N, [&](Index j) ODESTEP_INLINE_LAMBDA {
      if (best != k || magnitude(item(a[j], k)) != largest) return;
      best = j;
      for_each_wide<Real>(N,
                          [&](auto at) ODESTEP_INLINE_LAMBDA { exchange_at(at, a[k], at, a[j]); });
    });
    return best;
  }

  /// Row k, which the elimination would make trivial, takes up that row of the inverse instead.
  static ODESTEP_HOST_INLINE void eliminate(Matrix& a, Index k) {
    const S inverse = reciprocal(item(a[k], k));
    Column pivot;
    for_each_wide<Real>(N, [&](auto at) ODESTEP_INLINE_LAMBDA {
      put(at, pivot, replaced(at, a[k], k, 1) * inverse);
    });
    for_each_index<N>(0, N, [&](Index j) ODESTEP_INLINE_LAMBDA {
      const S multiplier = item(a[j], k);
      for_each_wide<Real>(N, [&](auto at) ODESTEP_INLINE_LAMBDA {
        put(at, a[j], replaced(at, a[j], k, 0) - peek(at, pivot) * multiplier);
      });
    });
    for_each_wide<Real>(N, [&](auto at) ODESTEP_INLINE_LAMBDA { put(at, a[k], peek(at, pivot)); });
  }

  Matrix columns_;
};

}  // namespace odestep::detail
