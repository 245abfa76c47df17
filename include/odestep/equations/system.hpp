// Any model as a first-order system: mass matrix -> second order -> first order.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "right_side.hpp"

namespace odestep {
namespace detail {

template <class Vector>
struct MechanicalParts {
  ODESTEP_HOST_DEVICE explicit MechanicalParts(Index n) : q(n), v(n), a(n) {}
  Scratch<Vector> q, v, a;
};

}  // namespace detail

/// A model of any form as the function f(t, y, dydt), with all the work space that it needs for
/// states like the one given. A mechanical model's state is q, then v.
template <class Model, class State>
class System {
 protected:
  using T = detail::ScalarOf<State>;
  using Time = detail::RealOf<T>;
  using Form = detail::Form;
  static constexpr Form form = detail::form_of<Model, State>;
  static constexpr int half = detail::StateLayout<State>::row_size;
  using Half = Vec<T, half>;
  static constexpr bool constant_mass = form == Form::mass_matrix && detail::ConstantMass<Model>;

 public:
  static constexpr bool mechanical = detail::is_mechanical(form);
  static constexpr bool smooth = detail::Smooth<Model>;

  /// Only the size of `like` matters.
  ODESTEP_HOST_DEVICE System(Model equations, const State& like)
      : model_(std::move(equations)),
        size_(like.size()),
        side_(model_, size_),
        parts_(size_ / 2),
        mass_(size_ / 2) {
    static_cast<void>(prepare());
  }

  /// Where the model cannot be evaluated, dydt holds NaN and `fault` says why.
  ODESTEP_INLINE void operator()(const Time& t, const State& y, State& dydt) {
    static_assert(form != Form::dae, "odestep: a dae(M, f) model needs an implicit method");
    call<constant_mass>(t, y, dydt);
  }

  /// Checks the model's parameters and size, and takes note of any change to them.
  ODESTEP_HOST_DEVICE detail::Failure prepare() {
    fault_ = {};
    if (const auto failure = detail::check_model(model_, size_, mechanical)) return failure;
    if constexpr (constant_mass) return mass_.factor(model_.mass);
    return {};
  }

  /// Its own copy of the model.
  ODESTEP_INLINE Model& model() { return model_; }
  /// Its own copy of the model.
  ODESTEP_INLINE const Model& model() const { return model_; }
  /// Calls of the model so far.
  ODESTEP_INLINE std::int64_t evaluations() const { return evaluations_; }

  /// Why the model could not be evaluated, if it could not.
  ODESTEP_INLINE detail::Failure fault() const { return fault_; }
  /// Forgets the last `fault()`.
  ODESTEP_INLINE void clear_fault() { fault_ = {}; }

 protected:
  /// With `Divide`, a constant mass matrix is divided out.
  template <bool Divide>
  ODESTEP_INLINE void call(const Time& t, const State& y, State& out) {
    ++evaluations_;
    if constexpr (detail::is_short(detail::size_of<State>) && form != Form::mass_matrix) {
      evaluate<Divide>(t, y, out);
    } else {
      evaluate_apart<Divide>(t, y, out);
    }
  }

  /// Where a call is much work, a copy in every stage would cost compile time and gain nothing.
  template <bool Divide>
  ODESTEP_OUTLINE ODESTEP_HOST_DEVICE void evaluate_apart(const Time& t, const State& y,
                                                          State& out) {
    evaluate<Divide>(t, y, out);
  }

  template <bool Divide>
  ODESTEP_INLINE void evaluate(const Time& t, const State& y, State& out) {
    if constexpr (mechanical) {
      auto&& q = parts_.q.get();
      auto&& v = parts_.v.get();
      auto&& a = parts_.a.get();
      const Index n = q.size();
      detail::for_each_place<Half>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(q, at(y));
        at.set(v, (at + n)(y));
      });
      side_(model_, fault_, a, t, q, v);
      if constexpr (Divide) mass_.solve_in_place(a);
      detail::for_each_place<Half>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(out, at(v));
        (at + n).set(out, at(a));
      });
    } else {
      side_(model_, fault_, out, t, y);
    }
  }

  using MassSolver = std::conditional_t<detail::SparseMass<Model>, detail::SparseMassSolver<T>,
                                        detail::MassSolver<T, half>>;

  Model model_;
  Index size_;
  detail::RightSide<Model, State, T> side_;
  std::conditional_t<mechanical, detail::MechanicalParts<Half>, detail::Unused> parts_;
  std::conditional_t<constant_mass, MassSolver, detail::Unused> mass_;
  std::int64_t evaluations_ = 0;
  detail::Failure fault_;
};

}  // namespace odestep
