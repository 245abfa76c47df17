// Any model as a first-order system: mass matrix -> second order -> first order.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "../algebra/ldlt.hpp"
#include "../core/status.hpp"
#include "forms.hpp"

namespace odestep {
namespace detail {

inline constexpr Halt wrong_size{Status::invalid_input,
                                 "the model gave a result whose size does not fit the state"};

/// Checks the model's parameters, and that a state of this size suits it.
template <class Model>
ODESTEP_HOST_DEVICE Halt check_model([[maybe_unused]] Model& model, Index size, bool mechanical) {
  if constexpr (requires { static_cast<const char*>(model.check()); }) {
    if (const char* reason = model.check()) return refuse(reason);
  }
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

/// Returns whether M(q) had the size of `out`.
template <class Model, class Half, class Square, class Work>
ODESTEP_INLINE bool evaluate_mass(Model& model, [[maybe_unused]] const Half& q, Square& out,
                                  [[maybe_unused]] Work& work) {
  if constexpr (ConstantMass<std::remove_const_t<Model>>) {
    return store(model.mass, out);
  } else {
    constexpr bool has_mass = Mass::style<Model, Square, Work, Half>() != Style::absent;
    static_assert(has_mass, "odestep: this needs a model with a mass matrix");
    if constexpr (has_mass) return Mass::call(model, out, work, q);
  }
}

/// Turns forces into accelerations: a = M^-1 F.
template <class T, int Size>
class MassSolver {
 public:
  ODESTEP_HOST_DEVICE explicit MassSolver(Index n) : ldlt_(n) {
    if constexpr (Size == Dynamic) mass_.resize(n, n);
    mass_.fill(not_a_number<T>());
  }

  ODESTEP_INLINE Mat<T, Size>& mass() { return mass_; }

  /// After a failure, solutions are NaN in the lanes that failed.
  ODESTEP_INLINE Halt factor() {
    symmetric_ = is_symmetric();
    if (all(ldlt_.factor(mass_) && symmetric_)) return {};
    if (!all(all_finite(mass_))) {
      return {Status::non_finite, "the mass matrix has an entry that is not finite or was not set"};
    }
    return {Status::not_positive_definite, all(symmetric_)
                                               ? "the mass matrix is not positive definite"
                                               : "the mass matrix is not symmetric"};
  }

  ODESTEP_INLINE void solve_in_place(Vec<T, Size>& force) const {
    ldlt_.solve_in_place(force);
    if (!all(symmetric_)) force[0] = select(symmetric_, force[0], not_a_number<T>());
  }

 private:
  // The factorisation reads one triangle, and would pass over a slip in the other.
  ODESTEP_INLINE MaskOf<T> is_symmetric() const {
    MaskOf<T> symmetric = true;
    for_each_index<Size>(1, mass_.rows(), [&](Index j) ODESTEP_INLINE_LAMBDA {
      for_each_index<Size>(0, j, [&](Index i) ODESTEP_INLINE_LAMBDA {
        const auto gap = abs(mass_(i, j) - conjugate(mass_(j, i)));
        symmetric = symmetric && gap * gap <= epsilon<T> * abs(mass_(i, i) * mass_(j, j));
      });
    });
    return symmetric;
  }

  Mat<T, Size> mass_;
  Ldlt<T, Size> ldlt_;
  MaskOf<T> symmetric_ = true;
};

/// Stands in for a part that this form of model does not need.
struct Unused {
  ODESTEP_INLINE explicit Unused(Index) {}
};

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
  using T = detail::ScalarOf<State>;
  using Time = detail::RealOf<T>;
  using Form = detail::Form;
  static constexpr Form form = detail::form_of<Model, State>;
  static constexpr int half = detail::half_size(detail::size_of<State>);
  using Half = Vec<T, half>;

 public:
  static constexpr bool mechanical = form != Form::first_order;

  ODESTEP_HOST_DEVICE System(Model equations, const State& like)
      : model_(std::move(equations)),
        work_(detail::make_workspace<T>(model_)),
        size_(like.size()),
        parts_(size_ / 2),
        mass_(size_ / 2) {
    static_cast<void>(prepare());
  }

  /// Where the model cannot be evaluated, dydt holds NaN and `fault` says why.
  ODESTEP_INLINE void operator()(const Time& t, const State& y, State& dydt) {
    ++evaluations_;
    if constexpr (detail::is_short(detail::size_of<State>) && form != Form::mass_matrix) {
      evaluate(t, y, dydt);
    } else {
      evaluate_apart(t, y, dydt);
    }
  }

  /// Checks the model's parameters and size, and takes note of any change to them.
  ODESTEP_HOST_DEVICE detail::Halt prepare() {
    fault_ = {};
    if (const auto halt = detail::check_model(model_, size_, mechanical)) return halt;
    if constexpr (form == Form::mass_matrix && detail::ConstantMass<Model>) {
      if (!detail::store(model_.mass, mass_.mass())) {
        return detail::refuse("the mass matrix's size does not match the state's");
      }
      return mass_.factor();
    }
    return {};
  }

  ODESTEP_INLINE Model& model() { return model_; }
  ODESTEP_INLINE const Model& model() const { return model_; }
  ODESTEP_INLINE std::int64_t evaluations() const { return evaluations_; }

  /// Why the model could not be evaluated, if it could not.
  ODESTEP_INLINE detail::Halt fault() const { return fault_; }
  ODESTEP_INLINE void clear_fault() { fault_ = {}; }

 private:
  /// The first fault is the cause; its NaN brings on the later ones.
  ODESTEP_INLINE void note(detail::Halt fault) {
    if (!fault_) fault_ = fault;
  }

  /// Where a call is much work, a copy in every stage would cost compile time and gain nothing.
  ODESTEP_OUTLINE void evaluate_apart(const Time& t, const State& y, State& dydt) {
    evaluate(t, y, dydt);
  }

  ODESTEP_INLINE void evaluate(const Time& t, const State& y, State& dydt) {
    bool fits = false;
    if constexpr (mechanical) {
      auto&& q = parts_.q.get();
      auto&& v = parts_.v.get();
      auto&& a = parts_.a.get();
      const Index n = q.size();
      detail::for_each_place<Half>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(q, at(y));
        at.set(v, (at + n)(y));
      });
      fits = accelerate(t, q, v, a);
      detail::for_each_place<Half>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(dydt, at(v));
        (at + n).set(dydt, at(a));
      });
    } else {
      fits = detail::Derivative::call(model_, dydt, work_, t, y);
    }
    if (!fits) [[unlikely]] {
      note(detail::wrong_size);
      dydt.fill(detail::not_a_number<T>());
    }
  }

  ODESTEP_INLINE bool accelerate(const Time& t, const Half& q, const Half& v, Half& a) {
    if constexpr (form == Form::second_order) {
      return detail::Acceleration::call(model_, a, work_, t, q, v);
    } else {
      if constexpr (!detail::ConstantMass<Model>) {
        if (!detail::evaluate_mass(model_, q, mass_.mass(), work_)) return false;
        if (const auto halt = mass_.factor()) note(halt);
      }
      if (!detail::Force::call(model_, a, work_, t, q, v)) return false;
      mass_.solve_in_place(a);
      return true;
    }
  }

  Model model_;
  decltype(detail::make_workspace<T>(std::declval<Model>())) work_;
  Index size_;
  std::conditional_t<mechanical, detail::MechanicalParts<Half>, detail::Unused> parts_;
  std::conditional_t<form == Form::mass_matrix, detail::MassSolver<T, half>, detail::Unused> mass_;
  std::int64_t evaluations_ = 0;
  detail::Halt fault_;
};

/// The energy of a model that has `energy(q, v)`, in the state y = (q, v).
template <class Model, detail::EigenVector State>
auto energy(const Model& model, const State& y) {
  constexpr int half = detail::half_size(detail::size_of<State>);
  const Index n = y.size() / 2;
  return model.energy(y.template segment<half>(0, n), y.template segment<half>(n, n));
}

}  // namespace odestep
