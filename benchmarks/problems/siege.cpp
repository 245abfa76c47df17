#include "problems/siege.hpp"

#include <utility>

#include "problems/extrapolation.hpp"

namespace bench {
namespace {

using ExactSiege = Siege<long double>;

// Short strides until the phase's function has fallen through zero, then bisection.
Exact end_of_phase(const ExactSiege& siege, Exact y, long double tolerance) {
  const auto f = [&](long double, const long double* x, long double* dxdt) {
    siege.derivative(x, dxdt);
  };
  for (long double stride = 1.0L / 64; stride > 1e-17L;) {
    Exact next = extrapolate(f, y, stride, tolerance);
    if (siege.remaining(next.data()) > 0)
      y = std::move(next);
    else
      stride /= 2;
  }
  return y;
}

Exact exact_range(const Numbers& mass, long double tolerance) {
  const auto start = ExactSiege::start();
  Exact y(start.begin(), start.end());
  for (const auto phase : {ExactSiege::sliding, ExactSiege::slinging})
    y = end_of_phase({mass[0], phase}, y, tolerance);
  const auto ball = ExactSiege::projectile(y.data());
  return {end_of_phase({mass[0], ExactSiege::flying}, {ball.begin(), ball.end()}, tolerance)[0]};
}

}  // namespace

// The targets are a millionth of the range, and a millionth of a metre.
Problem siege_problem() {
  return {.name = ExactSiege::name,
          .start = {2000},
          .spread = 20,
          .targets = {3.18e-4, 1e-6},
          .reference = exact_range,
          .published = {318.05531826439085},
          .published_accuracy = 1e-9};
}

}  // namespace bench
