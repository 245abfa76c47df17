#include "cli/shot_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "cli/reports.hpp"
#include "plot/scale.hpp"

namespace cli {
namespace {

using scenario::Moment;
using scenario::Phase;

// Places in the palette. A part has the same colour in every panel.
enum PartColour { link_colour = 0, sling_colour = 2, mark_colour = 7, beam_colour = 8 };

plot::Point point_at(scenario::Position p) { return {p.x, p.y}; }

double end_of_throw(const scenario::Shot& shot) { return shot.release ? shot.release->t : shot.t; }

// A round time that gives three to seven poses between the first and the last.
double time_between_poses(double duration) {
  return duration > 0 ? plot::round_step_above(duration / 8) : 1;
}

plot::Panel time_graph(const char* title, const char* quantity, std::vector<plot::Series> series) {
  return {.title = title,
          .x = {.label = "t (s)"},
          .y = {.label = quantity},
          .series = std::move(series)};
}

plot::Panel angle_graph(const char* title, const std::array<plot::Recorder, 3>& angles) {
  plot::Panel panel =
      time_graph(title, "angle (°)",
                 {{.label = "beam α", .points = angles[0].points(), .colour = beam_colour},
                  {.label = "sling β", .points = angles[1].points(), .colour = sling_colour},
                  {.label = "link γ", .points = angles[2].points(), .colour = link_colour}});
  std::erase_if(panel.series, [](const plot::Series& line) { return line.points.empty(); });
  return panel;
}

plot::Panel side_view(std::string title) {
  return {.title = std::move(title),
          .x = {.label = "x (m)"},
          .y = {.label = "y (m)"},
          .equal_aspect = true,
          .ground = true};
}

// The legend names the parts of a pose that has `labels`.
void draw_machine(plot::Panel& panel, const Moment& pose, double opacity, bool labels = false) {
  const auto add = [&](const char* label, std::vector<plot::Point> points, plot::Style style,
                       int colour, double size) {
    panel.series.push_back({labels ? label : "", std::move(points), style, colour, size, opacity});
  };
  const plot::Point tip = point_at(pose.tip);
  const plot::Point hinge = point_at(pose.hinge);
  add("beam", {tip, hinge}, plot::Style::line, beam_colour, 3.2);
  add("", {hinge, point_at(pose.counterweight)}, plot::Style::line, link_colour, 1.4);
  add("counterweight", {point_at(pose.counterweight)}, plot::Style::bodies, link_colour, 1.5);
  add("sling", {tip, point_at(pose.projectile)}, plot::Style::line, sling_colour, 1);
  add("projectile", {point_at(pose.projectile)}, plot::Style::bodies, sling_colour, 0.7);
}

plot::Series noted_dot(plot::Point at, std::string note) {
  return {
      .points = {at}, .style = plot::Style::dots, .colour = sling_colour, .note = std::move(note)};
}

}  // namespace

ShotPicture::ShotPicture(const scenario::ShotProblem& problem, const scenario::Shot& shot)
    : problem_(problem),
      shot_(shot),
      pose_interval_(time_between_poses(end_of_throw(shot))),
      poses_{shot.start},
      last_pose_(shot.start) {}

void ShotPicture::see(const scenario::ShotStep& step) {
  const bool throwing = step.phase == Phase::throwing;
  const double h = step.t1 - step.t0;
  const double duration = throwing ? end_of_throw(shot_) : shot_.t;
  const int pieces =
      std::max(problem_.method->adaptive ? 8 : 1, static_cast<int>(600 * h / duration));
  for (int i = 0; i < pieces; ++i) record(step.at(step.t0 + h * i / pieces));
  const Moment end = step.at(step.t1);
  record(end);
  if (!throwing) return;
  last_pose_ = end;
  const auto next_pose = [&] { return pose_interval_ * static_cast<double>(poses_.size()); };
  while (next_pose() <= step.t1) poses_.push_back(step.at(next_pose()));
}

void ShotPicture::record(const Moment& now) {
  const auto add = [&](plot::Recorder& graph, double value) {
    if (std::isfinite(value)) graph.add({now.t, value});
  };
  Angles& angles = now.phase == Phase::throwing ? throw_angles_ : swing_angles_;
  for (std::size_t i = 0; i < angles.size(); ++i) add(angles[i], in_degrees(now.q[i]));
  add(speed_, std::hypot(now.velocity.x, now.velocity.y));
  add(tension_, now.sling_tension);
  add(axle_load_, now.axle_load);
  if (now.phase == Phase::throwing) {
    sling_path_.add(point_at(now.projectile));
    record_energies(now);
  } else if (now.phase == Phase::flying) {
    flight_path_.add(point_at(now.projectile));
    if (now.projectile.y > apex_.y) apex_ = point_at(now.projectile);
  }
}

void ShotPicture::record_energies(const Moment& now) {
  const double g = problem_.parameter("g");
  const double speed = std::hypot(now.velocity.x, now.velocity.y);
  const double total = now.energy - shot_.start.energy;
  const double height =
      problem_.parameter("m1") * g * (now.counterweight.y - shot_.start.counterweight.y);
  const double projectile = problem_.parameter("m2") * (speed * speed / 2 + g * now.projectile.y);
  height_energy_.add({now.t, height});
  projectile_energy_.add({now.t, projectile});
  other_energy_.add({now.t, total - height - projectile});
  total_energy_.add({now.t, total});
}

void ShotPicture::draw_frame(plot::Panel& panel) const {
  const double height = problem_.parameter("l3");
  panel.series.push_back({.points = {{-0.4 * height, 0}, {0, height}, {0.4 * height, 0}},
                          .colour = mark_colour,
                          .size = 1.6});
}

plot::Panel ShotPicture::poses_panel() const {
  plot::Panel panel =
      side_view(shot_.has_moved() ? fmt::format("The throw, every {:g} s and at the {}",
                                                pose_interval_, shot_.release ? "release" : "end")
                                  : "The machine at rest");
  draw_frame(panel);
  if (shot_.has_moved()) {
    panel.series.push_back({.points = sling_path_.points(),
                            .style = plot::Style::dashed,
                            .colour = sling_colour,
                            .opacity = 0.7});
    for (const Moment& pose : poses_) draw_machine(panel, pose, pose.t == 0 ? 0.6 : 0.25);
  }
  draw_machine(panel, last_pose_, 1, true);
  panel.series.push_back({.points = {{0, problem_.parameter("l3")}},
                          .style = plot::Style::dots,
                          .colour = mark_colour});
  return panel;
}

plot::Panel ShotPicture::flight_panel() const {
  plot::Panel panel = side_view("The flight");
  draw_frame(panel);
  panel.series.push_back(
      {.points = {point_at(last_pose_.hinge), point_at(last_pose_.tip)}, .colour = beam_colour});
  panel.series.push_back(
      {.points = sling_path_.points(), .style = plot::Style::trace, .colour = sling_colour});
  panel.series.push_back({.points = flight_path_.points(), .colour = sling_colour});
  if (const auto& landing = shot_.landing) {
    panel.series.push_back(noted_dot(apex_, fmt::format("apex {:.4g} m", landing->apex_height)));
    panel.series.push_back(
        noted_dot({landing->range, 0}, fmt::format("range {:.4g} m", landing->range)));
  }
  return panel;
}

plot::Panel ShotPicture::energy_panel() const {
  return time_graph(
      "Energy in the throw", "change since the start (J)",
      {{.label = "counterweight's height",
        .points = height_energy_.points(),
        .colour = link_colour},
       {.label = "projectile", .points = projectile_energy_.points(), .colour = sling_colour},
       {.label = "the rest", .points = other_energy_.points(), .colour = beam_colour},
       {.label = "sum", .points = total_energy_.points(), .colour = mark_colour}});
}

// Upright lines at the lift-off and the release.
void ShotPicture::mark_events(plot::Panel& panel) const {
  plot::Range times;
  plot::Range values;
  for (const plot::Series& series : panel.series) {
    for (const plot::Point point : series.points) {
      times.include(point.x);
      values.include(point.y);
    }
  }
  const auto mark = [&](double t, const char* name) {
    panel.series.push_back({.points = {{t, values.low}, {t, values.high + values.radius() / 20}},
                            .style = plot::Style::dashed,
                            .colour = mark_colour,
                            .opacity = 0.5,
                            .note = name});
  };
  const double release = end_of_throw(shot_);
  if (times.low > 0) return;
  if (shot_.release) mark(release, "release");
  // Only where the two names have room side by side.
  const double liftoff = shot_.liftoff_time.value_or(0);
  if (liftoff > 0 && release - liftoff > times.high / 5) mark(liftoff, "lift-off");
}

plot::Figure ShotPicture::figure() const {
  plot::Figure figure{.title = "A trebuchet that cannot throw",
                      .subtitle = std::string(shot_.cause)};
  if (shot_.release && shot_.landing) {
    figure.title = fmt::format("A trebuchet throws {:g} kg over {:.4g} m", problem_.parameter("m2"),
                               shot_.landing->range);
    figure.subtitle = fmt::format(
        "counterweight {:g} kg; released at {:.3g} m/s and {:.3g}°; energy efficiency {:.3g}%; by "
        "{}",
        problem_.parameter("m1"), shot_.release->speed, in_degrees(shot_.release->angle),
        100 * shot_.release->efficiency, problem_.method->name);
  } else if (shot_.status == "run_failed") {
    figure.title = "A shot that could not be computed";
  }
  for (const auto& warning : shot_.warnings)
    figure.warnings.push_back("Warning: " + std::string(warning.words));
  figure.panels = {poses_panel()};
  if (!shot_.has_moved()) return figure;

  figure.columns = 2;
  if (!flight_path_.points().empty()) figure.panels.push_back(flight_panel());
  const auto add_graph = [&](plot::Panel panel) {
    if (panel.series.empty()) return;
    mark_events(panel);
    figure.panels.push_back(std::move(panel));
  };
  add_graph(angle_graph("Angles in the throw", throw_angles_));
  add_graph(time_graph("The projectile's speed", "speed (m/s)",
                       {{.points = speed_.points(), .colour = sling_colour}}));
  add_graph(energy_panel());
  add_graph(time_graph("Sling tension", "tension (N)",
                       {{.points = tension_.points(), .colour = sling_colour}}));
  add_graph(time_graph("Axle load", "load (N)",
                       {{.points = axle_load_.points(), .colour = beam_colour}}));
  add_graph(angle_graph("The empty machine swings on", swing_angles_));
  return figure;
}

}  // namespace cli
