// A new guess, for a search that has ended where some parameters are undetermined.
//
// The data need not be at fault. The gradient also vanishes on a saddle, as that of a b at (0, 0),
// and on a plateau, as where a decay is over before the first observation. A small move leaves a
// saddle, but only a scan over the orders of magnitude finds the edge of a plateau.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "levenberg_marquardt.hpp"

namespace odestep::detail {

inline constexpr int most_scanned_parameters = 10;

/// Of equally good values the first is kept, so the negative ones come last.
inline std::vector<double> values_to_scan(double value) {
  std::vector<double> values{value / 2, value * 2, value / 10, value * 10};
  for (const double sign : {1.0, -1.0}) {
    for (int power = -12; power <= 6; power += 2) values.push_back(sign * std::pow(10.0, power));
  }
  return values;
}

inline Vec<double> restart_point(const LeastSquares& problem, const Minimum& stuck,
                                 const std::vector<Index>& undetermined) {
  const auto evaluate = [&](const Vec<double>& p) {
    return Minimum{p, problem.residuals(p, steps_for_trial(stuck.at.steps))};
  };
  // Each moves by another share, which parts two that play the same role.
  Vec<double> moved = stuck.p;
  double share = 0.1;
  for (const Index j : undetermined) {
    const double step = share * (moved[j] != 0 ? moved[j] : 0.01);
    const bool has_room =
        moved[j] + step >= problem.lower[j] && moved[j] + step <= problem.upper[j];
    moved[j] = std::clamp(moved[j] + (has_room ? step : -step), problem.lower[j], problem.upper[j]);
    share = share / (1 + 10 * share);
  }

  Minimum best = evaluate(moved);
  const Vec<double> effects = column_norms(stuck.at.jacobian);
  int scanned = 0;
  for (const Index j : undetermined) {
    if (effects[j] > 0 || scanned == most_scanned_parameters) continue;
    ++scanned;
    Vec<double> p = best.p;
    for (const double value : values_to_scan(p[j])) {
      if (value < problem.lower[j] || value > problem.upper[j]) continue;
      p[j] = value;
      Minimum trial = evaluate(p);
      if (trial.is_deeper_than(best)) best = std::move(trial);
    }
  }
  return best.p;
}

}  // namespace odestep::detail
