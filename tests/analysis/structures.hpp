// Structures and records with known answers.
#pragma once

#include <cmath>
#include <odestep/structures.hpp>
#include <vector>

#include "support/common.hpp"

namespace test::structures {

using Matrix = ode::Mat<double>;
using Sparse = Eigen::SparseMatrix<double>;
using ode::Index;

#ifdef NDEBUG
inline constexpr bool is_optimised = true;
#else
inline constexpr bool is_optimised = false;
#endif

// Either size is past the limit of the dense solver.
inline constexpr Index large = is_optimised ? 100'000 : 3200;

inline Sparse diagonal_matrix(const Vector& entries) { return Sparse(entries.asDiagonal()); }

/// `springs[i]` joins coordinates i - 1 and i; the first and the last end on a wall.
inline Sparse chain_matrix(const Vector& springs) {
  const Index n = springs.size() - 1;
  Sparse K(n, n);
  K.reserve(3 * n);
  for (Index j = 0; j < n; ++j) {
    K.startVec(j);
    if (j > 0) K.insertBack(j - 1, j) = -springs[j];
    K.insertBack(j, j) = springs[j] + springs[j + 1];
    if (j + 1 < n) K.insertBack(j + 1, j) = -springs[j + 1];
  }
  K.finalize();
  return K;
}

inline Sparse chain_matrix(Index n, double k, ode::ChainEnds ends) {
  Vector springs = Vector::Constant(n + 1, k);
  if (ends == ode::ChainEnds::free_free) springs[0] = 0;
  if (ends != ode::ChainEnds::fixed_fixed) springs[n] = 0;
  return chain_matrix(springs);
}

/// The wave number of mode j, counted from 0. For unit masses and springs, omega = 2 sin(it / 2).
inline double wave_number(Index j, Index n, ode::ChainEnds ends) {
  const auto mode = static_cast<double>(j);
  const auto size = static_cast<double>(n);
  if (ends == ode::ChainEnds::free_free) return pi * mode / size;
  if (ends == ode::ChainEnds::fixed_free) return pi * (2 * mode + 1) / (2 * size + 1);
  return pi * (mode + 1) / (size + 1);
}

inline Vector chain_values(Index count, Index n, ode::ChainEnds ends) {
  Vector values(count);
  for (Index j = 0; j < count; ++j)
    values[j] = std::pow(2 * std::sin(wave_number(j, n, ends) / 2), 2);
  return values;
}

inline Matrix random_matrix(Random& random, Index rows, Index columns) {
  return random.vector(rows * columns, -1, 1).reshaped(rows, columns);
}

inline ode::Record random_record(Random& random, Index samples, bool is_even) {
  Vector times(samples);
  for (Index i = 0; i < samples; ++i) {
    times[i] = 0.02 * (static_cast<double>(i) + (is_even ? 0 : random.between(0, 0.8)));
  }
  return {times, random.vector(samples, -1, 1)};
}

/// u'' + 2 zeta w u' + w^2 u = -a(t) at the sample times, for zeta < 1, by the textbook's sum of a
/// particular solution and a free vibration. That cancels at long periods, hence long double.
inline Vector textbook_oscillator(long double w, long double zeta, const ode::Record& record) {
  const std::vector<double>& t = record.times();
  const std::vector<double>& a = record.values();
  const long double wd = w * std::sqrt(1 - zeta * zeta);
  Vector history = Vector::Zero(static_cast<Index>(t.size()));
  long double u = 0;
  long double v = 0;
  for (std::size_t i = 1; i < t.size(); ++i) {
    const long double h = t[i] - t[i - 1];
    const long double slope = -(static_cast<long double>(a[i]) - a[i - 1]) / h / (w * w);
    const long double offset = -a[i - 1] / (w * w) - 2 * zeta * slope / w;
    const long double A = u - offset;
    const long double B = (v - slope + zeta * w * A) / wd;
    const long double c = std::exp(-zeta * w * h) * std::cos(wd * h);
    const long double s = std::exp(-zeta * w * h) * std::sin(wd * h);
    u = A * c + B * s + offset + slope * h;
    v = (wd * B - zeta * w * A) * c - (wd * A + zeta * w * B) * s + slope;
    history[static_cast<Index>(i)] = static_cast<double>(u);
  }
  return history;
}

inline double largest(const Matrix& x) { return x.cwiseAbs().maxCoeff(); }

inline Matrix whole_history(const ode::GroundResponse& response) {
  INFO(response.reason);
  REQUIRE(response.ok());
  return response.basis * response.weights;
}

inline void check_failure(const ode::Finding& finding, ode::Status status, const char* words) {
  INFO(finding.reason << "\nshould say: " << words);
  CHECK(finding.status == status);
  CHECK(mentions(finding.message(), words));
}

}  // namespace test::structures
