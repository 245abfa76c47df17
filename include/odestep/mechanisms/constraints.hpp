// Adds rows to a model, from the user's generic functions.
#pragma once

#include <algorithm>
#include <span>
#include <type_traits>
#include <utility>

#include "../model/energy.hpp"
#include "mechanism.hpp"

namespace odestep {
namespace detail {

/// A model with a mass matrix, as the parts of a mechanism.
template <class Model>
struct FreeParts {
  using Run = ConstraintRun;
  static constexpr bool generic = Generic<Model>;
  static constexpr bool has_quaternions = false;
  static constexpr bool may_be_free = false;

  Model model;

  const char* check() const { return fault_of(model); }
  Index size() const requires requires(const Model& free) { free.size(); }
  { return model.size(); }
  const auto& knots() const requires HasKnots<Model> { return model.knots(); }
  template <class Q, class V>
  auto energy(const ScalarOf<Q>& t, const Q& q, const V& v) const requires HasEnergy<Model, Q> {
    return energy_at(model, t, q, v);
  }

  static MechanismSizes sizes(Index size) { return {size / 2, size / 2, size}; }
  static constexpr bool is_tree() { return false; }
  static constexpr bool is_from_lagrangian() { return FromLagrangian<Model>; }
  static constexpr int contact_count() { return 0; }

  template <class T>
  auto workspace() const {
    return make_workspace<T>(model);
  }

  template <class T, int N>
  Failure dynamics(const MechanismPoint<T, N>& at, Mat<T>& mass, T* force, auto& work) const {
    const Index n = at.sizes.velocities;
    Mat<T, N> matrix;
    matrix.setConstant(n, n, not_a_number<T>());
    auto forces = unset_vector<Vec<T, N>>(n);
    const Failure failure = mass_and_force(model, work, at.t, at.q(), at.v(), matrix, forces);
    if (failure) return failure;
    std::copy_n(matrix.data(), n * n, mass.data());
    std::copy_n(forces.data(), n, force);
    return {};
  }

  static Failure rows(const auto&, std::span<const int>, auto&, auto&) { return {}; }
  static void gaps(const auto&, auto*, auto&) {}
  static void respond(auto*, auto&) {}
  static void displace(auto*, const auto*) {}
};

/// q', on any scalar.
template <class Parts, class T, int N>
Vec<T, N> position_rates(const Parts& parts, const Vec<T, N>& q, const Vec<T, N>& v) {
  if constexpr (Parts::has_quaternions) {
    Vec<T, N> rates(q.size());
    parts.position_rates(q.data(), v.data(), rates.data());
    return rates;
  } else {
    return v;
  }
}

/// Of g(t, q).
template <class Parts, class T, int N>
void add_position_rows(const Parts& parts, const auto& g, const MechanismPoint<T, N>& at,
                       RowList<T>& rows) {
  using Once = Dual<T, 1>;
  using Twice = Dual<Once, 1>;
  const Vec<T, N> q = at.q();
  const Vec<T, N> v = at.v();
  const auto displaced = [&]<class Number>(const Vec<Number, N>& change) {
    Vec<Number, N> x = position_rates(parts, constants<Number>(q), change);
    for (Index i = 0; i < q.size(); ++i) x[i] += q[i];
    return as_vector<Number>(at_time(g, Number(at.t), x));
  };
  const auto slopes = linearise(displaced, generate<T, N>(v.size(), [](Index) { return T(0); }));
  const Vec<Once, N> path = moving(q, position_rates(parts, q, v));
  const auto along =
      as_vector<Twice>(at_time(g, Twice::variable(Once::variable(at.t, 0), 0),
                               moving(path, position_rates(parts, path, constants<Once>(v)))));
  for (Index k = 0; k < along.size(); ++k) {
    const Once& rate = along[k].slopes[0];
    T* const gradient = rows.add({true, slopes.value[k], rate.value, rate.slopes[0]});
    for (Index i = 0; i < v.size(); ++i) gradient[i] = slopes.gradients(i, k);
  }
}

/// Of c(t, q, v).
template <class Parts, class T, int N>
void add_velocity_rows(const Parts& parts, const auto& c, const MechanismPoint<T, N>& at,
                       RowList<T>& rows) {
  using Once = Dual<T, 1>;
  const Vec<T, N> q = at.q();
  const Vec<T, N> v = at.v();
  const auto of_velocities = [&]<class Number>(const Vec<Number, N>& x) {
    return as_vector<Number>(at_time(c, Number(at.t), constants<Number>(q), x));
  };
  const auto slopes = linearise(of_velocities, v);
  const auto along = as_vector<Once>(at_time(
      c, Once::variable(at.t, 0), moving(q, position_rates(parts, q, v)), constants<Once>(v)));
  for (Index k = 0; k < along.size(); ++k) {
    T* const gradient = rows.add({false, T(0), along[k].value, along[k].slopes[0]});
    for (Index i = 0; i < v.size(); ++i) gradient[i] = slopes.gradients(i, k);
  }
}

/// It derives from the parts, as `generic` does from a model, to keep what it does not change.
template <class Parts, class Function, bool OnPositions>
struct WithConstraints : Parts {
  static constexpr bool may_be_free = false;
  Function constraints;

  void plus() = delete;
  static constexpr bool has_rows() { return true; }

  template <class T, int N>
  Failure rows(const MechanismPoint<T, N>& at, std::span<const int> wanted, MechanismRows<T>& out,
               auto& work) const {
    const Failure failure = Parts::rows(at, wanted, out, work);
    if constexpr (OnPositions) {
      add_position_rows(*this, constraints, at, out.constraints);
    } else {
      add_velocity_rows(*this, constraints, at, out.constraints);
    }
    return failure;
  }
};

template <class Parts>
const Parts& own_parts(const Mechanism<Parts>& mechanism) {
  return mechanism.parts();
}

template <class Model>
concept IsMechanism = requires(const Model& model) {
  own_parts(model);
};

template <class Model>
auto parts_of(Model model) {
  constexpr bool is_compiled = requires { model.has_hooks(); }
  &&!IsMechanism<Model>;
  static_assert(!is_compiled, "odestep: add all constraints and contacts before compiling");
  if constexpr (!IsMechanism<Model>) {
    return FreeParts<Model>{std::move(model)};
  } else if constexpr (Generic<Model>) {
    return odestep::generic(own_parts(model));
  } else {
    return own_parts(model);
  }
}

template <bool OnPositions, class Model, class Function>
auto constrained(Model model, Function function) {
  auto parts = parts_of(std::move(model));
  using Whole = WithConstraints<decltype(parts), Function, OnPositions>;
  return Mechanism<Whole>(Whole{std::move(parts), std::move(function)});
}

}  // namespace detail

/// Holds a Lagrangian, a model with a mass matrix or a `Multibody` to g(t, q) = 0. The generic
/// function g gives a number or a vector, and may leave out t. A run starts from the nearest state
/// that satisfies it.
template <class Model, class Function>
auto with_constraints(Model model, Function g) {
  return detail::constrained<true>(std::move(model), std::move(g));
}

/// The same for c(t, q, v) = 0, which is linear in v, as rolling is. Its forces do no work.
template <class Model, class Function>
auto with_velocity_constraints(Model model, Function c) {
  return detail::constrained<false>(std::move(model), std::move(c));
}

}  // namespace odestep
