// The entries of a small Jacobian of fixed size, and the matrices made of them.
//
// This and SparseBlocks have one interface. The Jacobian has a square block for y, or one for q and
// one for v, and the matrix that they factor is  cm M - cv (last block) - cq (block for q).
#pragma once

#include <array>

#include "small_inverse.hpp"
#include "sparse_lu.hpp"

namespace odestep::detail {

template <class T, int N, int Blocks>
class DenseBlocks {
  static constexpr int width = Blocks * N;
  using Column = Vec<T, N>;

 public:
  template <class S>
  using Factors = SmallInverse<S, N>;

  explicit DenseBlocks(Index) {
    set_mass([](Index i, Index j) { return T(i == j ? 1 : 0); });
  }

  void set_mass(const auto& mass) {
    for (Index j = 0; j < N; ++j) {
      for (Index i = 0; i < N; ++i) mass_[j].data()[i] = mass(i, j);
    }
  }

  /// `list(add)` calls add(row, column, value), with the blocks side by side.
  ODESTEP_HOST_INLINE void read(const auto& list) {
    for (Column& column : columns) set_all(column, T(0));
    list([&](Index i, Index j, auto value) { columns[j][i] = static_cast<T>(value); });
  }

  bool is_finite() const {
    bool finite = true;
    for (const Column& column : columns) finite &= all_finite(column);
    return finite;
  }

  template <class S>
  ODESTEP_OUTLINE Factored factor(Factors<S>& factors, S cm, T cv, S cq) const {
    factors.factor([&](auto at, Index j) ODESTEP_INLINE_LAMBDA {
      auto entry = cm * at(mass_[j]) - cv * at(columns[width - N + j]);
      if constexpr (Blocks == 2) entry -= cq * at(columns[j]);
      return entry;
    });
    return Factored::ok;
  }

  /// out += scale (block for q) x.
  template <class S>
  ODESTEP_HOST_INLINE void add_position_term(S scale, ViewOf<S> x, ViewOf<S> out) const {
    for_each_index<N>(0, N, [&](Index i) ODESTEP_INLINE_LAMBDA {
      S sum = peek(Component{0}, x) * columns[0][i];
      for_each_index<N>(1, N, [&](Index j) ODESTEP_INLINE_LAMBDA {
        sum += peek(Component{j}, x) * columns[j][i];
      });
      put(Component{i}, out, peek(Component{i}, out) + scale * sum);
    });
  }

  /// Calls visit(column, value).
  void for_each_in_row(int block, Index i, const auto& visit) const {
    for (Index j = 0; j < N; ++j) visit(j, columns[Index{block} * N + j][i]);
  }

  /// Of a step of Radau5, in steps of Dop853.
  static T relative_cost() { return 2; }

  std::array<Column, width> columns = unset_vectors<Column, width>(N);

 private:
  std::array<Column, N> mass_;
};

}  // namespace odestep::detail
