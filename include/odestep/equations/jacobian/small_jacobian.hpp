// The Jacobian of a small model of fixed size, kept on the stack.
//
// This and SparseJacobian have one interface. The Jacobian has a square block for y, or one for q
// and one for v, and the matrix that they factor is  cm M - cv (last block) - cq (block for q).
#pragma once

#include <array>

#include "../../linalg/small_inverse.hpp"
#include "derivatives.hpp"

namespace odestep::detail {

template <class Model, class State>
class SmallJacobian {
  using T = ScalarOf<State>;
  static constexpr int size = size_of<State>;
  static constexpr int n = rows_of<Model, State>;
  static constexpr Source source = source_of<Model, State>;
  using Column = Vec<T, n>;

 public:
  template <class S>
  using Factors = SmallInverse<S, n>;

  SmallJacobian() {
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) mass_[j][i] = i == j ? 1 : 0;
    }
  }

  void set_mass(const SparseMatrix<T>& mass) {
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) mass_[j][i] = mass(i, j);
    }
  }

  /// g is the right side at (t, y). Dual numbers also give its derivative in t, and then `timed`.
  template <class F>
  ODESTEP_HOST_INLINE Failure update(F& f, T t, const State& y, const State& g, State& time_slope,
                                     bool& timed) {
    timed = false;
    if constexpr (source == Source::own) {
      for (Column& column : columns_) column.setZero();
      return read_own_jacobian(f.model(), t, y, [&](const auto& list) {
        list([&](Index i, Index j, auto value) { columns_[j][i] = static_cast<T>(value); });
        return is_finite() ? Failure{} : jacobian_not_finite;
      });
    } else {
      if constexpr (source == Source::duals) {
        // Where a derivative is infinite, as of a speed at rest, differences still give an answer.
        timed = differentiate(f, t, y, time_slope);
        if (timed) [[likely]]
          return {};
      }
      return difference(f, t, y, g);
    }
  }

  template <class S>
  ODESTEP_HOST_INLINE Factored factor(Factors<S>& factors, S cm, T cv,
                                      [[maybe_unused]] S cq) const {
    factors.factor([&](auto at, Index j) ODESTEP_INLINE_LAMBDA {
      auto entry = cm * at(mass_[j]) - cv * at(columns_[size - n + j]);
      if constexpr (size > n) entry -= cq * at(columns_[j]);
      return entry;
    });
    return Factored::ok;
  }

  /// out += scale (block for q) x.
  template <class S>
  ODESTEP_HOST_INLINE void add_position_term(S scale, ViewOf<S> x, ViewOf<S> out) const {
    for_each_index<n>(0, n, [&](Index i) ODESTEP_INLINE_LAMBDA {
      S sum = peek(Component{0}, x) * columns_[0][i];
      for_each_index<n>(1, n, [&](Index j) ODESTEP_INLINE_LAMBDA {
        sum += peek(Component{j}, x) * columns_[j][i];
      });
      put(Component{i}, out, peek(Component{i}, out) + scale * sum);
    });
  }

  /// Calls visit(column, value).
  template <class Visit>
  void for_each_in_row(int block, Index i, const Visit& visit) const {
    for (Index j = 0; j < n; ++j) visit(j, columns_[Index{block} * n + j][i]);
  }

  /// Of a step of Radau5, in steps of Dop853.
  static T relative_cost() { return 2; }

 private:
  bool is_finite() const {
    bool finite = true;
    for (const Column& column : columns_) finite &= all_finite(column);
    return finite;
  }

  template <class F>
  ODESTEP_HOST_INLINE bool differentiate(F& f, T t, const State& y, State& time_slope) {
    using Number = typename Duals::Number;
    f.count_evaluation();
    auto&& out = duals_(
        f.model(), size, Number::variable(t, size),
        [&](Index k) ODESTEP_INLINE_LAMBDA { return Number::variable(y[k], static_cast<int>(k)); });
    auto total = out[0].slopes;
    for_each_index<n>(0, n, [&](Index i) ODESTEP_INLINE_LAMBDA {
      if (i > 0) total = total + out[i].slopes;
      for_each_index<size>(0, size, [&](Index j) ODESTEP_INLINE_LAMBDA {
        columns_[j][i] = out[i].slopes[static_cast<int>(j)];
      });
      time_slope[i] = 0;
      time_slope[size - n + i] = out[i].slopes[size];
    });
    T sum = 0;
    ODESTEP_UNROLL for (int j = 0; j <= size; ++j) sum += total[j];
    return isfinite(sum);
  }

  template <class F>
  ODESTEP_OUTLINE Failure difference(F& f, T t, const State& y, const State& g) {
    State moved = y;
    for (Index j = 0; j < size; ++j) {
      for (const Stencil stencil : {Stencil::central, Stencil::outward, Stencil::inward}) {
        const T step = increment(y[j], f.negligible()[j], stencil);
        const bool central = is_central(y[j], step, stencil);
        const State& change = differences_.change(g, central, true, [&](T k, State& out) {
          moved[j] = y[j] + k * step;
          f.right_side_apart(t, moved, out);
        });
        for (Index i = 0; i < n; ++i) columns_[j][i] = change[size - n + i] / step;
        if (all_finite(columns_[j])) break;
      }
      moved[j] = y[j];
    }
    return is_finite() ? Failure{} : jacobian_not_finite;
  }

  struct NoDuals {};
  using Duals = DualRun<Model, State, whole_registers<T>(size + 1)>;

  std::array<Column, size> columns_ = unset_vectors<Column, size>(n);
  std::array<Column, n> mass_;
  std::conditional_t<source == Source::duals, Duals, NoDuals> duals_;
  Differences<State> differences_;
};

}  // namespace odestep::detail
