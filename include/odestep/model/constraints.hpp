// Holonomic constraints g(q) = 0, whose gradients are the columns of N. They add the force N lambda
// that keeps g'' = N^T q'' + (g's curvature along v) at zero. What a step still drifts is projected
// away in the metric of M, which changes the motion least.
#pragma once

#include <utility>

#include "../autodiff/differentiate.hpp"
#include "energy.hpp"
#include "hooks.hpp"
#include "mass.hpp"

namespace odestep {

/// What holds a model to its constraints, in one state. All is NaN if that cannot be found.
template <class T, int Coordinates, int Constraints>
struct Reactions {
  Vec<T, Constraints> multipliers;  ///< For a g that is a length, the force that pushes g up.
  Vec<T, Coordinates> forces;       ///< Their sum as a generalised force.
};

namespace detail {

inline constexpr Failure constraints_dependent{Status::singular,
                                               "the constraints are not independent here: one is "
                                               "redundant, or the mechanism is at a singular pose"};
inline constexpr Failure constraints_out_of_reach{
    Status::not_converged, "no position near this one satisfies the constraints"};

template <class Model, class Function>
struct Constrained {
  static constexpr bool generic = Generic<Model>;
  static constexpr bool gives_dynamics = true;
  static constexpr bool from_lagrangian = FromLagrangian<Model>;

  Model free;
  Function g;

  const char* check() const { return fault_of(free); }

  Index size() const requires requires(const Model& model) { model.size(); }
  { return free.size(); }

  const auto& knots() const requires HasKnots<Model> { return free.knots(); }

  template <class T>
  auto workspace() const {
    return make_workspace<T>(free);
  }

  template <class Q, class V>
  auto energy(const ScalarOf<Q>& t, const Q& q, const V& v) const {
    return energy_at(free, t, q, v);
  }

  auto energy(const auto& q, const auto& v) const { return energy(0, q, v); }

  template <class T, int N, class Work>
  ODESTEP_OUTLINE Failure dynamics(const T& t, const Vec<T, N>& q, const Vec<T, N>& v,
                                   Mat<T, N>& matrix, Vec<T, N>& out, Work& work) const {
    auto pose = pose_at(t, q, v, work);
    matrix = pose.mass.mass();
    out = pose.force + pose.normals.gradients.lazyProduct(multipliers(pose, q, v));
    return pose.failure;
  }

  /// The constraint forces in the state y = (q, v).
  template <EigenVector State>
  auto reactions(Arithmetic auto time, const State& y) const {
    using T = ScalarOf<State>;
    const PositionsOf<State> q = positions_of(y);
    const VelocitiesOf<State> v = velocities_of(y);
    auto work = workspace<T>();
    const auto pose = pose_at(static_cast<T>(time), q, v, work);
    const auto lambda = multipliers(pose, q, v);
    return Reactions<T, size_of<decltype(v)>, size_of<decltype(lambda)>>{
        lambda, pose.normals.gradients.lazyProduct(lambda)};
  }

  /// Takes from each column of `velocities` the part that the constraints forbid.
  template <class T, int N, class Velocities>
  Failure restrict(const T& t, const Vec<T, N>& q, const Vec<T, N>& v,
                   Velocities& velocities) const {
    auto work = workspace<T>();
    const auto pose = pose_at(t, q, v, work);
    for (Index k = 0; k < velocities.cols(); ++k) {
      velocities.col(k) -=
          pose.undo(pose.normals.gradients.transpose().lazyProduct(velocities.col(k)));
    }
    return pose.failure;
  }

  /// The positions stay, since an event's function may be resting on its zero.
  template <class T, int Size>
  ODESTEP_OUTLINE Failure on_restart(const T& t, Vec<T, Size>& y) const {
    VelocitiesOf<Vec<T, Size>> v = velocities_of(y);
    const Failure failure =
        restrict(t, PositionsOf<Vec<T, Size>>(positions_of(y)), decltype(v)(v), v);
    if (!failure) velocities_of(y) = v;
    return failure;
  }

  template <class T, int Size>
  ODESTEP_OUTLINE Failure project(const RestartPoint<Vec<T, Size>>&, const T& t,
                                  Vec<T, Size>& y) const {
    PositionsOf<Vec<T, Size>> q = positions_of(y);
    VelocitiesOf<Vec<T, Size>> v = velocities_of(y);
    auto work = workspace<T>();
    bool there = false;
    for (int round = 0; !there; ++round) {
      const auto pose = pose_at(t, q, v, work);
      if (pose.failure && round == 0) return pose.failure;
      if (pose.failure || round == most_projection_rounds) return constraints_out_of_reach;
      there = take_newton_step(q, pose.undo(pose.normals.value), round);
    }
    if (const Failure failure = restrict(t, q, decltype(v)(v), v)) return failure;
    positions_of(y) = q;
    velocities_of(y) = v;
    return {};
  }

 private:
  template <class T, int N, int Rows>
  struct Pose {
    Linearised<T, Rows, N> normals;
    MassSolver<T, N> mass;
    Vec<T, N> force;
    Mat<T, N, Rows> responses;  // M^-1 N
    Ldlt<T, Rows> coupling;     // N^T M^-1 N
    Failure failure{};

    /// The least motion that changes the constraints by this much.
    Vec<T, N> undo(Vec<T, Rows> change) const {
      coupling.solve_in_place(change);
      return responses.lazyProduct(change);
    }
  };

  template <class T, int N, class Work>
  ODESTEP_OUTLINE auto pose_at(const T& t, const Vec<T, N>& q, const Vec<T, N>& v,
                               Work& work) const {
    const auto normals = linearise(g, q);
    constexpr int rows = size_of<decltype(normals.value)>;
    Pose<T, N, rows> pose{normals, MassSolver<T, N>(q.size()), unset_vector<Vec<T, N>>(q.size()),
                          normals.gradients, Ldlt<T, rows>(normals.value.size())};
    pose.failure = mass_and_force(free, work, t, q, v, pose.mass.mass(), pose.force);
    keep_first(pose.failure, mass_fault<Model>(pose.mass.factor()));
    for (Index k = 0; k < normals.value.size(); ++k) {
      Vec<T, N> response = normals.gradients.col(k);
      pose.mass.solve_in_place(response);
      pose.responses.col(k) = response;
    }
    const Mat<T, rows> coupling = normals.gradients.transpose().lazyProduct(pose.responses);
    if (!all_lanes(pose.coupling.factor(coupling)) && all_lanes(all_finite(coupling))) {
      keep_first(pose.failure, constraints_dependent);
    }
    return pose;
  }

  template <class T, int N, int Rows>
  Vec<T, Rows> multipliers(const Pose<T, N, Rows>& pose, const Vec<T, N>& q,
                           const Vec<T, N>& v) const {
    using Once = Dual<T, 1>;
    const auto along = as_vector<Dual<Once, 1>>(g(moving(moving(q, v), constants<Once>(v))));
    Vec<T, Rows> lambda = -pose.responses.transpose().lazyProduct(pose.force);
    for (Index k = 0; k < lambda.size(); ++k) lambda[k] -= along[k].slopes[0].slopes[0];
    pose.coupling.solve_in_place(lambda);
    return lambda;
  }
};

}  // namespace detail

/// Holds a model that has a mass matrix, or a Lagrangian, to g(q) = 0. The generic function g gives
/// a number or a vector. A run starts from the nearest state that satisfies it.
template <class Model, class Function>
detail::Constrained<Model, Function> with_constraints(Model model, Function g) {
  return {std::move(model), std::move(g)};
}

}  // namespace odestep
