// Eigenvalues of unsymmetric matrices, and how far to trust them.
#pragma once

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

#include "../balance.hpp"
#include "amplifier.hpp"

namespace odestep::detail::amplifying {

using Complex = std::complex<Real>;

inline constexpr Real unbounded = std::numeric_limits<Real>::infinity();

inline Real largest_row_sum(const Matrix& A) {
  Real largest = 0;
  for (Index i = 0; i < A.rows(); ++i) {
    Real sum = 0;
    for (Index j = 0; j < A.cols(); ++j) sum += std::abs(A(i, j));
    largest = std::max(largest, sum);
  }
  return largest;
}

/// Empty if A is not finite, or if the iteration fails.
inline std::vector<Complex> eigenvalues(const Matrix& A) {
  if (!A.allFinite()) return {};
  const Eigen::RealSchur<Matrix> schur(balanced(A), false);
  if (schur.info() != Eigen::Success) return {};
  const Matrix& T = schur.matrixT();
  std::vector<Complex> values;
  for (Index i = 0; i < T.rows(); ++i) {
    if (i + 1 == T.rows() || T(i + 1, i) == 0) {
      values.emplace_back(T(i, i));
      continue;
    }
    const Real half_gap = (T(i, i) - T(i + 1, i + 1)) / 2;
    const Real imaginary = std::sqrt(std::abs(half_gap * half_gap + T(i + 1, i) * T(i, i + 1)));
    values.emplace_back(T(i, i) - half_gap, imaginary);
    values.push_back(std::conj(values.back()));
    ++i;
  }
  return values;
}

/// The largest modulus of a matrix's eigenvalues, after passing over `skipped` of them.
inline Real radius_of(const std::vector<Complex>& values, Index rows, Index skipped) {
  if (skipped >= rows) return 0;
  if (values.empty()) return unbounded;
  std::vector<Real> moduli;
  moduli.reserve(values.size());
  for (const Complex value : values) moduli.push_back(std::abs(value));
  std::sort(moduli.rbegin(), moduli.rend());
  return moduli[static_cast<std::size_t>(skipped)];
}

inline Real radius(const Matrix& A) { return radius_of(eigenvalues(A), A.rows(), 0); }

struct TrustedEigenvalues {
  std::vector<Complex> values;
  Real doubt = 0;  ///< How large a real part that was taken for zero may be.
};

/// The eigenvalues of a matrix whose entries have this relative accuracy, with the parts that are
/// only noise set to zero. The noise is measured by shaking the entries, since that of a defective
/// eigenvalue, such as a rigid body's, is a root of the accuracy.
inline TrustedEigenvalues trusted_eigenvalues(const Matrix& A, Real accuracy) {
  Matrix shaken = A;
  for (Index k = 0; k < A.size(); ++k) shaken(k) *= 1 + accuracy * (2 * pseudo_random<Real>(k) - 3);
  const std::vector<Complex> others = eigenvalues(shaken);
  if (others.empty()) return {};
  const Real rounding = 64 * epsilon<Real> * largest_row_sum(balanced(A));
  TrustedEigenvalues spectrum{eigenvalues(A)};
  for (Complex& value : spectrum.values) {
    Real shift = unbounded;
    for (const Complex other : others) shift = std::min(shift, std::abs(other - value));
    const Real noise = 4 * shift + accuracy * std::abs(value) + rounding;
    if (std::abs(value.imag()) <= noise) value.imag(0);
    if (std::abs(value.real()) > noise) continue;
    value.real(0);
    spectrum.doubt = std::max(spectrum.doubt, noise);
  }
  return spectrum;
}

}  // namespace odestep::detail::amplifying
