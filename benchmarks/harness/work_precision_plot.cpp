#include "harness/work_precision_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "build_facts.hpp"

namespace bench {
namespace {

void add_curve(Ladder& ladder, const Numbers& targets, std::vector<Point>& points) {
  const auto [tightest, loosest] = std::minmax_element(targets.begin(), targets.end());
  for (int rung = 0; rung < ladder.rungs(); rung += ladder.rungs_per_decade() / 2) {
    const Point& point = ladder.at(rung);
    if (point.error < *tightest / 3) return;
    if (point.error < *loosest * 20) points.push_back(point);
  }
}

bool is_drawn(const Solver& solver) {
  return solver.sines == Sines::standard && solver.role != Role::unmarked;
}

}  // namespace

plot::Panel work_precision_panel(const Problem& problem, std::vector<Ladder>& ladders,
                                 const Trials& trials) {
  std::vector<Point> points;
  for (Ladder& ladder : ladders)
    if (is_drawn(ladder.solver())) add_curve(ladder, problem.targets, points);
  std::vector<Point*> timed;
  timed.reserve(points.size());
  for (Point& point : points) timed.push_back(&point);
  time_points(timed, trials, 3);

  plot::Panel panel{.title = problem.name,
                    .x = {.label = "error at the end", .log = true},
                    .y = {.label = "time per solve (s)", .log = true}};
  for (const Ladder& ladder : ladders) {
    const Solver& solver = ladder.solver();
    if (!is_drawn(solver)) continue;
    plot::Series series{
        .label = solver.name(),
        .style = solver.is_ours() ? plot::Style::line_and_dots : plot::Style::dashed};
    for (const Point& point : points)
      if (point.solver == &solver) series.points.push_back({point.error, point.seconds});
    panel.series.push_back(series);
  }
  std::stable_partition(panel.series.begin(), panel.series.end(),
                        [](const plot::Series& s) { return s.style != plot::Style::dashed; });
  return panel;
}

void write_work_precision(const std::vector<plot::Panel>& panels, const std::string& path) {
  std::ofstream file(path);
  file << plot::to_svg({.title = "Work against precision",
                        .subtitle = fmt::format("{}, {}", build::processor, build::compiler),
                        .panels = panels,
                        .columns = panels.size() > 1 ? 2 : 1,
                        .panel_height = 500});
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path);
  fmt::print("  wrote {}\n", path);
}

}  // namespace bench
