// Models from their energies. Lagrange's equations, d/dt (dL/dv) = dL/dq + Q, are
//
//   M q'' = dL/dq + Q - (the change of dL/dv as t and q move on),   with M = d2L/dv2.
#pragma once

#include <type_traits>
#include <utility>

#include "../autodiff/differentiate.hpp"
#include "mass.hpp"

namespace odestep {
namespace detail {

/// Generalised forces have add(t, q, v, out), which says whether their size was right.
struct NoForces {
  static ODESTEP_INLINE bool add(const auto&, const auto&, const auto&, auto&) { return true; }
};

template <class Earlier, class Function>
struct AppliedForces {
  Earlier earlier;
  Function function;

  template <class T, int N>
  ODESTEP_INLINE bool add(const T& t, const Vec<T, N>& q, const Vec<T, N>& v,
                          Vec<T, N>& out) const {
    // Without its t, Q(q, v) could not be told from Q(t, q).
    constexpr bool valid =
        std::is_invocable_v<const Function&, const T&, const Vec<T, N>&, const Vec<T, N>&>;
    static_assert(valid, "odestep: the forces are Q(t, q, v), with all three arguments as `auto`");
    if constexpr (valid) {
      const auto forces = as_vector<T>(function(t, q, v));
      if (forces.size() != out.size()) return false;
      for (Index i = 0; i < out.size(); ++i) out[i] += forces[i];
    }
    return earlier.add(t, q, v, out);
  }
};

template <class Function>
struct Dissipation {
  Function rayleigh;

  template <class T, int N>
  ODESTEP_INLINE Vec<T, N> operator()(const T& t, const Vec<T, N>& q, const Vec<T, N>& v) const {
    const auto of_velocity = [&]<class Number>(const Vec<Number, N>& rates) {
      return number_at(rayleigh, Number(t), constants<Number>(q), rates);
    };
    return -linearise(of_velocity, v).gradients;
  }
};

template <class Function, class Forces = NoForces>
struct Lagrangian {
  static constexpr bool generic = true;
  static constexpr bool gives_dynamics = true;
  static constexpr bool gives_momenta = true;
  static constexpr bool from_lagrangian = true;

  Function function;
  Forces forces{};

  ODESTEP_HOST_DEVICE const char* check() const { return fault_of(function); }

  template <class T, int N>
  ODESTEP_INLINE Failure dynamics(const T& t, const Vec<T, N>& q, const Vec<T, N>& v,
                                  Mat<T, N>& matrix, Vec<T, N>& out, NoWorkspace&) const {
    expand(function, t, q, v, matrix,
           [&](Index i, const auto& jet, int place) ODESTEP_INLINE_LAMBDA {
             out[i] = jet.by_position(place) - jet.by_velocity_and_motion(place);
           });
    return forces.add(t, q, v, out) ? Failure{} : wrong_size;
  }

  /// M, and p = dL/dv.
  template <class T, int N>
  ODESTEP_INLINE void momentum(const T& t, const Vec<T, N>& q, const Vec<T, N>& v,
                               Mat<T, N>& matrix, Vec<T, N>& p) const {
    expand(function, t, q, v, matrix,
           [&](Index i, const auto& jet, int place)
               ODESTEP_INLINE_LAMBDA { p[i] = jet.by_velocity(place); });
  }

  template <class T, int N>
  ODESTEP_INLINE Failure momentum_rate(const T& t, const Vec<T, N>& q, const Vec<T, N>& v,
                                       Vec<T, N>& out) const {
    const auto of_position = [&]<class Number>(const Vec<Number, N>& x) ODESTEP_INLINE_LAMBDA {
      return number_at(function, Number(t), x, constants<Number>(v));
    };
    out = linearise(of_position, q).gradients;
    return forces.add(t, q, v, out) ? Failure{} : wrong_size;
  }

  template <class T, int N>
  T energy_function(const T& t, const Vec<T, N>& q, const Vec<T, N>& v) const {
    return number_at(function, t, q, v);
  }

  /// v . dL/dv - L, which is T + V unless the frame moves.
  template <class Q, class V>
  auto energy(const ScalarOf<Q>& t, const Q& q, const V& v) const {
    using Number = Dual<ScalarOf<Q>, 1>;
    const VecOf<Q> rates = v;
    const Number value =
        number_at(function, Number(t), constants<Number>(VecOf<Q>(q)), moving(rates, rates));
    return value.slopes[0] - value.value;
  }
  auto energy(const auto& q, const auto& v) const { return energy(0, q, v); }

  template <class More>
  Lagrangian<Function, AppliedForces<Forces, More>> plus(More more) const {
    return {function, {forces, std::move(more)}};
  }
};

template <class Kinetic, class Potential>
struct EnergyDifference {
  Kinetic kinetic;
  Potential potential;

  ODESTEP_HOST_DEVICE const char* check() const { return fault_of(kinetic); }

  template <class T, int N>
  ODESTEP_INLINE T operator()(const T& t, const Vec<T, N>& q, const Vec<T, N>& v) const {
    return number_at(kinetic, t, q, v) - number_at(potential, t, q);
  }
};

template <class Masses, class Positions>
struct PointKinetic {
  Masses masses;
  Positions positions;

  ODESTEP_HOST_DEVICE const char* check() const {
    const bool valid = masses.size() > 0 && masses.allFinite() && masses.minCoeff() >= 0;
    return valid ? nullptr : "there must be a point mass, and none may be negative or not finite";
  }

  template <class T, int N>
  ODESTEP_INLINE T operator()(const T& t, const Vec<T, N>& q, const Vec<T, N>& v) const {
    using Number = Dual<T, 1>;
    const auto points = as_vector<Number>(at_time(positions, Number::variable(t, 0), moving(q, v)));
    const Index dimensions = points.size() / masses.size();
    if (dimensions * masses.size() != points.size())
      return v[0] * v[0] * not_a_number<FloatOf<T>>();
    T total(0);
    for (Index k = 0; k < points.size(); ++k) {
      const T& speed = points[k].slopes[0];
      total += (as<T>(masses[k / dimensions]) / 2) * (speed * speed);
    }
    return total;
  }
};

}  // namespace detail

// These call the user's functions with numbers that carry derivatives, so they must be generic. All
// but the forces may leave out their first argument, t.

/// The model whose Lagrangian is L(t, q, v).
template <class Function>
detail::Lagrangian<Function> lagrangian(Function L) {
  return {std::move(L)};
}

/// The model with kinetic energy T(t, q, v) and potential V(t, q).
template <class Kinetic, class Potential>
auto lagrangian(Kinetic T, Potential V) {
  return lagrangian(detail::EnergyDifference<Kinetic, Potential>{std::move(T), std::move(V)});
}

/// Point masses in the potential V(t, q). `positions(t, q)` gives their coordinates: a matrix with
/// a column for each mass, or one vector with a mass after another.
template <detail::EigenVector Masses, class Positions, class Potential>
auto point_masses(const Masses& masses, Positions positions, Potential V) {
  using Kinetic = detail::PointKinetic<detail::VecOf<Masses>, Positions>;
  return lagrangian(Kinetic{masses.matrix(), std::move(positions)}, std::move(V));
}

/// Adds the generalised forces Q(t, q, v) to a model made from an energy.
template <class Model, class Forces>
auto with_forces(const Model& model, Forces Q) {
  constexpr bool from_energy = requires { model.plus(Q); };
  static_assert(from_energy,
                "odestep: forces and dissipation are added to a lagrangian, point_masses or "
                "hamiltonian, before any constraints or invariant");
  if constexpr (from_energy) return model.plus(std::move(Q));
}

/// Adds the forces -dR/dv of Rayleigh's dissipation function R(t, q, v).
template <class Model, class Rayleigh>
auto with_dissipation(const Model& model, Rayleigh R) {
  return with_forces(model, detail::Dissipation<Rayleigh>{std::move(R)});
}

}  // namespace odestep
