// The sources of a Jacobian: the model's own, its graph, dual numbers, and finite differences.
#pragma once

#include <optional>
#include <type_traits>

#include "../../autodiff/dual.hpp"
#include "../evaluator.hpp"

namespace odestep::detail {

inline constexpr Failure jacobian_not_finite{Status::non_finite,
                                             "the model's Jacobian has NaN or infinity"};

/// A model whose matrices are its Jacobian.
template <class Model>
concept LinearModel = requires(const Model& model) {
  model.matrices()->stiffness;
};

template <class Model, class... Arguments>
concept GivesJacobian = requires(Model& model, const Arguments&... arguments) {
  requires AnyMatrix<std::remove_cvref_t<decltype(model.jacobian(arguments...))>>;
};

enum class Source { own, graph, duals, differences };

/// Where a Jacobian is wanted.
template <class State>
struct JacobianPoint {
  ScalarOf<State> t;
  const State& y;
  const State& g;           ///< The right side there.
  const State& negligible;  ///< No difference moves a component by less.
};

template <class Model, class State>
constexpr Source find_source() {
  using T = ScalarOf<State>;
  using Vector = typename LayoutOf<Model, State>::Rows;
  constexpr Form form = form_of<Model, State>;
  constexpr bool given = [] {
    if constexpr (is_mechanical(form)) {
      return GivesJacobian<Model, T, Vector, Vector>;
    } else {
      return GivesJacobian<Model, T, Vector>;
    }
  }();
  constexpr bool named = requires { &Model::jacobian; };
  static_assert(given || !named,
                "odestep: a model's jacobian(t, y), or jacobian(t, q, v), must return a matrix");
  static_assert(!given || form != Form::mass_matrix || ConstantMass<Model>,
                "odestep: a model whose mass varies takes no jacobian; make it generic instead");
  if (given || LinearModel<Model>) return Source::own;
  // Eigen refuses fixed-size vectors that would crowd the stack.
  return Generic<Model> && size_of<Vector> <= 512 ? Source::duals : Source::differences;
}

template <class Model, class State>
inline constexpr Source source_of = find_source<Model, State>();

/// Calls use(list), where list(add) calls add(row, column, value) for the model's own Jacobian.
template <class Model, class State, class Use>
Failure read_own_jacobian(Model& model, ScalarOf<State> t, const State& y, const Use& use) {
  const Index n = LayoutOf<Model, State>(y.size()).rows();
  [[maybe_unused]] const auto check_and_use = [&](const auto& matrix) {
    if (matrix.rows() != n || matrix.cols() != y.size()) {
      return refuse(
          "the model's Jacobian must have a row for each value of its function, and a "
          "column for each component of the state");
    }
    return use([&](const auto& add) { for_each_entry(matrix, add); });
  };
  if constexpr (LinearModel<Model>) {
    return use([&](const auto& add) {
      const auto& matrices = *model.matrices();
      for_each_entry(matrices.stiffness, [&](Index i, Index j, auto k) { add(i, j, -k); });
      for_each_entry(matrices.damping, [&](Index i, Index j, auto c) { add(i, n + j, -c); });
    });
  } else if constexpr (is_mechanical(form_of<Model, State>)) {
    const PositionsOf<State> q = positions_of(y);
    const VelocitiesOf<State> v = velocities_of(y);
    return check_and_use(model.jacobian(t, q, v));
  } else {
    return check_and_use(model.jacobian(t, y));
  }
}

/// Runs a model on dual numbers. It allocates on first use, since most runs need no Jacobian.
template <class Model, class State, class Number>
class DualEvaluator {
  using Layout = LayoutOf<Model, State>;

 public:
  /// seed(k) is component k of the state. use(rows) gets a pointer to the model's values.
  ODESTEP_HOST_INLINE void operator()(Model& model, Index size, const Number& t, const auto& seed,
                                      const auto& use) {
    if (!parts_) [[unlikely]]
      parts_.emplace(model, size);
    const auto evaluate = [&](auto& out, const auto&... arguments) ODESTEP_INLINE_LAMBDA {
      Failure fault;  // its NaN is seen soon enough
      parts_->call(model, fault, out, t, arguments...);
      use(out.data());
    };
    parts_->state.evaluate([&](Component at) ODESTEP_INLINE_LAMBDA { return seed(at.i); }, evaluate,
                           [](Component, const Number&) {});
  }

 private:
  struct Parts {
    Parts(const Model& model, Index size) : call(model, size), state(size) {}
    ModelCall<Model, State, Number> call;
    SplitState<Layout, Number> state;
  };
  std::optional<Parts> parts_;
};

}  // namespace odestep::detail
