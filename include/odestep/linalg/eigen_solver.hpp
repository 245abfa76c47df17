// A solver with Eigen's interface, as the preconditioner of GMRES. An exact one then takes one
// iteration, and one that is not, such as Cholesky's on a matrix without symmetry, is still right.
#pragma once

#include <Eigen/SparseCore>
#include <memory>
#include <vector>

#include "../core/linear_solver.hpp"

namespace odestep {
namespace detail {

template <class Solver>
struct MatrixOfSolver {
  using Type = Eigen::SparseMatrix<double>;
};
template <class Solver>
requires requires { typename Solver::MatrixType; }
struct MatrixOfSolver<Solver> {
  using Type = typename Solver::MatrixType;
};

template <class Solver>
class EigenSolver final : public Preconditioner {
  using Matrix = typename MatrixOfSolver<Solver>::Type;
  using Scalar = typename Matrix::Scalar;
  using Rows = Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>>;

 public:
  std::shared_ptr<Preconditioner> another() const override {
    return std::make_shared<EigenSolver>();
  }
  bool needs_matrix() const override { return true; }

  bool set_up(const PreconditionerPoint& at) override {
    const auto size = static_cast<Index>(at.starts.size() - 1);
    const auto entries = static_cast<Index>(at.columns.size());
    matrix_ = Rows(size, size, entries, at.starts.data(), at.columns.data(), at.values.data())
                  .template cast<Scalar>();
    if (at.starts != starts_ || at.columns != columns_) solver_.analyzePattern(matrix_);
    starts_ = at.starts;
    columns_ = at.columns;
    solver_.factorize(matrix_);
    return solver_.info() == Eigen::Success;
  }

  void solve(Vec<double>& x) override {
    right_side_ = x.cast<Scalar>();
    solution_ = solver_.solve(right_side_);
    x = solution_.template cast<double>();
  }

 private:
  Matrix matrix_;  // some solvers keep a reference to it
  Solver solver_;
  std::vector<int> starts_;  // of the pattern that has been analysed
  std::vector<int> columns_;
  Vec<Scalar> right_side_;
  Vec<Scalar> solution_;
};

}  // namespace detail

/// Implicit steps solve with a `Solver` such as `Eigen::UmfPackLU<Eigen::SparseMatrix<double>>`. It
/// needs `analyzePattern`, `factorize`, `info` and `solve`.
template <class Solver>
LinearSolver sparse_solver() {
  return {true, std::make_shared<detail::EigenSolver<Solver>>()};
}

}  // namespace odestep
