// Projection onto a conserved quantity, along its gradient.
#pragma once

#include <type_traits>
#include <utility>

#include "../autodiff/differentiate.hpp"
#include "../linalg/ldlt.hpp"
#include "energy.hpp"
#include "forms.hpp"
#include "hooks.hpp"

namespace odestep {
namespace detail {

inline constexpr Failure invariant_out_of_reach{
    Status::not_converged,
    "no state near the step's result has the invariant's value: it is not conserved, its gradients "
    "are not independent, or the step is too long"};

inline constexpr Failure invariant_not_conserved{
    Status::invalid_input,
    "the model does not conserve the quantity that with_invariant holds, as with damping or a "
    "driving force; take with_invariant away"};

template <class Model, class Function>
struct WithInvariant : AsClass<Model> {
  Function invariant;

  void plus() = delete;  // forces added now would drop the invariant
  static constexpr bool may_lack_hooks = false;

  template <class T, int Size>
  ODESTEP_OUTLINE Failure project(const RestartPoint<Vec<T, Size>>& restart, const T& t,
                                  Vec<T, Size>& y) {
    Vec<T, Size> z = y;
    // A restart sets the level itself.
    if (any(t != restart.t)) {
      if (const Failure failure = reach_level(value_at(restart.t, restart.y), t, z)) return failure;
    }
    if constexpr (Projects<Model, Vec<T, Size>>) {
      if (const Failure failure = Model::project(restart, t, z)) return failure;
    }
    y = z;
    return {};
  }

  /// A step's error and a true loss look alike, and projection would hide both. The rate of change
  /// along the model's own slope tells them apart.
  template <class T, int Size, class Slope>
  ODESTEP_OUTLINE Failure on_accept(const T& t, const Vec<T, Size>& y, FloatOf<T> h,
                                    const Slope& slope) {
    if constexpr (HooksAccept<Model, Vec<T, Size>>) {
      if (const Failure failure = Model::on_accept(t, y, h, slope)) return failure;
    }
    Vec<T, Size> dydt = y;
    slope(dydt);
    const auto along = value_at(Dual<T, 1>(t, {{T(1)}}), moving(y, dydt));
    const auto gradients = linearised_at(t, y).gradients;
    // The slope of an unknown without mass comes from finite differences.
    constexpr bool is_dae = form_of<Model, Vec<T, Size>> == Form::dae;
    const auto share = is_dae ? sqrt(sqrt(epsilon<T>)) : sqrt(epsilon<T>) / 16;
    for (Index k = 0; k < along.size(); ++k) {
      T terms(0);
      T size = abs(along[k].value);
      for (Index i = 0; i < y.size(); ++i) {
        terms += abs(gradients(i, k) * dydt[i]);
        size += abs(gradients(i, k) * y[i]);
      }
      const T excess = abs(along[k].slopes[0]) - share * terms;
      if (any(excess * abs(h) > 64 * epsilon<T> * size)) return invariant_not_conserved;
    }
    return {};
  }

 private:
  template <class T, int Size>
  auto value_at(const T& t, const Vec<T, Size>& y) const {
    if constexpr (std::is_same_v<Function, OwnEnergy>) {
      return vec(T(odestep::energy(*this, t, y)));
    } else {
      return as_vector<T>(at_time(invariant, t, y));
    }
  }

  template <class T, int Size>
  auto linearised_at(const T& t, const Vec<T, Size>& y) const {
    const auto of_state = [&]<class Number>(const Vec<Number, Size>& x) {
      return value_at(Number(t), x);
    };
    return linearise(of_state, y);
  }

  template <class T, int Rows, int Size>
  Failure reach_level(const Vec<T, Rows>& level, const T& t, Vec<T, Size>& y) const {
    for (int round = 0; round < most_projection_rounds; ++round) {
      const auto found = linearised_at(t, y);
      Vec<T, Rows> gap = found.value - level;
      // At an equilibrium the gradient vanishes, and must not be asked to mend rounding.
      bool there = true;
      for (Index k = 0; k < gap.size(); ++k)
        there &= all(abs(gap[k]) <= 2 * epsilon<T> * abs(level[k]));
      if (there) return {};
      Ldlt<T, Rows> coupling(gap.size());
      if (!all(coupling.factor(found.gradients.transpose().lazyProduct(found.gradients)))) break;
      coupling.solve_in_place(gap);
      if (take_newton_step(y, Vec<T, Size>(found.gradients.lazyProduct(gap)), round)) {
        return all(all_finite(y)) ? Failure{} : invariant_out_of_reach;
      }
    }
    return invariant_out_of_reach;
  }
};

}  // namespace detail

/// After each step, moves the state back to where invariant(t, y) has the value that it had when
/// the run last started or jumped. That generic function gives a number or a vector. By default it
/// is the model's energy. The run fails if the model does not conserve it.
template <class Model, class Function = detail::OwnEnergy>
detail::WithInvariant<Model, Function> with_invariant(Model model, Function invariant = {}) {
  return {{std::move(model)}, std::move(invariant)};
}

}  // namespace odestep
