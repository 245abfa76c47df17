// A model as implicit methods need it: M y' = g(t, y) with a constant M, the Jacobian J of g, and
// solutions of (shift M - J) x = r. For a mechanical model y is (q, v), and g is (v, F) or (v, a).
// Eliminating q then halves the size of every matrix.
//
// A function that returns false has left the reason in `fault`.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "../algebra/newton.hpp"
#include "../core/error_scale.hpp"
#include "algebraic_equations.hpp"
#include "projection.hpp"
#include "small_jacobian.hpp"
#include "sparse_jacobian.hpp"
#include "system.hpp"

namespace odestep::detail {

inline constexpr Halt matrix_singular{
    Status::singular, "the implicit step's matrix is singular; try another step size"};
inline constexpr Halt newton_failed{
    Status::not_converged,
    "Newton's iteration found no solution of the implicit step; try a shorter step"};
inline constexpr Halt no_consistent_start{
    Status::not_converged, "no state near this one satisfies the equations that have no mass"};

/// For steps without error control: what is left adds up from step to step, unlike rounding, so it
/// must be well below that.
template <class T>
constexpr NewtonGoal<T> exact_goal(T rtol) {
  return {epsilon<T> / rtol / 64, 16 * epsilon<T> / rtol, 100, 8};
}

template <class Model, class State>
class ImplicitSystem : public System<Model, State> {
  using Base = System<Model, State>;
  using T = ScalarOf<State>;
  using Base::model_, Base::size_, Base::fault_;

 public:
  using Base::mechanical;
  static constexpr bool is_dae = Base::form == Form::dae;
  static constexpr bool has_mass = is_dae || Base::constant_mass;
  static constexpr bool projects = Projects<Model, State>;
  static constexpr bool linear = LinearModel<Model>;

  /// Whether the run will look inside its steps.
  bool dense_output = false;
  /// Whether a step that fails will be tried again, shorter.
  bool error_control = false;
  std::int64_t jacobians = 0;
  std::int64_t factorisations = 0;

  ImplicitSystem(Model equations, const State& like) : Base(std::move(equations), like) {
    if constexpr (has_mass) static_cast<void>(prepare());
  }

  void set_tolerances(const ErrorScale<State>& scale) {
    scale_ = scale;
    negligible_ = scale.atol;
    rtol_ = scale.rtol.size() > 0 ? scale.rtol.minCoeff() : 1;
    excuse_massless();
  }

  const ErrorScale<State>& scale() const { return scale_; }
  const State& negligible() const { return negligible_; }
  T rtol() const { return rtol_; }
  const auto& jacobian() const { return jacobian_; }

  /// Whether some equations have no mass.
  bool is_singular() const {
    if constexpr (has_mass) return mass_parts_.equations.exist();
    return false;
  }

  Halt prepare() {
    const Halt halt = Base::prepare();
    if constexpr (linear) {
      if (std::exchange(matrices_, model_.matrices()) != matrices_) linearised_ = false;
    }
    if constexpr (has_mass) {
      const bool may_be_singular = halt.reason == mass_not_definite.reason;
      if (!halt || may_be_singular) return study_mass(may_be_singular);
    }
    return halt;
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

  ODESTEP_HOST_INLINE void right_side(T t, const State& y, State& g) {
    this->template call<false>(t, y, g);
  }
  ODESTEP_OUTLINE void right_side_apart(T t, const State& y, State& g) { right_side(t, y, g); }

  /// The second half of a mechanical model's g.
  template <class Half>
  ODESTEP_HOST_INLINE void force(T t, const Half& q, const Half& v, Half& out) {
    count_evaluation();
    this->side_(model_, fault_, out, t, q, v);
  }

  void count_evaluation() { ++this->evaluations_; }

  bool fail(Halt halt) {
    note(fault_, halt);
    return false;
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

  /// How much of component i of g may be rounding, to judge by J.
  T rounding_in(Index i, const State& y, const State& g) const {
    T terms = abs(g[i]);
    for (int block = 0; i >= offset() && block * rows() < size_; ++block) {
      jacobian_.for_each_in_row(block, i - offset(), [&](Index j, T slope) {
        terms += abs(slope * y[block * rows() + j]);
      });
    }
    return 8 * epsilon<T> * terms;
  }

  /// Finds J at (t, y), where the right side is g.
  ODESTEP_OUTLINE bool linearise(T t, const State& y, const State& g) {
    if (linear && linearised_) return timed_ = false, true;
    make_room(time_slope_, size_);
    ++jacobians;
    const Halt halt = jacobian_.update(*this, t, y, g, time_slope_, timed_);
    linearised_ = !halt;
    return !halt || fail(halt);
  }

  /// dg/dt where J was last found. The model is evaluated no further away than h / 2.
  ODESTEP_HOST_INLINE const State& time_slope(T t, T h, const State& y, const State& g) {
    if (!timed_) [[unlikely]]
      difference_in_time(t, h, y, g);
    return time_slope_;
  }

  /// Factors cm M - cv dF/dv - cq dF/dq, or cm M - cv J, unless that has been done.
  template <class S>
  ODESTEP_HOST_INLINE bool factor(S cm, T cv, S cq) {
    auto& held = factors<S>();
    if (held.jacobian == jacobians && agree(held.cm, cm) && agree(held.cv, cv) &&
        agree(held.cq, cq))
      return true;
    ++factorisations;
    const Factored factored = jacobian_.factor(held.factors, cm, cv, cq);
    held.jacobian = factored == Factored::ok ? jacobians : -1;
    held.cm = cm;
    held.cv = cv;
    held.cq = cq;
    return factored == Factored::ok ||
           fail(factored == Factored::singular ? matrix_singular : factors_too_large);
  }

  template <class S>
  ODESTEP_HOST_INLINE void solve_factored(S* x) {
    factors<S>().factors.solve(x);
  }

  /// Factors shift M - J.
  template <class S>
  ODESTEP_HOST_INLINE bool factor(S shift) {
    return factor(shift, 1, mechanical ? reciprocal(shift) : S(0));
  }

  /// Replaces r by (shift M - J)^-1 r.
  template <class S, int Size>
  ODESTEP_HOST_INLINE void solve(Vec<S, Size>& r) {
    if constexpr (mechanical) {
      const S inverse = factors<S>().cq;
      const Index n = r.size() / 2;
      jacobian_.add_position_term(inverse, r.data(), r.data() + n);
      solve_factored(r.data() + n);
      for_each_place<Vec<S, half_size(Size)>>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(r, times(at(r) + (at + n)(r), inverse));
      });
    } else {
      solve_factored(r.data());
    }
  }

  /// The run is about to go from `first` to `last`. Moves the unknowns without mass until the
  /// equations without mass hold. After a halt y is as it was.
  Halt settle([[maybe_unused]] T first, [[maybe_unused]] T last, [[maybe_unused]] State& y) {
    if constexpr (has_mass) {
      mass_parts_.first = first;
      mass_parts_.last = last;
      if (is_singular()) return mend(first, y);
    }
    return {};
  }

 private:
  using Jacobian = std::conditional_t<is_short(rows_of<Model, State>), SmallJacobian<Model, State>,
                                      SparseJacobian<Model, State>>;

  template <class S>
  struct Held {
    typename Jacobian::template Factors<S> factors;
    std::int64_t jacobian = -1;
    S cm{};
    T cv{};
    S cq{};
  };

  struct MassParts {
    SparseMatrix<T> matrix;
    AlgebraicEquations<T, mechanical> equations;
    Halt verdict;
    T first = 0;
    T last = 0;
  };
  struct NoMass {};

  template <class S>
  ODESTEP_HOST_INLINE Held<S>& factors() {
    if constexpr (is_complex<S>) {
      return complex_;
    } else {
      return real_;
    }
  }

  /// Equal steps differ by the rounding of the clock.
  template <class S>
  static ODESTEP_HOST_INLINE bool agree(const S& a, const S& b) {
    return magnitude(a - b) <= min(T(0x1p22L) * epsilon<T>, T(1e-5L)) * magnitude(a);
  }

  Index rows() const { return mechanical ? size_ / 2 : size_; }
  Index offset() const { return size_ - rows(); }

  Halt study_mass(bool not_definite) {
    auto& [matrix, equations, verdict, first, last] = mass_parts_;
    if (model_.mass.rows() != rows() || model_.mass.cols() != rows()) return mass_of_wrong_size;
    if (!refresh(matrix, model_.mass)) return verdict;
    if (!matrix.is_finite()) return verdict = mass_not_finite;
    jacobian_.set_mass(matrix);
    linearised_ = false;
    equations = {};
    if (is_dae || not_definite) equations.find(matrix);
    excuse_massless();
    if (not_definite) {
      bool negative = false;
      for (Index i = 0; i < rows(); ++i) negative |= matrix(i, i) < 0;
      return verdict = equations.exist() && !negative ? Halt{} : mass_not_definite;
    }
    return verdict = is_dae && !equations.exist() ? equations.factor(matrix, jacobian_) : Halt{};
  }

  /// Such a velocity is only a derivative of the positions, whose errors are watched. Its own would
  /// not shrink with the step as the controller expects.
  void excuse_massless() {
    if constexpr (mechanical && has_mass) {
      if (negligible_.size() != size_) return;
      scale_.atol = negligible_;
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

  ODESTEP_OUTLINE void difference_in_time(T t, T h, const State& y, const State& g) {
    // The model's own rounding of t sets a floor.
    const T size = max(16 * difference_share<T> * abs(h), sqrt(epsilon<T> * abs(t) * abs(h)));
    const T step = (t + copysign(min(size, abs(h) / 8), h)) - t;
    timed_ = true;
    if (step == 0) return time_slope_.fill(0);
    const State& change = differences_.change(
        g, false, false, [&](T k, State& out) { right_side_apart(t + k * step, y, out); });
    for (Index i = 0; i < size_; ++i) time_slope_[i] = change[i] / step;
  }

  bool factor_algebraic(T t, const State& y, const State& g) {
    if (!all_finite(g) || !linearise(t, y, g)) return false;
    const T back = mass_parts_.first - t;
    const T ahead = mass_parts_.last - t;
    const T room = abs(back) > abs(ahead) ? back : ahead;
    time_slope(t, copysign(min(abs(room), T(1)), room), y, g);
    timed_ = source_of<Model, State> == Source::duals;  // a step has a better time scale to offer
    const Halt halt = mass_parts_.equations.factor(mass_parts_.matrix, jacobian_);
    return !halt || fail(halt);
  }

  Halt mend(T t, State& y) {
    auto& equations = mass_parts_.equations;
    State z = y;
    State g = y;
    State change = y;
    const Index v = offset();
    const auto renew = [&] {
      right_side_apart(t, z, g);
      return factor_algebraic(t, z, g);
    };
    const auto propose = [&] {
      right_side_apart(t, z, g);
      equations.mend(&g[v], change.data());
      if constexpr (mechanical) {
        equations.mend_velocity(jacobian_, &g[v], &time_slope_[v], &z[v], &change[v]);
      }
      T largest = 0;
      for (Index i = 0; i < size_; ++i) {
        largest = max(largest, abs(change[i]) / (negligible_[i] + scale_.rtol[i] * abs(z[i])));
      }
      return all_finite(change) ? largest : not_a_number<T>();
    };
    State before = y;
    const auto apply = [&](T share) { move_unknowns(z, before, change, share); };
    if (!renew())
      return fault_ ? fault_ : Halt{Status::non_finite, "the model gave NaN or infinity"};
    if (converge(exact_goal(rtol_), propose, apply, renew) == Newton::converged) {
      y = z;
      return {};
    }
    return no_consistent_start;
  }

  ErrorScale<State> scale_{unset_vector<State>(0), unset_vector<State>(0)};
  State negligible_ = unset_vector<State>(0);
  T rtol_ = 1;

  Jacobian jacobian_;
  bool linearised_ = false;
  std::conditional_t<linear, std::shared_ptr<const void>, NoMass> matrices_;
  State time_slope_ = unset_vector<State>(0);
  bool timed_ = false;
  Differences<State> differences_;

  Held<T> real_;
  Held<std::complex<T>> complex_;
  std::conditional_t<has_mass, MassParts, NoMass> mass_parts_;
};

}  // namespace odestep::detail
