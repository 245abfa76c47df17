// Turns forces into accelerations, a = M^-1 F, for a symmetric and positive definite M.
#pragma once

#include <type_traits>

#include "../algebra/ldlt.hpp"
#include "../algebra/sparse_lu.hpp"
#include "../core/status.hpp"
#include "forms.hpp"

namespace odestep::detail {

ODESTEP_CONSTANT Halt mass_not_finite{
    Status::non_finite, "the mass matrix has an entry that is not finite or was not set"};
ODESTEP_CONSTANT Halt mass_not_symmetric{Status::not_positive_definite,
                                         "the mass matrix is not symmetric"};
ODESTEP_CONSTANT Halt mass_not_definite{Status::not_positive_definite,
                                        "the mass matrix is not positive definite"};
ODESTEP_CONSTANT Halt mass_of_wrong_size{Status::invalid_input,
                                         "the mass matrix's size does not match the state's"};
ODESTEP_CONSTANT Halt factors_too_large{
    Status::too_large, "the sparse matrix's factors would have over 134 million entries"};

/// Returns whether M(q) had the size of `out`.
template <class Model, class Half, class Square, class Work>
ODESTEP_INLINE bool evaluate_mass(Model& model, [[maybe_unused]] const Half& q, Square& out,
                                  [[maybe_unused]] Work& work) {
  if constexpr (SparseMass<std::remove_const_t<Model>>) {
    if (model.mass.rows() != out.rows() || model.mass.cols() != out.cols()) return false;
    out.setZero();
    for_each_entry(model.mass, [&](Index i, Index j, const auto& value) {
      out(i, j) = as<ScalarOf<Square>>(value);
    });
    return true;
  } else if constexpr (ConstantMass<std::remove_const_t<Model>>) {
    return store(model.mass, out);
  } else {
    constexpr bool has_mass = Mass::style<Model, Square, Work, Half>() != Style::absent;
    static_assert(has_mass, "odestep: this needs a model with a mass matrix");
    if constexpr (has_mass) return Mass::call(model, out, work, q);
  }
}

template <class T, int Size>
class MassSolver {
 public:
  ODESTEP_HOST_DEVICE explicit MassSolver(Index n) : ldlt_(n) {
    if constexpr (Size == Dynamic) mass_.resize(n, n);
    mass_.fill(not_a_number<T>());
  }

  ODESTEP_INLINE Mat<T, Size>& mass() { return mass_; }

  ODESTEP_HOST_DEVICE Halt factor(const auto& constant) {
    return store(constant, mass_) ? factor() : mass_of_wrong_size;
  }

  /// After a failure, solutions are NaN in the lanes that failed.
  ODESTEP_INLINE Halt factor() {
    symmetric_ = is_symmetric();
    if (all_lanes(ldlt_.factor(mass_) && symmetric_)) return {};
    if (!all_lanes(all_finite(mass_))) return mass_not_finite;
    return all_lanes(symmetric_) ? mass_not_definite : mass_not_symmetric;
  }

  ODESTEP_INLINE void solve_in_place(Vec<T, Size>& force) const {
    ldlt_.solve_in_place(force);
    if (!all_lanes(symmetric_)) force[0] = select(symmetric_, force[0], not_a_number<T>());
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

/// The same for a constant matrix that is sparse or diagonal.
template <class T>
class SparseMassSolver {
 public:
  explicit SparseMassSolver(Index n) : size_(n) {}

  /// Does the work only if the matrix has changed.
  Halt factor(const auto& constant) {
    if (constant.rows() != size_ || constant.cols() != size_) return halt_ = mass_of_wrong_size;
    if (!refresh(mass_, constant) && halt_.status != Status::invalid_input) return halt_;
    if (!mass_.is_finite()) return halt_ = mass_not_finite;
    if (!mass_.is_symmetric()) return halt_ = mass_not_symmetric;
    lu_.reset();
    const Factored factored = lu_.factor(mass_.pattern, mass_.values.data(), true);
    if (factored == Factored::too_large) return halt_ = factors_too_large;
    return halt_ = factored == Factored::ok ? Halt{} : mass_not_definite;
  }

  void solve_in_place(auto& force) {
    if (halt_) return force.fill(not_a_number<T>());
    lu_.solve(force.data());
  }

 private:
  Index size_;
  SparseMatrix<T> mass_;
  SparseLu<T> lu_;
  Halt halt_ = mass_of_wrong_size;
};

/// For dual numbers. The matrix holds plain ones, so it is divided out of each direction in turn.
template <class Number>
requires requires { Number::directions; }
class SparseMassSolver<Number> {
 public:
  explicit SparseMassSolver(Index n) : plain_(n), column_(n) {}

  Halt factor(const auto& constant) { return plain_.factor(constant); }

  void solve_in_place(auto& force) {
    for (Index i = 0; i < force.size(); ++i) column_[i] = force[i].value;
    plain_.solve_in_place(column_);
    for (Index i = 0; i < force.size(); ++i) force[i].value = column_[i];
    for (int k = 0; k < Number::directions; ++k) {
      for (Index i = 0; i < force.size(); ++i) column_[i] = force[i].slopes[k];
      plain_.solve_in_place(column_);
      for (Index i = 0; i < force.size(); ++i) {
        force[i].slopes = Number::Slopes::generate(
            [&](int j) { return j == k ? column_[i] : force[i].slopes[j]; });
      }
    }
  }

 private:
  using T = decltype(Number::value);

  SparseMassSolver<T> plain_;
  Vec<T> column_;
};

}  // namespace odestep::detail
