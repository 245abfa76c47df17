// Whether a model depends on time, and whether it does so with a given period. A wrong answer to
// either would give a run that closes once, but is no periodic orbit.
#pragma once

#include <cstddef>
#include <vector>

#include "../balance.hpp"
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
  // No start or sample falls on a simple fraction of the period, where a force may jump.
  const double start = 0.0053 * period;
  const Times times = even_times(0.0137 * period, 0.9871 * period, 24);
  const auto run_from = [&](double t0) {
    Times shifted = times;
    for (long double& t : shifted.values) t += t0;
    auto run = solver.run({t0 + start, t0 + start + period}, y0, p, shifted, any_steps);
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

/// The later periods in which an orbit is run again. The far ones are prime, so that a wrong period
/// does not come into step with the right one.
inline std::vector<double> later_periods() {
  return {1, 2, 3, 4, 5, 6, 7, 8, 13, 37, 101, 1009, 10007};
}

/// Whether the orbit's segments run the same when they start so many periods later. Unlike samples
/// of the right side, that misses no pulse, and no shift of a switch.
inline bool runs_same_later(MultipleShooting& shooting, const Root<Segments>& root, double period,
                            const std::vector<double>& delays) {
  using Vector = Vec<double>;
  const Vector& units = root.at.state_units;
  const Vector range = root.at.extent.greatest - root.at.extent.least;
  for (Index k = 0; k < shooting.count; ++k) {
    const double length = period / static_cast<double>(shooting.count);
    const auto run_later = [&](double delay) {
      const double t0 = shooting.time(root.x, k) + delay * period;
      const Times times =
          even_times(t0 + 0.0137 * length, t0 + 0.9983 * length, 64 / shooting.count);
      return shooting.run({t0, t0 + length}, shooting.node(root.x, k), shooting.parameters(root.x),
                          times);
    };
    const auto first = run_later(0);
    const double growth = max(1.0, in_units(root.at.transitions[k], units).cwiseAbs().maxCoeff());
    // A component may be only the rounding of the others.
    const Vector noise =
        100 * shooting.solver.tolerance * growth * units.cwiseMax(1e-6 * units.maxCoeff());
    for (const double delay : delays) {
      const auto later = run_later(delay);
      // The clock is coarser there, which is no fault of the period.
      if (first.ok() && !later.ok() && later.status != Status::step_too_small) return false;
      // This lets a period pass that is right to seven digits.
      const Vector allowed = noise + (1e-5 + 1e-6 * delay) * range;
      for (std::size_t m = 0; m < min(first.samples.size(), later.samples.size()); ++m) {
        const Vector change = later.samples[m].y - first.samples[m].y;
        if ((change.cwiseAbs() - allowed).maxCoeff() > 0) return false;
      }
    }
  }
  return true;
}

}  // namespace odestep::detail
