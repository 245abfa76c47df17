// Turns forces into accelerations, a = M^-1 F, for a symmetric and positive definite M.
#pragma once

#include "../autodiff/differentiable.hpp"
#include "../core/status.hpp"
#include "ldlt.hpp"
#include "sparse_lu.hpp"

namespace odestep::detail {

ODESTEP_CONSTANT Failure mass_not_finite{
    Status::non_finite, "the mass matrix has an entry that is not finite or was not set"};
ODESTEP_CONSTANT Failure mass_not_symmetric{Status::not_positive_definite,
                                            "the mass matrix is not symmetric"};
ODESTEP_CONSTANT Failure mass_not_definite{Status::not_positive_definite,
                                           "the mass matrix is not positive definite"};
ODESTEP_CONSTANT Failure mass_of_wrong_size{Status::invalid_input,
                                            "the mass matrix's size does not match the state's"};
ODESTEP_CONSTANT Failure factors_too_large{
    Status::too_large, "the sparse matrix's factors would have over 134 million entries"};

template <class T, int Size>
class MassSolver {
 public:
  ODESTEP_HOST_DEVICE explicit MassSolver(Index n) : ldlt_(n) {
    if constexpr (Size == Dynamic) mass_.resize(n, n);
    mass_.fill(not_a_number<T>());
  }

  ODESTEP_INLINE Mat<T, Size>& mass() { return mass_; }

  ODESTEP_HOST_DEVICE Failure factor(const auto& constant) {
    if (constant.rows() != mass_.rows() || constant.cols() != mass_.cols())
      return mass_of_wrong_size;
    mass_ = constant.matrix().template cast<T>();
    return factor();
  }

  /// After a failure, solutions are NaN in the lanes that failed.
  ODESTEP_INLINE Failure factor() {
    symmetric_ = is_symmetric();
    if (all_lanes(ldlt_.factor(mass_) && symmetric_)) return {};
    if (!all_lanes(all_finite(mass_))) return mass_not_finite;
    return all_lanes(symmetric_) ? mass_not_definite : mass_not_symmetric;
  }

  ODESTEP_INLINE void solve_in_place(Vec<T, Size>& force) const {
    ldlt_.solve_in_place(force);
    if (!all_lanes(symmetric_)) force[0] = select(symmetric_, force[0], not_a_number<T>());
  }

  /// After `factor`: whether a pivot has lost a quarter of its digits.
  bool is_nearly_singular() const {
    for (Index j = 0; j < mass_.rows(); ++j) {
      const auto share = value_of(ldlt_.pivot(j)) / value_of(mass_(j, j));
      if (share * share < sqrt(FloatOf<T>(epsilon<T>))) return true;
    }
    return false;
  }

 private:
  // The factorisation reads one triangle, and would pass over a slip in the other.
  ODESTEP_INLINE MaskOf<T> is_symmetric() const {
    MaskOf<T> symmetric = true;
    for_each_index<Size>(1, mass_.rows(), [&](Index j) ODESTEP_INLINE_LAMBDA {
      for_each_index<Size>(0, j, [&](Index i) ODESTEP_INLINE_LAMBDA {
        const auto gap = abs(mass_(i, j) - conjugate(mass_(j, i)));
        symmetric =
            symmetric && gap * gap <= FloatOf<T>{epsilon<T>} * abs(mass_(i, i) * mass_(j, j));
      });
    });
    return symmetric;
  }

  Mat<T, Size> mass_;
  Ldlt<T, Size> ldlt_;
  MaskOf<T> symmetric_ = true;
};

/// The same for a constant matrix of plain numbers that is sparse or diagonal.
template <class T>
class SparseMassSolver {
 public:
  explicit SparseMassSolver(Index n) : work_(n) {}

  /// Does the work only if the matrix has changed.
  Failure factor(const auto& constant) {
    if (constant.rows() != work_.size() || constant.cols() != work_.size()) {
      failure_ = mass_of_wrong_size;
    } else if (refresh(mass_, constant) || failure_.status == Status::invalid_input) {
      failure_ = factor_anew();
    }
    return failure_;
  }

  void solve_in_place(auto& force) {
    if (failure_) return force.fill(not_a_number<T>());
    lu_.solve(force.data(), work_.data());
  }

 private:
  Failure factor_anew() {
    if (!mass_.is_finite()) return mass_not_finite;
    if (!mass_.is_symmetric()) return mass_not_symmetric;
    lu_.reset();
    const Factored factored = lu_.factor(mass_.pattern, mass_.values.data(), true);
    if (factored == Factored::too_large) return factors_too_large;
    return factored == Factored::ok ? Failure{} : mass_not_definite;
  }

  Vec<T> work_;
  SparseMatrix<FloatOf<T>> mass_;
  SparseLu<FloatOf<T>> lu_;
  Failure failure_ = mass_of_wrong_size;
};

}  // namespace odestep::detail
