// How fast a model's fastest motion is, whether or not the solution shows it. An explicit method's
// steps cannot be much longer than the inverse of that rate.
#pragma once

#include "../linalg/error_scale.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

/// The Jacobian's spectral radius, roughly, by a few rounds of the power method on differences. No
/// component moves by less than `negligible`. `work` has three vectors of the kind that f takes.
template <class Real>
ODESTEP_COLD ODESTEP_HOST_DEVICE Real fastest_rate(auto& f, Real t, const auto* y, Index size,
                                                   const Real* negligible, auto& work) {
  auto& slope = work[0];
  auto& moved = work[1];
  auto& change = work[2];
  const auto unit = [&](Index i) {
    return negligible[i] + sqrt(epsilon<Real>) * abs(y[i]) + least_floor<Real>;
  };
  for (Index i = 0; i < size; ++i) moved[i] = y[i];
  f(t, moved, slope);
  for (Index i = 0; i < size; ++i)
    moved[i] += (i % 2 == 0 ? 1 : -1) * (pseudo_random<Real>(i) - Real(0.8L)) * unit(i);
  Real rate = 1;
  Real rate_before = 0;
  for (int round = 0; round < 4; ++round) {
    f(t, moved, change);
    rate_before = rate;
    rate = 0;
    for (Index i = 0; i < size; ++i) rate = max(rate, abs(change[i] - slope[i]) / unit(i));
    if (!(rate > 0 && isfinite(rate))) return 0;
    for (Index i = 0; i < size; ++i) moved[i] = y[i] + (change[i] - slope[i]) / rate;
  }
  // Two rounds together, since in mechanics each hands the motion from q to v or back.
  return sqrt(rate) * sqrt(rate_before);
}

/// An explicit method's step times the fastest rate, above which accuracy is not what limits it.
constexpr double stiff_product(int order) { return order > 4 ? order / 4.0 : 1; }

}  // namespace odestep::detail
ODESTEP_END_SHARED
