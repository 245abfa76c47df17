// The Jacobian J of a model's right side g(t, y), and its derivative in time.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../any_model.hpp"
#include "dense_jacobian.hpp"
#include "sparse_jacobian.hpp"

namespace odestep::detail {

template <class State, bool Mechanical>
class JacobianProvider {
  using T = ScalarOf<State>;
  using Layout = StateLayout<State, Mechanical>;

 public:
  using Jacobian = std::conditional_t<is_short(Layout::row_size), DenseJacobian<State, Mechanical>,
                                      SparseJacobian<State, Mechanical>>;
  using Model = AnyDifferentiableModel<State, Jacobian>;

  JacobianProvider(Index size, Source given, bool constant)
      : source(given), is_constant(constant), layout_(size), jacobian_(size) {}

  ODESTEP_OUTLINE Failure update(Model& model, const JacobianPoint<State>& at) {
    is_exact_ = false;
    if (is_constant && is_current) return {};
    make_room(time_slope, layout_.size());
    ++count;
    ++version;
    Failure failure;
    if (source == Source::own || source == Source::graph)
      failure = model.read_jacobian(at.t, at.y, jacobian_.entries, time_slope);
    is_exact_ = source == Source::graph && !failure;
    if (source != Source::own && !is_exact_)
      failure = jacobian_.find(model, source, at, time_slope, is_exact_);
    is_current = !failure;
    return failure;
  }

  /// The same, unless it would cost far more than this for each row.
  Failure update(Model& model, const JacobianPoint<State>& at, double allowance) {
    if constexpr (requires { jacobian_.allowance; }) jacobian_.allowance = allowance;
    return update(model, at);
  }

  /// Finds dg/dt where J was last found. The model is evaluated no further away than h / 4.
  ODESTEP_HOST_INLINE void update_time_slope(Model& model, const JacobianPoint<State>& at, T h) {
    if (!is_exact_) [[unlikely]]
      difference_in_time(model, at, h);
  }

  /// Calls visit(column, value) for row i of J, which is one of the model's own.
  void for_each_in_row(Index i, const auto& visit) const {
    for (int block = 0; block < (Mechanical ? 2 : 1); ++block) {
      entries().for_each_in_row(block, i - layout_.positions(), [&](Index j, T slope) {
        visit(block * layout_.positions() + j, slope);
      });
    }
  }

  /// How much of component i of g may be rounding, to judge by J.
  T rounding_in(Index i, const State& y, const State& g) const {
    T terms = abs(g[i]);
    if (i >= layout_.positions() && is_current)
      for_each_in_row(i, [&](Index j, T slope) { terms += abs(slope * y[j]); });
    return 8 * epsilon<T> * terms;
  }

  auto& entries() { return jacobian_.entries; }
  const auto& entries() const { return jacobian_.entries; }

  Source source;
  bool is_constant;  ///< Whether the model is linear.
  /// Whether J is held; for a linear model, that of its present matrices.
  bool is_current = false;
  std::int64_t count = 0;    ///< Of the Jacobians that have been formed.
  std::int64_t version = 0;  ///< Tells one J from the next, whether it is formed or not.
  State time_slope = unset_vector<State>(0);

 private:
  ODESTEP_OUTLINE void difference_in_time(Model& model, const JacobianPoint<State>& at, T h) {
    // The model's own rounding of t sets a floor.
    const T size = max(16 * difference_share<T> * abs(h), sqrt(epsilon<T> * abs(at.t) * abs(h)));
    const T step = (at.t + copysign(min(size, abs(h) / 8), h)) - at.t;
    if (step == 0) return set_all(time_slope, T(0));
    const State& change = differences_.change(
        at.g, false, false, [&](T k, State& out) { model.right_side(at.t + k * step, at.y, out); });
    for (Index i = 0; i < layout_.size(); ++i) time_slope[i] = change[i] / step;
  }

  Layout layout_;
  Jacobian jacobian_;
  bool is_exact_ = false;  // whether a graph or dual numbers gave J, and dg/dt with it
  Differences<State> differences_;
};

}  // namespace odestep::detail
