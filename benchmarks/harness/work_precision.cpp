#include "harness/work_precision.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "harness/ladder.hpp"
#include "harness/registry.hpp"
#include "harness/work_precision_plot.hpp"

namespace bench {
namespace {

bool is_ours(const Solver& solver) { return solver.is_ours() && solver.role == Role::competes; }
bool is_our_unmarked(const Solver& solver) { return solver.role == Role::unmarked; }
bool is_our_default(const Solver& solver) { return solver.role == Role::no_method; }
bool is_peer(const Solver& solver) { return !solver.is_ours(); }
bool is_plain_peer(const Solver& solver) {
  return is_peer(solver) && solver.sines == Sines::standard;
}

const Point* fastest(const std::vector<Point>& points, bool (*on_side)(const Solver&)) {
  const Point* best = nullptr;
  for (const Point& point : points)
    if (on_side(*point.solver) && (best == nullptr || point.seconds < best->seconds)) best = &point;
  return best;
}

// All are timed briefly; the many rounds go to those that could still win for their side.
void time_cell(std::vector<Point>& points, const Trials& trials) {
  std::vector<Point*> field;
  field.reserve(points.size());
  for (Point& point : points) field.push_back(&point);
  time_points(field, trials, 2);
  std::erase_if(field, [&](const Point* point) {
    for (const auto side : {is_ours, is_our_unmarked, is_our_default}) {
      if (side(*point->solver)) return point->seconds > 2 * fastest(points, side)->seconds;
    }
    return point->seconds > 2 * fastest(points, is_plain_peer)->seconds;
  });
  time_points(field, trials, trials.effort.rounds);
}

void print_point(const Point& point, bool won) {
  fmt::print("  {} {:<42} {:>9.1e} {:>8.1e} {:>11} {:>6.0f} {:>8} {:>9.1f}{}\n", won ? '*' : ' ',
             point.solver->name(), point.tolerance, point.error,
             point.evaluations > 0 ? fmt::format("{:.0f}", point.evaluations) : "-", point.steps,
             point.rejected ? fmt::format("{:.0f}", *point.rejected) : "-", 1e6 * point.seconds,
             point.looser_share > 0 ? " at the target" : "");
}

std::optional<Cell> compare_at(const std::string& name, double target, std::vector<Ladder>& ladders,
                               const Trials& trials, bool verbose) {
  fmt::print("  {:<44} tolerance    error evaluations  steps rejected  time, us\n", name);
  std::vector<Point> points;
  for (Ladder& ladder : ladders) {
    if (const auto point = ladder.loosest_meeting(target))
      points.push_back(*point);
    else if (verbose || is_our_default(ladder.solver()))
      fmt::print("    {:<42} never reaches the target within {} s\n", ladder.solver().name(),
                 trials.effort.most_seconds);
  }
  if (fastest(points, is_ours) == nullptr)
    throw std::runtime_error(name + ": none of our methods reaches the target");
  if (fastest(points, is_plain_peer) == nullptr)
    std::erase_if(points, [](const Point& point) { return is_peer(*point.solver); });

  time_cell(points, trials);
  std::sort(points.begin(), points.end(),
            [](const Point& a, const Point& b) { return a.seconds < b.seconds; });
  const Point* ours = fastest(points, is_ours);
  const Point* plain_peer = fastest(points, is_plain_peer);
  const Point* any_peer = fastest(points, is_peer);
  const Point* unmarked = fastest(points, is_our_unmarked);
  const Point* our_default = fastest(points, is_our_default);
  for (const Point& point : points) {
    const bool won = &point == ours || &point == plain_peer || &point == any_peer;
    if (won || verbose || &point == unmarked || &point == our_default)
      print_point(point, won && verbose);
  }
  if (plain_peer == nullptr) {
    fmt::print("    no peer to compare with\n");
    return std::nullopt;
  }
  Cell cell{name, plain_peer->seconds / ours->seconds, any_peer->seconds / ours->seconds};
  fmt::print("    ratio {:.2f}", cell.ratio);
  if (any_peer != plain_peer) fmt::print(", {:.2f} given our sines", cell.ratio_given_our_sines);
  if (unmarked != nullptr) {
    cell.ratio_unmarked = plain_peer->seconds / unmarked->seconds;
    fmt::print(", {:.2f} unmarked", *cell.ratio_unmarked);
  }
  if (our_default != nullptr) {
    cell.ratio_by_default = plain_peer->seconds / our_default->seconds;
    fmt::print(", {:.2f} with no method named", *cell.ratio_by_default);
  }
  fmt::print("\n");
  return cell;
}

bool we_solve(const Problem& problem) {
  return std::any_of(registry<Solver>().begin(), registry<Solver>().end(),
                     [&](const Solver& s) { return s.is_ours() && s.problem == problem.name; });
}

std::vector<Ladder> ladders_for(const std::string& row, const Problem& problem,
                                const Trials& trials, const Settings& settings) {
  std::vector<Ladder> ladders;
  for (const Solver& solver : registry<Solver>()) {
    if (!solver.only_row.empty() && solver.only_row != row) continue;
    if (solver.problem == problem.name && !settings.leaves_out(solver.library, solver.method))
      ladders.emplace_back(solver, trials);
  }
  return ladders;
}

}  // namespace

void add_means_beside(Figures& figures, const std::vector<Cell>& cells,
                      std::optional<double> must_by_default,
                      std::optional<double> goal_by_default) {
  Numbers unmarked;
  Numbers by_default;
  for (const Cell& cell : cells) {
    if (cell.ratio_unmarked) unmarked.push_back(*cell.ratio_unmarked);
    if (cell.ratio_by_default) by_default.push_back(*cell.ratio_by_default);
  }
  if (unmarked.size() == cells.size())
    figures.push_back({"  with the model not marked smooth", geometric_mean(unmarked)});
  if (by_default.size() == cells.size()) {
    figures.push_back({"  with no mark and no method named", geometric_mean(by_default),
                       must_by_default, goal_by_default});
  }
}

std::vector<Cell> compare_solvers(const std::string& row, const std::vector<Problem>& problems,
                                  const Settings& settings) {
  std::vector<Cell> cells;
  std::vector<plot::Panel> panels;
  for (const Problem& problem : problems) {
    if (!settings.wants(row, problem.name) || !we_solve(problem)) continue;
    const Trials trials = make_trials(problem);
    std::vector<Ladder> ladders = ladders_for(row, problem, trials, settings);
    for (const double target : problem.targets) {
      const std::string name = fmt::format("{} at {:.0e}", problem.name, target);
      if (const auto cell = compare_at(name, target, ladders, trials, settings.verbose))
        cells.push_back(*cell);
    }
    if (!settings.plot_folder.empty())
      panels.push_back(work_precision_panel(problem, ladders, trials));
  }
  if (!panels.empty())
    write_work_precision(panels,
                         fmt::format("{}/work_precision_{}.svg", settings.plot_folder, row));
  return cells;
}

}  // namespace bench
