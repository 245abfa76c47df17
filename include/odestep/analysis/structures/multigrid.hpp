// A preconditioner for a large symmetric matrix: algebraic multigrid by smoothed aggregation
// (Vanek, Mandel and Brezina, Computing 56, 1996).
//
// Gauss-Seidel sweeps remove the rough part of an error, and leave what costs little energy. That
// part varies slowly along strong couplings, so a smaller matrix, with one unknown for each
// aggregate of strongly coupled ones, can remove it in turn. A cycle through all the levels costs a
// few products with the matrix. An incomplete factor costs about as much, but the iterations that
// it needs grow with the mesh.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "row_blocks.hpp"

namespace odestep::detail::modal {

/// Positive definite for any symmetric matrix with a positive diagonal, even an indefinite one.
template <class T>
class Multigrid {
 public:
  /// `smooth` is a positive vector of little energy, such as a translation.
  Multigrid(Sparse<T> A, Vec<T> smooth) {
    const Index coarsest = std::clamp<Index>(A.rows() / 100, 10, 1000);
    const Index most_entries = 2 * A.nonZeros();
    while (true) {
      Level& level = levels_.emplace_back();
      level.A.swap(A);
      level.inverse_diagonal = level.A.diagonal();
      for (T& d : level.inverse_diagonal) d = d != 0 ? 1 / std::abs(d) : 0;
      if (level.A.rows() <= coarsest) break;
      level.restriction = restriction(level.A, relaxed(level, smooth));
      if (level.restriction.rows() == 0) break;
      A = product(level.restriction, product(level.A, level.restriction.transpose()));
      if (A.nonZeros() > most_entries) break;  // as in a network with no near and far
      smooth = Vec<T>::Ones(A.rows());
    }
    const Sparse<T>& last = levels_.back().A;
    is_factored_ = last.rows() <= coarsest && is_definite(factors_.compute(last));
  }

  /// X is about B A^-1, after one V-cycle.
  // NOLINTNEXTLINE(misc-no-recursion): each level is at most half as large as the last
  void solve(const Mat<T>& B, Mat<T>& X, std::size_t depth = 0) const {
    const Level& level = levels_[depth];
    const bool is_last = depth + 1 == levels_.size();
    if (is_last && is_factored_) {
      X = Mat<T>(factors_.solve(Mat<T>(B.transpose()))).transpose();
      return;
    }
    X.setZero(B.rows(), B.cols());
    sweep(level, B, X, Direction::forward);
    if (!is_last) {
      Mat<T> coarse;
      solve(restricted_residual(level, B, X), coarse, depth + 1);
      Vec<T> correction(X.rows());
      for (Index j = 0; j < X.cols(); ++j) {
        column_product(coarse, level.restriction, j, correction.data());
        X.col(j) += correction;
      }
    }
    sweep(level, B, X, Direction::backward);
  }

 private:
  struct Level {
    Sparse<T> A;
    Vec<T> inverse_diagonal;
    Sparse<T> restriction;
  };
  enum class Direction { forward, backward };
  using Entry = typename Sparse<T>::InnerIterator;

  static Sparse<T> product(const Sparse<T>& A, const Sparse<T>& B) { return A * B; }

  /// Gauss-Seidel on X A = B.
  static void sweep(const Level& level, const Mat<T>& B, Mat<T>& X, Direction direction) {
    const Index n = X.cols();
    Vec<T> image(X.rows());
    for (Index k = 0; k < n; ++k) {
      const Index j = direction == Direction::forward ? k : n - 1 - k;
      column_product(X, level.A, j, image.data());
      X.col(j) += level.inverse_diagonal[j] * (B.col(j) - image);
    }
  }

  /// (B - X A) R^T.
  static Mat<T> restricted_residual(const Level& level, const Mat<T>& B, const Mat<T>& X) {
    Mat<T> coarse = Mat<T>::Zero(X.rows(), level.restriction.rows());
    Vec<T> image(X.rows());
    for (Index j = 0; j < X.cols(); ++j) {
      column_product(X, level.A, j, image.data());
      for (Entry entry(level.restriction, j); entry; ++entry) {
        coarse.col(entry.row()) += entry.value() * (B.col(j) - image);
      }
    }
    return coarse;
  }

  /// Sweeps on x A = 0 fit the vector to supports, and to coordinates in other units.
  static Vec<T> relaxed(const Level& level, const Vec<T>& smooth) {
    Mat<T> x = smooth.transpose();
    const Mat<T> zero = Mat<T>::Zero(1, x.cols());
    for (int round = 0; round < 2; ++round) {
      sweep(level, zero, x, Direction::forward);
      sweep(level, zero, x, Direction::backward);
    }
    return x.transpose().cwiseAbs().cwiseMax(1e-8 * smooth);
  }

  /// Column j has the neighbours that pull j most strongly, with weights that add up to 1. In a
  /// solid these are mostly displacements along the same axis.
  static Sparse<T> strong_couplings(const Sparse<T>& A, const Vec<T>& smooth) {
    constexpr T share_of_strongest = 0.5;
    Sparse<T> strong(A.rows(), A.cols());
    strong.reserve(A.nonZeros());
    for (Index j = 0; j < A.cols(); ++j) {
      const auto pull = [&](const Entry& entry) {
        return entry.row() == j ? 0 : -entry.value() * smooth[entry.row()];
      };
      T strongest = 0;
      for (Entry entry(A, j); entry; ++entry) strongest = std::max(strongest, pull(entry));
      T total = 0;
      for (Entry entry(A, j); entry; ++entry) {
        if (pull(entry) > share_of_strongest * strongest) total += pull(entry);
      }
      strong.startVec(j);
      for (Entry entry(A, j); entry; ++entry) {
        if (pull(entry) > share_of_strongest * strongest)
          strong.insertBack(entry.row(), j) = pull(entry) / total;
      }
    }
    strong.finalize();
    return strong;
  }

  /// Each unknown's aggregate, or -1 if it has no strong coupling. An unknown whose neighbours are
  /// all free starts an aggregate with them, and the rest join their strongest neighbour's.
  static std::vector<Index> aggregates(const Sparse<T>& strong) {
    std::vector<Index> first(static_cast<std::size_t>(strong.cols()), -1);
    Index count = 0;
    for (Index j = 0; j < strong.cols(); ++j) {
      bool is_free = first[j] < 0 && Entry(strong, j);
      for (Entry entry(strong, j); entry; ++entry) is_free = is_free && first[entry.row()] < 0;
      if (!is_free) continue;
      for (Entry entry(strong, j); entry; ++entry) first[entry.row()] = count;
      first[j] = count++;
    }
    std::vector<Index> all = first;
    for (Index j = 0; j < strong.cols(); ++j) {
      T strongest = 0;
      for (Entry entry(strong, j); entry && first[j] < 0; ++entry) {
        if (first[entry.row()] < 0 || entry.value() <= strongest) continue;
        strongest = entry.value();
        all[j] = first[entry.row()];
      }
    }
    return all;
  }

  /// Row k is `smooth` on aggregate k, spread by a step of Jacobi's method over the strong
  /// couplings. The rows add up to `smooth`.
  static Sparse<T> restriction(const Sparse<T>& A, const Vec<T>& smooth) {
    constexpr T damping = T(2) / 3;
    constexpr std::size_t most_shares = 32;  // a hub would make the next level dense
    const Sparse<T> strong = strong_couplings(A, smooth);
    const std::vector<Index> aggregate = aggregates(strong);
    Sparse<T> R(*std::max_element(aggregate.begin(), aggregate.end()) + 1, A.cols());
    R.reserve(strong.nonZeros() + A.cols());
    std::vector<std::pair<Index, T>> shares;
    for (Index j = 0; j < A.cols(); ++j) {
      R.startVec(j);
      if (aggregate[j] < 0) continue;
      shares.assign(1, {aggregate[j], 1 - damping});
      for (Entry entry(strong, j); entry; ++entry) {
        const Index other = aggregate[entry.row()];
        shares.emplace_back(other >= 0 ? other : aggregate[j], damping * entry.value());
      }
      if (shares.size() > most_shares) shares.assign(1, {aggregate[j], 1});
      std::sort(shares.begin(), shares.end());
      for (std::size_t k = 0; k < shares.size(); ++k) {
        const auto [row, share] = shares[k];
        if (k + 1 < shares.size() && shares[k + 1].first == row) {
          shares[k + 1].second += share;
        } else {
          R.insertBack(row, j) = share * smooth[j];
        }
      }
    }
    R.finalize();
    return R;
  }

  std::vector<Level> levels_;
  Factors<T> factors_;  ///< Of the last level. Without them, that level is only swept.
  bool is_factored_ = false;
};

}  // namespace odestep::detail::modal
