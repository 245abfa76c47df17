// Newton's iteration, for every implicit method. The caller owns the unknowns and the matrix:
//
//   propose()   finds the next correction, and returns its size in units of the tolerance
//   apply()     adds that correction to the unknowns
//   renew()     factors the Jacobian at the present unknowns, and returns whether it could
#pragma once

#include "../core/scalar.hpp"

namespace odestep::detail {

enum class Newton {
  converged,
  stalled,  ///< The corrections are tiny but do not shrink. With a fresh Jacobian that is rounding.
  too_slow,
  not_finite,
};

template <class Real>
struct NewtonGoal {
  Real error;  ///< What may be left of the error.
  Real noise;  ///< Corrections up to this size may be rounding.
  int iterations;
};

template <class Real>
struct NewtonReport {
  Newton verdict;
  int iterations;
  Real rate;  ///< The last correction over the one before.
};

/// Iterates with the matrix as it is. One correction is never trusted, however small: a matrix that
/// is far too large makes any correction small.
template <class Real, class Propose, class Apply>
ODESTEP_INLINE NewtonReport<Real> iterate(const NewtonGoal<Real>& goal, const Propose& propose,
                                          const Apply& apply) {
  Real previous = 0;
  for (int done = 1;; ++done) {
    const Real size = propose();
    if (!isfinite(size)) return {Newton::not_finite, done, 0};
    if (size == 0) return {Newton::converged, done, 0};
    const Real rate = done > 1 ? size / previous : 0;
    if (rate < 1) apply();
    if (done > 1) {
      Real left = rate < 1 ? size * rate / (1 - rate) : 2 * goal.error;
      if (left <= goal.error) return {Newton::converged, done, rate};
      for (int later = done; later < goal.iterations; ++later) left *= rate;
      if (left > goal.error) {
        const bool stalled = size <= goal.noise && rate > Real(0.5);
        return {stalled ? Newton::stalled : Newton::too_slow, done, rate};
      }
    }
    previous = size;
  }
}

/// For a step that cannot be shortened: renews the matrix as often as it takes.
template <class Real, class Propose, class Apply, class Renew>
Newton converge(const NewtonGoal<Real>& goal, bool fresh, const Propose& propose,
                const Apply& apply, const Renew& renew) {
  // Far from the root of a square, each round does little more than halve the error.
  constexpr int most_rounds = 60;
  for (int round = 0; round < most_rounds; ++round) {
    const Newton verdict = iterate(goal, propose, apply).verdict;
    if (verdict == Newton::converged || (verdict == Newton::stalled && fresh)) {
      return Newton::converged;
    }
    if (verdict == Newton::not_finite || !renew()) return Newton::not_finite;
    fresh = true;
  }
  return Newton::too_slow;
}

}  // namespace odestep::detail
