#pragma once

#include <array>
#include <cstddef>
#include <odestep/simd/math.hpp>

namespace bench {

// Lends a peer our sine and cosine, to show how much of a ratio is theirs alone.
struct OurSines {
  static ODESTEP_INLINE double cos(double x) { return odestep::math::sincos(x).cos; }

  template <int N>
  static ODESTEP_INLINE void sincos(const odestep::Vec<double, N>& x, odestep::Vec<double, N>& s,
                                    odestep::Vec<double, N>& c) {
    odestep::math::sincos(x, s, c);
  }

  template <std::size_t N>
  static ODESTEP_INLINE void sincos(const std::array<double, N>& x, std::array<double, N>& s,
                                    std::array<double, N>& c) {
    odestep::Vec<double, N> angles;
    for (std::size_t i = 0; i < N; ++i) angles[i] = x[i];
    const auto both = odestep::math::sincos(angles);
    for (std::size_t i = 0; i < N; ++i) {
      s[i] = both.sin[i];
      c[i] = both.cos[i];
    }
  }
};

}  // namespace bench
