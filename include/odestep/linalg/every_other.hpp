// Takes a vector's even and odd components apart, and puts them together again, in packs.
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

  template <class Vector>
  ODESTEP_HOST_INLINE auto operator()(const Vector& x) const {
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

}  // namespace odestep::detail
