// A mechanism at one point, with the least changes, in the metric of M, that obey its constraints.
//
// Rows that depend on others are left out. So are those that nearly do, as within 6e-6 of a flat
// pose: rounding there would steer the motion from its branch, and going without a row for so short
// a way costs only the square of that way.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "../linalg/gram_schmidt.hpp"
#include "../model/hooks.hpp"
#include "../model/mass.hpp"
#include "any_mechanism.hpp"

namespace odestep::detail {

inline constexpr Failure constraints_out_of_reach{
    Status::not_converged,
    "no position near this one satisfies the constraints; they may contradict each other"};
inline constexpr Failure constraints_not_finite{
    Status::non_finite, "a constraint, a gap or a slip, or a derivative of it, is not finite"};

/// For ConstraintSolver::project.
struct NoContacts {
  void operator()(const auto&, bool) const {}
};

/// What a run has learnt of its constraints.
struct ConstraintMemory {
  double extent = 0;            ///< The largest |q_i| so far.
  std::vector<double> lengths;  ///< The largest |J| of each row, which shows where one vanishes.
  /// Of the rows on positions, after the last step. Off the constraints it may seem higher.
  Index rank = std::numeric_limits<Index>::max();
  bool is_well_conditioned = false;
  double drift = 0;  ///< The most by which a projection has moved a q_i.
};

template <class T>
class ConstraintSolver {
  using Real = FloatOf<T>;

 public:
  /// Below the first a row is left out, and below the second it depends on the others exactly.
  static Real weak_pivot() { return cbrt(Real(epsilon<T>)); }
  static Real exact_pivot() { return 8192 * epsilon<T>; }

  AnyMechanism<T>* mechanism = nullptr;
  T t;
  std::vector<T> y;
  std::vector<int> wanted;  ///< The contacts that get rows.
  MechanismRows<T> rows;
  std::vector<T> accelerations;
  GramSchmidt<T> basis;

  void move_to(AnyMechanism<T>& any, const ConstraintMemory& memory, const T& time,
               const T* state) {
    mechanism = &any;
    memory_ = &memory;
    t = time;
    y.assign(state, state + any.sizes.state);
    wanted.clear();
  }

  Index width() const { return mechanism->sizes.velocities; }
  T* velocities() { return &y[mechanism->sizes.positions]; }

  Real extent() const { return max(Real(memory_->extent), largest(y.data(), positions())); }

  static Real largest(const T* x, Index size) {
    Real found = 0;
    for (Index i = 0; i < size; ++i) found = max(found, abs(value_of(x[i])));
    return found;
  }

  Real length_of_row(Index k) const {
    return sqrt(value_of(dot(rows.constraints.gradient(k), rows.constraints.gradient(k), width())));
  }

  Failure find_rows() {
    rows.clear(width());
    if (const Failure failure = mechanism->rows(t, y.data(), wanted, rows)) return failure;
    for (const RowList<T>* each : {&rows.constraints, &rows.contacts}) {
      for (Index k = 0; k < each->size(); ++k) {
        const Row<T>& row = (*each)[k];
        if (!isfinite(value_of(row.value) + value_of(row.rate) + value_of(row.bias)))
          return constraints_not_finite;
      }
    }
    return {};
  }

  /// The rows, their basis, and the accelerations that obey the constraints.
  Failure evaluate() {
    if (const Failure failure = find_rows()) return failure;
    if (const Failure failure = find_dynamics()) return failure;
    factor(false, width());
    set_targets([&](const Row<T>& row, const T* gradient) {
      return row.bias + dot(gradient, accelerations.data(), width());
    });
    basis.solve(targets_.data(), accelerations.data());
    return {};
  }

  /// Replaces x by M^-1 x.
  void respond(T* x) {
    if (mechanism->is_tree) return mechanism->respond(x);
    std::copy_n(x, width(), column_.data());
    mass_.solve_in_place(column_);
    std::copy_n(column_.data(), width(), x);
  }

  /// Newton's method, on q and then on v. also(change, on_positions) adds the contacts' share.
  Failure project(auto&& also) {
    if (const Failure failure = find_rows()) return failure;
    if (const Failure failure = find_dynamics()) return failure;
    factor(true, memory_->rank);
    Index most_rank = memory_->rank;
    for (int round = 0;; ++round) {
      if (round == most_projection_rounds) return constraints_out_of_reach;
      find_change(true, also);
      mechanism->displace(y.data(), change_.data());
      if (find_rows()) return constraints_out_of_reach;
      const Index rank = basis.rank();
      // A q near zero may be nothing but rounding. Only an iteration that stalls is taken for that.
      const bool is_there = is_last_step(extent(), round < 8 ? 0 : 16 * epsilon<T>);
      if (is_there) most_rank = width();
      factor(true, most_rank);
      if (is_there && basis.rank() <= rank) break;
    }
    position_rank = basis.rank();
    smallest_pivot = basis.rank() < count_on_positions() ? Real(0) : basis.smallest_pivot;
    set_targets([](const Row<T>& row, const T*) { return row.value; });
    basis.solve(targets_.data(), change_.data());
    position_misfit = largest_residual(true);
    is_redundant = basis.next_pivot <= exact_pivot();
    last_pivot = is_redundant ? basis.smallest_pivot : basis.next_pivot;
    return project_velocities(also);
  }

  /// After `find_rows` and the dynamics.
  Failure project_velocities(auto&& also) {
    const bool has_rolling = count_on_positions() < rows.constraints.size();
    for (int round = 0; round < most_projection_rounds; ++round) {
      if (has_rolling) factor(false, width());
      find_change(false, also);
      for (Index i = 0; i < width(); ++i) add_or_cancel(velocities()[i], change_[i]);
      rate_misfit = basis.next_pivot <= exact_pivot() ? largest_residual(false) : Real(0);
      // A constraint need not be linear in v.
      if (!has_rolling || is_last_step(largest(velocities(), width()), 0) || round == 8) break;
      if (const Failure failure = find_rows()) return failure;
    }
    return {};
  }

  /// What is held still must not creep by rounding.
  static void add_or_cancel(T& x, const T& change) {
    const Real rounding = 16 * epsilon<T> * abs(value_of(x));
    x += change;
    if (abs(value_of(x)) <= rounding) x -= value_of(x);
  }

  /// After `evaluate`: the constraints' multipliers, beside this generalised force.
  void find_multipliers(std::vector<T> other_force, T* multipliers) {
    respond(other_force.data());
    std::vector<T> a = free_accelerations_;
    add_multiple(a.data(), T(1), other_force.data(), width());
    set_targets([&](const Row<T>& row, const T* gradient) {
      return row.bias + dot(gradient, a.data(), width());
    });
    basis.solve(targets_.data(), a.data());
    basis.find_multipliers(multipliers);
  }

  // What `project` has found.
  Index position_rank = 0;
  Real smallest_pivot = 0;    ///< Zero if a row is left out.
  Real last_pivot = 0;        ///< The smallest, but for rows that are redundant.
  bool is_redundant = false;  ///< Whether the rows left out depend on the others exactly.
  Real position_misfit = 0;   ///< Of those rows, as a change of q,
  Real rate_misfit = 0;       ///< and of v.

 private:
  Index positions() const { return mechanism->sizes.positions; }

  Index count_on_positions() const {
    Index found = 0;
    for (Index k = 0; k < rows.constraints.size(); ++k) found += rows.constraints[k].on_positions;
    return found;
  }

  /// Whether its square, which is what Newton's method leaves, is lost in rounding.
  bool is_last_step(Real size, Real noise) const {
    return !(largest(change_.data(), width()) > size * (sqrt(Real(epsilon<T>)) / 64) + noise);
  }

  Real longest_row(Index k) const {
    return max(length_of_row(k), k < std::ssize(memory_->lengths) ? Real(memory_->lengths[k]) : 0);
  }

  Real largest_residual(bool on_positions) const {
    Real found = 0;
    for (Index k = 0; k < rows.constraints.size(); ++k) {
      const Real residual = abs(value_of(targets_[k]));
      if (residual > 0 && (rows.constraints[k].on_positions || !on_positions))
        found = max(found, residual / longest_row(k));
    }
    return found;
  }

  void set_targets(const auto& excess) {
    targets_.resize(rows.constraints.size());
    for (Index k = 0; k < rows.constraints.size(); ++k)
      targets_[k] = -excess(rows.constraints[k], rows.constraints.gradient(k));
  }

  void find_change(bool on_positions, auto&& also) {
    change_.assign(width(), T(0));
    set_targets([&](const Row<T>& row, const T*) { return on_positions ? row.value : row.rate; });
    basis.solve(targets_.data(), change_.data());
    also(change_, on_positions);
  }

  Failure find_dynamics() {
    const Index n = width();
    accelerations.resize(n);
    if (!mechanism->is_tree && column_.size() != n) {
      column_.resize(n);
      mass_ = MassSolver<T, Dynamic>(n);
    }
    if (const Failure failure =
            mechanism->dynamics(t, y.data(), mass_.mass(), accelerations.data())) {
      return failure;
    }
    if (!mechanism->is_tree) {
      Failure failure = mass_.factor();
      // Mass along the rows changes nothing, and mends an M that is regular only across them.
      for (int tries = 0; tries < 4 && (failure || (tries == 0 && mass_.is_nearly_singular()));
           ++tries) {
        add_mass_along_constraints(Real(1 << (4 * tries)));
        failure = mass_.factor();
      }
      if (failure) return mechanism->is_from_lagrangian ? lagrangian_fault(failure) : failure;
      respond(accelerations.data());
    }
    free_accelerations_ = accelerations;
    return {};
  }

  void add_mass_along_constraints(Real share) {
    Mat<T>& mass = mass_.mass();
    for (Index k = 0; k < rows.constraints.size(); ++k) {
      const T* const gradient = rows.constraints.gradient(k);
      Real nearby = 0;
      Real anywhere = 0;
      for (Index i = 0; i < width(); ++i) {
        anywhere = max(anywhere, abs(value_of(mass(i, i))));
        if (value_of(gradient[i]) != 0) nearby = max(nearby, abs(value_of(mass(i, i))));
      }
      const Real length = longest_row(k);
      if (length == 0) continue;
      const Real weight = share * (nearby > weak_pivot() * anywhere ? nearby : anywhere);
      for (Index j = 0; j < width(); ++j) {
        const T scaled = gradient[j] * (weight / length / length);
        add_multiple(&mass(0, j), scaled, gradient, width());
        accelerations[j] -= scaled * rows.constraints[k].bias;
      }
    }
  }

  void factor(bool on_positions, Index most_rank) {
    const Index count = rows.constraints.size();
    const T* const gradients = rows.constraints.gradient(0);
    responses_.assign(gradients, gradients + count * width());
    weights_.assign(count, Real(0));
    for (Index k = 0; k < count; ++k) {
      const Real length = length_of_row(k);
      if (length == 0 || (on_positions && !rows.constraints[k].on_positions)) continue;
      weights_[k] = length / longest_row(k);
      respond(&responses_[k * width()]);
    }
    basis.factor(count, width(), gradients, responses_.data(),
                 {weak_pivot(), most_rank, weights_.data()});
    if (basis.next_pivot <= exact_pivot() || basis.rank() >= most_rank) return;
    // A very light part between heavy ones also makes rows seem nearly dependent.
    geometry_.factor(count, width(), gradients, nullptr,
                     {weak_pivot(), most_rank, weights_.data()});
    if (geometry_.rank() > basis.rank()) {
      basis.factor(count, width(), gradients, responses_.data(),
                   {exact_pivot(), geometry_.rank(), weights_.data()});
    }
  }

  const ConstraintMemory* memory_ = nullptr;
  MassSolver<T, Dynamic> mass_{0};
  Vec<T> column_;
  GramSchmidt<T> geometry_;
  std::vector<T> free_accelerations_, responses_, targets_, change_;
  std::vector<Real> weights_;
};

}  // namespace odestep::detail
