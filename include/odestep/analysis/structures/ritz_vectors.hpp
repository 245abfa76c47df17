// A few shapes that span a large structure's response to one load.
//
// The lowest modes are a poor basis: many take no part, and the high ones add up to a static
// deflection that matters. These vectors grow from the load itself. They are the displacements of a
// rational Krylov sequence of the first-order system,
//
//   w = (s^2 M + s C + K)^-1 (M (v + s u) + C u),   (u, v) <- (w, s w - u),
//
// with rates s that cover the load's range of frequencies. Both u and v lie in the span of the
// earlier w, so a state is stored as its few coordinates in that span.
#pragma once

#include <array>
#include <cmath>

#include "matrices.hpp"

namespace odestep::detail::modal {

template <class T>
class RitzVectors {
 public:
  /// The load's frequencies lie between the rates `slow` and `fast`.
  RitzVectors(const Pair<T>& pair, const Sparse<T>& C, T slow, T fast) : pair_(pair), C_(C) {
    rates_ = {fast, std::sqrt(slow * fast), slow};
    for (std::size_t i = 0; i < rates_.size(); ++i) {
      T& s = rates_[i];
      s = std::max(s, std::sqrt(1e-12 * pair.typical));
      // Rounding in a singular K can outweigh a small s^2 M.
      for (int trial = 0; trial < 8; ++trial, s *= 10) {
        factors_[i].compute(sum<T>(1, sum<T>(1, pair.K, s * s, pair.M), s, C));
        if (is_definite(factors_[i])) break;
      }
    }
  }

  /// Orthonormal columns.
  const Mat<T>& vectors() const { return V_; }

  /// Whether the vectors span the response exactly, so that there are no more.
  bool is_complete() const { return is_complete_; }

  /// Carries the sequence on until it has `length` states. The first one answers `load`.
  void extend(Index length, const Vec<T>& load) {
    V_.conservativeResize(pair_.size(), length);
    u_.conservativeResizeLike(Mat<T>::Zero(length, length));
    v_.conservativeResizeLike(Mat<T>::Zero(length, length));
    for (; states_ < length && !is_complete_; ++states_) {
      const std::size_t turn = static_cast<std::size_t>(states_) % rates_.size();
      const T s = rates_[turn];
      Vec<T> u = Vec<T>::Zero(length);
      Vec<T> force = load;
      if (states_ > 0) {
        u = u_.col(states_ - 1);
        force = pair_.M * spanned(rates_[1] * v_.col(states_ - 1) + s * u);
        if (C_.nonZeros() > 0) force += C_ * spanned(u);
      }
      const Vec<T> w = absorb(factors_[turn].solve(force));
      add_state(w, (s * w - u) / rates_[1]);
    }
    V_.conservativeResize(Eigen::NoChange, width_);
  }

 private:
  Vec<T> spanned(const Vec<T>& coordinates) const {
    return V_.leftCols(width_) * coordinates.head(width_);
  }

  /// Adds what is new in w to the vectors, and returns its coordinates.
  Vec<T> absorb(Vec<T> w) {
    Vec<T> coordinates = Vec<T>::Zero(V_.cols());
    const T whole = w.stableNorm();
    for (int pass = 0; pass < 2; ++pass) {
      const Vec<T> known = V_.leftCols(width_).transpose() * w;
      w -= spanned(known);
      coordinates.head(width_) += known;
    }
    if (const T rest = w.stableNorm(); rest > 1e-14 * whole) {
      coordinates[width_] = rest;
      V_.col(width_++) = w / rest;
    }
    return coordinates;
  }

  /// Arnoldi's step, on the coordinates.
  void add_state(Vec<T> u, Vec<T> v) {
    const T whole = std::hypot(u.stableNorm(), v.stableNorm());
    for (int pass = 0; pass < 2; ++pass) {
      const Vec<T> known = Vec<T>(u_.transpose() * u) + Vec<T>(v_.transpose() * v);
      u -= u_ * known;
      v -= v_ * known;
    }
    const T rest = std::hypot(u.stableNorm(), v.stableNorm());
    is_complete_ = !(rest > 1e-14 * whole);
    if (is_complete_) return;
    u_.col(states_) = u / rest;
    v_.col(states_) = v / rest;
  }

  const Pair<T>& pair_;
  const Sparse<T>& C_;
  std::array<T, 3> rates_;
  std::array<Factors<T>, 3> factors_;
  Mat<T> V_;
  Mat<T> u_;  ///< One column for each state.
  Mat<T> v_;  ///< Divided by the middle rate, to be of the size of u.
  Index width_ = 0;
  Index states_ = 0;
  bool is_complete_ = false;
};

}  // namespace odestep::detail::modal
