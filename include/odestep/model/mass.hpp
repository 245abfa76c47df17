// The mass matrix and the force of a mechanical model.
#pragma once

#include <type_traits>

#include "../linalg/mass_solver.hpp"
#include "forms.hpp"

namespace odestep::detail {

/// Returns whether M(q) had the size of `out`.
template <class Model, class Half, class Square, class Work>
ODESTEP_INLINE bool evaluate_mass(Model& model, const Half& q, Square& out, Work& work) {
  if constexpr (SparseMass<std::remove_const_t<Model>>) {
    if (model.mass.rows() != out.rows() || model.mass.cols() != out.cols()) return false;
    out.setZero();
    for_each_entry(model.mass, [&](Index i, Index j, const auto& value) {
      out(i, j) = as<ScalarOf<Square>>(value);
    });
    return true;
  } else if constexpr (ConstantMass<std::remove_const_t<Model>>) {
    return store(model.mass, out);
  } else {
    constexpr bool has_mass = Mass::style<Model, Square, Work, Half>() != Style::absent;
    static_assert(has_mass, "odestep: this needs a model with a mass matrix");
    if constexpr (has_mass) return Mass::call(model, out, work, q);
  }
}

template <class Model>
concept FromLagrangian = Model::from_lagrangian;

/// What a mass matrix's fault means to someone who wrote a Lagrangian.
ODESTEP_INLINE Failure lagrangian_fault(Failure failure) {
  if (failure.status == Status::not_positive_definite) {
    failure.reason =
        "the Lagrangian is degenerate: its second derivative in the velocities is not "
        "positive definite, as when a coordinate moves no mass or the state is too long";
  } else if (failure) {
    failure.reason =
        "the Lagrangian or a derivative of it is not finite; at rest that is so of v.norm(), but "
        "not of v.squaredNorm()";
  }
  return failure;
}

template <class Model>
ODESTEP_INLINE Failure mass_fault(Failure failure) {
  return FromLagrangian<Model> ? lagrangian_fault(failure) : failure;
}

template <class Model, class Work, class T, int N>
ODESTEP_INLINE Failure mass_and_force(Model& model, Work& work, const RealOf<T>& t,
                                      const Vec<T, N>& q, const Vec<T, N>& v, Mat<T, N>& mass,
                                      Vec<T, N>& force) {
  if constexpr (GivesDynamics<Model>) {
    return model.dynamics(t, q, v, mass, force, work);
  } else {
    const bool fits =
        evaluate_mass(model, q, mass, work) && Force::call(model, force, work, t, q, v);
    return fits ? Failure{} : wrong_size;
  }
}

}  // namespace odestep::detail
