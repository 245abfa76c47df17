// Sparse matrices, stored row by row. Eigen's are read through their iterators, so that nothing
// here needs its sparse module.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "../core/vector.hpp"

namespace odestep::detail {

int count(const auto& list) { return static_cast<int>(list.size()); }

/// Row i has the entries from starts[i] up to starts[i + 1], in rising order of their columns.
/// The longer functions are templates, so that only a program that needs them compiles them.
struct Pattern {
  std::vector<int> starts{0};
  std::vector<int> columns;

  /// `list(add)` calls add(row, column) for each entry, in any order and as often as it likes.
  static Pattern of(Index rows, const auto& list) {
    std::vector<int> ends(static_cast<std::size_t>(rows) + 1);
    list([&](Index i, Index) { ++ends[i + 1]; });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    Pattern pattern{{0}, std::vector<int>(ends.back())};
    list([&](Index i, Index j) { pattern.columns[ends[i]++] = static_cast<int>(j); });
    ends.pop_back();
    pattern.tidy(ends);
    return pattern;
  }

  /// All entries up to `reach` places from the diagonal.
  static Pattern band(auto size, int reach) {
    Pattern pattern;
    pattern.starts.reserve(size + 1);
    for (int i = 0; i < size; ++i) {
      for (int j = max(0, i - reach); j <= min(size - 1, i + reach); ++j) {
        pattern.columns.push_back(j);
      }
      pattern.end_row();
    }
    return pattern;
  }

  int rows() const { return count(starts) - 1; }
  int entries() const { return count(columns); }
  void end_row() { starts.push_back(entries()); }

  /// Calls visit(row, column, entry).
  void for_each(const auto& visit) const {
    for (int i = 0; i < rows(); ++i) {
      for (int k = starts[i]; k < starts[i + 1]; ++k) visit(i, columns[k], k);
    }
  }

  /// The entry at (i, j), or -1.
  int find(Index i, auto j) const {
    const auto end = columns.begin() + starts[i + 1];
    const auto found = std::lower_bound(columns.begin() + starts[i], end, j);
    return found != end && *found == j ? static_cast<int>(found - columns.begin()) : -1;
  }

  /// The furthest that an entry lies from the diagonal.
  int reach() const {
    int furthest = 0;
    for_each([&](int i, int j, int) { furthest = max(furthest, abs(i - j)); });
    return furthest;
  }

  bool operator==(const Pattern&) const = default;

 private:
  /// Sorts the rows that end at these places, and drops repeats.
  void tidy(const auto& ends) {
    int kept = 0;
    int begin = 0;
    for (const int end : ends) {
      std::sort(columns.begin() + begin, columns.begin() + end);
      for (; begin < end; ++begin) {
        if (kept == starts.back() || columns[kept - 1] != columns[begin]) {
          columns[kept++] = columns[begin];
        }
      }
      starts.push_back(kept);
    }
    columns.resize(kept);
  }
};

template <class T>
struct SparseMatrix {
  using Scalar = T;

  Pattern pattern;
  std::vector<T> values;
  Index width = 0;

  /// `list(add)` calls add(row, column, value). Values at the same place are summed.
  static SparseMatrix of(Index height, Index columns, const auto& list) {
    SparseMatrix matrix{Pattern::of(height,
                                    [&](const auto& add) {
                                      list([&](Index i, Index j, const auto&) { add(i, j); });
                                    }),
                        {},
                        columns};
    matrix.values.resize(matrix.pattern.columns.size());
    list([&](Index i, Index j, const auto& value) {
      matrix.values[matrix.pattern.find(i, j)] += static_cast<T>(value);
    });
    return matrix;
  }

  Index rows() const { return pattern.rows(); }
  Index cols() const { return width; }

  T operator()(Index i, Index j) const {
    const int entry = pattern.find(i, j);
    return entry < 0 ? T(0) : values[entry];
  }

  /// Row i times the vector x.
  template <class S>
  ODESTEP_HOST_INLINE S row_times(Index i, const S* x) const {
    S sum(0);
    for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
      sum += as<S>(values[k]) * x[pattern.columns[k]];
    }
    return sum;
  }

  bool is_finite() const {
    return std::all_of(values.begin(), values.end(), [](const T& x) { return isfinite(x); });
  }

  /// To half the working precision, measured against the diagonal.
  bool is_symmetric() const {
    bool symmetric = true;
    pattern.for_each([&](int i, int j, int k) {
      const T gap = values[k] - (*this)(j, i);
      if (gap != 0 && gap * gap > epsilon<T> * abs((*this)(i, i) * (*this)(j, j)))
        symmetric = false;
    });
    return symmetric;
  }

  bool operator==(const SparseMatrix&) const = default;
};

template <class X>
concept OwnSparse = requires(const X& x) {
  x.pattern.starts;
};

template <class X>
concept EigenSparse = !EigenDense<X> && requires(const X& x) {
  x.derived().pruned();
};

template <class X>
concept EigenDiagonal = !EigenDense<X> && !EigenSparse<X> && requires(const X& x) {
  x.diagonal();
  x.toDenseMatrix();
  typename X::DiagonalVectorType;
};

template <class X>
concept AnyMatrix = EigenDense<X> || EigenSparse<X> || EigenDiagonal<X> || OwnSparse<X>;

/// Calls visit(row, column, value) for the stored entries of a sparse matrix, and for those of any
/// other that are not zero.
template <AnyMatrix Matrix, class Visit>
void for_each_entry(const Matrix& matrix, const Visit& visit) {
  if constexpr (OwnSparse<Matrix>) {
    matrix.pattern.for_each([&](int i, int j, int k) { visit(i, j, matrix.values[k]); });
  } else if constexpr (EigenDiagonal<Matrix>) {
    for (Index i = 0; i < matrix.rows(); ++i) visit(i, i, matrix.diagonal().coeff(i));
  } else if constexpr (EigenSparse<Matrix>) {
    const typename Matrix::PlainObject& plain = matrix;
    for (Index outer = 0; outer < plain.outerSize(); ++outer) {
      for (typename Matrix::PlainObject::InnerIterator entry(plain, outer); entry; ++entry) {
        visit(entry.row(), entry.col(), entry.value());
      }
    }
  } else {
    const auto& plain = matrix.eval();
    for (Index j = 0; j < plain.cols(); ++j) {
      for (Index i = 0; i < plain.rows(); ++i) {
        if (plain(i, j) != ScalarOf<Matrix>(0)) visit(i, j, plain(i, j));
      }
    }
  }
}

template <class T, AnyMatrix Matrix>
SparseMatrix<T> to_sparse(const Matrix& matrix) {
  return SparseMatrix<T>::of(matrix.rows(), matrix.cols(),
                             [&](const auto& add) { for_each_entry(matrix, add); });
}

/// Makes `held` a copy of the matrix. Returns whether that changed it, and allocates only if so.
template <class T, AnyMatrix Matrix>
bool refresh(SparseMatrix<T>& held, const Matrix& matrix) {
  if constexpr (std::is_same_v<Matrix, SparseMatrix<T>>) {
    if (held == matrix) return false;
    held = matrix;
  } else {
    bool same = held.rows() == matrix.rows() && held.cols() == matrix.cols();
    int entries = 0;
    for_each_entry(matrix, [&](Index i, Index j, const auto& value) {
      same = same && held(i, j) == static_cast<T>(value);
      ++entries;
    });
    if (same && entries == held.pattern.entries()) return false;
    held = to_sparse<T>(matrix);
  }
  return true;
}

}  // namespace odestep::detail
