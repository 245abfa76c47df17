// The function on the right of a model's equations, on any scalar: f, a, or for a mass matrix the
// force F if that matrix is constant and M(q)^-1 F if it is not.
#pragma once

#include <type_traits>

#include "forms.hpp"
#include "mass.hpp"

namespace odestep::detail {

ODESTEP_CONSTANT Halt wrong_size{Status::invalid_input,
                                 "the model gave a result whose size does not fit the state"};

/// Stands in for a part that this form of model does not need.
struct Unused {
  Unused() = default;
  ODESTEP_INLINE explicit Unused(Index) {}
};

/// The first fault is the cause; its NaN brings on the later ones.
ODESTEP_INLINE void note(Halt& first, Halt fault) {
  if (!first) first = fault;
}

template <class Model>
concept FromLagrangian = requires {
  requires Model::from_lagrangian;
};

/// What a mass matrix's fault means to someone who wrote a Lagrangian.
template <class Model>
ODESTEP_INLINE Halt mass_fault(Halt halt) {
  if (FromLagrangian<Model> && halt.status == Status::not_positive_definite) {
    halt.reason =
        "the Lagrangian is degenerate: its second derivative in the velocities is not "
        "positive definite, as when a coordinate moves no mass or the state is too long";
  } else if (FromLagrangian<Model> && halt) {
    halt.reason =
        "the Lagrangian or a derivative of it is not finite; at rest that is so of v.norm(), but "
        "not of v.squaredNorm()";
  }
  return halt;
}

template <class Model, class Work, class T, int N>
ODESTEP_INLINE Halt mass_and_force(Model& model, Work& work, const RealOf<T>& t, const Vec<T, N>& q,
                                   const Vec<T, N>& v, Mat<T, N>& mass, Vec<T, N>& force) {
  if constexpr (GivesDynamics<Model>) {
    return model.dynamics(t, q, v, mass, force, work);
  } else {
    const bool fits =
        evaluate_mass(model, q, mass, work) && Force::call(model, force, work, t, q, v);
    return fits ? Halt{} : wrong_size;
  }
}

/// How many values the right side has: one per coordinate, for a mechanical model.
template <class Model, class State>
inline constexpr int rows_of = is_mechanical(form_of<Model, State>) ? half_size(size_of<State>)
                                                                    : size_of<State>;

template <class Model, class State, class T>
class RightSide {
  static constexpr Form form = form_of<Model, State>;
  static constexpr bool varying_mass = form == Form::mass_matrix && !ConstantMass<Model>;

 public:
  using Vector = Vec<T, rows_of<Model, State>>;

  ODESTEP_HOST_DEVICE RightSide(const Model& model, Index size)
      : work_(make_workspace<T>(model)), mass_(size / 2) {}

  /// The arguments are (t, y) or (t, q, v). After a fault `out` holds NaN.
  template <class... Rest>
  ODESTEP_INLINE void operator()(Model& model, Halt& fault, Vector& out, const RealOf<T>& t,
                                 const Vector& first, const Rest&... rest) {
    bool fits = false;
    if constexpr (form == Form::first_order) {
      fits = Derivative::call(model, out, work_, t, first);
    } else if constexpr (form == Form::dae) {
      fits = Rhs::call(model, out, work_, t, first);
    } else if constexpr (form == Form::second_order) {
      fits = Acceleration::call(model, out, work_, t, first, rest...);
    } else if constexpr (!varying_mass) {
      fits = Force::call(model, out, work_, t, first, rest...);
    } else {
      const Halt halt = mass_and_force(model, work_, t, first, rest..., mass_.mass(), out);
      note(fault, halt);
      fits = !halt;
      if (fits) {
        if (const Halt verdict = mass_.factor()) note(fault, mass_fault<Model>(verdict));
        mass_.solve_in_place(out);
      }
    }
    if (!fits) [[unlikely]] {
      note(fault, wrong_size);
      out.fill(not_a_number<T>());
    }
  }

 private:
  decltype(make_workspace<T>(std::declval<Model>())) work_;
  std::conditional_t<varying_mass, MassSolver<T, rows_of<Model, State>>, Unused> mass_;
};

}  // namespace odestep::detail
