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
#include <utility>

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
    const Mat<T> start = random_block<T>(width(count_), pencil_.size());
    Mat<T> W = preconditioner_.solve(rows_times(start, scaled_.M));
    for (int iteration = 0; iteration < iterations && extend_basis(std::move(W)); ++iteration) {
      if (const auto failure = rayleigh_ritz()) return failure;
      const Mat<T> R = open_residuals();
      if (converged_ >= count_) return {};
      // Only factors can tell that the pencil has no more modes.
      if (converged_ == X_.rows()) break;
      W = preconditioner_.solve(R);
      if (has_stalled() && is_rounding(dots_of_rows(R, W))) return {};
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

  /// False if these rows add nothing.
  bool extend_basis(Mat<T> W) {
    W = orthonormal_rows<T>(std::move(W), basis());
    const Index added = W.rows();
    if (added == 0) return false;
    basis_.middleRows(size_, added) = W;
    size_ += added;
    const auto extend = [&](Mat<T>& projection, const Sparse<T>& A) {
      const Mat<T> border = row_dots<T>(basis(), rows_times(W, A));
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
    const Mat<T> of_modes = orthonormal_rows<T>(weights, Mat<T>(0, size_));
    // Without their part in the last X, the weights give the change with no cancellation.
    Mat<T> changes = weights.bottomRows(weights.rows() - std::min(converged_, weights.rows()));
    changes.leftCols(spanning_).setZero();
    const Mat<T> of_changes = orthonormal_rows<T>(changes, of_modes);

    spanning_ = of_modes.rows();
    Mat<T> reduction(spanning_ + of_changes.rows(), size_);
    reduction.topRows(spanning_) = of_modes;
    reduction.bottomRows(of_changes.rows()) = of_changes;
    for (Mat<T>* projection : {&M_, &K_}) {
      *projection = row_dots<T>(combinations<T>(reduction, *projection), reduction);
    }
    // In panels, so that the basis needs no copy.
    constexpr Index panel = 512;
    X_.resize(weights.rows(), basis_.cols());
    for (Index first = 0; first < basis_.cols(); first += panel) {
      const Index columns = std::min(panel, basis_.cols() - first);
      const Rows<T> old = basis_.block(0, first, size_, columns);
      X_.middleCols(first, columns) = combinations<T>(weights, old);
      basis_.block(0, first, reduction.rows(), columns) = combinations<T>(reduction, old);
    }
    size_ = reduction.rows();
    return {};
  }

  /// K x - omega^2 M x, from the first mode on that has not converged. One has if that is 1e-11 of
  /// its inertia force, or near the rounding of K x.
  Mat<T> open_residuals() {
    const Mat<T> MX = rows_times(X_, scaled_.M);
    Mat<T> R = rows_times(X_, scaled_.K);
    const Vec<T> values = dots_of_rows(X_, R).cwiseQuotient(dots_of_rows(X_, MX));
    for (Index j = 0; j < R.cols(); ++j) R.col(j) -= values.cwiseProduct(MX.col(j));
    const Vec<T> inertia = dots_of_rows(MX, MX).cwiseSqrt().cwiseProduct(values.cwiseAbs());
    squares_ = dots_of_rows(X_, X_);
    errors_ = dots_of_rows(R, R).cwiseQuotient(squares_).cwiseSqrt();
    for (converged_ = 0; converged_ < X_.rows(); ++converged_) {
      const Index j = converged_;
      // Rounding excuses a residual only where it is small beside the block's frequencies.
      const bool is_resolved = energy_noise(squares_[j]) < 1e-6 * values[X_.rows() - 1];
      const T noise = is_resolved ? 100 * rounding : 0;
      if (!(errors_[j] <= 1e-11 * inertia[j] / std::sqrt(squares_[j]) + noise)) break;
    }
    return R.bottomRows(R.rows() - converged_);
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
  Vec<T> squares_;  ///< Of the lengths of X's rows.
  Vec<T> errors_;   ///< The lengths of their residuals, as a share of their own.
  Index converged_ = 0;
  T least_error_ = 1;
  int idle_iterations_ = 0;
};

}  // namespace odestep::detail::modal
