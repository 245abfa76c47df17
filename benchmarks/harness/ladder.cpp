#include "harness/ladder.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace bench {
namespace {

Point run_trials(const Solver& solver, const Trials& trials, double tolerance) {
  const auto count = static_cast<double>(trials.starts.size());
  const Solve solve = solver.prepare(tolerance);
  Point point{&solver, tolerance};
  Numbers errors;
  const double started = thread_cpu_clock();
  for (std::size_t i = 0; i < trials.starts.size(); ++i) {
    Numbers y = trials.starts[i];
    const Work work = solve(y);
    if (!work.ok) {
      return {.solver = &solver,
              .tolerance = tolerance,
              .error = std::numeric_limits<double>::infinity(),
              .seconds = (thread_cpu_clock() - started) / count};
    }
    errors.push_back(error_of(y, trials.ends[i], trials.errors));
    point.evaluations += static_cast<double>(work.evaluations) / count;
    point.steps += static_cast<double>(work.steps) / count;
    if (work.rejected)
      point.rejected = point.rejected.value_or(0) + static_cast<double>(*work.rejected) / count;
  }
  point.seconds = (thread_cpu_clock() - started) / count;
  point.error = geometric_mean(errors);
  return point;
}

}  // namespace

double share_towards(double target, double error, double looser_error) {
  return std::log(target / error) / std::log(looser_error / error);
}

double interpolate_time(double seconds, double looser_seconds, double share) {
  return seconds * std::pow(std::min(looser_seconds / seconds, 1.0), share);
}

int Ladder::rungs() const {
  const double decades =
      std::log10(trials_->effort.loosest_tolerance / std::numeric_limits<double>::epsilon());
  return 1 + static_cast<int>(rungs_per_decade() * decades);
}

const Point& Ladder::at(int rung) {
  if (!known_.contains(rung)) {
    const double top = std::log10(trials_->effort.loosest_tolerance);
    const double tolerance = std::pow(10.0, top - static_cast<double>(rung) / rungs_per_decade());
    known_.emplace(rung, run_trials(*solver_, *trials_, tolerance));
  }
  return known_.at(rung);
}

std::optional<Point> Ladder::loosest_meeting(double target) {
  // Tightest of the three first: a miss there rules out all three as the answer.
  for (int rung = 0; rung + 2 < rungs();) {
    int missed = rung + 2;
    if (at(rung).seconds > trials_->effort.most_seconds) break;
    while (missed >= rung && at(missed).error <= target) --missed;
    if (missed < rung) {
      Point point = at(rung);
      if (solver_->has_whole_orders && rung > 0) {
        point.looser_share = share_towards(target, point.error, at(rung - 1).error);
        point.looser_tolerance = at(rung - 1).tolerance;
      }
      return point;
    }
    rung = missed + 1;
  }
  return std::nullopt;
}

Numbers time_at_targets(const std::vector<Point*>& points,
                        const std::function<Job(std::size_t, double)>& job_of, int rounds,
                        Clock clock) {
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < points.size(); ++i) {
    jobs.push_back(job_of(i, points[i]->tolerance));
    if (points[i]->looser_share > 0) jobs.push_back(job_of(i, points[i]->looser_tolerance));
  }
  const Numbers measured = time_interleaved(jobs, rounds, clock);
  Numbers times;
  auto next = measured.begin();
  for (const Point* point : points) {
    times.push_back(*next++);
    if (point->looser_share > 0)
      times.back() = interpolate_time(times.back(), *next++, point->looser_share);
  }
  return times;
}

void time_points(const std::vector<Point*>& points, const Trials& trials, int rounds) {
  const auto job_of = [&](std::size_t i, double tolerance) -> Job {
    return [solve = points[i]->solver->prepare(tolerance), &trials, y = Numbers()]() mutable {
      for (const Numbers& start : trials.starts) {
        y = start;
        solve(y);
      }
    };
  };
  const Numbers times = time_at_targets(points, job_of, rounds);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double seconds = times[i] / static_cast<double>(trials.starts.size());
    points[i]->seconds = std::min(points[i]->seconds, seconds);
  }
}

}  // namespace bench
