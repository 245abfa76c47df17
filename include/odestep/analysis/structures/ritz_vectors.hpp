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
  RitzVectors(const Pencil<T>& pencil, const Sparse<T>& C, T slow, T fast)
      : pencil_(pencil), C_(C) {
    rates_ = {fast, std::sqrt(slow * fast), slow};
    for (std::size_t i = 0; i < rates_.size(); ++i) {
      T& s = rates_[i];
      s = std::max(s, std::sqrt(1e-12 * pencil.typical));
      // Rounding in a singular K can outweigh a small s^2 M.
      for (int trial = 0; trial < 8; ++trial, s *= 10) {
        factors_[i].compute(sum<T>(1, sum<T>(1, pencil.K, s * s, pencil.M), s, C));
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
    V_.conservativeResize(pencil_.size(), length);
    states_.conservativeResizeLike(Mat<T>::Zero(2 * length, length));
    while (count_ < length && !is_complete_) {
      const std::size_t turn = static_cast<std::size_t>(count_) % rates_.size();
      const T s = rates_[turn];
      Vec<T> u = Vec<T>::Zero(length);
      Vec<T> force = load;
      if (count_ > 0) {
        Vec<T> v(width_);
        for (Index i = 0; i < width_; ++i) {
          u[i] = states_(2 * i, count_ - 1);
          v[i] = rates_[1] * states_(2 * i + 1, count_ - 1);
        }
        force = pencil_.M * times<T>(V_, v + s * u.head(width_));
        if (C_.nonZeros() > 0) force += C_ * times<T>(V_, u.head(width_));
      }
      const Vec<T> w = extend_basis(V_, width_, factors_[turn].solve(force));
      Vec<T> state(2 * length);
      for (Index i = 0; i < length; ++i) {
        state[2 * i] = w[i];
        state[2 * i + 1] = (s * w[i] - u[i]) / rates_[1];
      }
      const Index known = count_;
      extend_basis(states_, count_, state);
      is_complete_ = count_ == known;
    }
    V_.conservativeResize(Eigen::NoChange, width_);
  }

 private:
  /// Arnoldi's step. Adds what is new in w, if anything, to the first `width` columns of Q, which
  /// are orthonormal. Returns w's coordinates in them.
  static Vec<T> extend_basis(Mat<T>& Q, Index& width, Vec<T> w) {
    Vec<T> coordinates = Vec<T>::Zero(Q.cols());
    const T whole = w.stableNorm();
    for (int pass = 0; pass < 2; ++pass) {
      const Vec<T> known = dots(Q, width, w);
      w -= times(Q, known);
      coordinates.head(width) += known;
    }
    if (const T rest = w.stableNorm(); rest > 1e-14 * whole) {
      coordinates[width] = rest;
      Q.col(width) = w / rest;
      ++width;
    }
    return coordinates;
  }

  const Pencil<T>& pencil_;
  const Sparse<T>& C_;
  std::array<T, 3> rates_;
  std::array<Factors<T>, 3> factors_;
  Mat<T> V_;
  /// A column for each state, with u and v in turns. v is divided by the middle rate, to match u.
  Mat<T> states_;
  Index width_ = 0;
  Index count_ = 0;  ///< Of states.
  bool is_complete_ = false;
};

}  // namespace odestep::detail::modal
