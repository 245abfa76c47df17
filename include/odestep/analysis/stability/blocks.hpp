// Splits y' = J y into small systems whose steps have the same eigenvalues as a step of the whole.
//
// A method for first-order models commutes with any change of basis, so each eigenvalue of J can go
// alone. One for mechanical models commutes only with a change that q and v share. Its model
// q'' + C q' + K q = 0 falls into oscillators if one such change makes both C and K triangular.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "eigenvalues.hpp"

namespace odestep::detail::spectral {

struct Block {
  Matrix J;              ///< With 1 / rate as the unit of time.
  Real rate = 0;         ///< The largest modulus of an eigenvalue.
  Index growing = 0;     ///< How many eigenvalues have a positive real part.
  Real uncertainty = 0;  ///< As in CleanEigenvalues, in units of the rate.
};

inline Real time_unit(Real rate) { return rate > 0 ? 1 / rate : 1; }

/// y' = z y, in real numbers.
inline Block complex_block(Complex z) {
  const Complex unit = z * time_unit(std::abs(z));
  return {Matrix{{unit.real(), -unit.imag()}, {unit.imag(), unit.real()}}, std::abs(z),
          z.real() > 0 ? 2 : 0};
}

/// q'' + c q' + k q = 0.
struct Mode {
  Real k;
  Real c;

  std::array<Complex, 2> roots() const {
    const Real square = c * c / 4 - k;
    const Real root = std::sqrt(std::abs(square));
    if (square <= 0) return {Complex(-c / 2, root), Complex(-c / 2, -root)};
    const Real fast = -c / 2 - std::copysign(root, c);
    return {fast, k / fast};
  }

  Block block() const {
    const auto [fast, slow] = roots();
    const Real unit = time_unit(std::abs(fast));
    return {Matrix{{0, 1}, {-k * unit * unit, -c * unit}}, std::abs(fast),
            (fast.real() > 0 ? 1 : 0) + (slow.real() > 0 ? 1 : 0)};
  }
};

/// The smallest system that the method takes and that has the eigenvalue z.
inline Block block_at(const ErasedMethod& method, Complex z) {
  return method.mechanical_only ? Mode{std::norm(z), -2 * z.real()}.block() : complex_block(z);
}

/// Whether the state is (q, v) with q' = v.
inline bool is_mechanical_form(const Matrix& J) {
  const Index n = J.rows() / 2;
  return J.rows() == 2 * n && J.topLeftCorner(n, n).isZero(0) &&
         J.topRightCorner(n, n).isIdentity(0);
}

/// Units that balance J. A velocity gets that of its position, which keeps the mechanical form.
inline Vec<Real> state_units(const Matrix& J) {
  if (!is_mechanical_form(J)) return balancing_units(J);
  const Index n = J.rows() / 2;
  const Matrix K = J.bottomLeftCorner(n, n).cwiseAbs();
  const Matrix C = J.bottomRightCorner(n, n).cwiseAbs();
  const Real rate = std::sqrt(invariant_size(K)) + invariant_size(C);
  return balancing_units<Real>(K * time_unit(rate) + C).replicate(2, 1);
}

/// Whether a mechanical J's accelerations depend on the velocities by more than its own error.
inline bool depends_on_velocity(const Matrix& J, Real accuracy) {
  const Index n = J.rows() / 2;
  const Real rate = std::sqrt(largest_row_sum(J.bottomLeftCorner(n, n)));
  return largest_row_sum(J.bottomRightCorner(n, n)) > accuracy * rate;
}

/// The diagonal of U^T A U, with noise set to zero. Empty unless that matrix is triangular. A's
/// entries have this relative accuracy, and what is within rounding of `size` counts as zero.
inline std::vector<Real> diagonal_in_basis(const Matrix& U, const Matrix& A, Real accuracy,
                                           Real size) {
  const Index n = A.rows();
  const Real rounding = 256 * epsilon<double> * size;
  std::vector<Real> diagonal(static_cast<std::size_t>(n));
  if (largest_row_sum(A) <= rounding) return diagonal;
  Vec<Real> image(n);
  Vec<Real> terms(n);
  for (Index j = 0; j < n; ++j) {
    image.setZero();
    terms.setZero();
    for (Index i = 0; i < n; ++i) {
      image += U(i, j) * A.col(i);
      terms += std::abs(U(i, j)) * A.col(i).cwiseAbs();
    }
    for (Index i = j + 1; i < n; ++i) {
      if (std::abs(U.col(i).dot(image)) > 100 * accuracy * size) return {};
    }
    // A slow mode is as accurate as the entries that it is made of, however fast the others are.
    const Real noise = std::max(accuracy * U.col(j).cwiseAbs().dot(terms), rounding);
    const Real entry = U.col(j).dot(image);
    if (std::abs(entry) > noise) diagonal[static_cast<std::size_t>(j)] = entry;
  }
  return diagonal;
}

/// The oscillators of a mechanical J. Empty if it does not fall apart.
inline std::vector<Mode> uncoupled_modes(const Matrix& J, Real accuracy) {
  const Index n = J.rows() / 2;
  const Matrix K = -J.bottomLeftCorner(n, n);
  const Matrix C = -J.bottomRightCorner(n, n);
  const Real k_size = largest_row_sum(K);
  const Real c_size = largest_row_sum(C) + std::sqrt(k_size);
  // A mixture, so that C parts the modes that K alone would leave equal.
  const Matrix mixture = K * time_unit(k_size) + C * (0.618034L * time_unit(c_size));
  const Matrix U = real_schur(mixture, true).U;
  if (U.size() == 0) return {};
  const std::vector<Real> k = diagonal_in_basis(U, K, accuracy, k_size);
  const std::vector<Real> c = diagonal_in_basis(U, C, accuracy, c_size);
  std::vector<Mode> modes;
  for (std::size_t i = 0; i < std::min(k.size(), c.size()); ++i) modes.push_back({k[i], c[i]});
  return modes;
}

/// A mechanical J as one block.
inline Block whole(Matrix J, const CleanEigenvalues& spectrum) {
  Block block{std::move(J)};
  for (const Complex value : spectrum.values) {
    block.rate = std::max(block.rate, std::abs(value));
    if (value.real() > 0) ++block.growing;
  }
  const Index n = block.J.rows() / 2;
  const Real unit = time_unit(block.rate);
  block.J.bottomLeftCorner(n, n) *= unit * unit;
  block.J.bottomRightCorner(n, n) *= unit;
  block.uncertainty = spectrum.uncertainty * unit;
  return block;
}

/// The amplification matrix of a block, for a step in the model's own unit of time.
inline Matrix amplify(const ErasedMethod& method, const Block& block, Real h) {
  return method.step(block.J, h / time_unit(block.rate));
}

}  // namespace odestep::detail::spectral
