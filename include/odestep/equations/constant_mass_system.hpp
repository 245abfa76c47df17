// The constant matrix of M y' = g(t, y): products with it, y' itself, and where it is singular a
// state that satisfies the equations without mass. A model that has no such matrix has M = I.
#pragma once

#include <algorithm>
#include <limits>
#include <type_traits>
#include <vector>

#include "../linalg/newton.hpp"
#include "algebraic_equations.hpp"
#include "linearised_system.hpp"

namespace odestep::detail {

inline constexpr Failure no_consistent_start{
    Status::not_converged, "no state near this one satisfies the equations that have no mass"};

template <class Model, class State>
class ConstantMassSystem : public LinearisedSystem<Model, State> {
  using Base = LinearisedSystem<Model, State>;
  using T = ScalarOf<State>;
  using Base::linearised_, Base::negligible_, Base::rtol_, Base::scale_, Base::time_slope_,
      Base::timed_;
  using Base::model_, Base::size_, Base::fault_, Base::offset;

 protected:
  using Base::jacobian_, Base::rows;

 public:
  using Base::fail, Base::linearise, Base::mechanical, Base::time_slope;
  using Base::right_side, Base::right_side_apart;
  static constexpr bool is_dae = Base::form == Form::dae;
  static constexpr bool has_mass = is_dae || Base::constant_mass;

  ConstantMassSystem(Model equations, const State& like) : Base(std::move(equations), like) {
    if constexpr (has_mass) static_cast<void>(prepare());
  }

  void set_tolerances(const ErrorScale<State>& scale) {
    Base::set_tolerances(scale);
    excuse_massless();
  }

  template <class Sizes>
  ODESTEP_HOST_INLINE void follow_tolerances(const ErrorScale<State>& scale, const Sizes& peak) {
    Base::follow_tolerances(scale, peak);
    excuse_massless();
  }

  /// Whether some equations have no mass.
  bool is_singular() const {
    if constexpr (has_mass) return mass_parts_.equations.exist();
    return false;
  }

  Failure prepare() {
    const Failure failure = Base::prepare();
    if constexpr (has_mass) {
      const bool not_definite = failure.status == Status::not_positive_definite;
      if (!failure || not_definite) return study_mass(not_definite);
    }
    return failure;
  }

  /// y' itself.
  ODESTEP_HOST_INLINE void operator()(T t, const State& y, State& dydt) {
    if constexpr (has_mass) {
      right_side(t, y, dydt);
      divide_by_mass(t, y, dydt);
    } else {
      Base::operator()(t, y, dydt);
    }
  }

  /// Replaces g, the right side at (t, y), by y'.
  void divide_by_mass([[maybe_unused]] T t, [[maybe_unused]] const State& y,
                      [[maybe_unused]] State& g) {
    if constexpr (has_mass) {
      if (!is_dae && !is_singular()) {
        if constexpr (!is_dae) divide_regular(g);
      } else if (!is_singular() || factor_algebraic(t, y, g)) {
        const T* const gt = is_singular() ? &time_slope_[offset()] : nullptr;
        mass_parts_.equations.divide(jacobian_, gt, &y[offset()], &g[offset()]);
      } else {
        g.fill(not_a_number<T>());
      }
    }
  }

  /// M x, which is left in `room` unless M is the identity. x is a state, or a mechanical half.
  template <class Vector>
  ODESTEP_HOST_INLINE const Vector& times_mass(const Vector& x,
                                               [[maybe_unused]] Vector& room) const {
    if constexpr (has_mass) {
      const Index first = x.size() - rows();
      for (Index i = 0; i < first; ++i) room[i] = x[i];
      for (Index i = 0; i < rows(); ++i)
        room[first + i] = mass_parts_.matrix.row_times(i, &x[first]);
      return room;
    } else {
      return x;
    }
  }

  /// The size of M's diagonal entry for component i of the state.
  T mass_of([[maybe_unused]] Index i) const {
    if constexpr (has_mass) {
      if (i >= offset()) return abs(mass_parts_.matrix(i - offset(), i - offset()));
    }
    return 1;
  }

  /// The run is about to go from `first` to `last`. Moves the unknowns without mass until the
  /// equations without mass hold. After a failure y is as it was.
  Failure settle([[maybe_unused]] T first, [[maybe_unused]] T last, [[maybe_unused]] State& y) {
    if constexpr (has_mass) {
      mass_parts_.first = first;
      mass_parts_.last = last;
      if (is_singular()) return mend(first, y);
    }
    return {};
  }

  /// As `settle`, but only to a root on the branch that y is near. Returns whether there is one.
  bool follow_branch([[maybe_unused]] T t, [[maybe_unused]] State& y) {
    if constexpr (has_mass) {
      Unknowns unknowns{*this, t, y};
      if (!unknowns.renew() || !follow_newton_path(unknowns, negligible_)) return false;
      y = unknowns.z;
    }
    return has_mass;
  }

 private:
  struct MassParts {
    SparseMatrix<T> matrix;
    AlgebraicEquations<T, mechanical> equations;
    Failure verdict;
    T first = 0;
    T last = 0;
  };
  struct NoMass {};

  Failure study_mass(bool not_definite) {
    auto& [matrix, equations, verdict, first, last] = mass_parts_;
    if (model_.mass.rows() != rows() || model_.mass.cols() != rows()) return mass_of_wrong_size;
    if (!refresh(matrix, model_.mass)) return verdict;
    if (!matrix.is_finite()) return verdict = mass_not_finite;
    if (not_definite && !matrix.is_symmetric()) return verdict = mass_not_symmetric;
    jacobian_.set_mass(matrix);
    linearised_ = false;
    equations = {};
    if (is_dae || not_definite) equations.find(matrix);
    if (negligible_.size() == size_) scale_.atol = negligible_;
    excuse_massless();
    if (not_definite) {
      bool negative = false;
      for (Index i = 0; i < rows(); ++i) negative |= matrix(i, i) < 0;
      return verdict = equations.exist() && !negative ? Failure{} : mass_not_definite;
    }
    return verdict = is_dae && !equations.exist() ? equations.factor(matrix, jacobian_) : Failure{};
  }

  /// Such a velocity is only a derivative of the positions, whose errors are watched. Its own would
  /// not shrink with the step as the controller expects.
  void excuse_massless() {
    if constexpr (mechanical && has_mass) {
      if (negligible_.size() != size_) return;
      mass_parts_.equations.for_each_massless(
          [&](int i) { scale_.atol[offset() + i] = std::numeric_limits<T>::max(); });
    }
  }

  void divide_regular(State& g) {
    auto&& a = this->parts_.a.get();
    const Index n = a.size();
    for (Index i = 0; i < n; ++i) a[i] = g[n + i];
    this->mass_.solve_in_place(a);
    for (Index i = 0; i < n; ++i) g[n + i] = a[i];
  }

  bool factor_algebraic(T t, const State& y, const State& g) {
    if (!all_finite(g) || !linearise(t, y, g)) return false;
    const T back = mass_parts_.first - t;
    const T ahead = mass_parts_.last - t;
    const T room = abs(back) > abs(ahead) ? back : ahead;
    time_slope(t, copysign(min(abs(room), T(1)), room), y, g);
    timed_ = source_of<Model, State> == Source::duals;  // a step has a better time scale to offer
    const Failure failure = mass_parts_.equations.factor(mass_parts_.matrix, jacobian_);
    return !failure || fail(failure);
  }

  /// The equations without mass, as Newton's iteration needs them.
  struct Unknowns {
    ConstantMassSystem& f;
    T t;
    State z;
    State g = z;

    bool renew() {
      f.clear_fault();
      f.right_side_apart(t, z, g);
      return f.factor_algebraic(t, z, g);
    }

    /// With the Jacobian of the last `renew`.
    void find_correction(State& change) {
      auto& equations = f.mass_parts_.equations;
      const Index v = f.offset();
      f.right_side_apart(t, z, g);
      equations.mend(&g[v], change.data());
      if constexpr (mechanical)
        equations.mend_velocity(f.jacobian_, &g[v], &f.time_slope_[v], &z[v], &change[v]);
    }
  };

  Failure mend(T t, State& y) {
    Unknowns unknowns{*this, t, y};
    if (!unknowns.renew()) {
      const Failure cause =
          fault_ ? fault_ : Failure{Status::non_finite, "the model gave NaN or infinity"};
      if (cause.status != Status::singular || !leave_singular_guess(unknowns)) return cause;
    }
    // Undamped, the iteration may land on any branch, so it serves only where this one has no root.
    const State guess = unknowns.z;
    if (!follow_newton_path(unknowns, negligible_)) unknowns.z = guess;
    if (!unknowns.renew() || !converge_to_rounding(unknowns)) return no_consistent_start;
    y = unknowns.z;
    return {};
  }

  /// The Jacobian may be singular at the guess alone, as that of z^3 is at zero.
  bool leave_singular_guess(Unknowns& unknowns) const {
    std::vector<char> has_no_mass(size_, 0);
    std::fill_n(has_no_mass.begin(), rows(), 1);
    for_each_entry(mass_parts_.matrix, [&](int, int j, T value) {
      if (value != 0) has_no_mass[j] = 0;
    });
    const State guess = unknowns.z;
    constexpr T growth = 1e6;
    constexpr T largest = std::is_same_v<T, float> ? T(1e19) : T(1e49L);
    for (T shift = T(1e-3L); shift < largest; shift *= growth) {
      for (Index i = 0; i < size_; ++i) {
        const T unit = guess[i] != 0 ? guess[i] : 1;
        if (has_no_mass[i] != 0) unknowns.z[i] = guess[i] + shift * pseudo_random<T>(i) * unit;
      }
      if (unknowns.renew()) return true;
    }
    return false;
  }

  bool converge_to_rounding(Unknowns& unknowns) const {
    State& z = unknowns.z;
    State change = z;
    State before = z;
    const auto propose = [&] {
      unknowns.find_correction(change);
      T largest = 0;
      for (Index i = 0; i < size_; ++i) {
        largest = max(largest, abs(change[i]) / (negligible_[i] + scale_.rtol[i] * abs(z[i])));
      }
      return all_finite(change) ? largest : not_a_number<T>();
    };
    const auto apply = [&](T share) { move_unknowns(z, before, change, share); };
    return converge(exact_goal(rtol_), propose, apply, [&] { return unknowns.renew(); }) ==
           Newton::converged;
  }

  std::conditional_t<has_mass, MassParts, NoMass> mass_parts_;
};

}  // namespace odestep::detail
