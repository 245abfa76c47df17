// The forms that a model can take. A model is recognised by its members:
//
//   y' = f(t, y)            operator()(t, y)
//   q'' = a(t, q, v)        acceleration(t, q, v)
//   M(q) q'' = F(t, q, v)   mass(q), or a constant matrix named mass, and force(t, q, v)
//   M y' = f(t, y)          a constant matrix named mass, and rhs(t, y)
//
// Each function returns its value, or returns nothing and fills one more argument. A model with a
// `workspace<T>()` member gets what that returns as a last argument, after the one to fill.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "../core/status.hpp"
#include "../linalg/sparse.hpp"
#include "calling.hpp"
#include "state_layout.hpp"

namespace odestep {
namespace detail {

template <class Model>
concept Generic = Model::generic;

template <class Model>
concept Smooth = Model::smooth;

/// What its `check()` finds wrong with it; null if nothing, or if it has none.
ODESTEP_HOST_DEVICE const char* fault_of(auto& x) {
  if constexpr (requires { static_cast<const char*>(x.check()); }) return x.check();
  return nullptr;
}

template <class Function>
struct FunctionObject {
  Function function;

  template <class... Arguments>
  std::invoke_result_t<Function, Arguments...> operator()(Arguments&&... arguments) const {
    return function(std::forward<Arguments>(arguments)...);
  }
};

/// A model as a class, which a wrapper can derive from.
template <class Model>
using AsClass = std::conditional_t<std::is_class_v<Model>, Model, FunctionObject<Model>>;

template <class Model>
struct MarkedGeneric : Model {
  static constexpr bool generic = true;
};

template <class Model>
struct MarkedSmooth : AsClass<Model> {
  static constexpr bool smooth = true;
};

template <class Model, class Jacobian>
struct WithJacobian : AsClass<Model> {
  Jacobian jacobian;
};

template <class Acceleration>
struct SecondOrder {
  static constexpr bool generic = Generic<Acceleration>;
  Acceleration acceleration;
};

template <class Mass, class Force>
struct MassMatrix {
  static constexpr bool generic = (Generic<Mass> || AnyMatrix<Mass>)&&Generic<Force>;
  Mass mass;
  Force force;
};

template <class Mass, class Function>
struct Dae {
  static constexpr bool generic = Generic<Function>;
  Mass mass;
  Function rhs;
};

/// A copy that depends on nothing else, of a matrix or of an expression for one.
template <AnyMatrix Matrix>
auto own_copy(const Matrix& matrix) {
  if constexpr (EigenDense<Matrix>) {
    return typename Matrix::PlainObject(matrix);
  } else {
    return to_sparse<ScalarOf<Matrix>>(matrix);
  }
}

template <class Model>
concept ConstantMass = requires {
  requires AnyMatrix<std::remove_cvref_t<decltype(Model::mass)>>;
};

template <class Model>
concept SparseMass = ConstantMass<Model> && !EigenDense<decltype(Model::mass)>;

/// A first-order model that shows only at run time whether it has algebraic equations. If so, this
/// is the singular M of M y' = f, and otherwise it is empty.
template <class Model>
concept HasOptionalMass = requires(const Model& model) {
  model.optional_mass();
};

/// A model of the library's own that gives M and F together: Failure dynamics(t, q, v, M, F, work).
template <class Model>
concept GivesDynamics = Model::gives_dynamics;

template <class Model>
concept HasMomenta = Model::has_momenta;

/// Made by `compile`, and with kernels that run on the scalar T. Their classes are only declared
/// where they are used, and are defined in compile/.
template <class Model, class T>
concept HasKernels = Model::template has_kernels_for<T>;

template <class Model>
concept HasKnots = requires(const Model& model) {
  model.knots();
};

enum class Form { none, first_order, dae, second_order, mass_matrix };

constexpr bool is_mechanical(Form form) {
  return form == Form::second_order || form == Form::mass_matrix;
}

template <class Model, class State>
constexpr Form find_form() {
  using T = ScalarOf<State>;
  using Time = RealOf<T>;
  using Work = decltype(make_workspace<T>(std::declval<Model>()));
  using Q = PositionsOf<State>;
  using V = VelocitiesOf<State>;
  using Square = Mat<T, size_of<V>>;
  if constexpr (size_of<State> == Dynamic || size_of<State> % 2 == 0) {
    if constexpr (GivesDynamics<Model>) {
      return Form::mass_matrix;
    } else if constexpr (Acceleration::style<Model, V, Work, Time, Q, V>() != Style::absent) {
      return Form::second_order;
    } else if constexpr (Force::style<Model, V, Work, Time, Q, V>() != Style::absent) {
      if constexpr (SparseMass<Model>) {
        return Form::mass_matrix;
      } else if constexpr (ConstantMass<Model>) {
        return Fits<decltype(Model::mass), Square> ? Form::mass_matrix : Form::none;
      } else {
        const bool has_mass = Mass::style<Model, Square, Work, Q>() != Style::absent;
        return has_mass ? Form::mass_matrix : Form::none;
      }
    }
  }
  if constexpr (ConstantMass<Model>) {
    if (Rhs::style<Model, State, Work, Time, State>() != Style::absent) return Form::dae;
  }
  const bool callable = Derivative::style<Model, State, Work, Time, State>() != Style::absent;
  return callable ? Form::first_order : Form::none;
}

template <class Model, class State>
inline constexpr Form form_of = find_form<Model, State>();

template <class Model, class State>
using LayoutOf = StateLayout<State, is_mechanical(form_of<Model, State>)>;

ODESTEP_CONSTANT Failure wrong_size{Status::invalid_input,
                                    "the model gave a result whose size does not fit the state"};

/// Checks the model's parameters, and that a state of this size suits it.
template <class Model, class Layout>
ODESTEP_HOST_DEVICE Failure check_model(Model& model, const Layout& layout) {
  if (const char* reason = fault_of(model)) return refuse(reason);
  if (layout.size() == 0) return refuse("the state is empty, or its q and v differ in size");
  if (Layout::mechanical && layout.positions() != layout.rows()) {
    return refuse("a mechanical model's state is (q, v), so its size must be even");
  }
  if constexpr (requires { static_cast<Index>(model.size()); }) {
    if (static_cast<Index>(model.size()) != layout.rows()) {
      return refuse("the state's size does not match the model's");
    }
  }
  return {};
}

}  // namespace detail

/// q'' = a(t, q, v).
template <class Acceleration>
detail::SecondOrder<Acceleration> second_order(Acceleration a) {
  return {std::move(a)};
}

/// M(q) q'' = F(t, q, v). M is symmetric and positive definite: a function of q, or a dense, sparse
/// or diagonal matrix. For implicit methods such a matrix may be singular.
template <class Mass, class Force>
auto mass_matrix(Mass mass, Force force) {
  if constexpr (detail::AnyMatrix<Mass>) {
    return detail::MassMatrix<decltype(detail::own_copy(mass)), Force>{detail::own_copy(mass),
                                                                       std::move(force)};
  } else {
    return detail::MassMatrix<Mass, Force>{std::move(mass), std::move(force)};
  }
}

/// M y' = f(t, y), for implicit methods. The constant matrix M may be singular.
template <detail::AnyMatrix Mass, class Function>
auto dae(const Mass& mass, Function f) {
  return detail::Dae<decltype(detail::own_copy(mass)), Function>{detail::own_copy(mass),
                                                                 std::move(f)};
}

/// Gives a model its Jacobian, as a dense or sparse matrix. `jacobian(t, y)` returns df/dy; for a
/// mechanical model, `jacobian(t, q, v)` returns the derivatives in q and in v side by side.
template <class Model, class Jacobian>
detail::WithJacobian<Model, Jacobian> with_jacobian(Model model, Jacobian jacobian) {
  return {{std::move(model)}, std::move(jacobian)};
}

/// Promises that a model has no pulse, wall or other feature that a long step could pass over, so
/// that its steps need not be kept short. A struct can say the same with a member
/// `static constexpr bool smooth = true`.
template <class Model>
detail::MarkedSmooth<Model> smooth(Model model) {
  return {{std::move(model)}};
}

/// Promises that a function takes any scalar, so that it gets exact derivatives and SIMD lanes.
/// Around a model, an event or `parametric`, it speaks for every function within. A struct can say
/// the same with a member `static constexpr bool generic = true`.
template <class X>
auto generic(X x) {
  if constexpr (detail::Generic<X> || detail::EigenDense<X>) {
    return x;
  } else if constexpr (requires { std::move(x).with_generic_parts(); }) {
    return std::move(x).with_generic_parts();
  } else {
    return detail::MarkedGeneric<X>{std::move(x)};
  }
}

/// The same for each event of a list.
template <class X>
auto generic(std::vector<X> list) {
  std::vector<decltype(odestep::generic(std::declval<X>()))> marked;
  marked.reserve(list.size());
  for (X& x : list) marked.push_back(odestep::generic(std::move(x)));
  return marked;
}

}  // namespace odestep
