// Newton's iteration, for every implicit method. The caller owns the unknowns and the matrix:
//
//   propose()   finds the next correction, and returns its size in units of the tolerance
//   apply(1)    adds that correction to the unknowns
//   apply(1/2)  goes back halfway to where they were before the last apply(1)
//   renew()     factors the Jacobian at the present unknowns, and returns whether it could
#pragma once

#include "../core/vector.hpp"

namespace odestep::detail {

enum class Newton {
  converged,
  stalled,  ///< The corrections are small but do not get there, be it for rounding or a bad matrix.
  too_slow,
  not_finite,
};

template <class Real>
struct NewtonGoal {
  Real error;  ///< What may be left of the error.
  Real last;   ///< The largest last correction. A part that does not converge hides below it.
  Real noise;  ///< Corrections up to this size may be rounding.
  int iterations;
};

/// For steps without error control: what is left adds up from step to step, unlike rounding, so it
/// must be well below that.
template <class T>
constexpr NewtonGoal<T> exact_goal(T rtol) {
  return {epsilon<T> / rtol / 64, 16 * epsilon<T> / rtol, 100, 8};
}

/// Under error control. A wild correction inflates the tolerances, so the one that takes it back
/// would seem to converge at once. But that one is as large as the state itself.
template <class T>
constexpr T largest_last_correction(T rtol) {
  return 100 + T(0.001L) / rtol;
}

template <class Real>
struct NewtonReport {
  Newton verdict;
  int iterations;
  Real rate;      ///< The last correction over the one before.
  Real previous;  ///< That one.
};

/// Iterates with the matrix as it is. One correction is never trusted, however small: a matrix that
/// is far too large makes any correction small.
template <class Real, class Propose, class Apply>
ODESTEP_HOST_INLINE NewtonReport<Real> iterate(const NewtonGoal<Real>& goal, const Propose& propose,
                                               const Apply& apply) {
  Real previous = 0;
  for (int done = 1;; ++done) {
    const Real size = propose();
    const Real rate = done > 1 ? size / previous : 0;
    if (!isfinite(size)) return {Newton::not_finite, done, rate, previous};
    if (size == 0) return {Newton::converged, done, rate, previous};
    if (rate < 1) apply(Real(1));
    if (done > 1) {
      // The corrections to come form a geometric series.
      Real left = rate < 1 ? size * rate / (1 - rate) : 2 * goal.error;
      if (left <= goal.error && size <= goal.last) return {Newton::converged, done, rate, previous};
      // Gives up as soon as the remaining iterations could not get there.
      for (int later = done; later < goal.iterations; ++later) left *= rate;
      if (left > goal.error || done > goal.iterations) {
        return {size <= goal.noise ? Newton::stalled : Newton::too_slow, done, rate, previous};
      }
    }
    previous = size;
  }
}

/// apply(share) for unknowns in a vector, with `before` as its room.
template <class Vector, class Real>
void move_unknowns(Vector& x, Vector& before, const Vector& change, Real share) {
  for (Index i = 0; i < x.size(); ++i) {
    if (share == 1) before[i] = x[i];
    x[i] = before[i] + (share == 1 ? change[i] : share * (x[i] - before[i]));
  }
}

/// For a step that cannot be shortened: renews the matrix as often as it takes. A stall is rounding
/// only if it outlasts that.
template <class Real, class Propose, class Apply, class Renew>
Newton converge(const NewtonGoal<Real>& goal, const Propose& propose, const Apply& apply,
                const Renew& renew) {
  // Far from the root of a square, each round does little more than halve the error.
  constexpr int most_rounds = 100;
  constexpr Real wild = 1e9;
  bool has_stalled = false;
  for (int round = 0; round < most_rounds; ++round) {
    const NewtonReport<Real> report = iterate(goal, propose, apply);
    const bool stalls = report.verdict == Newton::stalled;
    if (report.verdict == Newton::converged || (stalls && has_stalled)) return Newton::converged;
    has_stalled = stalls;
    if (report.verdict == Newton::not_finite && report.iterations == 1) return Newton::not_finite;
    // A correction can land outside the model's domain, or far up an exponential.
    Real rate = report.rate;
    for (int halvings = 0; !(rate < wild) && halvings < most_rounds; ++halvings) {
      apply(Real(0.5));
      rate = propose() / report.previous;
    }
    if (!renew()) return Newton::not_finite;
  }
  return Newton::too_slow;
}

/// Newton's iteration, damped so that each step stays where the equations are nearly linear. That
/// follows the path on which their residual shrinks in proportion, which cannot pass a singular
/// Jacobian, and so leads to the root on the guess's own side (Deuflhard's affine covariant test).
/// The problem has the unknowns `z`, `find_correction(change)`, and `renew()`, which has been
/// called. Returns whether it has come close to a root.
template <class Problem, class Vector>
bool follow_newton_path(Problem& problem, const Vector& negligible) {
  using Real = ScalarOf<Vector>;
  Vector& z = problem.z;
  Vector from = z;
  Vector change = z;
  Vector remaining = z;
  const auto is_linear_up_to = [&](Real share) {
    for (Index i = 0; i < z.size(); ++i) z[i] = from[i] + share * change[i];
    problem.find_correction(remaining);
    Real whole = 0;
    Real misfit = 0;
    for (Index i = 0; i < z.size(); ++i) {
      const Real unit = abs(from[i]) + abs(change[i]) + negligible[i];
      whole = max(whole, abs(change[i]) / unit);
      misfit = max(misfit, abs(remaining[i] - (1 - share) * change[i]) / unit);
    }
    return remaining.allFinite() && misfit <= share * whole / 2;
  };

  Real share = 1;
  for (int round = 0; round < 2000; ++round) {
    from = z;
    problem.find_correction(change);
    if (!change.allFinite()) return false;
    bool is_close = true;
    for (Index i = 0; i < z.size(); ++i)
      is_close &= abs(change[i]) <= sqrt(epsilon<Real>) * abs(z[i]) + negligible[i];
    if (is_close) {
      z += change;
      return true;
    }
    // Halfway too, since a periodic function may fit at the end by chance.
    share = min(4 * share, Real(1));
    while (!is_linear_up_to(share / 2) || !is_linear_up_to(share)) {
      share /= 2;
      if (z == from) return false;
    }
    if (!problem.renew()) return false;
  }
  return false;
}

}  // namespace odestep::detail
