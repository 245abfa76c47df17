// Crout's factorisation M = L D L^T of a symmetric (or Hermitian) positive definite matrix.
//
// Column by column, for i >= j:  s_i = M_ij - sum_{k<j} L_ik (D_k L_jk),  D_j = s_j,  L_ij = s_i /
// D_j. A positive definite matrix needs no pivoting, so nothing here branches on a value, and the
// same code serves packs.
#pragma once

#include "../simd/loops.hpp"

namespace odestep {

/// Crout's factorisation M = L D L^T of a positive definite matrix, without pivoting.
template <class T, int Size = Dynamic>
class Ldlt {
  using Real = detail::RealOf<T>;

 public:
  /// Reserves room, so that factoring a matrix of this size allocates nothing.
  ODESTEP_HOST_DEVICE explicit Ldlt(Index size = Size == Dynamic ? 0 : Size) { reserve(size); }

  /// Reads the lower triangle. Returns whether the matrix is square and positive definite to
  /// working precision (lane by lane, for packs). Where it is not, solutions are NaN.
  template <class Matrix>
  [[nodiscard]] ODESTEP_INLINE detail::MaskOf<T> factor(const Eigen::MatrixBase<Matrix>& matrix) {
    using namespace math;
    const auto& m = matrix.eval();
    if (m.rows() != size()) reserve(m.rows());
    if (m.rows() != size() || m.cols() != size()) {
      inverse_pivots_.fill(detail::not_a_number<Real>());
      return false;
    }
    detail::MaskOf<T> positive = true;
    each(0, size(), [&](Index j) ODESTEP_INLINE_LAMBDA {
      each(j, size(), [&](Index i) ODESTEP_INLINE_LAMBDA { factors_(i, j) = m(i, j); });
      subtract_earlier_columns(j);
      // A pivot within rounding of zero is as likely to be negative.
      const Real pivot = detail::real_part(factors_(j, j));
      positive = positive && pivot > 4 * detail::epsilon<T> * detail::real_part(T(m(j, j)));
      const Real inverse = Real(1) / pivot;
      inverse_pivots_[j] = inverse;
      each(j + 1, size(), [&](Index i) ODESTEP_INLINE_LAMBDA {
        factors_(j, i) = detail::conjugate(factors_(i, j));
        factors_(i, j) *= inverse;
      });
    });
    if (!detail::all_lanes(positive)) [[unlikely]] {
      each(0, size(), [&](Index j) ODESTEP_INLINE_LAMBDA {
        inverse_pivots_[j] = select(positive, inverse_pivots_[j], detail::not_a_number<Real>());
      });
    }
    return positive;
  }

  /// Replaces x by the solution of M z = x, or by NaN if its size is not M's.
  template <class Vector>
  ODESTEP_INLINE void solve_in_place(Eigen::MatrixBase<Vector>& x) const {
    if (x.size() != size()) {
      x.fill(detail::not_a_number<T>());
      return;
    }
    each(0, size(), [&](Index j) ODESTEP_INLINE_LAMBDA {
      const T solved = x[j];
      each(j + 1, size(), [&](Index i) ODESTEP_INLINE_LAMBDA { x[i] -= factors_(i, j) * solved; });
    });
    each(0, size(), [&](Index from_end) ODESTEP_INLINE_LAMBDA {
      const Index j = size() - 1 - from_end;
      const T solved = x[j] * inverse_pivots_[j];
      x[j] = solved;
      each(0, j, [&](Index i) ODESTEP_INLINE_LAMBDA { x[i] -= factors_(i, j) * solved; });
    });
  }

  /// The number of rows of M.
  ODESTEP_INLINE Index size() const { return inverse_pivots_.size(); }

  /// L, whose diagonal is 1.
  Mat<T, Size> lower() const { return factors_.template triangularView<Eigen::UnitLower>(); }

  /// The diagonal of D.
  Vec<Real, Size> pivots() const { return factors_.diagonal().real(); }

  /// @private
  const T& pivot(Index j) const { return factors_(j, j); }

 private:
  static ODESTEP_INLINE void each(Index begin, Index end, const auto& body) {
    detail::for_each_index<Size>(begin, end, body);
  }

  ODESTEP_HOST_DEVICE void reserve(Index size) {
    if constexpr (Size == Dynamic) {
      factors_.resize(size, size);
      inverse_pivots_.resize(size);
    }
    factors_.fill(T(0));
    inverse_pivots_.fill(detail::not_a_number<Real>());
  }

  ODESTEP_INLINE void subtract_earlier_columns(Index j) {
    Index row = j;
    if constexpr (1 < native_lanes<T> && !detail::is_short(Size)) {
      row = subtract_in_tiles<Pack<T, 4 * native_lanes<T>>>(row, j);
      row = subtract_in_tiles<Pack<T>>(row, j);
    }
    each(row, size(), [&](Index i) ODESTEP_INLINE_LAMBDA {
      T sum = factors_(i, j);
      each(0, j, [&](Index k) ODESTEP_INLINE_LAMBDA { sum -= factors_(i, k) * factors_(k, j); });
      factors_(i, j) = sum;
    });
  }

  /// A tile of column j stays in registers for its whole sum. Returns the first row left over.
  template <class Tile>
  ODESTEP_INLINE Index subtract_in_tiles(Index row, Index j) {
    for (; row + Tile::lanes <= size(); row += Tile::lanes) {
      Tile sum = Tile::load(&factors_(row, j));
      for (Index k = 0; k < j; ++k) sum -= Tile::load(&factors_(row, k)) * factors_(k, j);
      sum.store(&factors_(row, j));
    }
    return row;
  }

  Mat<T, Size> factors_;  // L below the diagonal; D L^T on and above it
  Vec<Real, Size> inverse_pivots_;
};

}  // namespace odestep
