// The seam is where an orbit's run starts and ends. An event on it fires once, twice or not at all,
// as rounding has it, and the equations of shooting jump there. So the seam is kept between events.
// Only an orbit of a single segment has its seam moved.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "multiple_shooting.hpp"

namespace odestep::detail {

/// A sample this share of the period away from an event is on its own side of the jump.
inline constexpr double beside_event = 1e-11;

/// The times of the events and the switches, from the seam to `end`.
inline std::vector<double> event_times(MultipleShooting& shooting, const Vec<double>& x,
                                       double end) {
  const TangentSolver& solver = shooting.solver;
  const Vec<double> p = shooting.parameters(x);
  std::vector<double> times;
  if (solver.has_events(p)) {
    for (const auto& event : shooting.run_from_first_node(x, end).events) times.push_back(event.t);
  }
  if (solver.switch_times) {
    for (const long double t : solver.switch_times(p, {shooting.time(x, 0), end}).values)
      times.push_back(static_cast<double>(t));
  }
  return times;
}

/// Better places for the seam, the best first, as shares of the period after the present one. There
/// are none if it is far enough from any event.
inline std::vector<double> clearer_seams(MultipleShooting& shooting, const Vec<double>& x) {
  const double start = shooting.time(x, 0);
  const double period = x[shooting.end_index()];
  std::vector<double> events = event_times(shooting, x, start + 1.01 * period);
  for (double& t : events) t = std::fmod(abs(t - start) / period, 1);
  if (events.empty()) return {};
  std::sort(events.begin(), events.end());
  const double clearance = min(events.front(), 1 - events.back());
  events.push_back(1 + events.front());

  struct Gap {
    double start;
    double length;
  };
  std::vector<Gap> gaps;
  for (std::size_t k = 1; k < events.size(); ++k) {
    const double length = events[k] - events[k - 1];
    if (length > 8 * clearance + 1e-6) gaps.push_back({events[k - 1], length});
  }
  std::sort(gaps.begin(), gaps.end(), [](Gap a, Gap b) { return a.length > b.length; });
  std::vector<double> seams;
  seams.reserve(gaps.size());
  for (const Gap gap : gaps) seams.push_back(std::fmod(gap.start + 0.47 * gap.length, 1));
  return seams;
}

/// The state from which a run that starts at t = 0 follows a forced orbit whose seam lies later. It
/// is the one after an event at that time, unless such a run fires the event itself. Empty if a run
/// fails.
inline Vec<double> state_at_zero(MultipleShooting& shooting, const Vec<double>& x) {
  const double period = x[shooting.end_index()];
  const double end = (1 + 1e-5) * period;
  Times times{period};
  for (const auto& event : shooting.run_from_first_node(x, end).events) {
    const double after = event.t + beside_event * period;
    if (after > times.values.back() && after < end) times.values.push_back(after);
  }
  const auto candidates = shooting.run_from_first_node(x, end, times).samples;
  if (candidates.size() == 1) return candidates[0].y;
  Vec<double> best;
  double least_miss = HUGE_VAL;
  for (const auto& [t, y] : candidates) {
    const auto run = shooting.run({0, shooting.time(x, 0)}, y, shooting.parameters(x));
    const double miss = (run.y - shooting.node(x, 0)).norm();
    if (!run.ok() || miss >= least_miss) continue;
    least_miss = miss;
    best = y;
  }
  return best;
}

}  // namespace odestep::detail
