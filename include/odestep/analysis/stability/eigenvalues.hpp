// Eigenvalues of unsymmetric matrices, and how far to trust them.
#pragma once

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

#include "../../solve/shared_code.hpp"
#include "../balance.hpp"
#include "amplifier.hpp"

namespace odestep::detail::spectral {

using Complex = std::complex<Real>;

inline constexpr Real unbounded = std::numeric_limits<Real>::infinity();

inline Real largest_row_sum(const Matrix& A) { return A.cwiseAbs().rowwise().sum().maxCoeff(); }

/// A = U T U^T, where U is orthogonal, and T is triangular but for a 2 x 2 block for each complex
/// pair of eigenvalues.
template <class Scalar>
struct Schur {
  Mat<Scalar> T;  ///< Empty if the iteration fails.
  Mat<Scalar> U;  ///< Empty unless it is asked for.
};

/// The reduction to Hessenberg form is written out, since Eigen's is very slow to compile.
template <class T>
Schur<T> real_schur(Mat<T> A, bool with_basis) {
  const Index n = A.rows();
  const T scale = std::max(largest_row_sum(A), std::numeric_limits<T>::min());
  A /= scale;
  Mat<T> U = Mat<T>::Identity(with_basis ? n : 0, n);
  for (Index k = 1; k + 1 < n; ++k) {
    // Householder's reflection in v clears column k - 1 below row k.
    Vec<T> v = A.col(k - 1).tail(n - k);
    if (v.tail(n - k - 1).squaredNorm() <= std::numeric_limits<T>::min()) continue;
    const T length = std::copysign(v.norm(), v[0]);
    v[0] += length;
    const auto reflect = [&](T* x, Index stride) {
      T share = 0;
      for (Index i = 0; i < v.size(); ++i) share += v.coeff(i) * x[i * stride];
      share /= length * v[0];
      for (Index i = 0; i < v.size(); ++i) x[i * stride] -= share * v.coeff(i);
    };
    for (Index i = k; i < n; ++i) A(i, k - 1) = i == k ? -length : 0;
    for (Index j = k; j < n; ++j) reflect(&A(k, j), 1);
    for (Index i = 0; i < n; ++i) reflect(&A(i, k), n);
    for (Index i = 0; i < U.rows(); ++i) reflect(&U(i, k), n);
  }
  Eigen::RealSchur<Mat<T>> schur(n);
  if (schur.computeFromHessenberg(A, U, with_basis).info() != Eigen::Success) return {};
  return {scale * schur.matrixT(), with_basis ? schur.matrixU() : U};
}

#ifdef ODESTEP_TEMPLATE
ODESTEP_TEMPLATE Schur<Real> real_schur(Matrix, bool);
#endif

/// Empty if A is not finite, or if the iteration fails.
inline std::vector<Complex> eigenvalues(const Matrix& A) {
  if (!A.allFinite()) return {};
  const Matrix T = real_schur(balanced(A), false).T;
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
  std::sort(moduli.begin(), moduli.end());
  return moduli[static_cast<std::size_t>(rows - 1 - skipped)];
}

inline Real radius(const Matrix& A) { return radius_of(eigenvalues(A), A.rows(), 0); }

struct CleanEigenvalues {
  std::vector<Complex> values;
  Real uncertainty = 0;  ///< How large a real part that was taken for zero may be.
};

/// The eigenvalues of a matrix whose entries have this relative accuracy, with the parts that are
/// only noise set to zero. The noise is measured by perturbing the entries, since that of a
/// defective eigenvalue, such as a rigid body's, is a root of the accuracy.
inline CleanEigenvalues clean_eigenvalues(const Matrix& A, Real accuracy) {
  Matrix perturbed = A;
  for (Index k = 0; k < A.size(); ++k)
    perturbed(k) *= 1 + accuracy * (2 * pseudo_random<Real>(k) - 3);
  const std::vector<Complex> others = eigenvalues(perturbed);
  if (others.empty()) return {};
  const Real rounding = 64 * epsilon<Real> * largest_row_sum(balanced(A));
  CleanEigenvalues spectrum{eigenvalues(A)};
  for (Complex& value : spectrum.values) {
    Real shift = unbounded;
    for (const Complex other : others) shift = std::min(shift, std::abs(other - value));
    const Real noise = 4 * shift + accuracy * std::abs(value) + rounding;
    if (std::abs(value.imag()) <= noise) value.imag(0);
    if (std::abs(value.real()) > noise) continue;
    value.real(0);
    spectrum.uncertainty = std::max(spectrum.uncertainty, noise);
  }
  return spectrum;
}

}  // namespace odestep::detail::spectral
