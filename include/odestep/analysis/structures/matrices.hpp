// Takes a structure's matrices in, whatever their type, and checks them.
//
// The code of this folder works in double. It is written as templates on T so that a program
// compiles only those of Eigen's decompositions that it uses.
#pragma once

#include <Eigen/SparseCholesky>
#include <Eigen/SparseCore>
#include <cmath>
#include <limits>

#include "../../core/status.hpp"
#include "../../core/vector.hpp"
#include "../../linalg/sparse.hpp"

namespace odestep::detail::modal {

template <class T>
using Sparse = Eigen::SparseMatrix<T>;

template <class T>
using Factors = Eigen::SimplicialLDLT<Sparse<T>>;

inline constexpr double rounding = std::numeric_limits<double>::epsilon();

/// How far below zero, relative to the diagonal, rounded entries may have pushed a zero eigenvalue.
inline constexpr double usual_slack = 1e-10;

/// The most coordinates for which dense n x n matrices are formed.
inline constexpr Index most_dense = 3000;
inline constexpr Index most_factor_entries = 100'000'000;

template <AnyMatrix X>
Sparse<double> to_eigen(const X& x) {
  const SparseMatrix<double> rows = to_sparse<double>(x);
  return Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>>(
      x.rows(), x.cols(), rows.pattern.entries(), rows.pattern.starts.data(),
      rows.pattern.columns.data(), rows.values.data());
}

template <class T>
Sparse<T> sum(T a, const Sparse<T>& A, T b, const Sparse<T>& B) {
  return a * A + b * B;
}

template <class T>
Index negative_pivots(const Factors<T>& factors) {
  return (factors.vectorD().array() < 0).count();
}

template <class T>
bool is_definite(const Factors<T>& factors) {
  return factors.info() == Eigen::Success && (factors.vectorD().array() > 0).all();
}

template <class T>
bool is_definite_with(const Sparse<T>& A, const Vec<T>& added_diagonal) {
  return is_definite(Factors<T>(sum<T>(1, A, 1, Sparse<T>(added_diagonal.asDiagonal()))));
}

/// Counts the entries of A's factor along its elimination tree, before any memory is asked for.
template <class T>
Failure check_fill(const Sparse<T>& A) {
  const Index n = A.rows();
  if (n <= most_dense) return {};
  Eigen::PermutationMatrix<Dynamic> order;
  Eigen::AMDOrdering<int>()(A, order);
  Vec<Index> place(n);
  for (Index k = 0; k < n; ++k) place[order.indices()[k]] = k;
  Vec<Index> parent = Vec<Index>::Constant(n, -1);
  Vec<Index> last_row = parent;
  Index entries = 0;
  for (Index k = 0; k < n && entries <= most_factor_entries; ++k) {
    for (typename Sparse<T>::InnerIterator entry(A, order.indices()[k]); entry; ++entry) {
      for (Index i = place[entry.row()]; i < k && last_row[i] != k; i = parent[i], ++entries) {
        if (parent[i] < 0) parent[i] = k;
        last_row[i] = k;
      }
    }
  }
  if (entries <= most_factor_entries) return {};
  return {Status::too_large, "the matrices' sparse factor would have over 100 million entries"};
}

struct Complaints {
  const char* non_finite;
  const char* asymmetric;
  const char* indefinite;
};

inline constexpr Complaints about_mass{"the mass matrix has an entry that is not finite",
                                       "the mass matrix is not symmetric",
                                       "the mass matrix is indefinite: a motion has negative mass"};
inline constexpr Complaints about_damping{
    "the damping matrix has an entry that is not finite", "the damping matrix is not symmetric",
    "the damping matrix is indefinite: it would feed energy in"};
inline constexpr Complaints about_stiffness{
    "the stiffness matrix has an entry that is not finite", "the stiffness matrix is not symmetric",
    "the stiffness matrix is indefinite: the structure is unstable"};

/// Checks that a square A is symmetric and positive semidefinite, and makes it exactly symmetric.
/// Every test is relative to the diagonal, so the coordinates' units do not matter.
template <class T>
Failure admit(Sparse<T>& A, const Complaints& complaints, T slack = usual_slack) {
  A.makeCompressed();
  if (!A.coeffs().allFinite()) return {Status::non_finite, complaints.non_finite};
  const Vec<T> diagonal = A.diagonal();
  const Vec<T> root = diagonal.cwiseAbs().cwiseSqrt();
  const auto is_bounded = [&](const Sparse<T>& B, T factor) {
    for (Index j = 0; j < B.cols(); ++j) {
      for (typename Sparse<T>::InnerIterator entry(B, j); entry; ++entry) {
        if (std::abs(entry.value()) > factor * root[entry.row()] * root[j]) return false;
      }
    }
    return true;
  };
  const Sparse<T> transposed = A.transpose();
  if (!is_bounded(sum<T>(1, A, -1, transposed), 100 * slack)) return refuse(complaints.asymmetric);
  A = sum<T>(0.5, A, 0.5, transposed);
  const Vec<T> margin = diagonal.unaryExpr([&](T d) { return d == 0 ? 1 : slack * d; });
  if (is_bounded(A, 2) && is_definite_with(A, margin)) return {};
  return {Status::not_positive_definite, complaints.indefinite};
}

/// A middling omega^2: the geometric mean of k_i / m_i. It is 1 where no coordinate has both.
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

/// A mass and a stiffness matrix.
template <class T>
struct Pair {
  Sparse<T> M;
  Sparse<T> K;
  T typical = 1;  ///< Set by `check`.

  Index size() const { return M.rows(); }

  Failure check(T slack = usual_slack) {
    if (M.rows() != M.cols()) return refuse("the mass matrix is not square");
    if (K.rows() != K.cols()) return refuse("the stiffness matrix is not square");
    if (K.rows() != M.rows()) return refuse("the mass and stiffness matrices differ in size");
    if (size() == 0) return refuse("the matrices are empty");
    if (const auto failure = check_fill(sum<T>(1, K, 1, M))) return failure;
    if (const auto failure = admit(M, about_mass)) return failure;
    if (const auto failure = admit(K, about_stiffness, slack)) return failure;
    if (M.diagonal().maxCoeff() == 0) return refuse("the mass matrix is zero");
    typical = typical_ratio<T>(K.diagonal(), M.diagonal());
    const Sparse<T> A = sum<T>(1, K, typical, M);
    if (!A.coeffs().allFinite() || !(typical > 0)) {
      return {Status::non_finite, "the ratio of stiffness to mass is out of a double's range"};
    }
    return is_definite_with<T>(A, -16 * rounding * A.diagonal()) ? Failure{} : mechanism;
  }

  static constexpr Failure mechanism{
      Status::singular, "a motion has neither mass nor stiffness; fix or remove its coordinates"};
};

}  // namespace odestep::detail::modal
