#include "cli/linkage_picture.hpp"

#include <fmt/format.h>

#include <cmath>

#include "scenario/typed.hpp"

namespace cli {
namespace {

constexpr std::size_t poses_drawn = 24;

}  // namespace

void LinkagePicture::see(scenario::Step& step) {
  while (states_.size() < poses_drawn) {
    const double t = *problem_.settings.t * static_cast<double>(states_.size()) / poses_drawn;
    if (std::abs(t) > std::abs(step.t1)) return;
    const scenario::State y = std::abs(t) < std::abs(step.t0) ? step.y0 : step.at(t);
    states_.emplace_back(y.begin(), y.end());
  }
}

void LinkagePicture::add_panels(const scenario::Outcome& outcome, plot::Figure& figure) const {
  for (const int across : {0, 1}) {
    const auto add_pose = [&](scenario::State y, plot::Series& series) {
      for (const auto& line : problem_.typed->linkage(y)) {
        for (const scenario::SpacePoint& point : line)
          series.points.push_back({point[across], point[2]});
        series.points.push_back({std::nan(""), 0});
      }
    };
    plot::Series between{.style = plot::Style::trace, .colour = 0};
    plot::Series first{.label = "t = 0", .colour = 1};
    plot::Series last{.label = fmt::format("t = {:g}", outcome.t), .style = plot::Style::rods};
    for (const scenario::Numbers& y : states_) add_pose(y, between);
    add_pose(problem_.y0, first);
    add_pose(outcome.y, last);
    figure.panels.push_back(
        {.title = across == 0 ? "Linkage, seen along y" : "Linkage, seen along x",
         .x = {across == 0 ? "x (m)" : "y (m)"},
         .y = {"z (m)"},
         .equal_aspect = true,
         .series = {between, first, last}});
  }
}

}  // namespace cli
