// S10: a step size in each SIMD lane, against heyoka's batch mode at equal error.
#include "problems/adaptive_ensemble.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "harness/ladder.hpp"
#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "problems/ensemble.hpp"

namespace bench::ensemble {
namespace {

constexpr std::size_t heat_size = 2048;

// Gives each point its time per member and the error of that very run, and puts the fastest first.
void race_members(std::vector<Point>& points, std::size_t count, const Trials& sample) {
  const Numbers starts = starts_in_a_row(count);
  Table ends(points.size());
  Numbers looser_ends;
  std::vector<Point*> field;
  field.reserve(points.size());
  for (Point& point : points) field.push_back(&point);
  const auto job_of = [&](std::size_t i, double tolerance) -> Job {
    const Solver& solver = *points[i].solver;
    Numbers& y = tolerance == points[i].tolerance ? ends[i] : looser_ends;
    return [&, solve = solver.prepare(tolerance)] {
      y = starts;
      if (!solve(y).ok) throw std::runtime_error(solver.name() + " fails on a member");
    };
  };
  // The process's clock, since an ensemble may do its work on a thread of its own.
  const Numbers times = time_at_targets(field, job_of, rounds_for(count, 5), process_cpu_clock);
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i].seconds = times[i] / static_cast<double>(count);
    points[i].error = sample_error(ends[i], sample);
  }
  std::sort(points.begin(), points.end(),
            [](const Point& a, const Point& b) { return a.seconds < b.seconds; });

  fmt::print("  {:>7} members{:<14} tolerance    error  steps rejected  us a member\n", count, "");
  for (const Point& point : points) {
    fmt::print("    {:<27} {:>9.1e} {:>8.1e} {:>6.0f} {:>8} {:>12.2f}{}\n", point.solver->name(),
               point.tolerance, point.error, point.steps,
               point.rejected ? fmt::format("{:.0f}", *point.rejected) : "-", 1e6 * point.seconds,
               point.looser_share > 0 ? " at the target" : "");
  }
}

const Point* first_of_side(const std::vector<Point>& points, bool ours,
                           Role role = Role::competes) {
  for (const Point& point : points)
    if (point.solver->is_ours() == ours && point.solver->role == role) return &point;
  return nullptr;
}

// Everyone runs a part of the ensemble, and each side's fastest and our default the whole.
std::vector<Point> winners_at(double target, std::vector<Ladder>& ladders, std::size_t count,
                              const Trials& sample) {
  fmt::print("  At {:.0e}\n", target);
  std::vector<Point> points;
  for (Ladder& ladder : ladders) {
    if (const auto point = ladder.loosest_meeting(target))
      points.push_back(*point);
    else
      fmt::print("    {} never reaches the target\n", ladder.solver().name());
  }
  race_members(points, std::min(count, heat_size), sample);
  std::vector<Point> winners;
  for (const bool ours : {true, false})
    if (const Point* winner = first_of_side(points, ours)) winners.push_back(*winner);
  if (const Point* plain = first_of_side(points, true, Role::no_method)) winners.push_back(*plain);
  if (count > heat_size) race_members(winners, count, sample);
  for (const Point& winner : winners) {
    if (winner.error > target)
      throw std::runtime_error(winner.solver->name() + " misses the target in the timed run");
  }
  return winners;
}

Figures measure_batches(const Settings& settings) {
  fmt::print("S10: double pendulums to a given error, one thread, without heyoka's compile time\n");
  const Trials sample = make_sample(settings.trajectories);
  std::vector<Ladder> ladders;
  for (const Solver& solver : registry<Solver>()) {
    if (solver.problem == adaptive_problem && !settings.leaves_out(solver.library, solver.method))
      ladders.emplace_back(solver, sample);
  }
  Figures figures;
  for (const double target : target_errors) {
    const std::vector<Point> winners = winners_at(target, ladders, settings.trajectories, sample);
    const Point* ours = first_of_side(winners, true);
    const Point* peer = first_of_side(winners, false);
    if (ours == nullptr) throw std::runtime_error("none of our methods reaches the target");
    if (peer == nullptr) continue;
    const bool loose = target == target_errors.front();
    figures.push_back({fmt::format("ensemble of {} at {:.0e} against heyoka's batches",
                                   settings.trajectories, target),
                       peer->seconds / ours->seconds, loose ? 2.2 : 1.9, loose ? 5 : 4});
    if (const Point* plain = first_of_side(winners, true, Role::no_method))
      figures.push_back({"  with no mark and no method named", peer->seconds / plain->seconds});
  }
  return figures;
}

const Register<Measurement> batch_row{
    {"S10", {"batch-dop853", "batch-rkn5", "batch-vern9", "batch-compiled"}, measure_batches}};

}  // namespace
}  // namespace bench::ensemble
