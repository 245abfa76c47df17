// Where the mass matrix is singular, solves the equations without mass for the unknowns without
// mass, by Newton's method.
#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "../linalg/newton.hpp"
#include "implicit_equations.hpp"

namespace odestep::detail {

inline constexpr Failure no_consistent_start{
    Status::not_converged, "no state near this one satisfies the equations that have no mass"};

template <class Equations>
class ConsistentState {
  using State = typename Equations::State;
  using T = ScalarOf<State>;

 public:
  /// y is the guess.
  ConsistentState(Equations& f, T t, const State& y) : z(y), f_(f), t_(t), g_(y) {}

  /// Leaves a solution in z, on the guess's own branch if that has one.
  Failure solve() {
    if (!renew()) {
      const Failure fault = f_.model->first_fault();
      if (!fault) return {Status::non_finite, "the model gave NaN or infinity"};
      if (fault.status != Status::singular || !leave_singular_guess()) return fault;
    }
    // Undamped, the iteration may land on any branch, so it serves only where this one has no root.
    const State guess = z;
    if (!follow_newton_path(*this, f_.negligible)) z = guess;
    return renew() && converge_to_rounding() ? Failure{} : no_consistent_start;
  }

  /// Returns whether the guess's own branch has a root, and leaves z near it.
  bool follow_branch() { return renew() && follow_newton_path(*this, f_.negligible); }

  // The problem, as newton.hpp needs it.

  State z;

  bool renew() {
    f_.model->first_fault() = {};
    f_.model->right_side(t_, z, g_);
    return f_.factor_algebraic(t_, z, g_);
  }

  /// With the Jacobian of the last `renew`.
  void find_correction(State& change) {
    const Index n = f_.layout.positions();
    f_.model->right_side(t_, z, g_);
    f_.mass.algebraic.correct(&g_[n], change.data());
    if constexpr (Equations::mechanical) {
      f_.mass.algebraic.correct_velocity(f_.jacobian.entries(), &g_[n], &f_.jacobian.time_slope[n],
                                         &z[n], &change[n]);
    }
  }

 private:
  /// The Jacobian may be singular at the guess alone, as that of z^3 is at zero. So the unknowns
  /// without mass are moved, by ever more, since their unit is not known.
  bool leave_singular_guess() {
    std::vector<char> has_no_mass(z.size(), 0);
    std::fill_n(has_no_mass.begin(), f_.layout.rows(), 1);
    for_each_entry(f_.mass.matrix, [&](int, int j, T value) {
      if (value != 0) has_no_mass[j] = 0;
    });
    const State guess = z;
    constexpr T growth = 1e6;
    constexpr T largest = std::is_same_v<T, float> ? T(1e19) : T(1e49L);
    for (T shift = T(1e-3L); shift < largest; shift *= growth) {
      for (Index i = 0; i < z.size(); ++i) {
        const T unit = guess[i] != 0 ? guess[i] : 1;
        if (has_no_mass[i] != 0) z[i] = guess[i] + shift * pseudo_random<T>(i) * unit;
      }
      if (renew()) return true;
    }
    return false;
  }

  bool converge_to_rounding() {
    State change = z;
    State before = z;
    const auto propose = [&] {
      find_correction(change);
      T largest = 0;
      for (Index i = 0; i < z.size(); ++i)
        largest = max(largest, abs(change[i]) / (f_.negligible[i] + f_.scale.rtol[i] * abs(z[i])));
      return all_finite(change) ? largest : not_a_number<T>();
    };
    const auto apply = [&](T share) { move_unknowns(z, before, change, share); };
    const auto renew_matrix = [&] { return renew(); };
    return converge(exact_goal(f_.rtol), propose, apply, renew_matrix) == Newton::converged;
  }

  Equations& f_;
  T t_;
  State g_;
};

}  // namespace odestep::detail
