#include "problems/gradient.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "problems/extrapolation.hpp"

namespace bench::gradient {
namespace {

// The chain is so lightly damped that it can be run backward beside its adjoint.
Exact exact_gradient(const Numbers& given, long double tolerance) {
  const std::ptrdiff_t n = std::ssize(given);
  const Exact k(given.begin(), given.end());
  const Numbers y0 = initial_state(static_cast<int>(n));
  const auto forward = [&](long double, const long double* y, long double* rates) {
    derivative(n, k.data(), y, rates);
  };
  const auto backward = [&](long double, const long double* z, long double* rates) {
    derivative(n, k.data(), z, rates);
    adjoint(n, k.data(), z, z + 2 * n, rates + 2 * n);
    quadrature(n, z, z + 2 * n, rates + 4 * n);
    for (std::ptrdiff_t i = 0; i < 5 * n; ++i) rates[i] = -rates[i];
  };
  Exact z = extrapolate(forward, Exact(y0.begin(), y0.end()), end, tolerance);
  z.resize(5 * n);
  std::copy_n(z.begin(), n, z.begin() + 2 * n);
  z = extrapolate(backward, z, end, tolerance);
  return {z.begin() + 4 * n, z.end()};
}

void check_known_gradient() {
  // By complex steps.
  const Exact found = exact_gradient(stiffnesses(50), 1e-14L);
  if (std::abs(found[0] - 0.087819991365) + std::abs(found[49] - 0.002839524230) > 1e-11)
    throw std::runtime_error("gradient: the reference misses its known values");
}

}  // namespace

Numbers stiffnesses(int n) {
  Numbers k(n);
  for (int i = 0; i < n; ++i) k[i] = 1 + 0.5 * std::sin(i + 1);
  return k;
}

Numbers initial_state(int n) {
  Numbers y(2 * static_cast<std::size_t>(n));
  for (int i = 0; i < n; ++i) y[i] = std::sin(0.3 * (i + 1));
  return y;
}

Problem problem(int n) {
  check_known_gradient();
  return {.name = name_of(n),
          .start = stiffnesses(n),
          .spread = 1e-2,
          .targets = {1e-6, 1e-9},
          .reference = exact_gradient,
          .effort = {.trials = n > 100 ? 3U : 16U,
                     .rounds = 15,
                     .reference_tolerance = 1e-14L,
                     .rungs_per_decade = 4}};
}

}  // namespace bench::gradient
