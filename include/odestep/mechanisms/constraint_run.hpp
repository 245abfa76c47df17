// Holds a run to its constraints. Their forces keep their second derivatives at zero, and what a
// step still drifts is projected away.
//
// A step's stages lie off the constraints. Near a flat pose the motion there swerves between the
// branches, and redundant constraints stop being so and lock. In both cases each stage is projected
// too. The accelerations are then smooth along the branch, so that steps pass a flat pose in their
// stride.
#pragma once

#include <algorithm>
#include <vector>

#include "constraint_solver.hpp"
#include "flat_pose.hpp"
#include "pooled.hpp"

namespace odestep {

/// What holds a model to its constraints, in one state. All is NaN if that cannot be found.
template <class T, int Coordinates, int Constraints = Dynamic>
struct Reactions {
  /// For a g that is a length, the force that pushes g up. Redundant constraints share theirs.
  Vec<T, Constraints> multipliers;
  Vec<T, Coordinates> forces;  ///< Their sum as a generalised force.
};

namespace detail {

inline constexpr Failure constraints_degenerate{
    Status::singular,
    "the constraints forbid a motion only to second order, so no finite force holds them, as with "
    "a squared constraint or a taut straight chain"};
inline constexpr Failure rates_contradict{
    Status::not_converged, "no velocity satisfies the constraints; they contradict each other"};

class ConstraintRun {
 public:
  static constexpr bool has_contacts = false;
  ConstraintMemory memory;

  template <class T>
  Failure accelerate(AnyMechanism<T>& mechanism, const T& t, const T* y, T* a) const {
    const Pooled<ConstraintSolver<T>> solver;
    if (const Failure failure = evaluate(*solver, mechanism, t, y, {})) return failure;
    std::copy_n(solver->accelerations.data(), solver->width(), a);
    if (!memory.is_well_conditioned) FlatPose<T>(*solver, memory, y).interpolate(a);
    return {};
  }

  template <class T>
  Failure evaluate(ConstraintSolver<T>& solver, AnyMechanism<T>& mechanism, const T& t, const T* y,
                   std::span<const int> contacts) const {
    solver.move_to(mechanism, memory, t, y);
    if (!memory.is_well_conditioned) {
      if (const Failure failure = solver.project(NoContacts{})) return failure;
    }
    solver.wanted.assign(contacts.begin(), contacts.end());
    return solver.evaluate();
  }

  template <class T>
  Failure project(AnyMechanism<T>& mechanism, const T& from, const T& t, T* y) {
    const Pooled<ConstraintSolver<T>> solver;
    if (value_of(from) == value_of(t)) return start(*solver, mechanism, t, y);
    solver->move_to(mechanism, memory, t, y);
    return finish_projection(*solver, solver->project(NoContacts{}), y);
  }

  /// An event's function may be resting on its zero. So the positions stay, unless they are further
  /// off than a step could have left them.
  template <class T>
  Failure restart(AnyMechanism<T>& mechanism, const T& t, T* y) {
    const Pooled<ConstraintSolver<T>> solver;
    solver->move_to(mechanism, memory, t, y);
    if (const Failure failure = solver->project(NoContacts{})) return failure;
    const double reach = 4096 * (memory.drift + double{epsilon<T>} * memory.extent);
    const Index first = distance_moved(*solver, y) > reach ? 0 : mechanism.sizes.positions;
    std::copy(solver->y.begin() + first, solver->y.end(), y + first);
    return {};
  }

  /// Replaces each impulse by the change of velocity that it makes.
  template <class T>
  Failure respond(AnyMechanism<T>& mechanism, const T& t, const T* y, T* impulses,
                  Index count) const {
    const Pooled<ConstraintSolver<T>> solver;
    if (const Failure failure = evaluate(*solver, mechanism, t, y, {})) return failure;
    for (Index k = 0; k < count; ++k) {
      solver->respond(impulses + k * solver->width());
      solver->basis.restrict(impulses + k * solver->width());
    }
    return {};
  }

  template <int N, class T>
  Reactions<T, N> reactions(AnyMechanism<T>& mechanism, const T& t, const T* y) const {
    const Pooled<ConstraintSolver<T>> solver;
    const Failure failure = evaluate(*solver, mechanism, t, y, {});
    return reactions_beside<N>(*solver, failure, std::vector<T>(solver->width(), T(0)));
  }

  /// After `evaluate`. Its `forces` include the other force.
  template <int N, class T>
  static Reactions<T, N> reactions_beside(ConstraintSolver<T>& solver, Failure failure,
                                          const std::vector<T>& other_force) {
    const RowList<T>& rows = solver.rows.constraints;
    Reactions<T, N> found{unset_vector<Vec<T>>(rows.size()),
                          unset_vector<Vec<T, N>>(solver.width())};
    if (failure) return found;
    solver.find_multipliers(other_force, found.multipliers.data());
    std::copy_n(other_force.data(), solver.width(), found.forces.data());
    for (Index k = 0; k < rows.size(); ++k)
      add_multiple(found.forces.data(), found.multipliers[k], rows.gradient(k), solver.width());
    return found;
  }

  /// Checks a projection, learns from it, and gives y its result.
  template <class T>
  Failure finish_projection(ConstraintSolver<T>& solver, Failure failure, T* y) {
    using Solver = ConstraintSolver<T>;
    if (failure) return failure;
    const auto rounding = 64 * Solver::weak_pivot() * Solver::weak_pivot();
    // A row that is left out at a flat pose has the step's own error.
    const auto share = solver.is_redundant ? rounding : 16 * Solver::weak_pivot();
    if (solver.position_misfit > share * solver.extent()) return constraints_out_of_reach;
    const Index positions = solver.mechanism->sizes.positions;
    const auto speed = max(Solver::largest(y + positions, solver.width()),
                           Solver::largest(solver.velocities(), solver.width()));
    if (solver.rate_misfit > Solver::weak_pivot() * speed) return rates_contradict;

    memory.extent = static_cast<double>(solver.extent());
    note_lengths(solver, 0);
    memory.rank = solver.position_rank;
    memory.is_well_conditioned = solver.smallest_pivot > 0.125;
    memory.drift = max(memory.drift, distance_moved(solver, y));
    std::copy(solver.y.begin(), solver.y.end(), y);
    return {};
  }

  template <class T>
  Failure start(ConstraintSolver<T>& solver, AnyMechanism<T>& mechanism, const T& t, T* y) {
    std::vector<T> state(y, y + mechanism.sizes.state);
    // The second time, it is known how long the rows are near the true pose.
    for (int pass = 0; pass < 2; ++pass) {
      memory = {};
      survey(solver, mechanism, t, state.data());
      solver.move_to(mechanism, memory, t, state.data());
      if (const Failure failure = solver.project(NoContacts{})) return failure;
      if (pass == 0) state = solver.y;
    }
    if (const Failure failure = finish_projection(solver, {}, state.data())) return failure;
    if (solver.smallest_pivot == 0 && is_degenerate(solver)) return constraints_degenerate;
    std::copy(state.begin(), state.end(), y);
    return {};
  }

 private:
  template <class T>
  static double distance_moved(const ConstraintSolver<T>& solver, const T* from) {
    double found = 0;
    for (Index i = 0; i < solver.mechanism->sizes.positions; ++i)
      found = max(found, static_cast<double>(abs(value_of(solver.y[i] - from[i]))));
    return found;
  }

  /// Of those rows that have so far been at most this share of their present length.
  template <class T>
  void note_lengths(const ConstraintSolver<T>& solver, double share) {
    memory.lengths.resize(solver.rows.constraints.size());
    for (Index k = 0; k < solver.rows.constraints.size(); ++k) {
      const auto length = static_cast<double>(solver.length_of_row(k));
      if (length > memory.lengths[k] && (share == 0 || memory.lengths[k] <= share * length)) {
        memory.lengths[k] = length;
        if (share > 0) memory.extent = max(memory.extent, 1.0);
      }
    }
  }

  /// A start may be a flat pose, where a row vanishes. Poses beside it show how long the row can
  /// be. Coordinates that are zero tell no unit, and are taken for angles.
  template <class T>
  void survey(ConstraintSolver<T>& solver, AnyMechanism<T>& mechanism, const T& t, const T* y) {
    using Real = FloatOf<T>;
    for (const int pose : {0, 1, 2}) {
      solver.move_to(mechanism, memory, t, y);
      const Real extent = solver.extent();
      if (pose == 2 && extent > 0 && extent < Real(1e-9)) break;  // that tells a small unit
      std::vector<T> change(solver.width());
      for (Index i = 0; i < solver.width(); ++i) {
        const Real size = pose == 2 || mechanism.is_tree ? Real(1) : abs(value_of(y[i]));
        change[i] = T(pose == 0 ? Real(0) : min(size, Real(1)) * pseudo_random<Real>(i) / 4);
      }
      mechanism.displace(solver.y.data(), change.data());
      if (!solver.find_rows()) note_lengths(solver, pose == 2 ? 64 * double{epsilon<T>} : 0);
    }
    if (mechanism.is_tree) memory.extent = 1;
  }

  /// Moves a little way that the rows allow. Redundant constraints follow, and from a flat pose the
  /// way leads to a branch. Degenerate ones pull it back.
  template <class T>
  bool is_degenerate(ConstraintSolver<T>& solver) {
    using Real = FloatOf<T>;
    AnyMechanism<T>& mechanism = *solver.mechanism;
    const Real way = sqrt(solver.weak_pivot()) * min(solver.extent(), Real(1));
    std::vector<T> change(solver.width());
    for (Index i = 0; i < solver.width(); ++i) change[i] = T(way * (pseudo_random<Real>(i) - 1.25));
    solver.basis.restrict(change.data());
    std::vector<T> moved = solver.y;
    mechanism.displace(moved.data(), change.data());
    solver.move_to(mechanism, memory, T(solver.t), moved.data());
    if (solver.project(NoContacts{}) || solver.position_rank > memory.rank) return false;
    for (Index i = 0; i < mechanism.sizes.positions; ++i) moved[i] -= solver.y[i];
    const Real returned = solver.largest(moved.data(), mechanism.sizes.positions);
    return solver.position_misfit > way * way / 4096 / solver.extent() || returned > way / 64;
  }
};

}  // namespace detail
}  // namespace odestep
