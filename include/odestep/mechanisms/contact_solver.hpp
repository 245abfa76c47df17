// A mechanism's contacts at one point, in the modes that a run holds them in.
//
// A closed contact is one more constraint on positions, and one that sticks also on velocities. One
// that slides adds friction in proportion to its normal force. Where contacts are redundant, as a
// box's four corners are, they share the load by least squares.
#pragma once

#include <array>
#include <vector>

#include "../core/mode_change.hpp"
#include "../linalg/coulomb.hpp"
#include "constraint_solver.hpp"

namespace odestep::detail {

/// Of a contact's two conditions for staying in its mode. The first is its gap or its normal force,
/// and the second its reserve of friction or its slip.
struct HeldGuard {
  double offset = 0;  ///< It keeps the guard positive where a mode begins on the edge.
  double margin = 0;  ///< How far from zero the guard then starts.
  int widenings = 0;  ///< Of the margin, since the guard has fired for nothing.
  double fired_at = -std::numeric_limits<double>::infinity();
  /// In a plane a slip has no direction at zero, so its guard fires this much sooner, to soften it.
  double clearance = 0;

  /// Once its value is well clear of zero, it needs no offset.
  void relax(double value) {
    if (value > 1024 * offset && value > 16 * clearance) offset = -clearance;
  }
};

struct HeldContact {
  ContactMode mode = ContactMode::open;
  std::array<double, 2> direction{1, 0};  ///< Of the slip, when the modes were last chosen.
  /// The direction of a slow slip is stiff and noisy. So it gets this much more in that direction,
  /// which fades as it speeds up. The motion errs by only its square.
  double softening = 0;
  std::array<double, 2> residual_slip{};  ///< What it had as it began from rest. That fades too.
  /// Redundant contacts share the load as nearly as they can in this way. It is mostly zero.
  std::array<double, 3> preload{};
  double largest_gap = 0;
  std::array<HeldGuard, 2> guards{};
};

struct ContactMemory {
  std::vector<HeldContact> contacts{};
  std::vector<int> loaded{};  ///< Those that are not open.
  // Where the run last stood. The state has only values.
  double t = 0;
  std::vector<double> y{};
  std::vector<double> extents{};  ///< The largest |q_i| so far.
  double longest_step = 0;
  MechanismSizes sizes{};
  double acceleration = 0;     ///< The largest without contact forces, when the modes were chosen.
  bool are_modes_new = false;  ///< A guard has chosen them, and the run has yet to restart.
  int changes_at_once = 0;
  int faint_impacts = 0;  ///< In a row, and so near to rounding that it could keep them going.
  double faintest_impact = 0;
  std::vector<ModeChange> log{};

  /// Names the contact at which the run fails.
  void blame(double time, int contact) {
    log.push_back({{ContactMode::jammed}, time, static_cast<std::size_t>(contact)});
  }
};

template <class T>
class ContactSolver {
 public:
  enum class Level { positions, velocities, accelerations };

  ConstraintSolver<T> constraints;
  const ContactMemory* memory = nullptr;
  /// Of the contacts that are wanted. Its W allows for the constraints.
  CoulombProblem<T> problem;
  std::vector<T> forces;
  bool is_redundant = false;

  Index count() const { return std::ssize(constraints.wanted); }
  const HeldContact& held(Index c) const { return memory->contacts[constraints.wanted[c]]; }
  const ContactLaw<T>& law(Index c) const { return constraints.rows.laws[c]; }
  ContactLaw<double> law_values(Index c) const {
    return {value_of(law(c).restitution), value_of(law(c).friction),
            value_of(law(c).static_friction)};
  }
  const Row<T>& row(Index i) const { return constraints.rows.contacts[i]; }
  double rate(Index i) const { return value_of(row(i).rate); }
  bool has_gap(Index c) const { return row(3 * c).on_positions; }
  double slip_speed(Index c) const { return hypot(rate(3 * c + 1), rate(3 * c + 2)); }

  /// The acceleration along a row that a unit force there gives.
  double mobility(Index i) const { return value_of(problem.coupling[i * 3 * count() + i]); }
  double slip_mobility(Index c) const { return max(mobility(3 * c + 1), mobility(3 * c + 2)); }

  /// Finds W, once the constraints have their basis.
  void couple() {
    const Index size = 3 * count();
    const Index n = constraints.width();
    responses_.assign(gradient(0), gradient(size));
    problem.coupling.assign(size * size, T(0));
    for (Index i = 0; i < size; ++i) {
      if (constraints.largest(gradient(i), n) == 0) continue;
      T* const response = &responses_[i * n];
      constraints.respond(response);
      const double unconstrained = value_of(dot(gradient(i), response, n));
      constraints.basis.restrict(response);
      if (!(value_of(dot(gradient(i), response, n)) > least_share * unconstrained)) {
        std::fill_n(response, n, T(0));
        continue;
      }
      for (Index j = 0; j <= i; ++j) {
        if (j == i || mobility(j) > 0)
          problem.coupling[j * size + i] = problem.coupling[i * size + j] =
              dot(gradient(j), response, n);
      }
    }
  }

  /// After `constraints.evaluate`: makes b the rows' accelerations without contact forces.
  void pose_accelerations() {
    couple();
    problem.offsets.resize(3 * count());
    problem.sizes.resize(3 * count());
    const T* const a = constraints.accelerations.data();
    for (Index i = 0; i < 3 * count(); ++i) {
      problem.offsets[i] = row(i).bias + dot(gradient(i), a, constraints.width());
      problem.sizes[i] = abs(value_of(row(i).bias)) + size_of_product(i, a);
    }
  }

  /// The least forces for which W x + b is zero in the rows that the modes hold.
  void hold(Level level) {
    const Index size = 3 * count();
    find_held_rows(level);
    forces.assign(size, T(0));
    for (Index c = 0; c < count() && level == Level::accelerations; ++c) {
      const std::array<double, 3>& preload = held(c).preload;
      if (held(c).mode == ContactMode::open) continue;
      for (int k = 1; k < 3 && held(c).mode == ContactMode::sticking; ++k)
        forces[3 * c + k] = T(preload[k]);
      add_load(c, T(has_gap(c) ? preload[0] : 1));
    }
    problem.find_rates(forces, rates_);
    const auto held_count = std::ssize(held_rows_);
    matrix_.resize(held_count * held_count);
    targets_.resize(held_count);
    for (Index j = 0; j < held_count; ++j) {
      const Index column = held_rows_[j];
      const bool drags = level == Level::accelerations && slides(column / 3);
      const std::array<T, 2> drag = drags ? friction_per_load(column / 3) : std::array<T, 2>{};
      for (Index i = 0; i < held_count; ++i) {
        const T* const w = &problem.coupling[held_rows_[i] * size + column];
        const T entry = drags ? w[0] + drag[0] * w[1] + drag[1] * w[2] : w[0];
        matrix_[i * held_count + j] = entry / sqrt(mobility(column));
      }
      targets_[j] = -rates_[column];
    }
    factors_.factor(held_count, held_count, matrix_.data(), nullptr, {least_share, held_count});
    is_redundant = factors_.rank() < held_count;
    solution_.assign(held_count, T(0));
    factors_.solve(targets_.data(), solution_.data());
    for (Index j = 0; j < held_count; ++j) {
      const Index i = held_rows_[j];
      const T force = solution_[j] / sqrt(mobility(i));
      if (level == Level::accelerations && i % 3 == 0) {
        add_load(i / 3, forces[i] + force);
      } else {
        forces[i] += force;
      }
    }
  }

  /// Adds what `forces` do to x, which is like v.
  void apply(T* x) {
    const Index n = constraints.width();
    for (Index k = 0; k < n; ++k) {
      double terms = abs(value_of(x[k]));
      for (Index i = 0; i < 3 * count(); ++i) {
        const T change = forces[i] * responses_[i * n + k];
        terms += abs(value_of(change));
        x[k] += change;
      }
      // What is held still must not creep by rounding.
      if (abs(value_of(x[k])) <= 32 * epsilon<T> * terms) x[k] -= value_of(x[k]);
    }
  }

  /// Their sum as a generalised force.
  std::vector<T> generalised_force() const {
    std::vector<T> sum(constraints.width(), T(0));
    for (Index i = 0; i < 3 * count(); ++i)
      add_multiple(sum.data(), forces[i], gradient(i), constraints.width());
    return sum;
  }

  /// For ConstraintSolver::project: completes a change so that it mends the held rows too.
  void operator()(std::vector<T>& change, bool on_positions) {
    if (count() == 0) return;
    couple();
    problem.offsets.resize(3 * count());
    for (Index i = 0; i < 3 * count(); ++i) {
      problem.offsets[i] = (on_positions ? row(i).value : row(i).rate) +
                           dot(gradient(i), change.data(), constraints.width());
    }
    hold(on_positions ? Level::positions : Level::velocities);
    apply(change.data());
  }

  /// The sum of the terms of J . x, without their signs. Each x_k counts as having some of the
  /// others' rounding.
  double size_of_product(Index i, const T* x) const {
    const double floor = constraints.largest(x, constraints.width()) / 256;
    double sum = 0;
    for (Index k = 0; k < constraints.width(); ++k)
      sum += abs(value_of(gradient(i)[k])) * (abs(value_of(x[k])) + floor);
    return sum;
  }

  double size_of_rate(Index i) {
    return abs(rate(i)) + size_of_product(i, constraints.velocities());
  }

  /// The length whose rounding the gap has. A tree's are in metres, whatever its q.
  double size_of_gap(Index c) const {
    double sum = held(c).largest_gap;
    for (Index k = 0; k < constraints.width(); ++k) {
      const double extent = constraints.mechanism->is_tree
                                ? constraints.extent()
                                : max(memory->extents[k], abs(value_of(constraints.y[k])));
      sum += abs(value_of(gradient(3 * c)[k])) * extent;
    }
    return sum;
  }

  /// After `pose_accelerations`, and with `forces`: of the terms of a row's acceleration.
  double size_of_acceleration(Index i) const {
    double sum = problem.sizes[i];
    for (Index j = 0; j < std::ssize(forces); ++j)
      sum += abs(value_of(problem.coupling[i * 3 * count() + j]) * value_of(forces[j]));
    return sum;
  }

  /// The same for the slip, with all that friction could do.
  double size_of_slip_acceleration(Index c) const {
    const double load = has_gap(c) ? force_for(size_of_acceleration(3 * c), mobility(3 * c)) : 1;
    return max(size_of_acceleration(3 * c + 1), size_of_acceleration(3 * c + 2)) +
           value_of(law(c).static_friction) * load * slip_mobility(c);
  }

  static double force_for(double acceleration, double mobility) {
    return mobility > 0 ? acceleration / mobility : 0;
  }

  /// Of a contact that slides. Past zero the slip is mirrored, so that a step can go there.
  std::array<T, 2> slip_direction(Index c) const {
    const HeldContact& contact = held(c);
    const auto [x, y] = contact.direction;
    std::array<T, 2> slip{row(3 * c + 1).rate, row(3 * c + 2).rate};
    if (contact.softening > 0) {
      const auto [x0, y0] = contact.residual_slip;
      const double gain = hypot(rate(3 * c + 1) - x0, rate(3 * c + 2) - y0) / contact.softening;
      const double fade = 1 / (1 + gain * gain);
      slip[0] += fade * (contact.softening * x - x0);
      slip[1] += fade * (contact.softening * y - y0);
    }
    const T along = slip[0] * x + slip[1] * y;
    if (abs(value_of(along)) < least_speed) return {T(x), T(y)};
    const T turn = (slip[1] * x - slip[0] * y) / (value_of(along) < 0 ? -along : along);
    const T length = sqrt(1.0 + turn * turn);
    return {(x - turn * y) / length, (y + turn * x) / length};
  }

  /// After `pose_accelerations`: whether its held rows are further from zero than a step's error
  /// explains, as past a table's edge, or after a belt has jerked. `share` is of the rates' terms.
  bool has_parted(Index c, double share) {
    const double step = max(memory->longest_step, abs(value_of(constraints.t) - memory->t));
    double speed = 0;
    for (Index i = 3 * c; i < 3 * c + 3; ++i)
      speed = max(speed, size_of_rate(i) + step * problem.sizes[i]);
    const double gap_error = (4 * abs(rate(3 * c)) + 1e-4 * speed) * step + 1e-6 * size_of_gap(c);
    return abs(value_of(row(3 * c).value)) > gap_error || abs(rate(3 * c)) > share * speed;
  }

  bool has_come_loose(Index c, double share) {
    const double step = max(memory->longest_step, abs(value_of(constraints.t) - memory->t));
    const double speed = max(size_of_rate(3 * c + 1), size_of_rate(3 * c + 2));
    return held(c).mode == ContactMode::sticking &&
           slip_speed(c) > share * (speed + step * size_of_slip_acceleration(c));
  }

  /// The share of a rate's terms that even a crude step keeps its error within.
  static constexpr double crude_error = 0.01;

 private:
  static constexpr double least_share = 1e-11;
  static constexpr double least_speed = 1e-280;

  const T* gradient(Index i) const { return constraints.rows.contacts.gradient(i); }
  bool slides(Index c) const { return held(c).mode == ContactMode::sliding; }

  std::array<T, 2> friction_per_load(Index c) const {
    const std::array<T, 2> direction = slip_direction(c);
    return {-law(c).friction * direction[0], -law(c).friction * direction[1]};
  }

  void add_load(Index c, const T& normal) {
    forces[3 * c] = normal;
    if (!slides(c)) return;
    const std::array<T, 2> drag = friction_per_load(c);
    for (int k = 0; k < 2; ++k) forces[3 * c + 1 + k] = drag[k] * normal;
  }

  void find_held_rows(Level level) {
    held_rows_.clear();
    for (Index i = 0; i < 3 * count(); ++i) {
      const ContactMode mode = held(i / 3).mode;
      const bool is_held = i % 3 == 0 ? mode != ContactMode::open
                                      : mode == ContactMode::sticking && level != Level::positions;
      if (is_held && mobility(i) > 0) held_rows_.push_back(i);
    }
  }

  std::vector<T> responses_, rates_, matrix_, targets_, solution_;
  std::vector<Index> held_rows_;
  GramSchmidt<T> factors_;
};

}  // namespace odestep::detail
