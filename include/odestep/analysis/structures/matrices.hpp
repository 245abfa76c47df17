// Takes a structure's matrices in, whatever their type, and checks them.
//
// The code of this folder works in double. It is written as templates on T so that a program
// compiles only what it uses. Each distinct type of Eigen product or solver is slow to compile, so
// the folder keeps to a few.
#pragma once

#include <Eigen/SparseCholesky>
#include <Eigen/SparseCore>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>

#include "../../core/status.hpp"
#include "../../core/vector.hpp"
#include "../../linalg/matrix_views.hpp"

namespace odestep::detail::modal {

template <class T>
using Sparse = Eigen::SparseMatrix<T>;

template <class T>
using Factors = Eigen::SimplicialLDLT<Sparse<T>>;

inline constexpr double rounding = std::numeric_limits<double>::epsilon();

/// How far below zero, relative to the diagonal, rounded entries may have pushed a zero eigenvalue.
inline constexpr double default_tolerance = 1e-10;

/// The most coordinates for which dense n x n matrices are formed.
inline constexpr Index max_dense = 3000;
inline constexpr Index max_factor_entries = 100'000'000;

/// The one type in which the solvers take a matrix.
template <MatrixOrView X>
SparseMatrix<double> to_input(const X& x) {
  return to_sparse<double>(in_full(x));
}

template <class T>
Sparse<T> to_eigen(const SparseMatrix<T>& A) {
  return Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor>>(
      A.rows(), A.cols(), A.pattern.entries(), A.pattern.starts.data(), A.pattern.columns.data(),
      A.values.data());
}

/// The first columns of A, as many as x has entries, times x.
template <class T>
Vec<T> times(const Mat<T>& A, const Vec<T>& x) {
  return A.leftCols(x.size()) * x;
}

/// The dot products of x with the first `columns` of A.
template <class T>
Vec<T> dots(const Mat<T>& A, Index columns, const Vec<T>& x) {
  return A.leftCols(columns).transpose() * x;
}

/// A^T B.
template <class T>
Mat<T> dots(const Mat<T>& A, const Mat<T>& B) {
  return Mat<T>(A.transpose()) * B;
}

template <class T>
Sparse<T> sum(T a, const Sparse<T>& A, T b, const Sparse<T>& B) {
  return a * A + b * B;
}

template <class T>
bool is_definite(const Factors<T>& factors) {
  return factors.info() == Eigen::Success && (factors.vectorD().array() > 0).all();
}

/// Whether A is positive definite once each diagonal entry d is replaced by scale d + offset.
template <class T>
std::optional<bool> is_definite_by_factors(const Sparse<T>& A, T scale, T offset) {
  Factors<T> factors;
  return is_definite(factors.setShift(offset, scale).compute(A));
}

/// That function, or another for the same question. It is empty if it cannot tell.
template <class T>
using DefinitenessTest = std::function<std::optional<bool>(const Sparse<T>& A, T scale, T offset)>;

inline constexpr Failure unknown_definiteness{
    Status::not_converged, "it could not be told whether the matrices are definite"};

/// Of the very factor that Eigen would make. MinimumDegree::cost is for another order, and can be a
/// third less.
struct CholeskyCost {
  Index entries = 0;      ///< The count stops past the limit.
  double operations = 0;  ///< The sum of the squares of the columns' lengths.

  Failure check() const {
    if (entries <= max_factor_entries) return {};
    return {Status::too_large, "the matrices' sparse factor would have over 100 million entries"};
  }
};

/// Counts the entries of A's factor along its elimination tree, before any memory is asked for.
template <class T>
CholeskyCost factor_cost(const Sparse<T>& A) {
  const Index n = A.rows();
  if (n <= max_dense) return {};
  Eigen::PermutationMatrix<Dynamic> order;
  Eigen::AMDOrdering<int>()(A, order);
  Vec<Index> place(n);
  for (Index k = 0; k < n; ++k) place[order.indices()[k]] = k;
  Vec<Index> parent = Vec<Index>::Constant(n, -1);
  Vec<Index> last_row = parent;
  Vec<Index> length = Vec<Index>::Zero(n);
  CholeskyCost cost;
  for (Index k = 0; k < n && cost.entries <= max_factor_entries; ++k) {
    for (typename Sparse<T>::InnerIterator entry(A, order.indices()[k]); entry; ++entry) {
      for (Index i = place[entry.row()]; i < k && last_row[i] != k; i = parent[i]) {
        if (parent[i] < 0) parent[i] = k;
        last_row[i] = k;
        ++length[i];
        ++cost.entries;
      }
    }
  }
  for (const Index entries : length) cost.operations += static_cast<double>(entries * entries);
  return cost;
}

template <class T>
Failure check_fill(const Sparse<T>& A) {
  return factor_cost(A).check();
}

struct Messages {
  const char* non_finite;
  const char* asymmetric;
  const char* indefinite;
};

inline constexpr Messages about_mass{"the mass matrix has an entry that is not finite",
                                     "the mass matrix is not symmetric",
                                     "the mass matrix is indefinite: a motion has negative mass"};
inline constexpr Messages about_damping{
    "the damping matrix has an entry that is not finite", "the damping matrix is not symmetric",
    "the damping matrix is indefinite: it would feed energy in"};
inline constexpr Messages about_stiffness{
    "the stiffness matrix has an entry that is not finite", "the stiffness matrix is not symmetric",
    "the stiffness matrix is indefinite: the structure is unstable"};

/// Checks that a square A is symmetric and positive semidefinite, and makes it exactly symmetric.
/// Every test is relative to the diagonal, so the coordinates' units do not matter.
template <class T>
Failure check_semidefinite(Sparse<T>& A, const Messages& messages, T tolerance = default_tolerance,
                           const DefinitenessTest<T>& test = is_definite_by_factors<T>) {
  A.makeCompressed();
  if (!A.coeffs().allFinite()) return {Status::non_finite, messages.non_finite};
  const Vec<T> root = Vec<T>(A.diagonal()).cwiseAbs().cwiseSqrt();
  const auto is_bounded = [&](const Sparse<T>& B, T factor) {
    for (Index j = 0; j < B.cols(); ++j) {
      for (typename Sparse<T>::InnerIterator entry(B, j); entry; ++entry) {
        if (std::abs(entry.value()) > factor * root[entry.row()] * root[j]) return false;
      }
    }
    return true;
  };
  const Sparse<T> transposed = A.transpose();
  if (!is_bounded(sum<T>(1, A, -1, transposed), 100 * tolerance))
    return refuse(messages.asymmetric);
  A = sum<T>(0.5, A, 0.5, transposed);
  const Failure indefinite{Status::not_positive_definite, messages.indefinite};
  if (!is_bounded(A, 2)) return indefinite;
  // The offset lets a row of zeros pass.
  const std::optional<bool> passes = test(A, 1 + tolerance, std::numeric_limits<T>::min());
  if (!passes) return unknown_definiteness;
  return *passes ? Failure{} : indefinite;
}

/// A typical omega^2: the geometric mean of k_i / m_i. It is 1 where no coordinate has both.
template <class T>
T typical_ratio(const Vec<T>& k, const Vec<T>& m) {
  T logarithms = 0;
  T count = 0;
  for (Index i = 0; i < k.size(); ++i) {
    if (k[i] <= 0 || m[i] <= 0) continue;
    logarithms += std::log(k[i]) - std::log(m[i]);
    ++count;
  }
  return count > 0 ? std::exp(logarithms / count) : 1;
}

/// The mass and stiffness matrices of K x = omega^2 M x.
template <class T>
struct Pencil {
  Sparse<T> M;
  Sparse<T> K;
  T typical = 1;  ///< A typical omega^2, set by `check_entries`.

  Index size() const { return M.rows(); }

  Failure check() {
    if (const auto failure = check_sizes()) return failure;
    if (const auto failure = check_fill(sum<T>(1, K, 1, M))) return failure;
    return check_entries(default_tolerance, is_definite_by_factors<T>);
  }

  Failure check_sizes() const {
    if (M.rows() != M.cols()) return refuse("the mass matrix is not square");
    if (K.rows() != K.cols()) return refuse("the stiffness matrix is not square");
    if (K.rows() != M.rows()) return refuse("the mass and stiffness matrices differ in size");
    return size() == 0 ? refuse("the matrices are empty") : Failure{};
  }

  Failure check_entries(T tolerance, const DefinitenessTest<T>& test) {
    if (const auto failure = check_semidefinite<T>(M, about_mass, default_tolerance, test))
      return failure;
    if (const auto failure = check_semidefinite(K, about_stiffness, tolerance, test))
      return failure;
    const Vec<T> masses = M.diagonal();
    if (masses.maxCoeff() == 0) return refuse("the mass matrix is zero");
    typical = typical_ratio<T>(K.diagonal(), masses);
    Sparse<T> A = sum<T>(1, K, typical, M);
    if (!A.coeffs().allFinite() || !(typical > 0)) {
      return {Status::non_finite, "the ratio of stiffness to mass is out of a double's range"};
    }
    const std::optional<bool> passes = test(A, 1 - 16 * rounding, 0);
    if (!passes) return unknown_definiteness;
    return *passes ? Failure{} : mechanism;
  }

  static constexpr Failure mechanism{
      Status::singular, "a motion has neither mass nor stiffness; fix or remove its coordinates"};
};

}  // namespace odestep::detail::modal
