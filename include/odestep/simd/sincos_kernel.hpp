// Sine and cosine of a register of doubles, without a branch or a call.
//
// Write x = k pi/2 + r with k whole and |r| <= pi/4. Two short polynomials give sin r and cos r,
// and the last two bits of k say whether to swap them and which signs to flip.
#pragma once

#include <cmath>

#include "register.hpp"

namespace odestep {

namespace math {
/// What `sincos` returns, for one angle or for a vector of them.
template <class T>
struct SinCos {
  T sin;
  T cos;
};
}  // namespace math

namespace detail {

/// Below this, k has at most 16 bits, so its products with the 37-bit parts of pi/2 are exact.
inline constexpr double sincos_reduction_limit = 1e5;

template <int Width>
struct SinCosKernel {
  using R = Register<double, Width>;
  using Values = typename R::Values;
  using Bits = typename R::Bits;

  /// Right only up to the limit.
  static ODESTEP_INLINE void evaluate(Values x, Values& sine, Values& cosine) {
    // Adding 1.5 * 2^52 rounds to a whole number and leaves it in the lowest bits.
    constexpr double shift = 0x1.8p52;
    const Values shifted = x * 0x1.45f306dc9c883p-1 + shift;
    const Values k = shifted - shift;
    const Values nearly_r = (x - k * 0x1.921fb5444p0) - k * 0x1.68c234c4cp-39;
    const Values r = nearly_r - k * 0x1.98a2e03707345p-77;

    // Chebyshev fits in z = r^2, within 2e-17, in Estrin's form for a short dependency chain.
    const Values z = nearly_r * nearly_r;
    const Values z2 = z * z;
    const Values z4 = z2 * z2;
    const Values sine_tail = ((-0.16666666666666666 + z * 0.008333333333330948) +
                              z2 * (-0.00019841269836756774 + z * 2.7557316101617874e-06)) +
                             z4 * (-2.505113165023518e-08 + z * 1.5918115263265974e-10);
    const Values cosine_tail = ((0.041666666666666664 - z * 0.0013888888888887398) +
                                z2 * (2.480158729876456e-05 - z * 2.7557317271145144e-07)) +
                               z4 * (2.087614614655861e-09 - z * 1.1382623647474604e-11);
    const Values sin_r = r + (r * z) * sine_tail;
    const Values cos_r = (1.0 - 0.5 * z) + z2 * cosine_tail;

    const Bits quadrant = bit_cast<Bits>(shifted);
    const Bits odd = quadrant << 63;
    const Bits lower_half = (quadrant << 62) & R::sign_bit;
    sine = bit_cast<Values>(bit_cast<Bits>(R::blend_by_sign(odd, cos_r, sin_r)) ^ lower_half);
    cosine =
        bit_cast<Values>(bit_cast<Bits>(R::blend_by_sign(odd, sin_r, cos_r)) ^ (lower_half ^ odd));
  }

  /// Mends the lanes beyond the limit. The others keep their value, so that no lane depends on its
  /// neighbours.
  static ODESTEP_COLD ODESTEP_HOST_DEVICE Values redo_large(Values x, Values fast, auto exact) {
    return R::generate([&](int i) {
      const double angle = R::lane(x, i);
      return std::abs(angle) > sincos_reduction_limit ? exact(angle) : R::lane(fast, i);
    });
  }
};

}  // namespace detail
}  // namespace odestep
