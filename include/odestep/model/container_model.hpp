// A model that is written on a container, as one on Eigen vectors. Each call copies the arguments
// into containers that are part of the run's work space, and the result back.
#pragma once

#include <type_traits>
#include <utility>

#include "../core/container.hpp"
#include "forms.hpp"

namespace odestep::detail {

/// Whether a function may return this value for the container Out.
template <class Value, class Out>
constexpr bool can_yield() {
  if constexpr (EigenDense<Value>) {
    return sizes_can_match(size_of<Value>, ContainerTraits<Out>::size);
  } else if constexpr (StandardContainer<Value> && StandardContainer<Out>) {
    return sizes_can_match(ContainerTraits<Value>::size, ContainerTraits<Out>::size);
  }
  return false;
}

/// Returns whether the value has the shape of `out`.
template <class Value, class Out>
ODESTEP_HOST_INLINE bool store_in_container(const Value& value, Out& out) {
  using T = typename Out::value_type;
  if (!have_one_shape(value, out)) return false;
  if constexpr (EigenDense<Out>) {
    out.matrix().noalias() = value.matrix().template cast<T>();
  } else if constexpr (EigenDense<Value>) {
    FlatOf<Out>::Map(out.data(), std::ssize(out)).noalias() = value.matrix().template cast<T>();
  } else {
    for (Index i = 0; i < std::ssize(out); ++i) out.data()[i] = T(as<T>(value.data()[i]));
  }
  return true;
}

// The tags of calling.hpp, for containers.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define ODESTEP_CONTAINER_FUNCTION(Tag, Filling, function)                                      \
  struct Tag {                                                                                  \
    template <class Model, class Out, class Work, class... In>                                  \
    static constexpr bool exists() {                                                            \
      if constexpr (requires(Model & model, const In&... in) { function(in...); }) {            \
        return requires(Model & model, const In&... in) {                                       \
          requires can_yield<std::remove_cvref_t<decltype(function(in...))>, Out>();            \
        };                                                                                      \
      } else {                                                                                  \
        return Filling::style<Model, Out, Work, In...>() != Style::absent;                      \
      }                                                                                         \
    }                                                                                           \
    /* Returns false if it returned a value of another shape than that of `out`. */             \
    template <class Model, class Out, class Work, class... In>                                  \
    static ODESTEP_HOST_INLINE bool call(Model& model, Out& out, Work& work, const In&... in) { \
      if constexpr (requires { function(in...); }) {                                            \
        return store_in_container(function(in...), out);                                        \
      } else if constexpr (Filling::style<Model, Out, Work, In...>() == Style::fills) {         \
        function(in..., out);                                                                   \
      } else {                                                                                  \
        function(in..., out, work);                                                             \
      }                                                                                         \
      return true;                                                                              \
    }                                                                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

ODESTEP_CONTAINER_FUNCTION(ContainerDerivative, Derivative, model);
ODESTEP_CONTAINER_FUNCTION(ContainerRhs, Rhs, model.rhs);
ODESTEP_CONTAINER_FUNCTION(ContainerAcceleration, Acceleration, model.acceleration);
ODESTEP_CONTAINER_FUNCTION(ContainerForce, Force, model.force);
#undef ODESTEP_CONTAINER_FUNCTION

/// Made by `separable(a)`.
template <class Model>
concept WrapsSeparable = requires {
  requires Model::hides_velocity;
  &Model::function;
};

/// As `find_form`, for a container.
template <class Model, class State>
constexpr Form find_container_form() {
  using T = typename State::value_type;
  using Time = RealOf<T>;
  using Work = decltype(make_workspace<T>(std::declval<Model>()));
  constexpr int length = ContainerTraits<State>::length;
  if constexpr (length == Dynamic || length % 2 == 0) {
    using Q = Like<State, T, 1>;
    if constexpr (WrapsSeparable<Model>) {
      if (ContainerDerivative::exists<decltype(Model::function), Q, NoWorkspace, Time, Q>()) {
        return Form::second_order;
      }
    } else if constexpr (ContainerAcceleration::exists<Model, Q, Work, Time, Q, Q>()) {
      return Form::second_order;
    } else if constexpr (ContainerForce::exists<Model, Q, Work, Time, Q, Q>()) {
      return Form::mass_matrix;
    }
  }
  if constexpr (ConstantMass<Model>) {
    if (ContainerRhs::exists<Model, State, Work, Time, State>()) return Form::dae;
  }
  const bool callable = ContainerDerivative::exists<Model, State, Work, Time, State>();
  return callable ? Form::first_order : Form::none;
}

template <class Model, class State>
inline constexpr Form container_form_of = find_container_form<Model, State>();

template <class Model, class Time, class... Parts>
concept HasJacobianOn = requires(Model& model, const Time& t, const Parts&... parts) {
  model.jacobian(t, parts...);
};

template <class Model, class... Arguments>
concept HasEnergyOn = requires(const Model& model, const Arguments&... arguments) {
  model.energy(arguments...);
};

/// It derives from the model, as `generic` and `smooth` do, to keep the members that do not depend
/// on the state. Those that do are hidden by versions for Eigen vectors.
template <class Model, class State>
class ContainerModel : public Model {
 protected:
  static constexpr Form given_form = container_form_of<Model, State>;
  static constexpr int halves = is_mechanical(given_form) ? 1 : 2;
  using Scalar = typename State::value_type;

  /// The type of y, or of q and v.
  template <class T = Scalar>
  using Part = Like<State, T, halves>;

  template <class T>
  struct Workspace {
    Part<T> first, second, out;
    decltype(make_workspace<T>(std::declval<Model>())) own;
  };

  Model& given() { return *this; }
  const Model& given() const { return *this; }

 public:
  ContainerModel(Model model, const State& like)
      : Model(std::move(model)),
        first_(unset_like<Scalar, halves>(like)),
        second_(first_),
        splits_(std::ssize(first_) * 2 == std::ssize(like) * halves) {
    constexpr bool takes_container = !requires { &Model::jacobian; }
    || HasJacobianOn<Model, Scalar, Part<>> || HasJacobianOn<Model, Scalar, Part<>, Part<>>;
    static_assert(takes_container,
                  "odestep: jacobian(t, y) or jacobian(t, q, v) takes the same types as the model");
  }

  const char* check() {
    if (const char* reason = fault_of(given())) return reason;
    return splits_ ? nullptr : "a mechanical model's state is (q, v), so it must have two halves";
  }

  template <class T>
  Workspace<T> workspace() const {
    const Part<T> unset = unset_like<T>(first_);
    return {unset, unset, unset, make_workspace<T>(given())};
  }

  /// Lest a lambda that captures nothing be called through its conversion to a pointer.
  void operator()(const auto&, const auto&) const = delete;

  template <class T, int N>
  ODESTEP_HOST_INLINE void operator()(const RealOf<T>& t, const Vec<T, N>& y, Vec<T, N>& dydt,
                                      Workspace<T>& work) requires(given_form ==
                                                                   Form::first_order) {
    copy_entries(y, work.first);
    finish(ContainerDerivative::call(given(), work.out, work.own, t, work.first), work.out, dydt);
  }

  template <class T, int N>
  ODESTEP_HOST_INLINE void rhs(const RealOf<T>& t, const Vec<T, N>& y, Vec<T, N>& f,
                               Workspace<T>& work) requires(given_form == Form::dae) {
    copy_entries(y, work.first);
    finish(ContainerRhs::call(given(), work.out, work.own, t, work.first), work.out, f);
  }

  template <class T, int N>
  ODESTEP_HOST_INLINE void acceleration(const RealOf<T>& t, const Vec<T, N>& q, const Vec<T, N>& v,
                                        Vec<T, N>& a,
                                        Workspace<T>& work) requires(given_form ==
                                                                     Form::second_order) {
    bool fits = false;
    copy_entries(q, work.first);
    if constexpr (WrapsSeparable<Model>) {
      fits = ContainerDerivative::call(given().function, work.out, work.own, t, work.first);
    } else {
      copy_entries(v, work.second);
      fits = ContainerAcceleration::call(given(), work.out, work.own, t, work.first, work.second);
    }
    finish(fits, work.out, a);
  }

  template <class T, int N>
  ODESTEP_HOST_INLINE void force(const RealOf<T>& t, const Vec<T, N>& q, const Vec<T, N>& v,
                                 Vec<T, N>& f,
                                 Workspace<T>& work) requires(given_form == Form::mass_matrix) {
    copy_entries(q, work.first);
    copy_entries(v, work.second);
    finish(ContainerForce::call(given(), work.out, work.own, t, work.first, work.second), work.out,
           f);
  }

  template <int N>
  decltype(auto) jacobian(Scalar t,
                          const Vec<Scalar, N>& y) requires HasJacobianOn<Model, Scalar, Part<>> {
    copy_entries(y, first_);
    return given().jacobian(t, std::as_const(first_));
  }

  template <int N>
  decltype(auto) jacobian(Scalar t, const Vec<Scalar, N>& q, const Vec<Scalar, N>& v) requires
      HasJacobianOn<Model, Scalar, Part<>, Part<>> {
    copy_entries(q, first_);
    copy_entries(v, second_);
    return given().jacobian(t, std::as_const(first_), std::as_const(second_));
  }

  template <EigenVector Q, EigenVector V>
  auto energy(const RealOf<Scalar>& t, const Q& q, const V& v) const requires
      HasEnergyOn<Model, Part<>, Part<>> || HasEnergyOn<Model, RealOf<Scalar>, Part<>, Part<>> {
    copy_entries(q, first_);
    copy_entries(v, second_);
    if constexpr (HasEnergyOn<Model, RealOf<Scalar>, Part<>, Part<>>) {
      return given().energy(t, std::as_const(first_), std::as_const(second_));
    } else {
      return given().energy(std::as_const(first_), std::as_const(second_));
    }
  }

 private:
  template <class T, int N>
  ODESTEP_HOST_INLINE void finish(bool fits, Part<T>& out, Vec<T, N>& result) const {
    if (fits && have_one_shape(out, first_)) [[likely]]
      return copy_entries(out, result);
    out = unset_like<T>(first_);
    report_wrong_size(result);
  }

  // Arguments for the functions that get no work space.
  mutable Part<> first_;
  mutable Part<> second_;
  bool splits_;
};

/// The same with M(q). It stands apart, since a function `mass` would hide a constant matrix.
template <class Model, class State>
struct ContainerModelWithMass : ContainerModel<Model, State> {
  using ContainerModel<Model, State>::ContainerModel;

  template <class T, int N, class Work>
  ODESTEP_HOST_INLINE void mass(const Vec<T, N>& q, Mat<T, N>& matrix, Work& work) {
    using Square = Mat<T, N>;
    constexpr bool has_mass =
        Mass::style<Model, Square, decltype(work.own), decltype(work.first)>() != Style::absent;
    static_assert(has_mass,
                  "odestep: the mass is an Eigen matrix, or a function of q that gives one");
    copy_entries(q, work.first);
    if (Mass::call(this->given(), matrix, work.own, work.first)) return;
    if constexpr (N == Dynamic) {
      matrix.resize(0, 0);
    } else {
      report_wrong_size(matrix);
    }
  }
};

/// A model for Eigen vectors, such as a ready one, is passed on as it is.
template <class Model, class State>
auto for_vectors(Model model, const State& like) {
  using Class = AsClass<Model>;
  constexpr Form form = container_form_of<Class, State>;
  if constexpr (form == Form::none) {
    return Class{std::move(model)};
  } else if constexpr (form == Form::mass_matrix && !ConstantMass<Class>) {
    return ContainerModelWithMass<Class, State>(Class{std::move(model)}, like);
  } else {
    return ContainerModel<Class, State>(Class{std::move(model)}, like);
  }
}

}  // namespace odestep::detail
