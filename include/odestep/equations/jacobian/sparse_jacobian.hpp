// Finds the Jacobian of a model of any size. The interface is described in small_jacobian.hpp.
//
// A pattern found at one state may be too small
// at another, as when a contact closes. So each Jacobian is tested against the derivative in one
// more direction, along which everything moves, and the pattern grows if the two disagree.
#pragma once

#include <array>
#include <vector>

#include "derivatives.hpp"
#include "jacobian_blocks.hpp"
#include "sparsity.hpp"

namespace odestep::detail {

inline constexpr Failure jacobian_too_large{
    Status::too_large,
    "the Jacobian is too large: an equation involves over 4096 unknowns, or all together over 16 "
    "million. Use an explicit method, or give the model a sparse jacobian"};

template <class Model, class State, int Blocks = is_mechanical(form_of<Model, State>) ? 2 : 1>
class SparseJacobian : public JacobianBlocks<ScalarOf<State>, Blocks> {
  using T = ScalarOf<State>;
  using Base = JacobianBlocks<T, Blocks>;
  using Base::adopt, Base::is_finite, Base::is_full, Base::slot;
  using Base::n_, Base::pattern_, Base::slopes_;
  static constexpr Source source = source_of<Model, State>;
  static constexpr int lanes = 8;

 public:
  template <class F>
  ODESTEP_OUTLINE Failure update(F& f, T t, const State& y, [[maybe_unused]] const State& g,
                                 [[maybe_unused]] State& time_slope, bool& timed) {
    timed = false;
    n_ = static_cast<int>(y.size() / Blocks);
    if constexpr (source == Source::own) {
      return read_own_jacobian(f.model(), t, y, [&](const auto& list) {
        Base::read(list);
        return is_finite() ? Failure{} : jacobian_not_finite;
      });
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
        if (!colour()) return jacobian_too_large;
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

 private:
  bool colour() {
    if (coloured_ == Base::edition_) return true;
    if (!colouring_.colour(pattern_, n_)) return false;
    coloured_ = Base::edition_;
    return true;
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
        steps[k] =
            stretch * pseudo_random<T>(k) * increment(y[k], f.negligible()[k], Stencil::outward);
        base[k] = wide ? y[k] + pseudo_random<T>(k + y.size()) * steps[k] : y[k];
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
    const int test = Blocks * colours;
    if (!std::exchange(scattered_, true))
      prepare_test(y, [](Index k) { return pseudo_random<T>(k); });
    const int n = n_;
    const int* const colour_of = colouring_.of_column.data();
    const T* const values = y.data();
    const T* const shares = test_direction_.data();
    T* const timed = &time_slope[y.size() - n];
    std::array<typename Number::Slopes, lanes + 1> units;
    for (int lane = 0; lane <= lanes; ++lane) units[lane] = Number::variable(0, lane).slopes;
    std::fill(time_slope.data(), timed, T(0));
    for (int first = 0; first < test + 2; first += lanes) {
      const auto unit = [&](int direction) ODESTEP_INLINE_LAMBDA -> const auto& {
        return units[min(static_cast<unsigned>(direction - first), unsigned{lanes})];
      };
      const auto along_test = unit(test);
      f.count_evaluation();
      auto&& out =
          duals_(f.model(), y.size(), {t, unit(test + 1)}, [&](Index k) ODESTEP_INLINE_LAMBDA {
            const int direction = k < n ? colour_of[k] : colours + colour_of[k - n];
            return Number(values[k], unit(direction) + along_test * shares[k]);
          });
      if (Base::tridiagonal_) {
        read_diagonals(out.data(), timed);
        break;
      }
      for (int lane = 0, direction = first; lane < lanes; ++lane, ++direction) {
        if (direction < test) {
          T* const block = slopes_[direction / colours].data();
          colouring_.for_each(direction % colours,
                              [&](int i, int k) { block[k] = out[i].slopes[lane]; });
        } else if (direction < test + 2) {
          T* const to = direction == test ? test_change_.data() : timed;
          for (int i = 0; i < n; ++i) to[i] = out[i].slopes[lane];
        }
      }
    }
    // A slope that is not finite spoils the test's direction too.
    bool finite = true;
    for_each_chunk<Vec<T>>(n, [&, tested = view(test_change_)](auto at) ODESTEP_INLINE_LAMBDA {
      finite &= all_lanes(isfinite(at(tested)) && isfinite(at(View<T>{timed})));
    });
    return finite;
  }

  /// Column j of a tridiagonal pattern has the colour j mod 3, so one pass has all directions.
  template <class Number>
  ODESTEP_HOST_INLINE void read_diagonals(const Number* out, T* timed) {
    const Index n = n_;
    const std::array to{slopes_[0].data(), slopes_[Blocks - 1].data()};
    T* const tested = test_change_.data();
    const auto read_row = [&](Index i, int colour) ODESTEP_INLINE_LAMBDA {
      ODESTEP_UNROLL for (int k = 0; k < 3 * Blocks; ++k) {
        to[k / 3][k % 3 * n + i] = out[i].slopes[k / 3 * 3 + (colour + k + 2) % 3];
      }
      tested[i] = out[i].slopes[3 * Blocks];
      timed[i] = out[i].slopes[3 * Blocks + 1];
    };
    for (Index i = 0; i < n; i += 3) {
      ODESTEP_UNROLL for (int colour = 0; colour < 3; ++colour) {
        if (i + colour < n) read_row(i + colour, colour);
      }
    }
    for (T* const block : to) block[0] = block[3 * n - 1] = 0;
  }

  template <class F>
  bool difference(F& f, T t, const State& y, const State& g, Stencil stencil) {
    const Index offset = y.size() - n_;
    std::vector<T>& steps = test_direction_;
    scattered_ = false;
    prepare_test(y, [&](Index k) { return increment(y[k], f.negligible()[k], stencil); });
    moved_ = y;
    for (int block = 0; block < Blocks; ++block) {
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
            if (suits(k)) slot(i, entry).set(slopes_[block], change[offset + i] / steps[k]);
          });
        }
      }
    }
    if (!is_full()) {
      for (Index k = 0; k < y.size(); ++k) steps[k] *= pseudo_random<T>(k);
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
    const Index n = n_;
    const auto direction = view(test_direction_);
    const std::array slopes{view(slopes_[0]), view(slopes_[Blocks - 1])};
    bool passes = true;
    Base::for_each_row([&](auto row, const auto& for_each_entry) ODESTEP_INLINE_LAMBDA {
      auto gap = row(test_change_);
      decltype(gap) size = 0;
      auto terms = exact ? size : abs((row + (y.size() - n))(g));
      for_each_entry([&](auto entry, auto column) ODESTEP_INLINE_LAMBDA {
        ODESTEP_UNROLL for (int block = 0; block < Blocks; ++block) {
          const auto change = entry(slopes[block]) * (column + block * n)(direction);
          gap -= change;
          size += abs(change);
          if (!exact) terms += abs(entry(slopes[block]) * (column + block * n)(y));
        }
      });
      passes &= !any_lane(abs(gap) > share * size + 64 * epsilon<T> * terms);
    });
    return passes;
  }

  struct NoDuals {};
  using Duals = DualRun<Model, State, lanes>;

  bool guessed_ = false;  // the pattern
  Colouring colouring_;
  int coloured_ = 0;  // the pattern's edition
  std::conditional_t<source == Source::duals, Duals, NoDuals> duals_;
  Differences<State> differences_;
  State moved_ = unset_vector<State>(0);
  std::vector<int> moving_;

  std::vector<T> test_direction_;
  bool scattered_ = false;  // whether that is the one for dual numbers
  std::vector<T> test_change_;
  int excused_ = 0;  // failed tests that may still pass without a search
  int patience_ = 1;
};

}  // namespace odestep::detail
