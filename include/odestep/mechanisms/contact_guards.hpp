// The guards of contacts that carry load. A mode lasts while they are positive.
#pragma once

#include <array>
#include <limits>
#include <vector>

#include "contact_solver.hpp"

namespace odestep::detail {

/// After `pose_accelerations`.
template <class T>
class ContactGuards {
 public:
  /// Without their offsets.
  std::vector<std::array<T, 2>> values;

  void find(ContactSolver<T>& solver) {
    solver.hold(ContactSolver<T>::Level::accelerations);
    values.resize(solver.count());
    bool is_overloaded = false;
    bool has_stuck = false;
    for (Index c = 0; c < solver.count(); ++c) {
      values[c] = of_contact(solver, c);
      const bool sticks = solver.held(c).mode == ContactMode::sticking;
      has_stuck |= sticks;
      is_overloaded |= fails(solver, c, 0) || (sticks && fails(solver, c, 1));
    }
    if (!solver.is_redundant) return;
    solver.problem.find_rates(solver.forces, rates_);
    const bool holds = !is_overloaded || share_load_otherwise(solver);
    // Where friction holds, least squares often fails with no change of mode. A guard that did
    // follow it would only slow the search for one.
    for (Index c = 0; c < solver.count(); ++c) {
      const ContactMode mode = solver.held(c).mode;
      const int forces = mode == ContactMode::open ? 0 : mode == ContactMode::sticking ? 2 : 1;
      for (int k = 0; k < forces; ++k) {
        if (fails(solver, c, k) ? holds : has_stuck) values[c][k] = T(force_size(solver, c, k));
      }
    }
    for (Index c = 0; c < solver.count(); ++c) check_dependent_rows(solver, c);
  }

  /// The size of the forces that a guard is made of.
  static double force_size(const ContactSolver<T>& solver, Index c, int guard) {
    if (guard == 1)
      return solver.force_for(solver.size_of_slip_acceleration(c), solver.slip_mobility(c));
    return solver.force_for(solver.size_of_acceleration(3 * c), solver.mobility(3 * c));
  }

 private:
  /// By more than rounding.
  bool fails(const ContactSolver<T>& solver, Index c, int guard) const {
    const double value = value_of(values[c][guard]);
    return value < 0 && value < -0x1p-36 * force_size(solver, c, guard);
  }

  static std::array<T, 2> of_contact(const ContactSolver<T>& solver, Index c) {
    const T* const force = &solver.forces[3 * c];
    const HeldContact& held = solver.held(c);
    if (held.mode == ContactMode::open) return {T(1), T(1)};
    if (held.mode == ContactMode::closed) return {force[0], T(1)};
    if (held.mode == ContactMode::sticking) {
      const T square = force[1] * force[1] + force[2] * force[2];
      const T friction = value_of(square) > 0 ? sqrt(square) : T(0);
      return {force[0], solver.law(c).static_friction * force[0] - friction};
    }
    // It also ends once the slip has turned far, which keeps `direction` current.
    const T& x = solver.row(3 * c + 1).rate;
    const T& y = solver.row(3 * c + 2).rate;
    const T across = x * held.direction[1] - y * held.direction[0];
    const double half = value_of(across) < 0 ? -0.5 : 0.5;
    return {force[0], x * held.direction[0] + y * held.direction[1] - half * across};
  }

  /// Least squares may overload one contact while others have strength to spare. Returns whether
  /// Coulomb's law gives the same motion. If not, the guards fail only by as much as that differs.
  bool share_load_otherwise(ContactSolver<T>& solver) {
    std::vector<Index> members;
    for (Index c = 0; c < solver.count(); ++c) {
      if (solver.held(c).mode != ContactMode::open) members.push_back(c);
    }
    CoulombProblem<T> problem = solver.problem.part(members);
    for (const Index c : members) {
      const ContactMode mode = solver.held(c).mode;
      const bool slides = mode == ContactMode::sliding;
      problem.contacts.push_back({slides ? solver.law(c).friction : solver.law(c).static_friction,
                                  solver.has_gap(c), slides, solver.slip_direction(c)});
    }
    if (!coulomb_.solve(problem, lawful_)) return false;
    lawful_ = solver.problem.whole(members, lawful_);
    solver.problem.find_rates(lawful_, lawful_rates_);
    // In a unit that all rows share.
    double difference = 0;
    double size = 0;
    for (Index i = 0; i < 3 * solver.count(); ++i) {
      if (solver.mobility(i) == 0) continue;
      const double change = value_of(lawful_rates_[i]) - value_of(rates_[i]);
      difference = max(difference, abs(change) / sqrt(solver.mobility(i)));
      size = max(size, solver.size_of_acceleration(i) / sqrt(solver.mobility(i)));
    }
    for (Index c = 0; c < solver.count(); ++c) {
      const int forces = solver.held(c).mode == ContactMode::sticking ? 2 : 1;
      for (int k = 0; k < forces; ++k) {
        const double mobility = k == 0 ? solver.mobility(3 * c) : solver.slip_mobility(c);
        const double excess =
            max(solver.force_for(difference, sqrt(mobility)), 0x1p-35 * force_size(solver, c, k));
        if (value_of(values[c][k]) < -excess) values[c][k] = T(-excess);
      }
    }
    solver.forces = lawful_;
    return difference <= 1e-9 * size;
  }

  /// Redundant contacts can come to disagree, as when one of them moves away.
  void check_dependent_rows(const ContactSolver<T>& solver, Index c) {
    const ContactMode mode = solver.held(c).mode;
    const int held_rows = mode == ContactMode::open ? 0 : mode == ContactMode::sticking ? 3 : 1;
    for (int k = 0; k < held_rows; ++k) {
      const int guard = k == 0 ? 0 : 1;
      const double excess =
          solver.force_for(abs(value_of(rates_[3 * c + k])), solver.mobility(3 * c + k));
      if (excess > 1e-7 * force_size(solver, c, guard) && value_of(values[c][guard]) > -excess)
        values[c][guard] = T(-excess);
    }
  }

  CoulombSolver coulomb_;
  std::vector<T> rates_, lawful_, lawful_rates_;
};

}  // namespace odestep::detail
