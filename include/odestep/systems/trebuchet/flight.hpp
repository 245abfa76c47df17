// A spinning ball in the wind. q = (x, y), and with the wind u that the ball feels,
//
//   a = drag |u| u + magnus (-u_y, u_x) - (0, g).
#pragma once

#include "../parameters.hpp"

namespace odestep::detail {

template <class P = double>
struct Flight {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;
  const char* fault;  ///< Of the machine that these numbers came from.
  P m2, g;
  P drag;    ///< rho Cd pi r^2 / (2 m2)
  P magnus;  ///< rho pi r^3 spin / (2 m2)
  P wind_x, wind_y;

  static constexpr Index size() { return 2; }
  ODESTEP_HOST_DEVICE const char* check() const { return fault; }

  template <class Time, class Q, class V>
  ODESTEP_INLINE auto acceleration(const Time&, const Q&, const V& v) const {
    using T = ScalarOf<V>;
    const T ux = as<T>(wind_x) - v[0];
    const T uy = as<T>(wind_y) - v[1];
    const T resistance = as<T>(drag) * sqrt(ux * ux + uy * uy);
    return vec(resistance * ux - as<T>(magnus) * uy,
               resistance * uy + (as<T>(magnus) * ux - as<T>(g)));
  }

  template <class Q, class V>
  auto energy(const Q& q, const V& v) const {
    using T = ScalarOf<Q>;
    return as<T>(m2) * ((v[0] * v[0] + v[1] * v[1]) / 2 + as<T>(g) * q[1]);
  }

  auto positions(const auto& q) const { return vec(q[0], q[1]); }
};

}  // namespace odestep::detail
