// The constant matrix M of M y' = g(t, y). For a mechanical model it acts on v alone.
#pragma once

#include "../linalg/mass_solver.hpp"
#include "../model/state_layout.hpp"
#include "algebraic_equations.hpp"

namespace odestep::detail {

template <class State, bool Mechanical>
class MassOperator {
  using T = ScalarOf<State>;

 public:
  explicit MassOperator(Index size) : layout_(size), product_(unset_vector<State>(size)) {}

  /// After `matrix` has changed. A mechanical model's has been through a Cholesky factorisation,
  /// and if that has failed it may still be semidefinite.
  Failure examine(bool is_definite, const auto& jacobian) {
    if (!matrix.is_finite()) return mass_not_finite;
    if (Mechanical && !is_definite && !matrix.is_symmetric()) return mass_not_symmetric;
    algebraic = {};
    if (Mechanical && is_definite) return {};
    algebraic.find(matrix);
    if (!Mechanical) return is_singular() ? Failure{} : algebraic.factor(matrix, jacobian);
    for (Index i = 0; i < matrix.rows(); ++i) {
      if (matrix(i, i) < 0) return mass_not_definite;
    }
    return is_singular() ? Failure{} : mass_not_definite;
  }

  /// Whether some equations have no mass.
  bool is_singular() const { return algebraic.exist(); }

  /// As it is until `matrix` is set.
  bool is_identity() const { return matrix.rows() == 0; }

  /// M x, until the next call.
  const State& times(const State& x) {
    if (is_identity()) return x;
    const Index n = layout_.positions();
    for (Index i = 0; i < n; ++i) product_[i] = x[i];
    for (Index i = 0; i < layout_.rows(); ++i) product_[n + i] = matrix.row_times(i, &x[n]);
    return product_;
  }

  /// The same for v alone.
  const T* times_rows(const T* v) {
    if (is_identity()) return v;
    for (Index i = 0; i < layout_.rows(); ++i) product_[i] = matrix.row_times(i, v);
    return product_.data();
  }

  /// The size of the diagonal entry for component i of the state.
  T diagonal(Index i) const {
    const Index row = i - layout_.positions();
    return row < 0 || is_identity() ? 1 : abs(matrix(row, row));
  }

  SparseMatrix<T> matrix;
  AlgebraicEquations<T, Mechanical> algebraic;

 private:
  StateLayout<State, Mechanical> layout_;
  State product_;
};

/// For a model that has no such matrix.
template <class State>
struct IdentityMass {
  using T = ScalarOf<State>;

  explicit IdentityMass(Index) {}
  static constexpr bool is_singular() { return false; }
  static constexpr bool is_identity() { return true; }
  static const State& times(const State& x) { return x; }
  static const T* times_rows(const T* v) { return v; }
  static T diagonal(Index) { return 1; }
};

}  // namespace odestep::detail
