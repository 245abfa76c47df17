// The lowest modes of a pencil that is too dear to factor, by the locally optimal block
// preconditioned conjugate gradient method (Knyazev, SIAM J. Sci. Comput. 23, 2001).
//
// Each iteration solves the pencil within the span of three blocks: the modes so far X, their last
// changes P, and their preconditioned residuals W. A random block finds every copy of a repeated
// frequency. The basis is orthonormal in the plain sense, after K + M has been scaled to a unit
// diagonal, so it stays well conditioned as the blocks converge, and either matrix may be singular.
#pragma once

#include <algorithm>
#include <cmath>

#include "multigrid.hpp"

namespace odestep::detail::modal {

template <class T>
class Lobpcg {
 public:
  /// The extra vectors keep the last mode's convergence from depending on the gap to the next.
  static Index width(Index count) { return count + count / 4 + 4; }

  Lobpcg(const Pencil<T>& pencil, Index count)
      : pencil_(pencil),
        count_(count),
        scale_(unit_scale(pencil)),
        scaled_{scaled(pencil.M, scale_, pencil.typical), scaled(pencil.K, scale_)},
        // The shifts make it definite for a free structure, whose K may fall short by the
        // tolerance.
        preconditioner_(shifted<T>(sum<T>(1, scaled_.K, 1e-7, scaled_.M), 2 * default_tolerance),
                        scale_.cwiseInverse()),
        basis_(3 * width(count), pencil.size()) {}

  Failure run(int iterations) {
    multiply(random_block<T>(width(count_), pencil_.size()), scaled_.M, R_);
    preconditioner_.solve(R_, W_);
    for (int iteration = 0; iteration < iterations && extend_basis(); ++iteration) {
      if (const auto failure = rayleigh_ritz()) return failure;
      find_residuals();
      if (converged_ >= count_) return {};
      // Only factors can tell that the pencil has no more modes.
      if (converged_ == X_.rows()) break;
      preconditioner_.solve(R_, W_);
      if (has_stalled() && is_rounding(dots_of_rows(R_, W_))) return {};
    }
    return {Status::not_converged, "the lowest modes did not converge"};
  }

  ModalBasis<T> modes() const {
    ModalBasis<T> found{X_.topRows(count_).transpose(), Vec<T>::Ones(count_), Vec<T>(count_),
                        count_};
    for (Index j = 0; j < count_; ++j) {
      const Vec<T> x = std::sqrt(pencil_.typical) * found.shapes.col(j).cwiseProduct(scale_);
      const T mass = x.dot(Vec<T>(pencil_.M * x));
      found.stiffness[j] = x.dot(Vec<T>(pencil_.K * x)) / mass;
      found.shapes.col(j) = x / std::sqrt(mass);
    }
    return found;
  }

 private:
  static Vec<T> unit_scale(const Pencil<T>& pencil) {
    const Vec<T> diagonal = sum<T>(1, pencil.K, pencil.typical, pencil.M).diagonal();
    return diagonal.cwiseSqrt().cwiseInverse();
  }

  Rows<T> basis() const { return basis_.topRows(size_); }

  /// False if W adds nothing.
  bool extend_basis() {
    orthonormalise<T>(W_, basis());
    const Index added = W_.rows();
    if (added == 0) return false;
    basis_.middleRows(size_, added) = W_;
    size_ += added;
    const auto extend = [&](Mat<T>& projection, const Sparse<T>& A) {
      Mat<T>& image = R_;  // which has served, and has the size
      multiply(W_, A, image);
      const Mat<T> border = row_dots<T>(basis(), image);
      projection.conservativeResize(size_, size_);
      projection.rightCols(added) = border;
      projection.bottomRows(added) = border.transpose();
    };
    extend(M_, scaled_.M);
    extend(K_, scaled_.K);
    return true;
  }

  /// Finds X, and reduces the basis to the span of X and then P.
  Failure rayleigh_ritz() {
    ModalBasis<T> ritz;
    if (const auto failure = diagonalise_projection(scaled_, M_, K_, ritz)) return failure;
    const Mat<T> weights = ritz.shapes.leftCols(std::min(width(count_), ritz.modes)).transpose();
    Mat<T> of_modes = weights;
    orthonormalise<T>(of_modes, Mat<T>(0, size_));
    // Without their part in the last X, the weights give the change with no cancellation.
    Mat<T> changes = weights.bottomRows(weights.rows() - std::min(converged_, weights.rows()));
    changes.leftCols(spanning_).setZero();
    orthonormalise<T>(changes, of_modes);

    spanning_ = of_modes.rows();
    Mat<T> reduction(spanning_ + changes.rows(), size_);
    reduction.topRows(spanning_) = of_modes;
    reduction.bottomRows(changes.rows()) = changes;
    for (Mat<T>* projection : {&M_, &K_}) {
      *projection = row_dots<T>(combinations<T>(reduction, *projection), reduction);
    }
    X_.resize(weights.rows(), basis_.cols());
    for_each_panel(basis_.cols(), [&](Index first, Index count) {
      const Rows<T> old = basis_.block(0, first, size_, count);
      X_.middleCols(first, count) = combinations<T>(weights, old);
      basis_.block(0, first, reduction.rows(), count) = combinations<T>(reduction, old);
    });
    size_ = reduction.rows();
    return {};
  }

  /// K x - omega^2 M x, from the first mode on that has not converged. One has if that is 1e-11 of
  /// its inertia force, or near the rounding of K x.
  void find_residuals() {
    multiply(X_, scaled_.M, MX_);
    multiply(X_, scaled_.K, forces_);
    const Vec<T> values = dots_of_rows(X_, forces_).cwiseQuotient(dots_of_rows(X_, MX_));
    for (Index j = 0; j < X_.cols(); ++j) forces_.col(j) -= values.cwiseProduct(MX_.col(j));
    const Vec<T> inertia = dots_of_rows(MX_, MX_).cwiseSqrt().cwiseProduct(values.cwiseAbs());
    squares_ = dots_of_rows(X_, X_);
    errors_ = dots_of_rows(forces_, forces_).cwiseQuotient(squares_).cwiseSqrt();
    for (converged_ = 0; converged_ < X_.rows(); ++converged_) {
      const Index j = converged_;
      // Rounding excuses a residual only where it is small beside the block's frequencies.
      const bool is_resolved = energy_noise(squares_[j]) < 1e-6 * values[X_.rows() - 1];
      const T noise = is_resolved ? 100 * rounding : 0;
      if (!(errors_[j] <= 1e-11 * inertia[j] / std::sqrt(squares_[j]) + noise)) break;
    }
    R_ = forces_.bottomRows(X_.rows() - converged_);
  }

  /// Whether the largest error has not halved for several iterations.
  bool has_stalled() {
    if (X_.rows() < count_) return false;
    const T error = errors_.segment(converged_, count_ - converged_).maxCoeff();
    ++idle_iterations_;
    if (error < 0.5 * least_error_) {
      least_error_ = error;
      idle_iterations_ = 0;
    }
    return idle_iterations_ >= 8;
  }

  /// Beside a very stiff link, or with many rigid-body modes, the preconditioner magnifies rounding
  /// until it hides the rest of a residual r. That is harmless if r^T K^-1 r, the error in omega^2,
  /// is far below the resolution.
  bool is_rounding(const Vec<T>& energies) const {
    for (Index j = converged_; j < count_; ++j) {
      const bool is_negligible = energies[j - converged_] <= 1e-4 * energy_noise(squares_[j]);
      if (!(is_negligible && errors_[j] <= 1e-10)) return false;
    }
    return true;
  }

  /// The diagonal of X Y^T.
  static Vec<T> dots_of_rows(const Mat<T>& X, const Mat<T>& Y) {
    Vec<T> sums = Vec<T>::Zero(X.rows());
    for (Index j = 0; j < X.cols(); ++j) sums += X.col(j).cwiseProduct(Y.col(j));
    return sums;
  }

  const Pencil<T>& pencil_;
  Index count_;
  Vec<T> scale_;
  Pencil<T> scaled_;
  Multigrid<T> preconditioner_;
  Mat<T> basis_;
  Index size_ = 0;      ///< The rows of the basis that are in use.
  Index spanning_ = 0;  ///< Its first rows, which span X.
  Mat<T> M_;            ///< The pencil's projection on the basis.
  Mat<T> K_;
  Mat<T> X_;
  Mat<T> MX_;
  Mat<T> forces_;  ///< The residuals of all of X.
  Mat<T> R_;       ///< Those of the modes that have not converged.
  Mat<T> W_;
  Vec<T> squares_;  ///< Of the lengths of X's rows.
  Vec<T> errors_;   ///< The lengths of their residuals, as a share of their own.
  Index converged_ = 0;
  T least_error_ = 1;
  int idle_iterations_ = 0;
};

}  // namespace odestep::detail::modal
