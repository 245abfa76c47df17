// Projection onto a conserved quantity, along its gradient.
#pragma once

#include <type_traits>
#include <utility>

#include "differentiate.hpp"
#include "projection.hpp"
#include "system.hpp"

namespace odestep {
namespace detail {

inline constexpr Halt invariant_out_of_reach{
    Status::not_converged,
    "no state near the step's result has the invariant's value: it is not conserved, its gradients "
    "are not independent, or the step is too long"};

struct OwnEnergy {};

template <class Model, class Function>
struct WithInvariant : AsClass<Model> {
  Function invariant;

  void plus() = delete;  // forces added now would drop the invariant

  template <class T, int Size>
  ODESTEP_OUTLINE Halt project(const Anchor<Vec<T, Size>>& anchor, const T& t, Vec<T, Size>& y,
                               Projection what) const {
    Vec<T, Size> z = y;
    // A new anchor sets the level itself.
    if (what == Projection::whole && any(t != anchor.t)) {
      if (const Halt halt = reach_level(value_at(anchor.t, anchor.y), t, z)) return halt;
    }
    if constexpr (Projects<Model, Vec<T, Size>>) {
      if (const Halt halt = Model::project(anchor, t, z, what)) return halt;
    }
    y = z;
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

  template <class T, int Rows, int Size>
  Halt reach_level(const Vec<T, Rows>& level, const T& t, Vec<T, Size>& y) const {
    const auto of_state = [&]<class Number>(const Vec<Number, Size>& x) {
      return value_at(Number(t), x);
    };
    for (int round = 0; round < most_projection_rounds; ++round) {
      const auto found = linearise(of_state, y);
      Vec<T, Rows> gap = found.value - level;
      // At an equilibrium the gradient vanishes, and must not be asked to mend rounding.
      bool there = true;
      for (Index k = 0; k < gap.size(); ++k)
        there &= all(abs(gap[k]) <= 2 * epsilon<T> * abs(level[k]));
      if (there) return {};
      Ldlt<T, Rows> coupling(gap.size());
      if (!all(coupling.factor(found.gradients.transpose().lazyProduct(found.gradients)))) break;
      coupling.solve_in_place(gap);
      if (take_newton_step(y, Vec<T, Size>(found.gradients.lazyProduct(gap)))) {
        return all(all_finite(y)) ? Halt{} : invariant_out_of_reach;
      }
    }
    return invariant_out_of_reach;
  }
};

}  // namespace detail

/// After each step, moves the state back to where invariant(t, y) has the value that it had when
/// the run last started or jumped. That generic function gives a number or a vector. By default it
/// is the model's energy.
template <class Model, class Function = detail::OwnEnergy>
detail::WithInvariant<Model, Function> with_invariant(Model model, Function invariant = {}) {
  return {{std::move(model)}, std::move(invariant)};
}

}  // namespace odestep
