#include "cli/stability_reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <vector>

namespace cli {
namespace {

using scenario::StabilityReport;

constexpr std::size_t samples_per_row = 5;
constexpr int neutral_colour = 7;

bool has_limit(const StabilityReport& report) {
  return report.critical_step > 0 && std::isfinite(report.critical_step);
}

std::string verdict(const scenario::Problem& problem, const StabilityReport& report) {
  if (has_limit(report))
    return fmt::format("critical step {:.6g}{}", report.critical_step,
                       problem.entry->if_in_seconds());
  return report.critical_step == 0 ? "critical step 0: no step is stable"
                                   : "no critical step: there is no limit";
}

std::vector<std::string> remarks(const scenario::Problem& problem, const StabilityReport& report) {
  std::vector<std::string> lines;
  if (report.growth_rate > 0) {
    lines.push_back(
        fmt::format("The linearised model itself grows, as exp({:.4g} t); the critical step "
                    "sets that growth aside.",
                    report.growth_rate));
  }
  if (problem.method->name == "automatic") {
    lines.emplace_back(
        "This is dop853, which automatic leaves for radau5 if the limit holds it back.");
  } else if (problem.method->adaptive) {
    lines.emplace_back("The method is taken at a fixed step, without its step control.");
  }
  return lines;
}

plot::Panel radius_panel(const scenario::Problem& problem, const StabilityReport& report) {
  plot::Series method{.label = std::string(problem.method->name)};
  plot::Series exact{.label = "exact", .style = plot::Style::dashed, .colour = neutral_colour};
  // An unstable step's radius would squash the part near 1.
  const double ceiling = std::max(3.0, 2 * report.samples.front().radius);
  const auto shown = [&](double radius) {
    return radius <= ceiling ? radius : std::numeric_limits<double>::quiet_NaN();
  };
  double highest = 1;
  for (const scenario::StabilitySample& sample : report.samples) {
    method.points.push_back({sample.step, shown(sample.radius)});
    exact.points.push_back({sample.step, shown(sample.exact_radius)});
    highest = std::fmax(highest, shown(sample.radius));
  }
  plot::Panel panel{
      .title = "Spectral radius",
      .x = {.label = "step" + std::string(problem.entry->if_in_seconds(" (s)")), .log = true},
      .y = {.label = "spectral radius"},
      .series = {method, exact}};
  if (has_limit(report)) {
    panel.series.push_back({"critical step",
                            {{report.critical_step, 0}, {report.critical_step, highest}},
                            plot::Style::dashed,
                            1});
  }
  return panel;
}

plot::Panel region_panel(const scenario::Problem& problem, const StabilityReport& report) {
  const scenario::RegionOutline region = outline_region(problem);
  plot::Series inside{
      .label = "stable", .style = plot::Style::dots, .colour = 0, .size = 0.5, .opacity = 0.35};
  for (const auto z : region.inside) inside.points.push_back({z.real(), z.imag()});
  plot::Series boundary{.colour = 0};
  for (const auto& piece : region.boundary) {
    for (const auto z : piece) boundary.points.push_back({z.real(), z.imag()});
    boundary.points.push_back({std::numeric_limits<double>::quiet_NaN(), 0});
  }
  plot::Panel panel{.title = "Stability region",
                    .x = {.label = "Re hλ"},
                    .y = {.label = "Im hλ"},
                    .equal_aspect = true,
                    .series = {inside, boundary}};
  if (has_limit(report)) {
    plot::Series modes{
        .label = "the model at the critical step", .style = plot::Style::dots, .colour = 1};
    for (const auto value : report.eigenvalues) {
      const auto z = value * report.critical_step;
      modes.points.push_back({z.real(), z.imag()});
    }
    panel.series.push_back(modes);
  }
  return panel;
}

}  // namespace

std::string stability_text(const scenario::Problem& problem, const StabilityReport& report) {
  std::string text =
      fmt::format("{} on {}, linearised at the start\n\n{:>12}{:>18}{:>18}\n", problem.method->name,
                  problem.entry->name, "step", "spectral radius", "exact");
  for (std::size_t i = 0; i < report.samples.size(); i += samples_per_row) {
    const scenario::StabilitySample& sample = report.samples[i];
    text += fmt::format("{:>12.3e}{:>18.10g}{:>18.10g}{}\n", sample.step, sample.radius,
                        sample.exact_radius,
                        sample.step > report.critical_step ? "  past the limit" : "");
  }
  text += fmt::format("\nlargest |eigenvalue| {:.6g}{}\n{}\n", std::abs(report.eigenvalues.front()),
                      problem.entry->if_in_seconds(" 1/s"), verdict(problem, report));
  for (const std::string& remark : remarks(problem, report)) text += remark + '\n';
  return text;
}

// A number that is not finite is written as null.
std::string stability_json(const scenario::Problem& problem, const StabilityReport& report) {
  nlohmann::ordered_json json;
  json["status"] = "ok";
  json["model"] = problem.entry->name;
  json["method"] = problem.method->name;
  json["critical_step"] = report.critical_step;
  json["growth_rate"] = report.growth_rate;
  for (const auto value : report.eigenvalues)
    json["eigenvalues"].push_back({value.real(), value.imag()});
  for (const scenario::StabilitySample& sample : report.samples) {
    json["step"].push_back(sample.step);
    json["spectral_radius"].push_back(sample.radius);
  }
  return json.dump(2) + '\n';
}

plot::Figure stability_figure(const scenario::Problem& problem, const StabilityReport& report) {
  return {.title = fmt::format("Stability of {}", problem.method->name),
          .subtitle = fmt::format("{}, linearised at the start; {}", problem.entry->name,
                                  verdict(problem, report)),
          .warnings = remarks(problem, report),
          .panels = {radius_panel(problem, report), region_panel(problem, report)},
          .columns = 2,
          .panel_height = 500};
}

}  // namespace cli
