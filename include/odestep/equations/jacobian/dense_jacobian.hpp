// Finds the Jacobian of a small model of fixed size, by dual numbers or by differences.
#pragma once

#include "../../linalg/dense_blocks.hpp"
#include "differences.hpp"
#include "sources.hpp"

namespace odestep::detail {

template <class State, bool Mechanical>
class DenseJacobian {
  using T = ScalarOf<State>;
  static constexpr int size = size_of<State>;

 public:
  using Layout = StateLayout<State, Mechanical>;
  using Entries = DenseBlocks<T, Layout::row_size, Mechanical ? 2 : 1>;

  /// One evaluation, with a direction for each component and one for the time.
  struct DualPass {
    using Number = Dual<T, whole_registers<T>(size + 1)>;
    const JacobianPoint<State>& at;
    Entries& entries;
    State& time_slope;
    bool is_finite = false;

    ODESTEP_HOST_INLINE Number time() const { return Number::variable(at.t, size); }
    ODESTEP_HOST_INLINE Number seed(Index k) const {
      return Number::variable(at.y[k], static_cast<int>(k));
    }

    ODESTEP_HOST_INLINE void read(const Number* rows) {
      auto total = rows[0].slopes;
      ODESTEP_UNROLL for (int i = 0; i < Layout::row_size; ++i) {
        if (i > 0) total = total + rows[i].slopes;
        ODESTEP_UNROLL_24 for (int j = 0; j < size; ++j) {
          entries.columns[j].data()[i] = rows[i].slopes[j];
        }
        time_slope.data()[i] = 0;
        time_slope.data()[Layout::position_size + i] = rows[i].slopes[size];
      }
      T sum = 0;
      ODESTEP_UNROLL for (int j = 0; j <= size; ++j) sum += total[j];
      is_finite = isfinite(sum);
    }
  };

  explicit DenseJacobian(Index) : entries(size) {}

  /// Dual numbers also give dg/dt, and then set `is_exact`.
  ODESTEP_HOST_INLINE Failure find(auto& model, Source source, const JacobianPoint<State>& at,
                                   State& time_slope, bool& is_exact) {
    if (source == Source::duals) {
      DualPass pass{at, entries, time_slope};
      model.differentiate(pass);
      is_exact = pass.is_finite;
    }
    // Where a derivative is infinite, as of a speed at rest, differences still give an answer.
    return is_exact ? Failure{} : difference(model, at);
  }

  Entries entries;

 private:
  ODESTEP_OUTLINE Failure difference(auto& model, const JacobianPoint<State>& at) {
    State moved = at.y;
    for (Index j = 0; j < size; ++j) {
      const T x = at.y[j];
      for (const Stencil stencil : stencils) {
        const T step = increment(x, at.negligible[j], stencil);
        const State& change =
            differences_.change(at.g, is_central(x, step, stencil), true, [&](T k, State& out) {
              moved[j] = x + k * step;
              model.right_side(at.t, moved, out);
            });
        for (Index i = 0; i < Layout::row_size; ++i)
          entries.columns[j][i] = change[Layout::position_size + i] / step;
        if (all_finite(entries.columns[j])) break;
      }
      moved[j] = x;
    }
    return entries.is_finite() ? Failure{} : jacobian_not_finite;
  }

  Differences<State> differences_;
};

}  // namespace odestep::detail
