// The least x for which r_k . x = b_k, where the rows r_k may depend on each other.
//
// Modified Gram-Schmidt takes the most independent row next, which reveals the rank. Its inner
// product is r . M^-1 r, so that x is least in the metric of M. It needs only the responses M^-1 r,
// and unlike a factorisation of their products it does not square their condition.
#pragma once

#include <algorithm>
#include <vector>

#include "../autodiff/differentiable.hpp"
#include "../core/vector.hpp"

namespace odestep::detail {

template <class T>
T dot(const T* a, const T* b, Index size) {
  T sum(0);
  for (Index i = 0; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

template <class T>
void add_multiple(T* x, const T& factor, const T* step, Index size) {
  if constexpr (RealNumber<T>) {
    if (factor == 0) return;
  }
  for (Index i = 0; i < size; ++i) x[i] += factor * step[i];
}

template <class T>
class GramSchmidt {
  using Real = FloatOf<T>;

 public:
  /// A row's pivot is the share of it that lies outside the earlier rows, times its weight.
  struct Pivoting {
    Real least_pivot;
    Index most_rank;
    const Real* weights = nullptr;
  };

  /// The rows lie one after another. Without responses, M is the identity.
  void factor(Index count, Index width, const T* rows, const T* responses, Pivoting pivoting) {
    count_ = count;
    width_ = width;
    has_metric_ = responses != nullptr;
    rows_.assign(rows, rows + count * width);
    if (has_metric_) responses_.assign(responses, responses + count * width);
    parts_.assign(count * min(count, width), T(0));
    order_.clear();
    squares_.resize(count);
    scales_.resize(count);
    for (Index k = 0; k < count; ++k) {
      squares_[k] = dot(row(k), response(k), width);
      const Real weight = pivoting.weights != nullptr ? pivoting.weights[k] : Real(1);
      const Real square = value_of(squares_[k]);
      scales_[k] = square > 0 ? weight * weight / square : Real(0);
    }
    smallest_pivot = 1;
    while (true) {
      const Index next = most_independent();
      next_pivot = next < 0 ? Real(0) : sqrt(scales_[next] * value_of(squares_[next]));
      if (!(next_pivot > pivoting.least_pivot) || rank() >= min(pivoting.most_rank, width)) return;
      smallest_pivot = min(smallest_pivot, next_pivot);
      eliminate(next);
    }
  }

  Index rank() const { return std::ssize(order_); }

  /// Adds the solution to x. Leaves in b what the dependent rows still lack.
  void solve(T* b, T* x) {
    coordinates_.resize(order_.size());
    for (Index j = 0; j < rank(); ++j) {
      const T* const parts = &parts_[j * count_];
      coordinates_[j] = b[order_[j]] / parts[order_[j]];
      add_multiple(b, T(-coordinates_[j]), parts, count_);
      add_multiple(x, coordinates_[j], response(order_[j]), width_);
    }
  }

  /// For the last solution, the least multipliers for which M x is the sum of their rows.
  void find_multipliers(T* multipliers) const {
    GramSchmidt transposed;
    transposed.factor(rank(), count_, parts_.data(), nullptr, {Real(0), rank()});
    std::vector<T> targets = coordinates_;
    std::fill_n(multipliers, count_, T(0));
    transposed.solve(targets.data(), multipliers);
  }

  /// Changes x as little as makes it orthogonal to the rows.
  void restrict(T* x) {
    for (const Index k : order_) add_multiple(x, T(-dot(row(k), x, width_)), response(k), width_);
  }

  Real smallest_pivot = 1;
  Real next_pivot = 0;  ///< The largest among the rows that were left out.

 private:
  T* row(Index k) { return rows_.data() + k * width_; }
  T* response(Index k) { return has_metric_ ? responses_.data() + k * width_ : row(k); }

  Index most_independent() const {
    Index best = -1;
    Real largest = 0;
    for (Index k = 0; k < count_; ++k) {
      const Real share = scales_[k] * value_of(squares_[k]);
      if (share > largest) {
        largest = share;
        best = k;
      }
    }
    return best;
  }

  void eliminate(Index pivot) {
    T* const parts = &parts_[rank() * count_];
    order_.push_back(pivot);
    scales_[pivot] = 0;
    parts[pivot] = sqrt(squares_[pivot]);
    const T inverse = Real(1) / parts[pivot];
    for (Index i = 0; i < width_; ++i) {
      row(pivot)[i] *= inverse;
      if (has_metric_) response(pivot)[i] *= inverse;
    }
    for (Index k = 0; k < count_; ++k) {
      if (scales_[k] == 0) continue;
      parts[k] = dot(row(k), response(pivot), width_);
      add_multiple(row(k), T(-parts[k]), row(pivot), width_);
      if (has_metric_) add_multiple(response(k), T(-parts[k]), response(pivot), width_);
      if (value_of(parts[k]) != 0) squares_[k] = dot(row(k), response(k), width_);
    }
  }

  Index count_ = 0;
  Index width_ = 0;
  bool has_metric_ = false;
  std::vector<T> rows_, responses_;  // orthonormal, where they have been pivots
  std::vector<T> parts_;             // of each row, along one pivot after another
  std::vector<T> squares_;           // of what is left of each row
  std::vector<Real> scales_;
  std::vector<Index> order_;
  std::vector<T> coordinates_;
};

}  // namespace odestep::detail
