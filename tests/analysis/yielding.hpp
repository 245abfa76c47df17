// Structures that yield. All have one type, so that each method compiles once.
#pragma once

#include <utility>
#include <vector>

#include "structures.hpp"

namespace test::structures {

using Spring = ode::HystereticSpring;

inline auto shaken(const Matrix& M, const Matrix& C, const Matrix& K, const ode::Record& record,
                   std::vector<Spring> springs) {
  return ode::with_springs(ode::linear(M, C, K, ode::ground_motion(M, record)), std::move(springs));
}

using Yielding = decltype(shaken({}, {}, {}, std::declval<ode::Record>(), {}));

inline ode::Record steady(double acceleration) {
  return {1000.0, std::vector<double>{acceleration, acceleration}};
}

/// With a mass of 1.
inline Yielding oscillator(const Spring& spring, double damping = 0,
                           const ode::Record& record = steady(0)) {
  return shaken(Matrix::Ones(1, 1), Matrix::Constant(1, 1, damping), Matrix::Zero(1, 1), record,
                {spring});
}

/// Uneven samples over about 4 s.
inline ode::Record random_shaking(Random& random) {
  std::vector<double> times{0};
  std::vector<double> values{random.between(-1, 1)};
  while (times.back() < 4) {
    times.push_back(times.back() + random.between(0.02, 0.3));
    values.push_back(random.between(-1, 1));
  }
  return {times, values};
}

}  // namespace test::structures
