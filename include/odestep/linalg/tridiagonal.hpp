// A tridiagonal system, by cyclic reduction. The even rows are eliminated from the odd ones, which
// leaves a tridiagonal system of half the size, and so on. That is twice the arithmetic of going
// down the rows, but no row waits for its neighbour, so it runs in packs.
#pragma once

#include "every_other.hpp"

namespace odestep::detail {

template <class S>
class Tridiagonal {
  using T = FloatOf<S>;
  using Line = ViewOf<S>;

 public:
  /// entry(at) gives the three diagonals one after another, each with a number for every row, and
  /// zero where a row has none. Returns false if the matrix needs pivoting.
  ODESTEP_HOST_INLINE bool factor(Index size, const auto& entry) {
    if (size != size_) resize(size);
    const Line matrix = view(matrix_);
    each(3 * size, [&](auto at) ODESTEP_INLINE_LAMBDA { put(at, matrix, entry(at)); });
    return reduce(size, lanes);
  }

  void solve(Line x) { solve(x, size_, lanes); }

 private:
  static constexpr int lanes = native_lanes<T>;
  static constexpr T most_growth = 100;

  static ODESTEP_HOST_INLINE void each(Index count, const auto& body) {
    for_each_chunk<Vec<T>>(count, body);
  }

  template <class Place>
  static ODESTEP_HOST_INLINE auto row(Place at, Index offset, Line x) {
    return peek(EveryOther<Place>{at}, view(x, offset));
  }

  /// The levels lie one after another in each list, with zeros between them for the neighbours that
  /// a first or last row lacks.
  static Index next_level(Index size, Index level) {
    return level + ((size + 1) / 2 / lanes + 1) * lanes;
  }

  void resize(Index size) {
    size_ = size;
    fill_with_zeros(matrix_, 3 * size);
    Index length = lanes;
    for (; size > 0; size /= 2) length = next_level(size, length);
    for (auto* list : {&inverses_, &lefts_, &rights_, &from_left_, &from_right_, &odd_x_}) {
      fill_with_zeros(*list, length);
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): each level halves the size
  bool reduce(Index size, Index level) {
    const Line a = view(matrix_);
    const Line b = view(matrix_, size_);
    const Line c = view(matrix_, 2 * size_);
    const Line inverses = view(inverses_, level);
    const Line lefts = view(lefts_, level);
    const Line rights = view(rights_, level);
    const Line from_left = view(from_left_, level);
    const Line from_right = view(from_right_, level);
    each((size + 1) / 2, [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto inverse = reciprocal(row(at, 0, b));
      put(at, inverses, inverse);
      put(at, lefts, row(at, 0, a) * inverse);
      put(at, rights, row(at, 0, c) * inverse);
    });
    if (size == 1) return is_finite(peek(Component{0}, inverses));
    bool stable = true;
    each(size / 2, [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto left = row(at, 1, a);
      const auto diagonal = row(at, 1, b);
      const auto right = row(at, 1, c);
      const auto left_fill = left * peek(at, rights);
      const auto right_fill = right * peek(at + 1, lefts);
      stable &= all_lanes(magnitude(left_fill) + magnitude(right_fill) <=
                          most_growth * magnitude(diagonal));
      put(at, from_left, left * peek(at, inverses));
      put(at, from_right, right * peek(at + 1, inverses));
      put(at, a, -left * peek(at, lefts));
      put(at, b, diagonal - left_fill - right_fill);
      put(at, c, -right * peek(at + 1, rights));
    });
    return stable && reduce(size / 2, next_level(size, level));
  }

  // NOLINTNEXTLINE(misc-no-recursion): each level halves the size
  ODESTEP_OUTLINE void solve(Line x, Index size, Index level) {
    const Line inverses = view(inverses_, level);
    const Line lefts = view(lefts_, level);
    const Line rights = view(rights_, level);
    const Line from_left = view(from_left_, level);
    const Line from_right = view(from_right_, level);
    const Line odd = view(odd_x_, level);
    const Component last{(size - 1) / 2};
    const auto less_left = [&](auto at) ODESTEP_INLINE_LAMBDA {
      return row(at, 1, x) - peek(at, from_left) * row(at, 0, x);
    };
    each(last.i, [&](auto at) ODESTEP_INLINE_LAMBDA {
      put(at, odd, less_left(at) - peek(at, from_right) * row(at, 2, x));
    });
    if (size % 2 == 0) put(last, odd, less_left(last));

    if (size > 1) solve(odd, size / 2, next_level(size, level));

    const auto even = [&](auto at) ODESTEP_INLINE_LAMBDA {
      return row(at, 0, x) * peek(at, inverses) - peek(at, lefts) * peek(at + -1, odd) -
             peek(at, rights) * peek(at, odd);
    };
    each(size / 2,
         [&](auto at) ODESTEP_INLINE_LAMBDA { interleave(at, x, even(at), peek(at, odd)); });
    if (size % 2 != 0) put(Component{size - 1}, x, even(last));
  }

  using List = PartsOf<S, Vec<T>>;

  Index size_ = 0;
  List matrix_;  // each level overwrites the one before
  List inverses_, lefts_,
      rights_;                   // an even row's pivot's inverse, and its other entries times that
  List from_left_, from_right_;  // the multiples of its neighbours that an odd row loses
  List odd_x_;
};

}  // namespace odestep::detail
