// Eigen's selfadjointView and triangularView, dense or sparse, which say what a matrix that holds
// one triangle stands for.
#pragma once

#include "sparse.hpp"

namespace odestep::detail {

template <class X>
concept MatrixView = !EigenDense<X> && requires(const X& x) {
  X::Mode;
  x.rows();
};

template <class X>
concept MatrixOrView = AnyMatrix<X> || MatrixView<X>;

/// The matrix that a view stands for. Any other is passed on.
template <MatrixOrView X>
decltype(auto) in_full(const X& x) {
  if constexpr (AnyMatrix<X>) {
    return x;
  } else if constexpr (requires { x.toDenseMatrix(); }) {
    return to_sparse<ScalarOf<X>>(x.toDenseMatrix());
  } else {
    // What remains is the selfadjointView of a sparse matrix.
    const bool is_lower = (int{X::Mode} & int{Eigen::Lower}) != 0;
    return SparseMatrix<ScalarOf<X>>::of(x.rows(), x.cols(), [&](const auto& add) {
      for_each_entry(x.matrix(), [&](Index i, Index j, const auto& value) {
        if (is_lower ? i < j : i > j) return;
        add(i, j, value);
        if (i != j) add(j, i, value);
      });
    });
  }
}

/// Whether there are entries on one side of the diagonal, and none on the other.
template <class T>
bool holds_one_triangle(const SparseMatrix<T>& matrix) {
  bool has_lower = false;
  bool has_upper = false;
  matrix.pattern.for_each([&](int i, int j, int k) {
    if (matrix.values[k] == T(0)) return;
    has_lower = has_lower || i > j;
    has_upper = has_upper || i < j;
  });
  return has_lower != has_upper;
}

}  // namespace odestep::detail
