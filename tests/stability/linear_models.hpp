// What the stability tests share.
#pragma once

#include <complex>
#include <odestep/stability.hpp>

#include "support/common.hpp"

namespace test::linear_models {

using Matrix = ode::Mat<double>;

/// Of q'' + C q' + K q = 0.
inline Matrix mechanical_jacobian(const Matrix& C, const Matrix& K) {
  const ode::Index n = K.rows();
  Matrix J = Matrix::Zero(2 * n, 2 * n);
  for (ode::Index i = 0; i < n; ++i) {
    J(i, n + i) = 1;
    for (ode::Index j = 0; j < n; ++j) {
      J(n + i, j) = -K(i, j);
      J(n + i, n + j) = -C(i, j);
    }
  }
  return J;
}

inline Matrix oscillator_jacobian(double omega, double zeta) {
  return Matrix{{0, 1}, {-omega * omega, -2 * zeta * omega}};
}

inline double limit_on_oscillator(const ode::Amplifier& method, double zeta, double omega = 1) {
  return ode::stability(oscillator_jacobian(omega, zeta), method).critical_step();
}

inline bool within(double value, double expected, double tolerance) {
  UNSCOPED_INFO(value << " against " << expected << ", off by " << value - expected);
  return value == expected || std::abs(value - expected) <= tolerance;
}

}  // namespace test::linear_models
