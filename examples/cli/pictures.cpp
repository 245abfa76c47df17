#include "cli/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace cli {
namespace {

using plot::Style;
using scenario::Energy;

constexpr std::size_t most_tracks = 4;
constexpr int grey = 7;

constexpr std::string_view time_label = "t (s)";

std::string label_of(const scenario::Field& field) {
  return field.unit.empty() ? std::string(field.name)
                            : fmt::format("{} ({})", field.name, field.unit);
}

plot::Panel empty_panel(std::string_view title, std::string_view x, std::string_view y) {
  plot::Panel panel;
  panel.title = title;
  panel.x.label = x;
  panel.y.label = y;
  return panel;
}

std::vector<plot::Point> points_of(const std::vector<scenario::Pose::Line>& lines) {
  std::vector<plot::Point> points;
  for (const auto& line : lines) {
    for (const scenario::Position& p : line) points.push_back({p.x, p.y});
    points.push_back({std::numeric_limits<double>::quiet_NaN(), 0});
  }
  points.pop_back();
  return points;
}

}  // namespace

// A high order takes steps too long to join with straight lines. Below order 3 the corners are what
// the picture should show.
int pieces_to_draw(const scenario::Problem& problem, const scenario::Step& step) {
  const int order = problem.method->order;
  if (order <= 2) return 1;
  const double share = (step.t1 - step.t0) / *problem.settings.t;
  return std::max(order > 4 ? 8 : 1, static_cast<int>(1000 * share));
}

plot::Figure run_figure(const scenario::Problem& problem, const scenario::Outcome& outcome) {
  return {.title = fmt::format("{} by {}", problem.entry->name, problem.method->name),
          .subtitle = fmt::format(
              "{} steps to t = {:g}{}{}", outcome.steps, outcome.t, problem.entry->if_in_seconds(),
              outcome.ending == scenario::Ending::failed ? ", then failed: " + outcome.cause : ""),
          .columns = 2};
}

RunPicture::RunPicture(const scenario::Problem& problem)
    : problem_(problem),
      has_pose_(!problem.model->pose(problem.y0).bodies.empty()),
      initial_energy_(problem.model->energy(0, problem.y0)),
      tracks_(std::min(problem.coordinates(), most_tracks)) {
  for (std::size_t i = 1; i < tracks_.size(); ++i) {
    tracks_[i].index = i * (problem.coordinates() - 1) / (tracks_.size() - 1);
  }
  record(0, problem.y0);
  record_energy(0, problem.y0);
}

void RunPicture::see(scenario::Step& step) {
  // An energy error is drawn at the steps, free of interpolation.
  const int pieces = pieces_to_draw(problem_, step);
  for (int i = 1; i < pieces; ++i) {
    const double t = step.t0 + (step.t1 - step.t0) * i / pieces;
    const scenario::State y = step.at(t);
    record(t, y);
    if (problem_.model->energy_kind() == Energy::varying) record_energy(t, y);
  }
  record(step.t1, step.y1);
  record_energy(step.t1, step.y1);
}

void RunPicture::record(double t, scenario::State y) {
  const scenario::Pose pose = problem_.model->pose(y);
  for (Track& track : tracks_) {
    const std::size_t i = track.index;
    track.history.add({t, y[i]});
    if (has_pose_) track.trace.add({pose.bodies[i].x, pose.bodies[i].y});
    if (problem_.entry->is_mechanical()) {
      const double v = y[problem_.coordinates() + i];
      track.phase.add({y[i], v});
      if (tracks_.size() == 1 && !has_pose_) track.rate.add({t, v});
    }
  }
  if (!problem_.entry->is_mechanical()) tracks_.front().phase.add({y.front(), y.back()});
}

void RunPicture::record_energy(double t, scenario::State y) {
  const Energy kind = problem_.model->energy_kind();
  if (kind == Energy::undefined) return;
  energy_.add(
      {t, problem_.model->energy(t, y) - (kind == Energy::conserved ? initial_energy_ : 0)});
}

plot::Panel RunPicture::panel_of(plot::Recorder Track::*line, plot::Panel panel,
                                 Style style) const {
  for (const Track& track : tracks_) {
    const std::string label = line == &Track::history ? problem_.component_name(track.index)
                                                      : fmt::format("body {}", track.index);
    panel.series.push_back({tracks_.size() > 1 ? label : "", (track.*line).points(), style});
  }
  return panel;
}

plot::Panel RunPicture::pose_panel(scenario::State y) const {
  plot::Panel panel =
      panel_of(&Track::trace, empty_panel("Traces and final pose", "x (m)", "y (m)"), Style::trace);
  panel.equal_aspect = true;
  const scenario::Pose pose = problem_.model->pose(y);
  if (!pose.springs.empty()) {
    panel.series.push_back(
        {.points = points_of(pose.springs), .style = Style::dashed, .colour = grey});
  }
  panel.series.push_back({.points = points_of(pose.rods), .style = Style::rods});
  if (pose.bodies.size() > tracks_.size()) {
    panel.series.push_back(
        {.points = points_of({pose.bodies}), .style = Style::bodies, .colour = grey});
  }
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    const scenario::Position body = pose.bodies[tracks_[i].index];
    panel.series.push_back(
        {.points = {{body.x, body.y}}, .style = Style::bodies, .colour = static_cast<int>(i)});
  }
  return panel;
}

// Bodies on one line would hide each other's traces, so their displacements are drawn across it.
plot::Panel RunPicture::shape_panel(const scenario::Outcome& outcome) const {
  const std::size_t n = problem_.coordinates();
  const auto shape = [&](double t, scenario::State y, Style style, int colour) {
    plot::Series series{fmt::format("t = {:g} s", t), {}, style, colour};
    for (std::size_t i = 0; i < n; ++i) series.points.push_back({static_cast<double>(i), y[i]});
    return series;
  };
  plot::Panel panel =
      empty_panel("First and final shape", "body", label_of(problem_.entry->initial.front()));
  panel.series = {shape(0, problem_.y0, Style::dashed, grey),
                  shape(outcome.t, outcome.y, n <= 100 ? Style::line_and_dots : Style::line, 0)};
  return panel;
}

plot::Panel RunPicture::plane_panel() const {
  plot::Panel panel = empty_panel("Phase plot", problem_.component_name(0),
                                  problem_.component_name(problem_.y0.size() - 1));
  panel.equal_aspect = true;
  panel.series.push_back({.points = tracks_.front().phase.points()});
  return panel;
}

plot::Panel RunPicture::energy_panel() const {
  const std::string_view unit = problem_.entry->energy_unit;
  plot::Panel panel =
      problem_.model->energy_kind() == Energy::conserved
          ? empty_panel(fmt::format("Energy error, with E(0) = {:.4g} {}", initial_energy_, unit),
                        time_label, fmt::format("E − E(0) ({})", unit))
          : empty_panel("Energy", time_label, fmt::format("E ({})", unit));
  panel.series.push_back({.points = energy_.points(), .colour = grey});
  return panel;
}

plot::Figure RunPicture::figure(const scenario::Outcome& outcome) const {
  const std::string q = label_of(problem_.entry->initial.front());
  const std::string v = label_of(problem_.entry->initial.back());
  plot::Figure figure = run_figure(problem_, outcome);
  const plot::Panel history =
      panel_of(&Track::history, empty_panel("Coordinates", time_label, q), Style::line);
  if (!problem_.entry->is_mechanical()) {
    figure.panels = {plane_panel(), history};
    return figure;
  }
  if (has_pose_) {
    figure.panels = {pose_panel(outcome.y), history};
  } else if (tracks_.size() > 1) {
    figure.panels = {shape_panel(outcome), history};
  } else {
    figure.panels = {history,
                     panel_of(&Track::rate, empty_panel("Velocity", time_label, v), Style::line)};
  }
  figure.panels.push_back(panel_of(&Track::phase, empty_panel("Phase plot", q, v), Style::trace));
  figure.panels.push_back(energy_panel());
  return figure;
}

plot::Figure convergence_figure(const scenario::Problem& problem,
                                const scenario::Convergence& convergence) {
  plot::Series measured{.label = std::string(problem.method->name), .style = Style::line_and_dots};
  for (const scenario::Trial& trial : convergence.trials) {
    // An unstable run's error would squash all the others.
    if (trial.error <= 1e20 * convergence.trials.back().error)
      measured.points.push_back({trial.step, trial.error});
  }
  plot::Panel panel =
      empty_panel("", "step" + std::string(problem.entry->if_in_seconds(" (s)")), "largest error");
  panel.x.log = panel.y.log = true;
  panel.series = {measured};
  if (convergence.order && !measured.points.empty()) {
    const plot::Point finest = measured.points.back();
    const double coarsest = measured.points.front().x;
    const double error = finest.y * std::pow(coarsest / finest.x, *convergence.order);
    panel.series.push_back({fmt::format("order {:.2f}", *convergence.order),
                            {{coarsest, error}, finest},
                            Style::dashed});
  }
  return {.title = fmt::format("Convergence of {}", problem.method->name),
          .subtitle = fmt::format("{}, from 0 to {:g}{}", problem.entry->name, convergence.t,
                                  problem.entry->if_in_seconds()),
          .panels = {panel},
          .panel_width = 680,
          .panel_height = 480};
}

}  // namespace cli
