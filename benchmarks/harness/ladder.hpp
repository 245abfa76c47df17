#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "harness/problem.hpp"
#include "harness/solver.hpp"
#include "harness/timing.hpp"

namespace bench {

// One solver at one tolerance. The error is the geometric mean over the trials, infinite if one
// failed; the rest are means per solve.
struct Point {
  const Solver* solver;
  double tolerance;
  double error = 0;
  double evaluations = 0;
  double steps = 0;
  std::optional<double> rejected{};
  double seconds = 0;
  // A whole order overshoots the target. Its time is then interpolated towards the next looser
  // tolerance's, by this share of their logarithms.
  double looser_share = 0;
  double looser_tolerance = 0;
};

// The share of the way from `error` to `looser_error` at which the target lies, in logarithms.
double share_towards(double target, double error, double looser_error);
double interpolate_time(double seconds, double looser_seconds, double share);

// A solver's results at tolerances from the loosest down to rounding, each computed when first
// needed.
class Ladder {
 public:
  Ladder(const Solver& solver, const Trials& trials) : solver_(&solver), trials_(&trials) {}

  const Solver& solver() const { return *solver_; }
  int rungs_per_decade() const { return trials_->effort.rungs_per_decade; }
  int rungs() const;
  const Point& at(int rung);

  // The loosest tolerance that meets the target, as do the next two.
  std::optional<Point> loosest_meeting(double target);

 private:
  const Solver* solver_;
  const Trials* trials_;
  std::map<int, Point> known_;
};

// Each point's time at its target. job_of(i, tolerance) runs the solver of point i.
Numbers time_at_targets(const std::vector<Point*>& points,
                        const std::function<Job(std::size_t, double)>& job_of, int rounds,
                        Clock clock = thread_cpu_clock);

// Times the points in turns, and lowers each one's `seconds` to the best seen.
void time_points(const std::vector<Point*>& points, const Trials& trials, int rounds);

}  // namespace bench
