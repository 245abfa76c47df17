// The fast sine and cosine, for scalars and whole vectors. With `using namespace odestep::math`,
// these and the standard functions work on every scalar that a generic model can meet.
#pragma once

#include <algorithm>

#include "../core/scalar.hpp"
#include "loops.hpp"
#include "pack.hpp"

namespace odestep::math {

/// Both functions at once: `auto [s, c] = sincos(x)`. Within 2.5 ulp for every argument.
template <class T>
requires(detail::RealNumber<T> || detail::is_complex<T>) ODESTEP_INLINE auto sincos(const T& x) {
  using Value = std::conditional_t<std::is_integral_v<T>, double, T>;
  if constexpr (detail::Packable<Value>) {
    // In a vector register the kernel's bit operations need no trip to the integer unit.
    const auto both = sincos(Pack<double, std::min(2, native_lanes<double>)>(x));
    return SinCos<Value>{static_cast<Value>(both.sin[0]), static_cast<Value>(both.cos[0])};
  } else {
    return SinCos<T>{sin(x), cos(x)};
  }
}

/// The library's own numbers bring theirs, which a qualified call would not find.
template <detail::OwnNumber T>
ODESTEP_INLINE SinCos<T> sincos(const T& x) {
  return sincos(x);
}

/// Fills `sines` and `cosines`, resizing them if they are dynamic. Either may be `angles` itself.
template <class T, int Size>
ODESTEP_INLINE void sincos(const Vec<T, Size>& angles, Vec<T, Size>& sines, Vec<T, Size>& cosines) {
  const Index n = angles.size();
  if constexpr (Size == Dynamic) {
    sines.resize(n);
    cosines.resize(n);
  }
  if constexpr (native_lanes<T> == 1) {
    detail::for_each_index<Size>(0, n, [&](Index i) ODESTEP_INLINE_LAMBDA {
      const auto both = sincos(angles[i]);
      sines[i] = both.sin;
      cosines[i] = both.cos;
    });
  } else {
    constexpr int fitting = Size == Dynamic || Size > 4 ? 8 : Size > 2 ? 4 : 2;
    constexpr int lanes = std::min(fitting, native_lanes<double>);
    using Packed = Pack<T, lanes>;
    const Index loaded = detail::is_short(Size) ? 0 : n / lanes;
    for (Index i = 0; i < loaded * lanes; i += lanes) {
      const auto both = sincos(Packed::load(angles.data() + i));
      both.sin.store(sines.data() + i);
      both.cos.store(cosines.data() + i);
    }
    // A short vector, or a long one's tail, is gathered lane by lane.
    const auto gather = [&](Index chunk) ODESTEP_INLINE_LAMBDA {
      const Index first = chunk * lanes;
      const auto both = sincos(Packed::generate(
          [&](int lane) ODESTEP_INLINE_LAMBDA { return angles[std::min(first + lane, n - 1)]; }));
      ODESTEP_UNROLL for (int lane = 0; lane < lanes; ++lane) {
        if (first + lane >= n) break;
        sines[first + lane] = both.sin[lane];
        cosines[first + lane] = both.cos[lane];
      }
    };
    detail::for_each_index<Size>(loaded, (n + lanes - 1) / lanes, gather);
  }
}

/// The sines and cosines of a vector of angles, several per instruction.
template <detail::EigenVector Angles>
ODESTEP_INLINE auto sincos(const Angles& angles) {
  SinCos<detail::VecOf<Angles>> result;
  const detail::VecOf<Angles>& values = angles.matrix();
  sincos(values, result.sin, result.cos);
  return result;
}

}  // namespace odestep::math
