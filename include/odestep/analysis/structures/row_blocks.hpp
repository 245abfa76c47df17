// Blocks of long vectors, for the iterative solvers. The vectors are the rows of a matrix, so that
// one pass over a sparse matrix serves them all from adjacent memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "dense_modes.hpp"

namespace odestep::detail::modal {

/// Some rows of a matrix, without a copy.
template <class T>
using Rows = Eigen::Ref<const Mat<T>>;

/// The same every time, with entries from -1/2 to 1/2.
template <class T>
Mat<T> random_block(Index rows, Index columns) {
  std::minstd_rand random;
  Mat<T> X(rows, columns);
  for (Index k = 0; k < X.size(); ++k) X(k) = T(random()) / std::minstd_rand::max() - 0.5;
  return X;
}

/// `Size` entries of column j of X A, from row `first` on, summed in registers.
template <int Size, class T>
void column_product(const Mat<T>& X, const Sparse<T>& A, Index j, Index first, T* result) {
  Vec<T, Size> total = Vec<T, Size>::Zero();
  for (typename Sparse<T>::InnerIterator entry(A, j); entry; ++entry) {
    total += entry.value() * Vec<T, Size>::Map(&X(first, entry.row()));
  }
  Vec<T, Size>::Map(result + first) = total;
}

/// Column j of X A.
template <class T>
void column_product(const Mat<T>& X, const Sparse<T>& A, Index j, T* result) {
  Index first = 0;
  for (; first + 8 <= X.rows(); first += 8) column_product<8>(X, A, j, first, result);
  for (; first + 2 <= X.rows(); first += 2) column_product<2>(X, A, j, first, result);
  if (first < X.rows()) column_product<1>(X, A, j, first, result);
}

/// Y = X A. Large blocks are results in arguments, and are reused, since fresh memory takes longer
/// to get than to fill.
template <class T>
void multiply(const Mat<T>& X, const Sparse<T>& A, Mat<T>& Y) {
  Y.resize(X.rows(), A.cols());
  for (Index j = 0; j < A.cols(); ++j) column_product(X, A, j, Y.col(j).data());
}

/// Calls visit(first, count) for runs of columns, whose temporaries stay in the cache.
void for_each_panel(Index columns, const auto& visit) {
  constexpr Index panel = 512;
  for (Index first = 0; first < columns; first += panel)
    visit(first, std::min(panel, columns - first));
}

/// C X: a combination of X's rows for each row of C.
template <class T>
Mat<T> combinations(const Mat<T>& C, const Rows<T>& X) {
  return C * X;
}

/// X Y^T.
template <class T>
Mat<T> row_dots(const Rows<T>& X, const Rows<T>& Y) {
  return X * Y.transpose();
}

/// Makes W's rows orthonormal to V's, which are so already, and to each other, by the eigenvectors
/// of W W^T (Stathopoulos and Wu, SIAM J. Sci. Comput. 23, 2002). Rows that rounding hides are
/// dropped. A pass that cancels much is repeated.
template <class T>
void orthonormalise(Mat<T>& W, const Rows<T>& V) {
  for (int pass = 0; pass < 4 && W.rows() > 0; ++pass) {
    const Mat<T> overlap = row_dots<T>(W, V);
    for_each_panel(W.cols(), [&](Index first, Index count) {
      W.middleCols(first, count) -= combinations<T>(overlap, V.middleCols(first, count));
    });
    Mat<T> gram = row_dots<T>(W, W);
    Vec<T> scale = gram.diagonal();
    T least_share = 1;  // of a row's square that is left
    for (Index i = 0; i < W.rows(); ++i) {
      const T share = scale[i] / (scale[i] + overlap.row(i).squaredNorm());
      scale[i] = share > 1e-26 ? 1 / std::sqrt(scale[i]) : 0;
      if (scale[i] > 0) least_share = std::min(least_share, share);
    }
    gram.array() *= (scale * scale.transpose()).array();
    const Mat<T> axes = symmetric_eigenvectors(gram);
    const Mat<T> images = axes.size() > 0 ? Mat<T>(gram * axes) : axes;
    Mat<T> C(axes.cols(), W.rows());
    Index kept = 0;
    T least_square = 1;
    for (Index j = 0; j < axes.cols(); ++j) {
      const T square = axes.col(j).dot(images.col(j));
      if (!(square > 1e-13)) continue;
      least_square = std::min(least_square, square);
      C.row(kept++) = axes.col(j).cwiseProduct(scale) / std::sqrt(square);
    }
    C = Mat<T>(C.topRows(kept));
    for_each_panel(W.cols(), [&](Index first, Index count) {
      W.block(0, first, kept, count) = combinations<T>(C, W.middleCols(first, count));
    });
    if (kept < W.rows()) W = Mat<T>(W.topRows(kept));
    if (least_share * least_square > 1e-4) break;
  }
}

/// factor S A S, where S is the diagonal matrix of `scale`.
template <class T>
Sparse<T> scaled(Sparse<T> A, const Vec<T>& scale, T factor = 1) {
  for (Index j = 0; j < A.cols(); ++j) {
    for (typename Sparse<T>::InnerIterator entry(A, j); entry; ++entry) {
      entry.valueRef() *= factor * (scale[entry.row()] * scale[j]);
    }
  }
  return A;
}

/// A + offset I.
template <class T>
Sparse<T> shifted(const Sparse<T>& A, T offset) {
  Sparse<T> identity(A.rows(), A.cols());
  identity.setIdentity();
  return sum<T>(1, A, offset, identity);
}

}  // namespace odestep::detail::modal
