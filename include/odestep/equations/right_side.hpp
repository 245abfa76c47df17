// The function on the right of a model's equations, on any scalar: f, a, or for a mass matrix the
// force F if that matrix is constant and M(q)^-1 F if it is not.
#pragma once

#include <type_traits>

#include "../model/mass.hpp"

namespace odestep::detail {

/// How many values the right side has: one per coordinate, for a mechanical model.
template <class Model, class State>
inline constexpr int rows_of = LayoutOf<Model, State>::row_size;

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
  ODESTEP_INLINE void operator()(Model& model, Failure& fault, Vector& out, const RealOf<T>& t,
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
      const Failure failure = mass_and_force(model, work_, t, first, rest..., mass_.mass(), out);
      keep_first(fault, failure);
      fits = !failure;
      if (fits) {
        if (const Failure verdict = mass_.factor()) keep_first(fault, mass_fault<Model>(verdict));
        mass_.solve_in_place(out);
      }
    }
    if (!fits) [[unlikely]] {
      keep_first(fault, wrong_size);
      out.fill(not_a_number<T>());
    }
  }

 private:
  decltype(make_workspace<T>(std::declval<Model>())) work_;
  std::conditional_t<varying_mass, MassSolver<T, rows_of<Model, State>>, Unused> mass_;
};

}  // namespace odestep::detail
