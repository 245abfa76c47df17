// Whether a model depends on time, and whether it does so with a given period. A wrong answer to
// either would give a run that closes once, but is no periodic orbit.
#pragma once

#include <vector>

#include "multiple_shooting.hpp"

namespace odestep::detail {

enum class Forcing { none, periodic, other };

inline constexpr Failure forcing_has_other_period = refuse(
    "the model depends on time, but does not repeat after this period; give the forcing's period, "
    "or a multiple of it, in full");

/// Compares the right side at the same states but other times, along the run from y0. That
/// misses a short pulse, and an event that depends on time, so it then compares whole runs.
inline Forcing forcing_of(const TangentSolver& solver, const Vec<double>& y0, const Vec<double>& p,
                          double period, Stats& stats) {
  using Vector = Vec<double>;
  // No sample falls on a simple fraction of the period, where a force may jump.
  const Times times = even_times(0.0137 * period, 0.9871 * period, 24);
  const auto run_from = [&](double t0) {
    Times shifted = times;
    for (long double& t : shifted.values) t += t0;
    auto run = solver.run({t0, t0 + period}, y0, p, shifted, any_steps);
    stats += run.stats;
    return run;
  };
  const auto first = run_from(0);
  const double shift = 0.382 * period;

  // Of each component: the largest change that the shift makes, and that a period makes.
  Vector change = Vector::Zero(solver.size);
  Vector mismatch = change;
  Vector noise = change;
  const auto note = [&](const Vector& value, const Vector& shifted, const Vector& repeated,
                        double accuracy) {
    for (Index i = 0; i < solver.size; ++i) {
      if (!isfinite(value[i] + shifted[i] + repeated[i])) continue;
      change[i] = max(change[i], abs(shifted[i] - value[i]));
      mismatch[i] = max(mismatch[i], abs(repeated[i] - value[i]));
      noise[i] = max(noise[i], accuracy * abs(value[i]));
    }
  };
  const auto verdict = [&] {
    Forcing forcing = Forcing::none;
    for (Index i = 0; i < solver.size; ++i) {
      if (mismatch[i] > 1e-4 * change[i] + noise[i]) return Forcing::other;
      if (change[i] > noise[i]) forcing = Forcing::periodic;
    }
    return forcing;
  };

  for (std::size_t k = 0; k < times.values.size(); ++k) {
    const auto t = static_cast<double>(times.values[k]);
    const Vector& y = k < first.samples.size() ? first.samples[k].y : y0;
    note(solver.slope(t, y, p), solver.slope(t + shift, y, p), solver.slope(t + period, y, p),
         1e-14);
  }
  if (verdict() != Forcing::none || !first.ok()) return verdict();

  const auto shifted = run_from(shift);
  const auto repeated = run_from(period);
  if (!shifted.ok() || !repeated.ok()) return Forcing::other;
  for (std::size_t k = 0; k < times.values.size(); ++k)
    note(first.samples[k].y, shifted.samples[k].y, repeated.samples[k].y, 1000 * solver.tolerance);
  // A component may be only the rounding of the others.
  noise = noise.cwiseMax(1e-6 * noise.maxCoeff());
  return verdict();
}

}  // namespace odestep::detail
