// The equations that a singular mass matrix leaves without a derivative.
//
// Each is a sum of rows, g = 0, and takes the place of the last of them in a matrix B whose other
// rows are M's. For M y' = f its row of B is dg/dy. For M q'' = F it is dg/dv if that is not zero,
// as for a dashpot without mass, and otherwise dg/dq: the equation is then static. A change that B
// gives for zeros in M's rows solves these equations and leaves M y alone.
#pragma once

#include <vector>

#include "../core/status.hpp"
#include "../linalg/direct_solver.hpp"
#include "../linalg/sparse.hpp"

namespace odestep::detail {

/// In a larger matrix only rows of zeros are found.
inline constexpr int most_rows_to_combine = 1000;

/// The rows of a square matrix that are combinations of those before them. Row i of the result is
/// empty, or has the weights with which row i and earlier ones sum to zero.
template <class T>
SparseMatrix<T> dependent_rows(const SparseMatrix<T>& matrix) {
  const int n = matrix.pattern.rows();
  SparseMatrix<T> sums{{}, {}, n};
  const auto add = [&](int row, T weight) {
    sums.pattern.columns.push_back(row);
    sums.values.push_back(weight);
  };
  struct Reduced {
    std::vector<T> entries;  // the row's, then the weights that made it
    int pivot;
  };
  std::vector<Reduced> independent;
  const bool combine = n <= most_rows_to_combine && matrix.pattern.reach() > 0;
  for (int i = 0; i < n; ++i) {
    const auto begin = matrix.values.begin() + matrix.pattern.starts[i];
    const auto end = matrix.values.begin() + matrix.pattern.starts[i + 1];
    if (std::all_of(begin, end, [](T value) { return value == 0; })) {
      add(i, 1);
    } else if (combine) {
      std::vector<T> row(2 * matrix.rows());
      for (int j = 0; j < n; ++j) row[j] = matrix(i, j);
      row[n + i] = 1;
      for (const Reduced& earlier : independent) {
        const T multiplier = row[earlier.pivot] / earlier.entries[earlier.pivot];
        for (int j = 0; multiplier != 0 && j < 2 * n; ++j) {
          const T left = row[j] - multiplier * earlier.entries[j];
          row[j] = abs(left) > 1024 * epsilon<T> * abs(row[j]) ? left : 0;
        }
      }
      const auto pivot =
          std::max_element(row.begin(), row.begin() + n, [](T a, T b) { return abs(a) < abs(b); });
      if (*pivot != 0) {
        independent.push_back({row, static_cast<int>(pivot - row.begin())});
      } else {
        for (int j = 0; j <= i; ++j) {
          if (row[n + j] != 0) add(j, row[n + j]);
        }
      }
    }
    sums.pattern.end_row();
  }
  return sums;
}

inline constexpr Failure index_too_high{
    Status::singular,
    "the mass matrix is singular, and the equations without mass do not fix the unknowns without "
    "mass (the index is above 1)"};

template <class T, bool Mechanical>
class AlgebraicEquations {
 public:
  void find(const SparseMatrix<T>& mass) {
    sums_ = dependent_rows(mass);
    is_static_.assign(mass.rows(), 0);
    held_ = {};
  }

  bool exist() const { return !sums_.values.empty(); }

  /// Calls visit(i) for each unknown of a symmetric M that can move without mass.
  void for_each_massless(const auto& visit) const {
    for (const int i : sums_.pattern.columns) visit(i);
  }

  /// The Jacobian is not read unless there are such equations.
  Failure factor(const SparseMatrix<T>& mass, const auto& jacobian) {
    for (int i = 0; Mechanical && i < mass.rows(); ++i) {
      if (is_algebraic(i)) is_static_[i] = static_cast<char>(has_no_damping(jacobian, i));
    }
    auto matrix = SparseMatrix<T>::of(mass.rows(), mass.rows(), [&](const auto& add) {
      for_each_entry(mass, [&](int i, int j, T value) {
        if (!is_algebraic(i)) add(i, j, value);
      });
      for (int i = 0; i < mass.rows(); ++i) {
        const int block = Mechanical && is_static_[i] == 0 ? 1 : 0;
        for_each_slope(jacobian, block, i, [&](Index j, T value) { add(i, j, value); });
      }
    });
    if (matrix == held_) return failure_;
    if (matrix.pattern != held_.pattern) solver_.reset();
    held_ = std::move(matrix);
    const Factored factored = solver_.factor(held_.pattern, held_.values.data());
    failure_ = factored == Factored::ok ? Failure{} : index_too_high;
    return failure_;
  }

  // The rest take pointers to n values each: g for the right side, gt for its derivative in time.

  /// Newton's correction of y, or of q.
  void correct(const T* g, T* change) {
    solve(change, [&](int i) { return !Mechanical || is_static_[i] != 0 ? -sum(i, g) : T(0); });
  }

  /// That of v, which also keeps a static equation true as time goes on.
  void correct_velocity(const auto& jacobian, const T* g, const T* gt, const T* v, T* change) {
    solve(change,
          [&](int i) { return is_static_[i] != 0 ? -drift(jacobian, i, gt, v) : -sum(i, g); });
  }

  /// Replaces g by y', or by q''. A static equation's load is taken as straight in time.
  void divide(const auto& jacobian, const T* gt, const T* v, T* g) {
    for (int i = 0; i < sums_.rows(); ++i) {
      if (is_algebraic(i)) g[i] = is_static_[i] != 0 ? 0 : -drift(jacobian, i, gt, v);
    }
    solver_.solve(g);
  }

 private:
  bool is_algebraic(int i) const { return sums_.pattern.starts[i + 1] > sums_.pattern.starts[i]; }
  T sum(int i, const T* rows) const { return sums_.row_times(i, rows); }

  void for_each_slope(const auto& jacobian, int block, int i, const auto& visit) const {
    for (int k = sums_.pattern.starts[i]; k < sums_.pattern.starts[i + 1]; ++k) {
      jacobian.for_each_in_row(block, sums_.pattern.columns[k], [&](Index j, T slope) {
        if (slope != 0) visit(j, sums_.values[k] * slope);
      });
    }
  }

  /// The rows' damping may cancel in their sum, as where it is proportional to the mass.
  bool has_no_damping(const auto& jacobian, int i) const {
    T along = 0;
    T size = 0;
    for_each_slope(jacobian, 1, i, [&](Index j, T value) {
      along += value * sums_(i, j);
      size += abs(value * sums_(i, j));
    });
    return abs(along) <= sqrt(epsilon<T>) * size;
  }

  /// How fast equation i changes with t and, in a mechanical model, with q.
  T drift(const auto& jacobian, int i, const T* gt, const T* v) const {
    T rate = sum(i, gt);
    if constexpr (Mechanical) {
      for_each_slope(jacobian, 0, i, [&](Index j, T value) { rate += value * v[j]; });
    }
    return rate;
  }

  void solve(T* x, const auto& algebraic_value) {
    for (int i = 0; i < sums_.rows(); ++i) x[i] = is_algebraic(i) ? algebraic_value(i) : 0;
    solver_.solve(x);
  }

  SparseMatrix<T> sums_;
  std::vector<char> is_static_;
  SparseMatrix<T> held_;  // B
  DirectSolver<T> solver_;
  Failure failure_;
};

}  // namespace odestep::detail
