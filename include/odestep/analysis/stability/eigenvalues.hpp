// Eigenvalues of unsymmetric matrices, and how far to trust them.
#pragma once

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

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

/// Changes the components' units by powers of two until rows and columns weigh alike. Positions,
/// velocities and accelerations differ by powers of a frequency, which would cost digits.
inline Matrix balanced(Matrix A) {
  bool changed = true;
  for (int sweep = 0; changed && sweep < 64; ++sweep) {
    changed = false;
    for (Index i = 0; i < A.rows(); ++i) {
      Real row = 0;
      Real column = 0;
      for (Index j = 0; j < A.rows(); ++j) {
        if (j == i) continue;
        row += std::abs(A(i, j));
        column += std::abs(A(j, i));
      }
      if (row == 0 || column == 0 || (row < 4 * column && column < 4 * row)) continue;
      const Real factor = std::ldexp(Real(1), (std::ilogb(row) - std::ilogb(column)) / 2);
      A.col(i) *= factor;
      A.row(i) /= factor;
      changed = true;
    }
  }
  return A;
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

/// The largest modulus of an eigenvalue, after passing over `skipped` of them.
inline Real radius(const Matrix& A, Index skipped = 0) {
  if (skipped >= A.rows()) return 0;
  std::vector<Real> moduli;
  for (const Complex value : eigenvalues(A)) moduli.push_back(std::abs(value));
  if (moduli.empty()) return unbounded;
  std::sort(moduli.rbegin(), moduli.rend());
  return moduli[static_cast<std::size_t>(skipped)];
}

struct TrustedEigenvalues {
  std::vector<Complex> values;
  Real doubt = 0;  ///< How large a real part that was taken for zero may be.
};

/// The eigenvalues of a matrix whose entries have this relative accuracy, with the parts that are
/// only noise set to zero. The noise is measured by shaking the entries, since that of a defective
/// eigenvalue, such as a rigid body's, is a root of the accuracy.
inline TrustedEigenvalues trusted_eigenvalues(const Matrix& A, Real accuracy) {
  Matrix shaken = A;
  for (Index k = 0; k < A.size(); ++k) shaken(k) *= 1 + accuracy * (2 * scatter<Real>(k) - 3);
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
