// Hamilton's equations, q' = dH/dp and p' = -dH/dq + Q, as a first-order model of y = (q, p).
#pragma once

#include <utility>

#include "lagrangian.hpp"

namespace odestep {
namespace detail {

template <class Function, class Forces = NoForces>
struct Hamiltonian {
  static constexpr bool generic = true;
  static constexpr bool has_momenta = true;

  Function function;
  Forces forces{};

  template <class T, int Size>
  ODESTEP_INLINE void operator()(const T& t, const Vec<T, Size>& y, Vec<T, Size>& dydt) const {
    static_assert(Size == Dynamic || Size % 2 == 0, "odestep: a Hamiltonian's state is (q, p)");
    using Layout = StateLayout<Vec<T, Size>>;
    const Index n = Layout(y.size()).positions();
    const auto part = [n]<class Number>(const Vec<Number, Size>& x, Index begin)
                          ODESTEP_INLINE_LAMBDA {
                            return generate<Number, Layout::position_size>(
                                n, [&](Index i) ODESTEP_INLINE_LAMBDA { return x[begin + i]; });
                          };
    const auto of_state = [&]<class Number>(const Vec<Number, Size>& x) ODESTEP_INLINE_LAMBDA {
      return number_at(function, Number(t), part(x, 0), part(x, n));
    };
    const Vec<T, Size> gradient = linearise(of_state, y).gradients;
    const auto v = part(gradient, n);
    Vec<T, Layout::position_size> pull = -part(gradient, 0);
    if (!forces.add(t, part(y, 0), v, pull)) return report_wrong_size(dydt);
    for_each_index<Size>(0, n, [&](Index i) ODESTEP_INLINE_LAMBDA {
      dydt[i] = v[i];
      dydt[n + i] = pull[i];
    });
  }

  /// M^-1 = d2H/dp2, and v.
  template <class T, int N>
  void velocity(const T& t, const Vec<T, N>& q, const Vec<T, N>& p, Mat<T, N>& inverse_mass,
                Vec<T, N>& v) const {
    expand(function, t, q, p, inverse_mass,
           [&](Index i, const auto& jet, int place) { v[i] = jet.by_velocity(place); });
  }

  template <class T, int N>
  T energy_function(const T& t, const Vec<T, N>& q, const Vec<T, N>& p) const {
    return number_at(function, t, q, p);
  }

  template <class Q, class P>
  auto energy(const ScalarOf<Q>& t, const Q& q, const P& p) const {
    return number_at(function, t, VecOf<Q>(q), VecOf<Q>(p));
  }
  auto energy(const auto& q, const auto& p) const { return energy(0, q, p); }

  template <class More>
  Hamiltonian<Function, AppliedForces<Forces, More>> plus(More more) const {
    return {function, {forces, std::move(more)}};
  }
};

}  // namespace detail

/// The model whose Hamiltonian is H(t, q, p), or H(q, p). Its state is q, then p.
template <class Function>
detail::Hamiltonian<Function> hamiltonian(Function H) {
  return {std::move(H)};
}

}  // namespace odestep
