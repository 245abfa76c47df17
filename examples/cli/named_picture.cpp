#include "cli/named_picture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <odestep/files/words.hpp>

#include "cli/errors.hpp"
#include "cli/pictures.hpp"
#include "scenario/typed.hpp"

namespace cli {
namespace {

constexpr std::size_t most_usual_panels = 7;
constexpr std::size_t most_named_lines = 64;
constexpr std::size_t most_joints = 16;

}  // namespace

NamedPicture::NamedPicture(const scenario::Problem& problem, const PlotArguments& wanted)
    : problem_(problem), names_(problem.column_names()) {
  for (const std::string& list : wanted.histories) add_time_panel(places_of("--plot", list));
  const bool is_robot = problem.typed && problem.typed->linkage;
  if (is_robot) linkage_.emplace(problem);
  if (wanted.histories.empty()) is_robot ? add_joint_panels() : add_usual_time_panels();
  for (const std::string& list : wanted.phases) {
    const std::vector<std::size_t> pair = places_of("--phase", list);
    if (pair.size() != 2)
      throw BadInput("--phase takes two names, such as x,y, not " + scenario::in_quotes(list));
    add_phase_panel(pair[0], pair[1]);
  }
  if (wanted.phases.empty() && wanted.histories.empty() && problem.y0.size() >= 2 && !is_robot) {
    // The first unknown against its rate, or else against the next one.
    const auto rate = std::ranges::find(names_, names_[1] + "'");
    add_phase_panel(1, rate != names_.end() ? rate - names_.begin() : 2);
  }
  std::size_t lines = 0;
  for (const Panel& panel : panels_) lines += panel.size();
  if (lines > most_named_lines)
    throw BadInput(fmt::format("--plot and --phase can draw {} lines in all", most_named_lines));
  record(0, problem.y0);
}

std::vector<std::size_t> NamedPicture::places_of(const std::string& flag,
                                                 const std::string& list) const {
  std::vector<std::size_t> places;
  for (const std::string_view word : odestep::detail::files::words_of(list, ", "))
    places.push_back(value_or_throw(problem_.column_of(word), flag + ": "));
  if (places.empty()) throw BadInput(flag + " needs a name");
  return places;
}

void NamedPicture::add_time_panel(const std::vector<std::size_t>& places) {
  Panel& panel = panels_.emplace_back();
  for (const std::size_t place : places) panel.push_back({0, place, plot::Recorder(2000)});
}

void NamedPicture::add_phase_panel(std::size_t x, std::size_t y) {
  panels_.push_back({{x, y, plot::Recorder(15000)}});
}

// Their units may differ, so each has a panel of its own. Rates are the first to be left out.
void NamedPicture::add_usual_time_panels() {
  const bool is_crowded = names_.size() - 1 > most_usual_panels;
  for (std::size_t place = 1; place < names_.size(); ++place) {
    if (panels_.size() == most_usual_panels || (is_crowded && names_[place].ends_with('\''))) {
      ++left_out_;
    } else {
      add_time_panel({place});
    }
  }
}

// All joints together, and then their rates.
void NamedPicture::add_joint_panels() {
  const std::size_t size = problem_.y0.size();
  for (const bool rates : {false, true}) {
    std::vector<std::size_t> places;
    for (std::size_t place = 1; place <= size; ++place) {
      if (names_[place].ends_with('\'') != rates) continue;
      places.size() < most_joints ? places.push_back(place) : static_cast<void>(++left_out_);
    }
    add_time_panel(places);
  }
}

void NamedPicture::see(scenario::Step& step) {
  if (linkage_) linkage_->see(step);
  if (step.has_jumped) record(step.t0, step.y0);
  const int pieces = pieces_to_draw(problem_, step);
  for (int i = 1; i < pieces; ++i) {
    const double t = step.t0 + (step.t1 - step.t0) * i / pieces;
    record(t, step.at(t));
  }
  record(step.t1, step.y1);
}

void NamedPicture::record(double t, scenario::State y) {
  const scenario::Numbers row = problem_.row(t, y);
  for (Panel& panel : panels_) {
    for (Line& line : panel) line.points.add({row[line.x], row[line.y]});
  }
}

plot::Figure NamedPicture::figure(const scenario::Outcome& outcome) {
  if (outcome.stopped_by_event) record(outcome.t, outcome.y);
  plot::Figure figure = run_figure(problem_, outcome);
  figure.columns = panels_.size() > 1 || linkage_ ? 2 : 1;
  if (panels_.size() > 4) figure.panel_height = 320;
  if (left_out_ > 0) figure.subtitle += fmt::format("; --plot can draw {} more values", left_out_);
  for (const Panel& lines : panels_) {
    plot::Panel& panel = figure.panels.emplace_back();
    scenario::Names shown;
    for (const Line& line : lines) {
      shown.push_back(names_[line.y]);
      panel.series.push_back({lines.size() > 1 ? names_[line.y] : "", line.points.points()});
    }
    panel.x.label = names_[lines[0].x];
    if (shown.size() <= 4) panel.y.label = fmt::format("{}", fmt::join(shown, ", "));
    if (lines[0].x != 0) panel.title = "Phase plot";
  }
  if (linkage_) linkage_->add_panels(outcome, figure);
  return figure;
}

}  // namespace cli
