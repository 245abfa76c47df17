// The entries of a Jacobian of any size, and the matrices made of them. See dense_blocks.hpp.
//
// Its blocks and the mass matrix share one pattern. Their entries lie in its order, except that a
// tridiagonal pattern's lie diagonal by diagonal, so that its rows can be taken in packs.
#pragma once

#include <array>
#include <vector>

#include "direct_solver.hpp"
#include "tridiagonal.hpp"

namespace odestep::detail {

template <class T, int Blocks>
class SparseBlocks {
 public:
  template <class S>
  class Factors {
   public:
    void solve(ViewOf<S> x) {
      if (is_reduced_) return tridiagonal_.solve(x);
      if constexpr (is_complex<S>) {
        // The values have been read, and there are at least as many as rows.
        for (Index i = 0; i < size_; ++i) values_[i] = peek(Component{i}, x);
        general_.solve(values_.data());
        for (Index i = 0; i < size_; ++i) put(Component{i}, x, values_[i]);
      } else {
        general_.solve(x.data());
      }
    }

   private:
    friend SparseBlocks;
    Tridiagonal<S> tridiagonal_;
    bool is_reduced_ = false;
    DirectSolver<S> general_;
    std::vector<S> values_;
    Index size_ = 0;
    int version_ = 0;
  };

  explicit SparseBlocks(Index rows) : size(static_cast<int>(rows)) {}

  void set_mass(const SparseMatrix<T>& mass) {
    given_mass_ = mass;
    if (pattern.rows() > 0) adopt(pattern);
  }

  template <class S>
  ODESTEP_OUTLINE Factored factor(Factors<S>& factors, S cm, T cv, S cq) const {
    const auto entry = matrix_entry(cm, cv, cq);
    factors.is_reduced_ = is_tridiagonal && factors.tridiagonal_.factor(size, entry);
    if (factors.is_reduced_) return Factored::ok;
    if (factors.version_ != version) factors.general_.reset();
    factors.version_ = version;
    factors.size_ = size;
    assemble(cm, cv, cq, factors.values_);
    return factors.general_.factor(pattern, factors.values_.data());
  }

  /// That matrix, in the pattern's order.
  template <class S>
  void assemble(S cm, T cv, S cq, std::vector<S>& values) const {
    const auto entry = matrix_entry(cm, cv, cq);
    values.resize(pattern.entries());
    pattern.for_each([&](int i, int, int k) { values[k] = entry(slot(i, k)); });
  }

  /// out += (cv (last block) + cq (block for q)) x.
  void add_product(T cv, T cq, const T* x, T* out) const {
    const View<const T> from{x};
    if (cv != 0) add_block(Blocks - 1, cv, from, View<T>{out});
    if (cq != 0) add_block(0, cq, from, View<T>{out});
  }

  template <class S>
  void add_position_term(S scale, ViewOf<S> x, ViewOf<S> out) const {
    add_block(0, scale, x, out);
  }

  void for_each_in_row(int block, Index i, const auto& visit) const {
    for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
      visit(pattern.columns[k], slot(i, k)(slopes[block]));
    }
  }

  T relative_cost() const { return is_crowded(pattern) ? 2 + static_cast<T>(size) / 16 : 3; }

  /// Where the pattern's entry k, which is in row i, is kept.
  ODESTEP_HOST_INLINE Component slot(Index i, int k) const {
    return {is_tridiagonal ? (pattern.columns[k] - i + 1) * size + i : k};
  }

  /// Calls body(row, for_each_entry), and that calls visit(entry, column). All three are places.
  ODESTEP_HOST_INLINE void for_each_row(const auto& body) const {
    const Index n = size;
    const auto in_band = [&](auto row, int first, int last) ODESTEP_INLINE_LAMBDA {
      body(row, [&](const auto& visit) ODESTEP_INLINE_LAMBDA {
        ODESTEP_UNROLL for (int d = first; d <= last; ++d) visit(row + (d + 1) * n, row + d);
      });
    };
    if (is_tridiagonal) {
      in_band(Component{0}, 0, 1);
      // The packs start where they are aligned.
      const Index first = min<Index>(native_lanes<T>, n - 1);
      for (Component row{1}; row.i < first; ++row.i) in_band(row, -1, 1);
      for_each_chunk<Vec<T>>(n - 1 - first,
                             [&](auto at) ODESTEP_INLINE_LAMBDA { in_band(at + first, -1, 1); });
      return in_band(Component{n - 1}, -1, 0);
    }
    for (Index i = 0; i < n; ++i) {
      body(Component{i}, [&](const auto& visit) ODESTEP_INLINE_LAMBDA {
        for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
          visit(Component{k}, Component{pattern.columns[k]});
        }
      });
    }
  }

  /// Takes on a pattern, with the diagonal and the mass matrix's entries added. All slopes are
  /// zero.
  void adopt(const Pattern& found, const Pattern& more = {}) {
    const std::array parts{&found, &more, &std::as_const(given_mass_.pattern)};
    const int reach = max(max(found.reach(), more.reach()), given_mass_.pattern.reach());
    is_tridiagonal = reach == 1 && size >= 3;
    pattern = reach == 1 ? Pattern::band(size, 1) : Pattern::of(size, [&](const auto& add) {
      for (int i = 0; i < size; ++i) add(i, i);
      for (const Pattern* part : parts) part->for_each([&](int i, int j, int) { add(i, j); });
    });
    mass_.setZero(is_tridiagonal ? 3 * size : pattern.entries());
    slopes.fill(mass_);
    pattern.for_each([&](int i, int j, int k) {
      slot(i, k).set(mass_, given_mass_.rows() > 0 ? given_mass_(i, j) : T(i == j ? 1 : 0));
    });
    ++version;
  }

  /// `list(add)` calls add(row, column, value), with the blocks side by side.
  void read(const auto& list) {
    const auto fill = [&] {
      bool fits = true;
      for (auto& block : slopes) block.setZero();
      list([&](Index i, Index j, auto value) {
        const int k = pattern.find(i, j % size);
        if (k >= 0) slot(i, k).set(slopes[j / size], static_cast<T>(value));
        fits = fits && k >= 0;
      });
      return fits;
    };
    if (pattern.rows() == 0 || !fill()) {
      adopt(pattern, Pattern::of(size, [&](const auto& add) {
              list([&](Index i, Index j, auto) { add(i, j % size); });
            }));
      fill();
    }
  }

  bool is_finite() const { return all_finite(slopes[0]) && all_finite(slopes[Blocks - 1]); }
  bool is_full() const { return pattern.entries() == std::int64_t{size} * size; }

  int size;  ///< Of a block.
  Pattern pattern;
  int version = 0;  ///< Of the pattern.
  bool is_tridiagonal = false;
  std::array<Vec<T>, Blocks> slopes;

 private:
  template <class S>
  ODESTEP_HOST_INLINE auto matrix_entry(S cm, T cv, S cq) const {
    return [=, mass = view(mass_), first = view(slopes[0]),
            last = view(slopes[Blocks - 1])](auto at) ODESTEP_INLINE_LAMBDA {
      auto value = cm * at(mass) - cv * at(last);
      if constexpr (Blocks == 2) value -= cq * at(first);
      return value;
    };
  }

  ODESTEP_OUTLINE void add_block(int index, auto scale, auto x, auto out) const {
    const auto block = view(slopes[index]);
    for_each_row([&](auto row, const auto& for_each_entry) ODESTEP_INLINE_LAMBDA {
      decltype(peek(row, out)) sum(0);
      for_each_entry([&](auto entry, auto column)
                         ODESTEP_INLINE_LAMBDA { sum += peek(column, x) * entry(block); });
      put(row, out, peek(row, out) + sum * scale);
    });
  }

  Vec<T> mass_;
  SparseMatrix<T> given_mass_;
};

}  // namespace odestep::detail
