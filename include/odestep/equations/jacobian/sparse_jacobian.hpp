// Finds the Jacobian of a model of any size, by dual numbers or by differences. Columns that share
// no row get one colour, and are found together (Curtis, Powell and Reid).
//
// A pattern found at one state may be too small at another, as when a contact closes. So each
// Jacobian is tested against the derivative in one more direction, along which everything moves,
// and the pattern grows if the two disagree.
#pragma once

#include <array>
#include <limits>
#include <vector>

#include "../../linalg/sparse_blocks.hpp"
#include "differences.hpp"
#include "sources.hpp"
#include "sparsity.hpp"

namespace odestep::detail {

inline constexpr Failure jacobian_too_large{
    Status::too_large,
    "the Jacobian is too large: an equation involves over 4096 unknowns, or all together over 16 "
    "million. Use Bdf, Radau5 or the default method, or give the model a sparse jacobian"};

template <class State, bool Mechanical>
class SparseJacobian {
  using T = ScalarOf<State>;
  using Point = JacobianPoint<State>;
  static constexpr int blocks = Mechanical ? 2 : 1;
  static constexpr int lanes = 8;

 public:
  using Layout = StateLayout<State, Mechanical>;
  using Entries = SparseBlocks<T, blocks>;

  /// The directions are each colour of each block, then the test's, then time. One evaluation
  /// carries those from `first` on.
  struct DualPass {
    using Number = Dual<T, lanes>;
    T t;
    const T* y;
    const T* test_direction;
    const int* colour_of;
    int n;
    int colours;
    int first = 0;
    std::array<typename Number::Slopes, lanes + 1> units{};  // the last is zero
    const Number* rows = nullptr;

    ODESTEP_HOST_INLINE const auto& unit(int direction) const {
      return units[min(static_cast<unsigned>(direction - first), unsigned{lanes})];
    }
    ODESTEP_HOST_INLINE Number time() const { return {t, unit(blocks * colours + 1)}; }
    ODESTEP_HOST_INLINE Number seed(Index k) const {
      const int direction = k < n ? colour_of[k] : colours + colour_of[k - n];
      return {y[k], unit(direction) + unit(blocks * colours) * test_direction[k]};
    }
    void read(const Number* values) { rows = values; }
  };

  explicit SparseJacobian(Index size) : entries(Layout(size).rows()), layout_(size) {}

  /// As in colouring.hpp.
  double allowance = std::numeric_limits<double>::infinity();

  /// Dual numbers also give dg/dt, and then set `is_exact`.
  Failure find(auto& model, Source source, const Point& at, State& time_slope, bool& is_exact) {
    if (entries.pattern.rows() == 0 && !choose_first_pattern(model, source, at))
      return jacobian_too_large;
    for (int searches = 0;; ++searches) {
      if (!colour()) return jacobian_too_large;
      is_exact = source == Source::duals && differentiate(model, at, time_slope);
      if (!is_exact && !difference(model, at)) return jacobian_not_finite;
      if (entries.is_full() || passes_test(at, is_exact) || gives_up_search(searches)) return {};
      if (!widen_pattern(model, at, searches == 0)) return jacobian_too_large;
    }
  }

  Entries entries;

 private:
  bool choose_first_pattern(auto& model, Source source, const Point& at) {
    const int n = entries.size;
    const bool is_small = n <= longest_scalar_vector;
    // Dual numbers test a tridiagonal guess more cheaply than the pattern can be searched for.
    is_guess_ = source == Source::duals;
    if (!is_small && !is_guess_) return widen_pattern(model, at, true);
    entries.adopt(Pattern::band(n, is_small ? n : 1));
    return true;
  }

  /// If two searches have not mended the test, the model is not smooth here. The next failures are
  /// then passed over, and twice as many each time that this happens.
  bool gives_up_search(int searches) {
    if (failures_to_ignore_ > 0) {
      --failures_to_ignore_;
      return true;
    }
    if (searches < 2) return false;
    backoff_ = 2 * min(backoff_, 1 << 20);
    failures_to_ignore_ = backoff_;
    return true;
  }

  bool colour() {
    if (coloured_version_ == entries.version) return true;
    if (!colouring_.colour(entries.pattern, entries.size, allowance)) return false;
    coloured_version_ = entries.version;
    return true;
  }

  /// Adds the dependences near y to the pattern. With `steps_aside` the search starts a little way
  /// off, where no product is hidden by a factor that happens to be zero.
  bool widen_pattern(auto& model, const Point& at, bool steps_aside) {
    const int n = entries.size;
    State steps = at.y;
    State base = at.y;
    State before = at.y;
    State after = at.y;
    const auto choose_base = [&](bool aside) {
      const T stretch = aside ? T(1e-3L) / difference_share<T> : 1;
      for (Index k = 0; k < at.y.size(); ++k) {
        steps[k] =
            stretch * pseudo_random<T>(k) * increment(at.y[k], at.negligible[k], Stencil::outward);
        base[k] = aside ? at.y[k] + pseudo_random<T>(k + at.y.size()) * steps[k] : at.y[k];
      }
      model.right_side(at.t, base, before);
    };
    choose_base(steps_aside);
    if (steps_aside && !all_finite(before)) choose_base(false);

    moved_ = at.y;
    const auto found = find_sparsity(n, allowance, [&](const auto& chosen, auto& answered) {
      for (Index k = 0; k < at.y.size(); ++k)
        moved_[k] = chosen[k < n ? k : k - n] != 0 ? base[k] + steps[k] : base[k];
      model.right_side(at.t, moved_, after);
      for (Index i = layout_.positions(); i < at.y.size(); ++i)
        answered[i - layout_.positions()] = static_cast<char>(after[i] != before[i]);
    });
    if (!found) return false;
    entries.adopt(*found, is_guess_ ? Pattern{} : entries.pattern);
    is_guess_ = false;
    return true;
  }

  /// Returns whether all derivatives are finite.
  bool differentiate(auto& model, const Point& at, State& time_slope) {
    if (!has_dual_direction_) set_test_direction([](Index k) { return pseudo_random<T>(k); });
    has_dual_direction_ = true;
    const int n = entries.size;
    const int colours = colouring_.colours();
    const int test = blocks * colours;
    DualPass pass{at.t, at.y.data(), test_direction_.data(), colouring_.of_column.data(),
                  n,    colours};
    for (int lane = 0; lane <= lanes; ++lane)
      pass.units[lane] = DualPass::Number::variable(0, lane).slopes;
    T* const in_time = time_slope.data() + layout_.positions();
    std::fill(time_slope.data(), in_time, T(0));

    for (; pass.first < test + 2; pass.first += lanes) {
      model.differentiate(pass);
      if (entries.is_tridiagonal) {
        read_diagonals(pass.rows, in_time);
        break;
      }
      for (int lane = 0; lane < lanes; ++lane) {
        const int direction = pass.first + lane;
        if (direction < test) {
          T* const block = entries.slopes[direction / colours].data();
          colouring_.for_each(direction % colours,
                              [&](int i, int k) { block[k] = pass.rows[i].slopes[lane]; });
        } else if (direction < test + 2) {
          T* const to = direction == test ? test_change_.data() : in_time;
          for (int i = 0; i < n; ++i) to[i] = pass.rows[i].slopes[lane];
        }
      }
    }
    // A slope that is not finite spoils the test's direction too.
    bool finite = true;
    for_each_chunk<Vec<T>>(n, [&, tested = view(test_change_)](auto row) ODESTEP_INLINE_LAMBDA {
      finite &= all_lanes(isfinite(row(tested)) && isfinite(row(View<T>{in_time})));
    });
    return finite;
  }

  /// Column j of a tridiagonal pattern has the colour j mod 3, so one pass has all directions.
  ODESTEP_HOST_INLINE void read_diagonals(const typename DualPass::Number* rows, T* in_time) {
    const Index n = entries.size;
    const std::array to{entries.slopes[0].data(), entries.slopes[blocks - 1].data()};
    T* const tested = test_change_.data();
    const auto read_row = [&](Index i, int colour) ODESTEP_INLINE_LAMBDA {
      ODESTEP_UNROLL for (int k = 0; k < 3 * blocks; ++k) {
        const int block = k / 3;
        const int diagonal = k % 3;
        to[block][diagonal * n + i] = rows[i].slopes[3 * block + (colour + diagonal + 2) % 3];
      }
      tested[i] = rows[i].slopes[3 * blocks];
      in_time[i] = rows[i].slopes[3 * blocks + 1];
    };
    for (Index i = 0; i < n; i += 3) {
      ODESTEP_UNROLL for (int colour = 0; colour < 3; ++colour) {
        if (i + colour < n) read_row(i + colour, colour);
      }
    }
    for (T* const block : to) block[0] = block[3 * n - 1] = 0;
  }

  /// Returns whether some stencil gives finite entries.
  bool difference(auto& model, const Point& at) {
    has_dual_direction_ = false;
    moved_ = at.y;
    for (const Stencil stencil : stencils) {
      set_test_direction([&](Index k) { return increment(at.y[k], at.negligible[k], stencil); });
      for (int block = 0; block < blocks; ++block) {
        for (int colour = 0; colour < colouring_.colours(); ++colour) {
          difference_colour(model, at, block, colour, stencil, true);
          difference_colour(model, at, block, colour, stencil, false);
        }
      }
      if (!entries.is_finite()) continue;
      if (!entries.is_full()) difference_along_test(model, at);
      return true;
    }
    return false;
  }

  /// For those columns of one colour whose differences are central, or for those that are not.
  void difference_colour(auto& model, const Point& at, int block, int colour, Stencil stencil,
                         bool central) {
    const std::vector<T>& steps = test_direction_;
    const int begin = block * entries.size;
    const auto suits = [&](int k) { return is_central(at.y[k], steps[k], stencil) == central; };
    moving_.clear();
    for (int j = 0; j < entries.size; ++j) {
      if (colouring_.of_column[j] == colour && suits(begin + j)) moving_.push_back(begin + j);
    }
    if (moving_.empty()) return;
    const State& change = differences_.change(at.g, central, true, [&](T times, State& out) {
      for (const int k : moving_) moved_[k] = at.y[k] + times * steps[k];
      model.right_side(at.t, moved_, out);
    });
    for (const int k : moving_) moved_[k] = at.y[k];
    colouring_.for_each(colour, [&](int i, int entry) {
      const int k = begin + entries.pattern.columns[entry];
      const T slope = change[layout_.positions() + i] / steps[k];
      if (suits(k)) entries.slot(i, entry).set(entries.slopes[block], slope);
    });
  }

  void difference_along_test(auto& model, const Point& at) {
    for (Index k = 0; k < at.y.size(); ++k) test_direction_[k] *= pseudo_random<T>(k);
    const State& change = differences_.change(at.g, false, false, [&](T times, State& out) {
      for (Index k = 0; k < at.y.size(); ++k) moved_[k] = at.y[k] + times * test_direction_[k];
      model.right_side(at.t, moved_, out);
    });
    std::copy_n(&change[layout_.positions()], entries.size, test_change_.begin());
  }

  void set_test_direction(const auto& direction) {
    test_change_.resize(layout_.rows());
    test_direction_.resize(layout_.size());
    for (Index k = 0; k < layout_.size(); ++k) test_direction_[k] = direction(k);
  }

  /// Whether J times the test's direction is the derivative along it, row by row, within the error
  /// of the derivatives and the rounding of the row's terms.
  bool passes_test(const Point& at, bool is_exact) const {
    const T share = is_exact ? 4096 * epsilon<T> : 16 * difference_share<T>;
    const Index n = entries.size;
    const auto direction = view(test_direction_);
    const std::array slopes{view(entries.slopes[0]), view(entries.slopes[blocks - 1])};
    bool passes = true;
    entries.for_each_row([&](auto row, const auto& for_each_entry) ODESTEP_INLINE_LAMBDA {
      auto gap = row(test_change_);
      decltype(gap) size = 0;
      auto terms = is_exact ? size : abs((row + layout_.positions())(at.g));
      for_each_entry([&](auto entry, auto column) ODESTEP_INLINE_LAMBDA {
        ODESTEP_UNROLL for (int block = 0; block < blocks; ++block) {
          const auto change = entry(slopes[block]) * (column + block * n)(direction);
          gap -= change;
          size += abs(change);
          if (!is_exact) terms += abs(entry(slopes[block]) * (column + block * n)(at.y));
        }
      });
      passes &= !any_lane(abs(gap) > share * size + 64 * epsilon<T> * terms);
    });
    return passes;
  }

  Layout layout_;
  bool is_guess_ = false;  // of the pattern
  int failures_to_ignore_ = 0;
  int backoff_ = 1;
  Colouring colouring_;
  int coloured_version_ = 0;
  Differences<State> differences_;
  State moved_ = unset_vector<State>(0);
  std::vector<int> moving_;

  std::vector<T> test_direction_;  // for differences, first the increments
  std::vector<T> test_change_;
  bool has_dual_direction_ = false;
};

}  // namespace odestep::detail
