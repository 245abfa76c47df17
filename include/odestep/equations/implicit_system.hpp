// A model as implicit methods need it: M y' = g(t, y) with a constant M, the Jacobian J of g, and
// solutions of (shift M - J) x = r. For a mechanical model y is (q, v), and g is (v, F) or (v, a).
// Eliminating q then halves the size of every matrix.
//
// A function that returns false has left the reason in `fault`.
#pragma once

#include <cstdint>

#include "../model/projection.hpp"
#include "constant_mass_system.hpp"

namespace odestep::detail {

inline constexpr Failure matrix_singular{
    Status::singular, "the implicit step's matrix is singular; try another step size"};
inline constexpr Failure newton_failed{
    Status::not_converged,
    "Newton's iteration found no solution of the implicit step; try a shorter step"};
template <class Model, class State>
class ImplicitSystem : public ConstantMassSystem<Model, State> {
  using Base = ConstantMassSystem<Model, State>;
  using T = ScalarOf<State>;
  using Base::jacobian_;

 public:
  using Base::fail, Base::jacobians, Base::mechanical;
  static constexpr bool projects = Projects<Model, State>;

  /// Whether the run will look inside its steps.
  bool dense_output = false;
  /// Whether a step that fails will be tried again, shorter.
  bool error_control = false;
  std::int64_t factorisations = 0;

  // Not inherited, since nvcc would then take it for device code.
  ImplicitSystem(Model equations, const State& like) : Base(std::move(equations), like) {}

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

  bool is_factored() const { return real_.jacobian >= 0; }

  /// Solves with that matrix, if it is real.
  ODESTEP_HOST_INLINE void solve_factored(T* x) { real_.factors.solve({x}); }

  /// Factors shift M - J.
  template <class S>
  ODESTEP_HOST_INLINE bool factor(S shift) {
    return factor(shift, 1, mechanical ? reciprocal(shift) : S(0));
  }

  /// Replaces r by (shift M - J)^-1 r.
  ODESTEP_HOST_INLINE void solve(auto& r) { solve_for<T>(view(r)); }

  /// The same for the complex shift, and r = re + i im.
  ODESTEP_HOST_INLINE void solve(State& re, State& im) {
    solve_for<ComplexOf<T>>({view(re), view(im)});
  }

 private:
  template <class S>
  struct Held {
    typename Base::Jacobian::template Factors<S> factors;
    std::int64_t jacobian = -1;
    S cm{};
    T cv{};
    S cq{};
  };

  template <class S>
  ODESTEP_HOST_INLINE Held<S>& factors() {
    if constexpr (is_complex<S>) {
      return complex_;
    } else {
      return real_;
    }
  }

  template <class S>
  ODESTEP_HOST_INLINE void solve_for(ViewOf<S> r) {
    Held<S>& held = factors<S>();
    if constexpr (mechanical) {
      const S inverse = held.cq;
      const Index n = Base::rows();
      const ViewOf<S> v = view(r, n);
      jacobian_.add_position_term(inverse, r, v);
      held.factors.solve(v);
      for_each_place<typename Base::Half>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
        put(at, r, (peek(at, r) + peek(at, v)) * inverse);
      });
    } else {
      held.factors.solve(r);
    }
  }

  /// Equal steps differ by the rounding of the clock.
  template <class S>
  static ODESTEP_HOST_INLINE bool agree(const S& a, const S& b) {
    return magnitude(a - b) <= min(T(0x1p22L) * epsilon<T>, T(1e-5L)) * magnitude(a);
  }

  Held<T> real_;
  Held<ComplexOf<T>> complex_;
};

}  // namespace odestep::detail
