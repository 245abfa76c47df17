// The lowest modes of a large sparse pencil, by subspace iteration.
//
// A block of random vectors is multiplied again and again by (K - s M)^-1 M, which favours the
// modes nearest the shift s, and the pencil is solved within the block's span. A block finds every
// copy of a repeated frequency, which a single Lanczos sequence does not. Converged modes are
// locked. Where frequencies crowd together, s moves up to the lowest mode still sought, but never
// past it: the negative pivots of K - s M count the modes below s.
#pragma once

#include <algorithm>

#include "row_blocks.hpp"

namespace odestep::detail::modal {

template <class T>
class SubspaceIteration {
 public:
  static Index width(Index count) { return 2 * count + 8; }

  SubspaceIteration(const Pencil<T>& pencil, Index count)
      : pencil_(pencil),
        count_(count),
        X_(random_block<T>(pencil.size(), width(count))),
        errors_(Vec<T>::Ones(count)) {
    MX_ = pencil_.M * X_;
  }

  Failure run() {
    factors_.analyzePattern(sum<T>(1, pencil_.K, 1, pencil_.M));
    for (shift_ = -1e-9 * pencil_.typical; !factor(shift_); shift_ *= 100) {
      if (shift_ < -pencil_.typical) return Pencil<T>::mechanism;
    }
    for (int iteration = 0; iteration < 300; ++iteration) {
      Mat<T> Y = factors_.solve(Mat<T>(MX_.rightCols(X_.cols() - locked_)));
      if (iteration > 0) lock_converged(Y);
      if (found_all()) return {};
      if (const auto failure = rayleigh_ritz(orthonormalised(Y))) return failure;
      if (found_all()) return {};
      if (iteration > 1) raise_shift();
    }
    return {Status::not_converged, "the lowest modes did not converge"};
  }

  /// Fewer than were asked for, if the pencil has no more. They are not quite in order.
  ModalBasis<T> modes() const {
    const Index n = std::min(count_, locked_);
    ModalBasis<T> found{X_.leftCols(n), Vec<T>::Ones(n), Vec<T>(n), n};
    const Mat<T> KX = pencil_.K * found.shapes;
    for (Index j = 0; j < n; ++j) found.stiffness[j] = found.shapes.col(j).dot(KX.col(j));
    return found;
  }

 private:
  bool found_all() const { return locked_ >= std::min(count_, X_.cols()); }

  /// Whether all modes below this shift are locked.
  bool factor(T shift) {
    factors_.factorize(sum<T>(1, pencil_.K, -shift, pencil_.M));
    return factors_.info() == Eigen::Success && (factors_.vectorD().array() < 0).count() <= locked_;
  }

  /// A mode has converged once its image, a column of Y, stays in the block's span, or has stopped
  /// nearing it at a distance that the rounding in K explains. Its column is then removed.
  void lock_converged(Mat<T>& Y) {
    const Vec<T> diagonal = pencil_.K.diagonal();
    const Index first = locked_;
    for (Index j = first; j < std::min(count_, X_.cols()); ++j) {
      const Vec<T> y = Y.col(j - first);
      const Vec<T> outside = y - times(X_, dots(MX_, X_.cols(), y));
      const T error = std::sqrt(std::abs(outside.dot(Vec<T>(pencil_.M * outside)))) *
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
      Vec<T> y = Vec<T>(Y.col(j)).stableNormalized();
      T length = 1;
      for (int pass = 0; pass < 3 && (pass == 0 || length < 0.5); ++pass) {
        y -= times(X_, dots(MX_, locked_, y));
        y -= times(Q, dots(Q, kept, y));
        length = y.norm();
        if (length > 0) y /= length;
      }
      if (length >= 0.5) Q.col(kept++) = y;
    }
    return Q.leftCols(kept);
  }

  /// The block narrows if the pencil has fewer modes than it has columns.
  Failure rayleigh_ritz(const Mat<T>& Q) {
    ModalBasis<T> ritz;
    if (Q.cols() > 0) {
      const Mat<T> M = dots<T>(Q, pencil_.M * Q);
      const Mat<T> K = dots<T>(Q, pencil_.K * Q);
      if (const auto failure = diagonalise_projection(pencil_, M, K, ritz)) return failure;
    }
    X_.conservativeResize(Eigen::NoChange, locked_ + ritz.modes);
    X_.rightCols(ritz.modes) = Mat<T>(Q * Mat<T>(ritz.shapes.leftCols(ritz.modes)));
    MX_ = pencil_.M * X_;
    values_.conservativeResize(X_.cols());
    values_.tail(ritz.modes) = ritz.stiffness.head(ritz.modes);
    return {};
  }

  /// The next mode's error falls by (its value - s) / (the highest value - s) in each iteration.
  void raise_shift() {
    const T spread = values_[X_.cols() - 1] - values_[locked_];
    T ceiling = values_[locked_];
    const T resolution = 1e-13 * std::max(ceiling, pencil_.typical);
    bool is_factored = true;
    for (int trial = 0; trial < 4 && ceiling - shift_ > spread + resolution; ++trial) {
      const T middle = shift_ + 0.6 * (ceiling - shift_);
      is_factored = factor(middle);
      T& bound = is_factored ? shift_ : ceiling;
      bound = middle;
    }
    if (!is_factored) factor(shift_);
  }

  const Pencil<T>& pencil_;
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
