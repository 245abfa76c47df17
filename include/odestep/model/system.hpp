// Any model as a first-order system: mass matrix -> second order -> first order.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "right_side.hpp"

namespace odestep {
namespace detail {

/// Checks the model's parameters, and that a state of this size suits it.
template <class Model>
ODESTEP_HOST_DEVICE Halt check_model(Model& model, Index size, bool mechanical) {
  if (const char* reason = fault_of(model)) return refuse(reason);
  if (size == 0) return refuse("the state is empty, or its q and v differ in size");
  if (mechanical && size % 2 != 0) {
    return refuse("a mechanical model's state is (q, v), so its size must be even");
  }
  if constexpr (requires { static_cast<Index>(model.size()); }) {
    if (static_cast<Index>(model.size()) != (mechanical ? size / 2 : size)) {
      return refuse("the state's size does not match the model's");
    }
  }
  return {};
}

template <class Model, class Half>
concept HasEnergy = requires(const Model& model, const Half& q) {
  model.energy(q, q);
}
|| requires(const Model& model, const RealOf<ScalarOf<Half>>& t, const Half& q) {
  model.energy(t, q, q);
};

template <class Model, class Q, class V>
auto energy_at(const Model& model, [[maybe_unused]] const RealOf<ScalarOf<Q>>& t, const Q& q,
               const V& v) {
  if constexpr (requires { model.energy(t, q, v); }) {
    return model.energy(t, q, v);
  } else {
    return model.energy(q, v);
  }
}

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
  static constexpr int half = detail::half_size(detail::size_of<State>);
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
  ODESTEP_HOST_DEVICE detail::Halt prepare() {
    fault_ = {};
    if (const auto halt = detail::check_model(model_, size_, mechanical)) return halt;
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
  ODESTEP_INLINE detail::Halt fault() const { return fault_; }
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
  detail::Halt fault_;
};

/// The energy of a model that has `energy(q, v)` or `energy(t, q, v)`, in the state y = (q, v).
template <class Model, detail::EigenVector State>
auto energy(const Model& model, const detail::RealOf<detail::ScalarOf<State>>& t, const State& y) {
  constexpr int half = detail::half_size(detail::size_of<State>);
  const Index n = y.size() / 2;
  return detail::energy_at(model, t, y.template segment<half>(0, n),
                           y.template segment<half>(n, n));
}

/// The same at t = 0.
template <class Model, detail::EigenVector State>
auto energy(const Model& model, const State& y) {
  return odestep::energy(model, 0, y);
}

}  // namespace odestep
