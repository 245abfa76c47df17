// Checks that the ready models share. A parameter may be a pack, with one value per lane.
#pragma once

#include "../simd/math.hpp"

namespace odestep::detail {

ODESTEP_HOST_DEVICE bool are_finite(const auto&... parameters) {
  return (all(is_finite(parameters)) && ...);
}

ODESTEP_HOST_DEVICE bool is_positive(const auto& parameter) {
  return all(parameter > 0) && are_finite(parameter);
}

/// The fault in a set of pendulum masses, lengths and gravity, if any.
template <class P, int Size>
ODESTEP_HOST_DEVICE const char* check_links(const Vec<P, Size>& m, const Vec<P, Size>& l,
                                            const P& g) {
  if (m.size() != l.size()) return "there are not as many lengths l as masses m";
  if (m.size() == 0) return "there must be at least one mass m";
  for (Index i = 0; i < m.size(); ++i) {
    if (!is_positive(m[i])) return "every mass m must be positive and finite";
    if (!is_positive(l[i])) return "every length l must be positive and finite";
  }
  return are_finite(g) ? nullptr : "g must be finite";
}

/// 1 - cos(angle), without losing the digits of a small swing.
template <class T>
ODESTEP_INLINE T rise(const T& angle) {
  const T half = sincos(angle / FloatOf<T>(2)).sin;
  return FloatOf<T>(2) * half * half;
}

}  // namespace odestep::detail
