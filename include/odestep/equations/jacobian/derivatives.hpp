// The three sources of a Jacobian: the model's own, dual numbers, and finite differences.
#pragma once

#include <optional>
#include <type_traits>

#include "../../autodiff/dual.hpp"
#include "../right_side.hpp"
#include "differences.hpp"

namespace odestep::detail {

inline constexpr Failure jacobian_not_finite{Status::non_finite,
                                             "the model's Jacobian has NaN or infinity"};

/// A model whose matrices are its Jacobian.
template <class Model>
concept LinearModel = requires(const Model& model) {
  model.matrices()->stiffness;
};

template <class Model>
concept NamesJacobian = requires {
  &Model::jacobian;
};

template <class Model, class... Arguments>
concept GivesJacobian = requires(Model& model, const Arguments&... arguments) {
  requires AnyMatrix<std::remove_cvref_t<decltype(model.jacobian(arguments...))>>;
};

enum class Source { own, duals, differences };

template <class Model, class State>
constexpr Source find_source() {
  using T = ScalarOf<State>;
  using Vector = Vec<T, rows_of<Model, State>>;
  constexpr Form form = form_of<Model, State>;
  constexpr bool given = [] {
    if constexpr (is_mechanical(form)) {
      return GivesJacobian<Model, T, Vector, Vector>;
    } else {
      return GivesJacobian<Model, T, Vector>;
    }
  }();
  static_assert(given || !NamesJacobian<Model>,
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
Failure read_own_jacobian(Model& model, [[maybe_unused]] ScalarOf<State> t, const State& y,
                          const Use& use) {
  constexpr bool mechanical = is_mechanical(form_of<Model, State>);
  constexpr int rows = rows_of<Model, State>;
  const Index n = mechanical ? y.size() / 2 : y.size();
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
  } else if constexpr (mechanical) {
    const Vec<ScalarOf<State>, rows> q = y.template segment<rows>(0, n);
    const Vec<ScalarOf<State>, rows> v = y.template segment<rows>(n, n);
    return check_and_use(model.jacobian(t, q, v));
  } else {
    return check_and_use(model.jacobian(t, y));
  }
}

/// Runs a model's right side on dual numbers.
template <class Model, class State, int Directions>
class DualRun {
 public:
  using Number = Dual<ScalarOf<State>, Directions>;
  using Side = RightSide<Model, State, Number>;
  using Vector = typename Side::Vector;

  /// seed(k) is component k of the state. The result is bound to `auto&&`.
  template <class Seed>
  ODESTEP_HOST_INLINE decltype(auto) operator()(Model& model, Index size, const Number& t,
                                                const Seed& seed) {
    const Index n = mechanical ? size / 2 : size;
    if (!parts_) [[unlikely]]
      parts_.emplace(model, size, n);
    Failure fault;  // its NaN is seen soon enough
    auto&& first = parts_->first.get();
    decltype(auto) out = parts_->out.get();
    each(n, [&](Index j) ODESTEP_INLINE_LAMBDA { first[j] = seed(j); });
    if constexpr (mechanical) {
      auto&& second = parts_->second.get();
      each(n, [&](Index j) ODESTEP_INLINE_LAMBDA { second[j] = seed(n + j); });
      parts_->side(model, fault, out, t, first, second);
    } else {
      parts_->side(model, fault, out, t, first);
    }
    return out;
  }

 private:
  static constexpr bool mechanical = is_mechanical(form_of<Model, State>);

  template <class Body>
  static ODESTEP_HOST_INLINE void each(Index n, const Body& body) {
    for_each_index<size_of<Vector>>(0, n, body);
  }

  struct Parts {
    Parts(const Model& model, Index size, Index n)
        : side(model, size), first(n), second(mechanical ? n : 0), out(n) {}
    Side side;
    Scratch<Vector> first, second, out;
  };
  std::optional<Parts> parts_;
};

}  // namespace odestep::detail
