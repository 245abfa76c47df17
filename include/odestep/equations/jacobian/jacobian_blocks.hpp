// The entries of a Jacobian of any size, and the matrices made of them.
//
// Its blocks and the mass matrix share one pattern. Their entries lie in its order, except that a
// tridiagonal pattern's lie diagonal by diagonal, so that its rows can be taken in packs.
#pragma once

#include <array>
#include <vector>

#include "../../linalg/linear_solver.hpp"
#include "../../linalg/tridiagonal.hpp"

namespace odestep::detail {

template <class T, int Blocks>
class JacobianBlocks {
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
    friend JacobianBlocks;
    Tridiagonal<S> tridiagonal_;
    bool is_reduced_ = false;
    LinearSolver<S> general_;
    std::vector<S> values_;
    Index size_ = 0;
    int edition_ = 0;
  };

  void set_mass(const SparseMatrix<T>& mass) {
    given_mass_ = mass;
    if (n_ > 0) adopt(pattern_);
  }

  template <class S>
  ODESTEP_OUTLINE Factored factor(Factors<S>& factors, S cm, T cv, [[maybe_unused]] S cq) const {
    const auto entry = [&, mass = view(mass_), first = view(slopes_[0]),
                        last = view(slopes_[Blocks - 1])](auto at) ODESTEP_INLINE_LAMBDA {
      auto value = cm * at(mass) - cv * at(last);
      if constexpr (Blocks == 2) value -= cq * at(first);
      return value;
    };
    factors.is_reduced_ = tridiagonal_ && factors.tridiagonal_.factor(n_, entry);
    if (factors.is_reduced_) return Factored::ok;
    if (std::exchange(factors.edition_, edition_) != edition_) factors.general_.reset();
    factors.size_ = n_;
    factors.values_.resize(pattern_.entries());
    pattern_.for_each([&](int i, int, int k) { factors.values_[k] = entry(slot(i, k)); });
    return factors.general_.factor(pattern_, factors.values_.data());
  }

  template <class S>
  ODESTEP_OUTLINE void add_position_term(S scale, ViewOf<S> x, ViewOf<S> out) const {
    const auto slopes = view(slopes_[0]);
    for_each_row([&](auto row, const auto& for_each_entry) ODESTEP_INLINE_LAMBDA {
      decltype(peek(row, out)) sum(0);
      for_each_entry([&](auto entry, auto column)
                         ODESTEP_INLINE_LAMBDA { sum += peek(column, x) * entry(slopes); });
      put(row, out, peek(row, out) + sum * scale);
    });
  }

  template <class Visit>
  void for_each_in_row(int block, Index i, const Visit& visit) const {
    for (int k = pattern_.starts[i]; k < pattern_.starts[i + 1]; ++k) {
      visit(pattern_.columns[k], slot(i, k)(slopes_[block]));
    }
  }

  T relative_cost() const { return is_crowded(pattern_) ? 2 + static_cast<T>(n_) / 16 : 3; }

 protected:
  /// Where the pattern's entry k, which is in row i, is kept.
  ODESTEP_HOST_INLINE Component slot(Index i, int k) const {
    return {tridiagonal_ ? (pattern_.columns[k] - i + 1) * n_ + i : k};
  }

  /// Calls body(row, for_each_entry), and that calls visit(entry, column). All three are places.
  template <class Body>
  ODESTEP_HOST_INLINE void for_each_row(const Body& body) const {
    const Index n = n_;
    const auto in_band = [&](auto row, int first, int last) ODESTEP_INLINE_LAMBDA {
      body(row, [&](const auto& visit) ODESTEP_INLINE_LAMBDA {
        ODESTEP_UNROLL for (int d = first; d <= last; ++d) visit(row + (d + 1) * n, row + d);
      });
    };
    if (tridiagonal_) {
      in_band(Component{0}, 0, 1);
      for_each_chunk<Vec<T>>(n - 2, [&](auto at) ODESTEP_INLINE_LAMBDA { in_band(at + 1, -1, 1); });
      return in_band(Component{n - 1}, -1, 0);
    }
    for (Index i = 0; i < n; ++i) {
      body(Component{i}, [&](const auto& visit) ODESTEP_INLINE_LAMBDA {
        for (int k = pattern_.starts[i]; k < pattern_.starts[i + 1]; ++k) {
          visit(Component{k}, Component{pattern_.columns[k]});
        }
      });
    }
  }

  /// Takes on a pattern, with the diagonal and the mass matrix's entries added. All slopes are
  /// zero.
  void adopt(const Pattern& found, const Pattern& more = {}) {
    const std::array parts{&found, &more, &std::as_const(given_mass_.pattern)};
    const int reach = max(max(found.reach(), more.reach()), given_mass_.pattern.reach());
    tridiagonal_ = reach == 1 && n_ >= 3;
    pattern_ = reach == 1 ? Pattern::band(n_, 1) : Pattern::of(n_, [&](const auto& add) {
      for (int i = 0; i < n_; ++i) add(i, i);
      for (const Pattern* part : parts) part->for_each([&](int i, int j, int) { add(i, j); });
    });
    mass_.setZero(tridiagonal_ ? 3 * n_ : pattern_.entries());
    slopes_.fill(mass_);
    pattern_.for_each([&](int i, int j, int k) {
      slot(i, k).set(mass_, given_mass_.rows() > 0 ? given_mass_(i, j) : T(i == j ? 1 : 0));
    });
    ++edition_;
  }

  /// `list(add)` calls add(row, column, value), with the blocks side by side.
  template <class List>
  void read(const List& list) {
    const auto fill = [&] {
      bool fits = true;
      for (auto& block : slopes_) block.setZero();
      list([&](Index i, Index j, auto value) {
        const int k = pattern_.find(i, j % n_);
        if (k >= 0) slot(i, k).set(slopes_[j / n_], static_cast<T>(value));
        fits = fits && k >= 0;
      });
      return fits;
    };
    if (pattern_.rows() == 0 || !fill()) {
      adopt(pattern_, Pattern::of(n_, [&](const auto& add) {
              list([&](Index i, Index j, auto) { add(i, j % n_); });
            }));
      fill();
    }
  }

  bool is_finite() const { return all_finite(slopes_[0]) && all_finite(slopes_[Blocks - 1]); }
  bool is_full() const { return pattern_.entries() == std::int64_t{n_} * n_; }

  int n_ = 0;
  Pattern pattern_;
  int edition_ = 0;  ///< Of the pattern.
  bool tridiagonal_ = false;
  std::array<Vec<T>, Blocks> slopes_;

 private:
  Vec<T> mass_;
  SparseMatrix<T> given_mass_;
};

}  // namespace odestep::detail
