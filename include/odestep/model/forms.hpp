// The forms that a model can take. A model is recognised by its members:
//
//   y' = f(t, y)            operator()(t, y)
//   q'' = a(t, q, v)        acceleration(t, q, v)
//   M(q) q'' = F(t, q, v)   mass(q), or a constant matrix named mass, and force(t, q, v)
//
// Each function returns its value, or returns nothing and fills one more argument. A model with a
// `workspace<T>()` member gets what that returns as a last argument, after the one to fill.
#pragma once

#include <type_traits>
#include <utility>

#include "calling.hpp"

namespace odestep {
namespace detail {

template <class Model>
concept Generic = requires {
  requires Model::generic;
};

template <class Model>
struct MarkedGeneric : Model {
  static constexpr bool generic = true;
};

template <class Acceleration>
struct SecondOrder {
  static constexpr bool generic = Generic<Acceleration>;
  Acceleration acceleration;
};

template <class Mass, class Force>
struct MassMatrix {
  static constexpr bool generic = (Generic<Mass> || EigenDense<Mass>)&&Generic<Force>;
  Mass mass;
  Force force;
};

template <class Model>
concept ConstantMass = requires {
  requires EigenDense<decltype(Model::mass)>;
};

enum class Form { none, first_order, second_order, mass_matrix };

template <class Model, class State>
constexpr Form find_form() {
  using T = ScalarOf<State>;
  using Time = RealOf<T>;
  using Work = decltype(make_workspace<T>(std::declval<Model>()));
  using Half = Vec<T, half_size(size_of<State>)>;
  using Square = Mat<T, half_size(size_of<State>)>;
  if constexpr (size_of<State> == Dynamic || size_of<State> % 2 == 0) {
    if constexpr (Acceleration::style<Model, Half, Work, Time, Half, Half>() != Style::absent) {
      return Form::second_order;
    } else if constexpr (Force::style<Model, Half, Work, Time, Half, Half>() != Style::absent) {
      if constexpr (ConstantMass<Model>) {
        return Fits<decltype(Model::mass), Square> ? Form::mass_matrix : Form::none;
      } else {
        const bool has_mass = Mass::style<Model, Square, Work, Half>() != Style::absent;
        return has_mass ? Form::mass_matrix : Form::none;
      }
    }
  }
  const bool callable = Derivative::style<Model, State, Work, Time, State>() != Style::absent;
  return callable ? Form::first_order : Form::none;
}

template <class Model, class State>
inline constexpr Form form_of = find_form<Model, State>();

}  // namespace detail

/// q'' = a(t, q, v).
template <class Acceleration>
detail::SecondOrder<Acceleration> second_order(Acceleration a) {
  return {std::move(a)};
}

/// M(q) q'' = F(t, q, v). M is symmetric and positive definite: a function of q, or a matrix.
template <class Mass, class Force>
auto mass_matrix(Mass mass, Force force) {
  if constexpr (detail::EigenDense<Mass>) {
    return detail::MassMatrix<typename Mass::PlainObject, Force>{mass, std::move(force)};
  } else {
    return detail::MassMatrix<Mass, Force>{std::move(mass), std::move(force)};
  }
}

/// Promises that the model takes any scalar, so that it can run in SIMD lanes. A struct can say the
/// same with a member `static constexpr bool generic = true`.
template <class Model>
detail::MarkedGeneric<Model> generic(Model model) {
  return {std::move(model)};
}

}  // namespace odestep
