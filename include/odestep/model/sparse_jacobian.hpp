// The Jacobian of a model of any size. The interface is described in small_jacobian.hpp.
//
// Its blocks and the mass matrix share one pattern. A pattern found at one state may be too small
// at another, as when a contact closes. So each Jacobian is tested against the derivative in one
// more direction, along which everything moves, and the pattern grows if the two disagree.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "../algebra/linear_solver.hpp"
#include "derivatives.hpp"
#include "sparsity.hpp"

namespace odestep::detail {

inline constexpr Halt jacobian_too_large{
    Status::too_large,
    "the Jacobian is too large: an equation involves over 4096 unknowns, or all together over 16 "
    "million. Use an explicit method, or give the model a sparse jacobian"};

template <class Model, class State>
class SparseJacobian {
  using T = ScalarOf<State>;
  static constexpr int blocks = is_mechanical(form_of<Model, State>) ? 2 : 1;
  static constexpr Source source = source_of<Model, State>;
  static constexpr int lanes = 8;

 public:
  template <class S>
  struct Factors : LinearSolver<S> {
    std::vector<S> values;
    int edition = 0;
  };

  void set_mass(const SparseMatrix<T>& mass) {
    given_mass_ = mass;
    if (n_ > 0) adopt(pattern_);
  }

  template <class F>
  ODESTEP_OUTLINE Halt update(F& f, T t, const State& y, [[maybe_unused]] const State& g,
                              [[maybe_unused]] State& time_slope, bool& timed) {
    timed = false;
    n_ = static_cast<int>(y.size() / blocks);
    if constexpr (source == Source::own) {
      return read_own_jacobian(f.model(), t, y, [&](const auto& list) { return read(list); });
    } else {
      if (pattern_.rows() == 0) {
        // Dual numbers test a guess more cheaply than the pattern can be searched for.
        guessed_ = source == Source::duals;
        if (n_ <= longest_scalar_vector || guessed_) {
          adopt(Pattern::band(n_, n_ <= longest_scalar_vector ? n_ : 1));
        } else if (!widen(f, t, y, true)) {
          return jacobian_too_large;
        }
      }
      for (int search = 0;; ++search) {
        if (!coloured_ && !(coloured_ = colouring_.colour(pattern_, n_))) return jacobian_too_large;
        if constexpr (source == Source::duals) timed = differentiate(f, t, y, time_slope);
        bool finite = timed;
        for (const Stencil stencil : {Stencil::central, Stencil::outward, Stencil::inward}) {
          finite = finite || difference(f, t, y, g, stencil);
        }
        if (!finite) return jacobian_not_finite;
        if (is_full() || passes_test(y, g, timed) || --excused_ >= 0) return {};
        if (search == 2) {
          // The model is not smooth here. Searching again at once would not help.
          excused_ = patience_ = 2 * min(patience_, 1 << 20);
          return {};
        }
        if (!widen(f, t, y, search == 0)) return jacobian_too_large;
      }
    }
  }

  template <class S>
  ODESTEP_OUTLINE Factored factor(Factors<S>& factors, S cm, T cv, [[maybe_unused]] S cq) const {
    if (std::exchange(factors.edition, edition_) != edition_) factors.reset();
    factors.values.resize(mass_.size());
    for (int k = 0; k < pattern_.entries(); ++k) {
      S entry = cm * mass_[k] - cv * slopes_[blocks - 1][k];
      if constexpr (blocks == 2) entry -= cq * slopes_[0][k];
      factors.values[k] = entry;
    }
    return factors.factor(pattern_, factors.values.data());
  }

  template <class S>
  ODESTEP_OUTLINE void add_position_term(S scale, const S* x, S* out) const {
    const T* const a = slopes_[0].data();
    const auto add_row = [&](int i) {
      S sum(0);
      for (int k = pattern_.starts[i]; k < pattern_.starts[i + 1]; ++k) {
        sum += a[k] * x[pattern_.columns[k]];
      }
      out[i] += times(scale, sum);
    };
    if (!tridiagonal_) {
      for (int i = 0; i < n_; ++i) add_row(i);
      return;
    }
    add_row(0);
    for (Index i = 1; i < n_ - 1; ++i) {
      out[i] += times(scale, a[3 * i - 1] * x[i - 1] + a[3 * i] * x[i] + a[3 * i + 1] * x[i + 1]);
    }
    add_row(n_ - 1);
  }

  template <class Visit>
  void for_each_in_row(int block, Index i, const Visit& visit) const {
    for (int k = pattern_.starts[i]; k < pattern_.starts[i + 1]; ++k) {
      visit(pattern_.columns[k], slopes_[block][k]);
    }
  }

  T relative_cost() const { return is_crowded(pattern_) ? 2 + static_cast<T>(n_) / 16 : 3; }

 private:
  bool is_full() const { return pattern_.entries() == std::int64_t{n_} * n_; }

  /// Takes on a pattern, with the diagonal and the mass matrix's entries added.
  void adopt(const Pattern& found, const Pattern& more = {}) {
    Pattern all = Pattern::of(n_, [&](const auto& add) {
      for (int i = 0; i < n_; ++i) add(i, i);
      for (const Pattern* part : {&found, &more, &std::as_const(given_mass_.pattern)}) {
        part->for_each([&](int i, int j, int) { add(i, j); });
      }
    });
    pattern_ = all.reach() == 1 ? Pattern::band(n_, 1) : std::move(all);
    tridiagonal_ = is_tridiagonal(pattern_);
    mass_.resize(pattern_.entries());
    pattern_.for_each([&](int i, int j, int k) {
      mass_[k] = given_mass_.rows() > 0 ? given_mass_(i, j) : T(i == j ? 1 : 0);
    });
    for (auto& block : slopes_) block.resize(pattern_.entries());
    coloured_ = false;
    ++edition_;
  }

  template <class List>
  Halt read(const List& list) {
    const auto fill = [&] {
      bool fits = true;
      for (auto& block : slopes_) std::fill(block.begin(), block.end(), T(0));
      list([&](Index i, Index j, auto value) {
        const int k = pattern_.find(i, j % n_);
        if (k >= 0) slopes_[j / n_][k] = static_cast<T>(value);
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
    return is_finite() ? Halt{} : jacobian_not_finite;
  }

  bool is_finite() const {
    bool finite = true;
    for (const auto& block : slopes_) {
      for (const T slope : block) finite &= isfinite(slope);
    }
    return finite;
  }

  /// Adds the dependences near y to the pattern. A `wide` search starts a little way off, where no
  /// product is hidden by a factor that happens to be zero.
  template <class F>
  bool widen(F& f, T t, const State& y, bool wide) {
    State steps = y;
    State base = y;
    State before = y;
    State after = y;
    State moved = y;
    do {
      const T stretch = wide ? T(1e-3L) / difference_share<T> : 1;
      for (Index k = 0; k < y.size(); ++k) {
        steps[k] = stretch * scatter<T>(k) * increment(y[k], f.negligible()[k], Stencil::outward);
        base[k] = wide ? y[k] + scatter<T>(k + y.size()) * steps[k] : y[k];
      }
      f.right_side_apart(t, base, before);
    } while (std::exchange(wide, false) && !all_finite(before));
    const Index offset = y.size() - n_;
    const auto found = find_sparsity(n_, [&](const auto& chosen, auto& answered) {
      for (Index k = 0; k < y.size(); ++k) {
        moved[k] = chosen[k < n_ ? k : k - n_] != 0 ? base[k] + steps[k] : base[k];
      }
      f.right_side_apart(t, moved, after);
      for (int i = 0; i < n_; ++i) {
        answered[i] = static_cast<char>(after[offset + i] != before[offset + i]);
      }
    });
    if (!found) return false;
    adopt(*found, std::exchange(guessed_, false) ? Pattern{} : pattern_);
    return true;
  }

  /// The directions are each colour of each block, then the test's, then time.
  template <class F>
  bool differentiate(F& f, T t, const State& y, State& time_slope) {
    using Number = typename Duals::Number;
    const int colours = colouring_.colours();
    const int test = blocks * colours;
    prepare_test(y, [](Index k) { return scatter<T>(k); });
    std::array<typename Number::Slopes, lanes + 1> units;
    for (int lane = 0; lane <= lanes; ++lane) units[lane] = Number::variable(0, lane).slopes;
    time_slope.setZero();
    for (int first = 0; first < test + 2; first += lanes) {
      const auto unit = [&](int direction) ODESTEP_INLINE_LAMBDA -> const auto& {
        return units[min(static_cast<unsigned>(direction - first), unsigned{lanes})];
      };
      const auto along_test = unit(test);
      f.count_evaluation();
      auto&& out =
          duals_(f.model(), y.size(), {t, unit(test + 1)}, [&](Index k) ODESTEP_INLINE_LAMBDA {
            const int direction =
                k < n_ ? colouring_.of_column[k] : colours + colouring_.of_column[k - n_];
            return Number(y[k], unit(direction) + along_test * test_direction_[k]);
          });
      for (int lane = 0, direction = first; lane < lanes; ++lane, ++direction) {
        if (direction < test) {
          T* const block = slopes_[direction / colours].data();
          colouring_.for_each(direction % colours,
                              [&](int i, int k) { block[k] = out[i].slopes[lane]; });
        } else if (direction < test + 2) {
          T* const to = direction == test ? test_change_.data() : &time_slope[y.size() - n_];
          for (int i = 0; i < n_; ++i) to[i] = out[i].slopes[lane];
        }
      }
    }
    return is_finite() && all_finite(time_slope);
  }

  template <class F>
  bool difference(F& f, T t, const State& y, const State& g, Stencil stencil) {
    const Index offset = y.size() - n_;
    std::vector<T>& steps = test_direction_;
    prepare_test(y, [&](Index k) { return increment(y[k], f.negligible()[k], stencil); });
    moved_ = y;
    for (int block = 0; block < blocks; ++block) {
      for (int colour = 0; colour < colouring_.colours(); ++colour) {
        const int begin = block * n_;
        for (const bool central : {true, false}) {
          const auto suits = [&](int k) { return is_central(y[k], steps[k], stencil) == central; };
          moving_.clear();
          for (int k = begin; k < begin + n_; ++k) {
            if (colouring_.of_column[k - begin] == colour && suits(k)) moving_.push_back(k);
          }
          if (moving_.empty()) continue;
          const State& change = differences_.change(g, central, true, [&](T times, State& out) {
            for (const int k : moving_) moved_[k] = y[k] + times * steps[k];
            f.right_side_apart(t, moved_, out);
          });
          for (const int k : moving_) moved_[k] = y[k];
          colouring_.for_each(colour, [&](int i, int entry) {
            const int k = begin + pattern_.columns[entry];
            if (suits(k)) slopes_[block][entry] = change[offset + i] / steps[k];
          });
        }
      }
    }
    if (!is_full()) {
      for (Index k = 0; k < y.size(); ++k) steps[k] *= scatter<T>(k);
      const State& change = differences_.change(g, false, false, [&](T times, State& out) {
        for (Index k = 0; k < y.size(); ++k) moved_[k] = y[k] + times * steps[k];
        f.right_side_apart(t, moved_, out);
      });
      std::copy_n(&change[offset], n_, test_change_.begin());
    }
    return is_finite();
  }

  template <class Direction>
  void prepare_test(const State& y, const Direction& direction) {
    test_change_.resize(n_);
    test_direction_.resize(y.size());
    for (Index k = 0; k < y.size(); ++k) test_direction_[k] = direction(k);
  }

  bool passes_test(const State& y, const State& g, bool exact) const {
    const T share = exact ? 4096 * epsilon<T> : 16 * difference_share<T>;
    for (int i = 0; i < n_; ++i) {
      T gap = test_change_[i];
      T size = 0;
      T terms = abs(g[y.size() - n_ + i]);
      for (int block = 0; block < blocks; ++block) {
        for_each_in_row(block, i, [&](int j, T slope) {
          const T change = slope * test_direction_[block * n_ + j];
          gap -= change;
          size += abs(change);
          if (!exact) terms += abs(slope * y[block * n_ + j]);
        });
      }
      if (abs(gap) > share * size + (exact ? 0 : 64 * epsilon<T> * terms)) return false;
    }
    return true;
  }

  struct NoDuals {};
  using Duals = DualRun<Model, State, lanes>;

  int n_ = 0;
  Pattern pattern_;
  int edition_ = 0;  // of the pattern
  bool tridiagonal_ = false;
  bool guessed_ = false;
  std::array<std::vector<T>, blocks> slopes_;
  std::vector<T> mass_;
  SparseMatrix<T> given_mass_;

  Colouring colouring_;
  bool coloured_ = false;
  std::conditional_t<source == Source::duals, Duals, NoDuals> duals_;
  Differences<State> differences_;
  State moved_ = unset_vector<State>(0);
  std::vector<int> moving_;

  std::vector<T> test_direction_;
  std::vector<T> test_change_;
  int excused_ = 0;  // failed tests that may still pass without a search
  int patience_ = 1;
};

}  // namespace odestep::detail
