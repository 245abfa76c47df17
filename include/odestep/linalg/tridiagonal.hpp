// A tridiagonal system, by cyclic reduction. The even rows are eliminated from the odd ones, which
// leaves a tridiagonal system of half the size, and so on. That is twice the arithmetic of going
// down the rows, but no row waits for its neighbour, so it runs in packs.
#pragma once

#include <array>
#include <type_traits>
#include <utility>

#include "field.hpp"

namespace odestep::detail {

/// The pack of these lanes of a and b, whose lanes are numbered on from a's.
template <int... Lane, class Packed>
ODESTEP_HOST_INLINE Packed shuffle(const Packed& a, const Packed& b) {
#if ODESTEP_VECTOR_EXTENSION
  using T = typename Packed::value_type;
  using Values = typename Register<T, Packed::lanes>::Values;
  const auto in_register = [](const Packed& x) ODESTEP_INLINE_LAMBDA {
    std::array<T, Packed::lanes> lanes;
    x.store(lanes.data());
    return bit_cast<Values>(lanes);
  };
  const Values picked = __builtin_shufflevector(in_register(a), in_register(b), Lane...);
  return Packed::generate([&](int i) ODESTEP_INLINE_LAMBDA { return picked[i]; });
#else
  constexpr int lanes[]{Lane...};
  return Packed::generate(
      [&](int i) { return (lanes[i] < Packed::lanes ? a : b)[lanes[i] % Packed::lanes]; });
#endif
}

/// The place that holds the components 2 i, for the components i of another.
template <class Place>
struct EveryOther {
  Place half;

  ODESTEP_HOST_INLINE auto operator()(const auto& x) const {
    if constexpr (std::is_same_v<Place, Component>) {
      return x.data()[2 * half.i];
    } else {
      constexpr int lanes = decltype(half(x))::lanes;
      // The two loads overlap by one, so as not to read past the last component.
      return [&]<int... I>(std::integer_sequence<int, I...>) ODESTEP_INLINE_LAMBDA {
        return shuffle<(2 * I < lanes ? 2 * I : 2 * I + 1)...>((half + half.i)(x),
                                                               (half + (half.i + lanes - 1))(x));
      }
      (std::make_integer_sequence<int, lanes>{});
    }
  }
};

/// Sets the components 2 i and 2 i + 1 of x.
template <class Place, class Vector, class Value>
ODESTEP_HOST_INLINE void interleave(Place half, Vector& x, const Value& even, const Value& odd) {
  if constexpr (is_complex<Value>) {
    interleave(half, x.re, even.re, odd.re);
    interleave(half, x.im, even.im, odd.im);
  } else if constexpr (std::is_same_v<Place, Component>) {
    x.data()[2 * half.i] = even;
    x.data()[2 * half.i + 1] = odd;
  } else {
    constexpr int lanes = Value::lanes;
    [&]<int... I>(std::integer_sequence<int, I...>) ODESTEP_INLINE_LAMBDA {
      (half + half.i).set(x, shuffle<(I % 2 * lanes + I / 2)...>(even, odd));
      (half + (half.i + lanes)).set(x, shuffle<(I % 2 * lanes + (lanes + I) / 2)...>(even, odd));
    }
    (std::make_integer_sequence<int, lanes>{});
  }
}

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
