// The lowest modes of a large sparse pair, by subspace iteration.
//
// A block of random vectors is multiplied again and again by (K - s M)^-1 M, which favours the
// modes nearest the shift s, and the pair is solved within the block's span. A block finds every
// copy of a repeated frequency, which a single Lanczos sequence does not. Converged modes are
// locked. Where frequencies crowd together, s moves up to the lowest mode still sought, but never
// past it: the negative pivots of K - s M count the modes below s.
#pragma once

#include <algorithm>
#include <random>

#include "dense_modes.hpp"

namespace odestep::detail::modal {

template <class T>
class SubspaceIteration {
 public:
  static Index width(Index count) { return 2 * count + 8; }

  SubspaceIteration(const Pair<T>& pair, Index count)
      : pair_(pair), count_(count), X_(pair.size(), width(count)), errors_(Vec<T>::Ones(count)) {
    std::minstd_rand random;
    for (T& x : X_.reshaped()) x = static_cast<T>(random()) / std::minstd_rand::max() - 0.5;
    MX_ = pair_.M * X_;
  }

  Failure run() {
    factors_.analyzePattern(sum<T>(1, pair_.K, 1, pair_.M));
    for (shift_ = -1e-9 * pair_.typical; !factor(shift_); shift_ *= 100) {
      if (shift_ < -pair_.typical) return Pair<T>::mechanism;
    }
    for (int iteration = 0; iteration < 300; ++iteration) {
      Mat<T> Y = factors_.solve(Mat<T>(MX_.rightCols(X_.cols() - locked_)));
      if (iteration > 0) lock_converged(Y);
      if (found_all()) return {};
      if (const auto failure = solve_within(orthonormalised(Y))) return failure;
      if (found_all()) return {};
      if (iteration > 1) raise_shift();
    }
    return {Status::not_converged, "the lowest modes did not converge"};
  }

  /// Fewer than were asked for, if the pair has no more. They are not quite in order.
  Mat<T> shapes() const { return X_.leftCols(std::min(count_, locked_)); }

 private:
  bool found_all() const { return locked_ >= std::min(count_, X_.cols()); }

  /// Whether all modes below this shift are locked.
  bool factor(T shift) {
    factors_.factorize(sum<T>(1, pair_.K, -shift, pair_.M));
    return factors_.info() == Eigen::Success && negative_pivots(factors_) <= locked_;
  }

  /// A mode has converged once its image, a column of Y, stays in the block's span, or has stopped
  /// nearing it at a distance that the rounding in K explains. Its column is then removed.
  void lock_converged(Mat<T>& Y) {
    const Vec<T> diagonal = pair_.K.diagonal();
    const Index first = locked_;
    for (Index j = first; j < std::min(count_, X_.cols()); ++j) {
      const Vec<T> y = Y.col(j - first);
      const Vec<T> outside = y - X_ * Vec<T>(MX_.transpose() * y);
      const T error = std::sqrt(std::abs(outside.dot(Vec<T>(pair_.M * outside)))) *
                      std::abs(values_[j] - shift_);
      const T noise = rounding * X_.col(j).cwiseAbs2().dot(diagonal) /
                      std::abs(values_[X_.cols() - 1] - shift_);
      const bool has_stalled = error <= std::min(noise, 1e-5) && error > 0.7 * errors_[j];
      if (j == locked_ && (error <= 1e-11 || has_stalled)) ++locked_;
      errors_[j] = error;
      if (error > 1e-4) break;
    }
    Y = Mat<T>(Y.rightCols(X_.cols() - locked_));
  }

  /// Gram-Schmidt, with the locked modes taken out. A pass that cancels much is repeated.
  Mat<T> orthonormalised(const Mat<T>& Y) const {
    Mat<T> Q(Y.rows(), Y.cols());
    Index kept = 0;
    for (Index j = 0; j < Y.cols(); ++j) {
      Vec<T> y = Y.col(j).stableNormalized();
      T length = 1;
      for (int pass = 0; pass < 3 && (pass == 0 || length < 0.5); ++pass) {
        y -= X_.leftCols(locked_) * Vec<T>(MX_.leftCols(locked_).transpose() * y);
        y -= Q.leftCols(kept) * Vec<T>(Q.leftCols(kept).transpose() * y);
        length = y.norm();
        if (length > 0) y /= length;
      }
      if (length >= 0.5) Q.col(kept++) = y;
    }
    return Q.leftCols(kept);
  }

  /// The Rayleigh-Ritz step. The block narrows if the pair has fewer modes than it has columns.
  Failure solve_within(const Mat<T>& Q) {
    Decoupled<T> ritz{Mat<T>(), Vec<T>(), Vec<T>()};
    if (Q.cols() > 0) {
      const Mat<T> M = Q.transpose() * Mat<T>(pair_.M * Q);
      const Mat<T> K = Q.transpose() * Mat<T>(pair_.K * Q);
      if (const auto failure = decouple_projection(pair_, M, K, ritz)) return failure;
    }
    X_.conservativeResize(Eigen::NoChange, locked_ + ritz.modes);
    X_.rightCols(ritz.modes) = Mat<T>(Q * Mat<T>(ritz.shapes.leftCols(ritz.modes)));
    MX_ = pair_.M * X_;
    values_.conservativeResize(X_.cols());
    values_.tail(ritz.modes) = ritz.stiffness.head(ritz.modes);
    return {};
  }

  /// The next mode's error falls by (its value - s) / (the highest value - s) in each iteration.
  void raise_shift() {
    const T spread = values_[X_.cols() - 1] - values_[locked_];
    T ceiling = values_[locked_];
    const T resolution = 1e-13 * std::max(ceiling, pair_.typical);
    bool is_current = true;
    for (int trial = 0; trial < 4 && ceiling - shift_ > spread + resolution; ++trial) {
      const T middle = shift_ + 0.6 * (ceiling - shift_);
      is_current = factor(middle);
      (is_current ? shift_ : ceiling) = middle;
    }
    if (!is_current) factor(shift_);
  }

  const Pair<T>& pair_;
  Index count_;
  Mat<T> X_;  ///< The locked modes, then the best guesses at the next ones.
  Mat<T> MX_;
  Vec<T> values_;
  Vec<T> errors_;
  Index locked_ = 0;
  T shift_ = 0;
  Factors<T> factors_;
};

}  // namespace odestep::detail::modal
