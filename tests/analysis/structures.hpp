// Structures and records with known answers.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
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

/// u'' + 2 zeta w u' + w^2 u = -a(t), for zeta < 1, by the textbook's sum of a particular solution
/// and a free vibration. That cancels at long periods, hence long double.
class TextbookOscillator {
 public:
  TextbookOscillator(long double w, long double zeta, const ode::Record& record)
      : decay_(zeta * w), wd_(w * std::sqrt(1 - zeta * zeta)), times_(record.times()) {
    const std::vector<double>& a = record.values();
    long double u = 0;
    long double v = 0;
    for (std::size_t i = 1; i < times_.size(); ++i) {
      const long double h = times_[i] - times_[i - 1];
      const long double slope = -(static_cast<long double>(a[i]) - a[i - 1]) / h / (w * w);
      const long double offset = -a[i - 1] / (w * w) - 2 * zeta * slope / w;
      const long double A = u - offset;
      const long double B = (v - slope + decay_ * A) / wd_;
      const long double c = std::exp(-decay_ * h) * std::cos(wd_ * h);
      const long double s = std::exp(-decay_ * h) * std::sin(wd_ * h);
      u = A * c + B * s + offset + slope * h;
      v = (wd_ * B - decay_ * A) * c - (wd_ * A + decay_ * B) * s + slope;
      pieces_.push_back({A, B, offset, slope});
    }
  }

  double operator()(double t) const {
    const auto i = std::lower_bound(times_.begin() + 1, times_.end() - 1, t) - times_.begin() - 1;
    const auto [A, B, offset, slope] = pieces_[i];
    const long double h = t - times_[i];
    const long double swing = A * std::cos(wd_ * h) + B * std::sin(wd_ * h);
    return static_cast<double>(std::exp(-decay_ * h) * swing + offset + slope * h);
  }

 private:
  long double decay_;
  long double wd_;
  std::vector<double> times_;
  std::vector<std::array<long double, 4>> pieces_;
};

/// The same at the sample times.
inline Vector textbook_oscillator(long double w, long double zeta, const ode::Record& record) {
  const auto times = Vector::Map(record.times().data(), std::ssize(record.times()));
  return times.unaryExpr(TextbookOscillator(w, zeta, record));
}

/// The largest |u(t)| while the record lasts, by brute force: each hump that comes near the top on
/// a grid of this spacing is narrowed by ternary search.
inline double scanned_peak(const std::function<double(double)>& u, const ode::Record& record,
                           double spacing) {
  const double first = record.times().front();
  const double last = record.times().back();
  const Vector grid =
      Vector::LinSpaced(static_cast<Index>((last - first) / spacing) + 2, first, last);
  const Vector sizes = grid.unaryExpr([&](double t) { return std::abs(u(t)); });
  double peak = sizes.maxCoeff();
  for (Index k = 0; k < grid.size(); ++k) {
    const Index before = std::max<Index>(k - 1, 0);
    const Index after = std::min(k + 1, grid.size() - 1);
    if (sizes[k] < std::max({0.9 * peak, sizes[before], sizes[after]})) continue;
    double low = grid[before];
    double high = grid[after];
    for (int i = 0; i < 45; ++i) {
      const double third = (high - low) / 3;
      if (std::abs(u(low + third)) < std::abs(u(high - third))) {
        low += third;
      } else {
        high -= third;
      }
    }
    peak = std::max(peak, std::abs(u(low)));
  }
  return peak;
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
