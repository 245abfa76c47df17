// Any model as a first-order system y' = f(t, y). This is all that an explicit method sees.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "evaluator.hpp"

namespace odestep {

/// A model of any form as the function f(t, y, dydt), with all the work space that it needs for
/// states like the one given. A mechanical model's state is q, then v.
template <class Model, class StateType>
class System {
  using T = detail::ScalarOf<StateType>;
  using Rows = typename detail::LayoutOf<Model, StateType>::Rows;
  static constexpr detail::Form form = detail::form_of<Model, StateType>;
  static constexpr bool constant_mass =
      form == detail::Form::mass_matrix && detail::ConstantMass<Model>;

 public:
  using State = StateType;  ///< @private
  static constexpr bool mechanical = detail::is_mechanical(form);
  static constexpr bool smooth = detail::Smooth<Model>;  ///< @private

  /// Only the size of `like` matters.
  ODESTEP_HOST_DEVICE System(Model equations, const StateType& like)
      : evaluator_(std::move(equations), like.size()),
        mass_(evaluator_.layout.rows()),
        force_(evaluator_.layout.rows()) {
    if constexpr (constant_mass) static_cast<void>(prepare());
  }

  /// Where the model cannot be evaluated, dydt holds NaN and `fault` says why.
  ODESTEP_INLINE void operator()(const detail::RealOf<T>& t, const State& y, State& dydt) {
    static_assert(form != detail::Form::dae, "odestep: a dae(M, f) model needs an implicit method");
    evaluator_.right_side(t, y, dydt);
    if constexpr (constant_mass) divide_by_mass(dydt);
  }

  /// Checks the model's parameters and size, and takes note of any change to them.
  ODESTEP_HOST_DEVICE detail::Failure prepare() {
    clear_fault();
    const auto failure = detail::check_model(model(), evaluator_.layout);
    if constexpr (detail::HasOptionalMass<Model>) {
      if (!failure && model().optional_mass().rows() > 0) {
        return detail::refuse(
            "algebraic equations need the default method, or an implicit one such as Radau5");
      }
    }
    if constexpr (constant_mass) return failure ? failure : mass_.factor(model().mass);
    return failure;
  }

  /// Its own copy of the model.
  ODESTEP_INLINE Model& model() { return evaluator_.model; }
  /// Its own copy of the model.
  ODESTEP_INLINE const Model& model() const { return evaluator_.model; }
  /// Calls of the model so far.
  ODESTEP_INLINE std::int64_t evaluations() const { return evaluator_.count; }

  /// Why the model could not be evaluated, if it could not.
  ODESTEP_INLINE detail::Failure fault() const { return evaluator_.fault; }
  /// Forgets the last `fault()`.
  ODESTEP_INLINE void clear_fault() { evaluator_.fault = {}; }

  /// @private
  void right_side(const detail::RealOf<T>& t, const State& y, State& g) {
    evaluator_.right_side(t, y, g);
  }

  /// Replaces (v, F) by (v, M^-1 F), if the mass matrix is constant.
  /// @private
  ODESTEP_OUTLINE ODESTEP_HOST_DEVICE void divide_by_mass(State& g) {
    if constexpr (constant_mass) {
      auto&& force = force_.get();
      T* const rows = g.data() + evaluator_.layout.positions();
      for (Index i = 0; i < force.size(); ++i) force[i] = rows[i];
      mass_.solve_in_place(force);
      for (Index i = 0; i < force.size(); ++i) rows[i] = force[i];
    }
  }

  /// @private
  ODESTEP_INLINE detail::Evaluator<Model, State>& evaluator() { return evaluator_; }

 private:
  using MassSolver =
      std::conditional_t<detail::SparseMass<Model>, detail::SparseMassSolver<T>,
                         detail::MassSolver<T, detail::LayoutOf<Model, State>::row_size>>;

  detail::Evaluator<Model, State> evaluator_;
  detail::MemberIf<constant_mass, MassSolver> mass_;
  detail::MemberIf<constant_mass, detail::Scratch<Rows>> force_;
};

}  // namespace odestep
