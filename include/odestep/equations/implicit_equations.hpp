// All that an implicit method may ask of a model M y' = g(t, y). It does not know the model's type,
// so the methods are compiled once for each type of state.
//
// A function that returns false has left the reason in the model's `first_fault`.
#pragma once

#include <limits>
#include <type_traits>

#include "iteration_matrix.hpp"
#include "jacobian/jacobian_provider.hpp"
#include "large_system.hpp"
#include "mass_operator.hpp"

namespace odestep::detail {

template <class StateType, bool Mechanical, bool HasMass>
class ImplicitEquations {
  using T = ScalarOf<StateType>;
  using Provider = JacobianProvider<StateType, Mechanical>;

 public:
  using State = StateType;
  using Layout = StateLayout<State, Mechanical>;
  using Model = typename Provider::Model;
  static constexpr bool mechanical = Mechanical;
  static constexpr bool has_mass = HasMass;

  ODESTEP_OUTLINE ImplicitEquations(Index size, Source source, bool is_linear)
      : layout(size),
        mass(size),
        jacobian(size, source, is_linear),
        matrix(size),
        large(size),
        parts_(size) {}

  Model* model = nullptr;
  Layout layout;
  std::conditional_t<HasMass, MassOperator<State, Mechanical>, IdentityMass<State>> mass;
  Provider jacobian;
  IterationMatrix<T, Layout, typename Provider::Jacobian::Entries> matrix;
  MemberIf<may_be_large<State>, LargeSystem<ImplicitEquations, State, Mechanical>> large;

  // What the run tells the method.
  ErrorScale<State> scale{unset_vector<State>(0), unset_vector<State>(0)};
  State negligible = unset_vector<State>(0);  ///< The least increment of a finite difference.
  T rtol = 1;                                 ///< The least of all components.
  bool needs_dense_output = false;
  bool has_error_control = false;  ///< Whether a step that fails will be tried again, shorter.
  bool is_projected = false;       ///< Whether a step's result may be moved before the next.
  T first_time = 0;                ///< The model may be evaluated from this time
  T last_time = 0;                 ///< to this one.

  /// Set by a method whose Newton iteration makes up for a rough Jacobian, and rough solves.
  bool solves_roughly = false;

  /// Of the last attempt, if a kernel has made it and so left no factors here; otherwise zero.
  T recorded_shift = 0;

  ODESTEP_OUTLINE void set_tolerances(const ErrorScale<State>& given) {
    scale = given;
    negligible = given.atol;
    rtol = 1;
    for (Index i = 0; i < given.rtol.size(); ++i) rtol = min(rtol, given.rtol.data()[i]);
    exempt_massless();
  }

  /// As the floors change. A difference over less than a small share of a component's peak could
  /// be lost in the rounding of other terms.
  ODESTEP_HOST_INLINE void follow_tolerances(const ErrorScale<State>& given, const State& peak) {
    constexpr T share = 4096 * epsilon<T>;
    for_each_wide<State>(peak.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(scale.atol, at(given.atol));
      at.set(negligible, max(at(given.atol), share * at(peak)));
    });
    exempt_massless();
  }

  /// After `mass.matrix` has changed.
  Failure adopt_mass(bool is_definite) requires HasMass {
    jacobian.entries().set_mass(mass.matrix);
    jacobian.is_current = false;
    const Failure failure = mass.examine(is_definite, jacobian.entries());
    scale.atol = negligible;
    exempt_massless();
    return failure;
  }

  /// Whether explicit methods cannot take the model.
  bool must_be_implicit() const {
    return (!mass.is_identity() && !Mechanical) || mass.is_singular();
  }

  /// The squared size of a change to a step from y0 to y1, in tolerances.
  ODESTEP_HOST_INLINE T squared_norm(const State& y0, const State& y1, const State& change) const {
    ErrorNorm<State> norm;
    for_each_wide<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      norm.add(at(change) / scale(at, y0, y1));
    });
    return norm.squared(y0.size());
  }

  /// y' itself. Where some equations have no mass, this costs a Jacobian.
  void operator()(T t, const State& y, State& dydt) {
    model->right_side(t, y, dydt);
    divide_by_mass(t, y, dydt);
  }

  /// Replaces g, the right side at (t, y), by y'.
  void divide_by_mass(T t, const State& y, State& g) {
    if constexpr (HasMass) {
      if (!mass.is_singular()) return model->divide_by_mass(g);
      if (!factor_algebraic(t, y, g)) return set_nan(g);
      const Index n = layout.positions();
      mass.algebraic.divide(jacobian.entries(), &jacobian.time_slope[n], &y[n], &g[n]);
    }
  }

  /// Evaluates g at the state whose value at each place is argument(at), and calls use(at, value)
  /// with it. `callee` is the model, with its own type if it is to be inlined. A long mechanical
  /// state goes straight into q and v; `y` and `g` are room for any other.
  ODESTEP_HOST_INLINE void evaluate_stage(auto& callee, T t, const auto& argument, const auto& use,
                                          State& y, State& g) {
    if constexpr (splits_stages) {
      const auto force = [&](auto& out, const auto& q, const auto& v) {
        callee.force(t, q, v, out);
      };
      parts_.evaluate(argument, force, use);
    } else {
      for_each_wide<State>(
          y.size(), [&, to = view(y)](auto at) ODESTEP_INLINE_LAMBDA { at.set(to, argument(at)); });
      callee.right_side(t, y, g);
      for_each_place<State>(
          y.size(), [&, from = view(g)](auto at) ODESTEP_INLINE_LAMBDA { use(at, at(from)); });
    }
  }

  /// Finds J at (t, y), where the right side is g.
  ODESTEP_HOST_INLINE bool linearise(T t, const State& y, const State& g) {
    if constexpr (may_be_large<State>) {
      return succeeds(large.linearise(*this, {t, y, g, negligible}));
    } else {
      return succeeds(jacobian.update(*model, {t, y, g, negligible}));
    }
  }

  /// Factors cm M - cv dF/dv - cq dF/dq.
  template <class S>
  ODESTEP_HOST_INLINE bool factor(S cm, T cv, S cq) {
    if constexpr (may_be_large<State>) {
      return succeeds(large.factor(*this, cm, cv, cq));
    } else {
      return succeeds(matrix.factor(jacobian.entries(), jacobian.version, cm, cv, cq));
    }
  }

  /// Factors shift M - J.
  template <class S>
  ODESTEP_HOST_INLINE bool factor(S shift) {
    return factor(shift, 1, Mechanical ? reciprocal(shift) : S(0));
  }

  /// Whether a real matrix is ready to be solved with.
  bool is_factored() const { return iterates() || matrix.is_factored(); }

  /// Whether linearising again could bring better solves.
  bool awaits_jacobian() const {
    if constexpr (may_be_large<State>) return large.awaits_jacobian();
    return false;
  }

  /// Whether the factors of a nearby shift are worth keeping.
  bool has_dear_factors() const {
    if constexpr (may_be_large<State>) return !iterates() && large.krylov.choice.has_dear_factors();
    return false;
  }

  /// The solves to come are for a step from y0 to y1, and may be off by `goal` tolerances.
  ODESTEP_HOST_INLINE void aim_solves(const State& y0, const State& y1, T goal) {
    if constexpr (may_be_large<State>) {
      if (iterates()) large.aim(*this, y0, y1, has_error_control ? goal : 0);
    }
  }

  /// Replaces r by (shift M - J)^-1 r, or by NaN if that cannot be found.
  ODESTEP_HOST_INLINE void solve(auto& r) {
    if (!iterate(r.data(), nullptr)) matrix.template solve<T>(jacobian.entries(), view(r));
  }

  ODESTEP_OUTLINE void solve_out_of_line(T* r) {
    if (!iterate(r, nullptr)) matrix.template solve<T>(jacobian.entries(), {r});
  }

  /// The same for the complex shift, and r = re + i im.
  ODESTEP_HOST_INLINE void solve(State& re, State& im) {
    if (iterate(re.data(), im.data())) return;
    matrix.template solve<ComplexOf<T>>(jacobian.entries(), {view(re), view(im)});
  }

  /// Solves with the real matrix as it was factored, of the size of the model's rows.
  ODESTEP_HOST_INLINE void solve_rows(T* x) {
    if constexpr (may_be_large<State>) {
      if (iterates()) return fail(large.solve_rows(*this, x, nullptr));
    }
    matrix.solve_rows(x);
  }

  /// Adds its counts.
  void report(Stats& stats) const {
    stats.jacobians = jacobian.count;
    stats.factorisations = matrix.count;
    if constexpr (may_be_large<State>) stats.factorisations += large.krylov.count;
  }

  /// Factors the Jacobian of the equations without mass.
  bool factor_algebraic(T t, const State& y, const State& g) requires HasMass {
    if (!all_finite(g) || !linearise(t, y, g)) return false;
    const T room = abs(first_time - t) > abs(last_time - t) ? first_time - t : last_time - t;
    jacobian.update_time_slope(*model, {t, y, g, negligible}, copysign(min(abs(room), T(1)), room));
    return succeeds(mass.algebraic.factor(mass.matrix, jacobian.entries()));
  }

  void fail(const Failure& failure) const { keep_first(model->first_fault(), failure); }
  Failure fault() const { return model->first_fault(); }
  void clear_fault() const { model->first_fault() = {}; }

 private:
  static constexpr bool splits_stages = Mechanical && !is_short(size_of<State>);

  ODESTEP_HOST_INLINE bool iterates() const {
    if constexpr (may_be_large<State>) return large.krylov.is_in_use;
    return false;
  }

  /// Returns false if the solve is left to the factors.
  ODESTEP_HOST_INLINE bool iterate([[maybe_unused]] T* re, [[maybe_unused]] T* im) {
    if constexpr (may_be_large<State>) {
      if (iterates()) {
        fail(large.solve(*this, re, im));
      } else {
        large.krylov.choice.count_solve(im != nullptr ? 2 : 1);
      }
    }
    return iterates();
  }

  ODESTEP_HOST_INLINE bool succeeds(const Failure& failure) const {
    if (failure) [[unlikely]]
      fail(failure);
    return !failure;
  }

  /// The velocity of a coordinate without mass is only a derivative of the positions, whose errors
  /// are watched. Its own would not shrink with the step as the controller expects.
  ODESTEP_HOST_INLINE void exempt_massless() {
    if constexpr (Mechanical && HasMass) {
      if (scale.atol.size() != layout.size()) return;
      mass.algebraic.for_each_massless(
          [&](int i) { scale.atol[layout.positions() + i] = std::numeric_limits<T>::max(); });
    }
  }

  MemberIf<splits_stages, SplitState<Layout, T>> parts_;
};

}  // namespace odestep::detail
