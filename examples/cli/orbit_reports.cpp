#include "cli/orbit_reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "cli/csv.hpp"

namespace cli {
namespace {

constexpr std::size_t most_orbit_lines = 20;

const char* stability_word(bool is_stable) { return is_stable ? "stable" : "unstable"; }

// Orbits from `first` to `last` whose stability is the same, with no fold between them.
struct BranchPart {
  std::size_t first;
  std::size_t last;
  bool is_stable;
};

// Each starts where the one before it ends. A fold itself is neither stable nor unstable.
std::vector<BranchPart> parts_of_branch(const std::vector<OrbitPoint>& orbits) {
  std::vector<BranchPart> parts;
  for (std::size_t k = 1; k < orbits.size(); ++k) {
    const bool is_stable = orbits[orbits[k].is_fold ? k - 1 : k].is_stable;
    if (parts.empty() || orbits[k - 1].is_fold || parts.back().is_stable != is_stable)
      parts.push_back({k - 1, k, is_stable});
    parts.back().last = k;
  }
  return parts;
}

std::string orbit_title(const Family& family, const OrbitResult& result) {
  const std::string_view model = family.problem().entry->name;
  if (result.orbits.empty()) return fmt::format("{}: {}, no periodic orbit", model, result.status);
  const char* kind = result.is_forced ? "forced" : "free";
  if (!family.keys().empty()) {
    return fmt::format("{}: {} {} orbit{} as {} changes", model, result.orbits.size(), kind,
                       result.orbits.size() == 1 ? "" : "s", family.keys()[0].name);
  }
  const OrbitPoint& orbit = result.orbits[0];
  return fmt::format("{}: a {} orbit of period {:.8g}{}, {}", model, kind, orbit.period,
                     family.problem().entry->if_in_seconds(), stability_word(orbit.is_stable));
}

std::string single_orbit_text(const scenario::Problem& problem, const OrbitPoint& orbit) {
  const std::vector<std::string> names = problem.column_names();
  std::string text = fmt::format("{:12}{:>16}{:>16}\n", "", "at t = 0", "amplitude");
  for (std::size_t i = 1; i < std::min(names.size(), 1 + most_orbit_lines); ++i) {
    text += fmt::format("{:12}{:>16.8g}", names[i], orbit.values[i]);
    if (i <= orbit.amplitudes.size()) text += fmt::format("{:>16.6g}", orbit.amplitudes[i - 1]);
    text += '\n';
  }
  text += fmt::format("\n{:28}{:>16}\n", "multiplier", "modulus");
  for (std::size_t i = 0; i < std::min(orbit.multipliers.size(), most_orbit_lines); ++i) {
    const std::complex<double> value = orbit.multipliers[i];
    std::string number = fmt::format("{:.6g}", value.real());
    if (value.imag() != 0)
      number += fmt::format(" {} {:.6g} i", value.imag() < 0 ? '-' : '+', std::abs(value.imag()));
    text += fmt::format("{:28}{:>16.6g}\n", number, std::abs(value));
  }
  return names.size() > 1 + most_orbit_lines ? text + "\n--json has the others\n" : text;
}

std::string branch_text(const std::string& key, const OrbitResult& result) {
  std::string text;
  for (const BranchPart& part : parts_of_branch(result.orbits)) {
    const OrbitPoint& last = result.orbits[part.last];
    text += fmt::format("{:8} from {} = {:.6g} to {}{:.6g}\n", stability_word(part.is_stable), key,
                        result.orbits[part.first].key, last.is_fold ? "a fold at " : "", last.key);
  }
  return text;
}

void add_orbit(const std::vector<std::string>& names, const OrbitPoint& orbit,
               nlohmann::ordered_json& json) {
  json["period"] = orbit.period;
  for (std::size_t i = 1; i < names.size(); ++i) json["values"][names[i]] = orbit.values[i];
  for (std::size_t i = 0; i < orbit.amplitudes.size(); ++i)
    json["amplitudes"][names[1 + i]] = orbit.amplitudes[i];
  for (const std::complex<double> value : orbit.multipliers)
    json["multipliers"].push_back(scenario::Numbers{value.real(), value.imag()});
  json["stable"] = orbit.is_stable;
}

std::vector<plot::Panel> single_orbit_panels(const scenario::Problem& problem,
                                             const OrbitResult& result) {
  const std::vector<std::string> names = problem.column_names();
  const OrbitPoint& orbit = result.orbits[0];
  const auto curve = [&](std::size_t x, std::size_t y) {
    plot::Series series{.style = orbit.is_stable ? plot::Style::line : plot::Style::dashed};
    for (const scenario::Numbers& row : result.curve) series.points.push_back({row[x], row[y]});
    return plot::Panel{.title = names[y] + " against " + names[x],
                       .x = {names[x]},
                       .y = {names[y]},
                       .series = {series}};
  };
  std::vector<plot::Panel> panels{curve(0, 1)};
  if (problem.y0.size() > 1) {
    const std::size_t other = problem.entry->is_mechanical() ? 1 + problem.y0.size() / 2 : 2;
    panels.insert(panels.end(), {curve(0, other), curve(1, other)});
  }

  plot::Series circle{.label = "unit circle"};
  for (int k = 0; k <= 120; ++k)
    circle.points.push_back(
        {std::cos(k * std::numbers::pi / 60), std::sin(k * std::numbers::pi / 60)});
  plot::Series multipliers{.style = plot::Style::dots, .size = 1.5};
  for (const auto value : orbit.multipliers)
    multipliers.points.push_back({value.real(), value.imag()});
  panels.push_back({.title = "Floquet multipliers",
                    .x = {"real part"},
                    .y = {"imaginary part"},
                    .equal_aspect = true,
                    .series = {circle, multipliers}});
  return panels;
}

plot::Panel branch_panel(const std::string& key, const std::string& title,
                         const OrbitResult& result, double (*height)(const OrbitPoint&)) {
  const auto point = [&](const OrbitPoint& orbit) { return plot::Point{orbit.key, height(orbit)}; };
  std::vector<plot::Series> series{{.label = "stable", .colour = 0},
                                   {.label = "unstable", .style = plot::Style::dashed, .colour = 0},
                                   {.label = "fold", .style = plot::Style::dots, .colour = 1}};
  for (const BranchPart& part : parts_of_branch(result.orbits)) {
    std::vector<plot::Point>& points = series[part.is_stable ? 0 : 1].points;
    for (std::size_t k = part.first; k <= part.last; ++k) points.push_back(point(result.orbits[k]));
    points.push_back({std::nan(""), std::nan("")});
    if (result.orbits[part.last].is_fold)
      series[2].points.push_back(point(result.orbits[part.last]));
  }
  std::erase_if(series, [](const plot::Series& each) { return each.points.empty(); });
  return {.title = title, .x = {key}, .series = series};
}

}  // namespace

std::string orbit_text(const Family& family, const OrbitResult& result) {
  std::string title = orbit_title(family, result) + '\n';
  if (result.orbits.empty()) return title;
  if (!family.keys().empty()) return title + '\n' + branch_text(family.keys()[0].name, result);
  return title + '\n' + single_orbit_text(family.problem(), result.orbits[0]);
}

std::string orbit_json(const Family& family, const OrbitResult& result) {
  nlohmann::ordered_json json;
  json["status"] = result.status;
  if (result.status != "ok") json["message"] = result.message;
  json["model"] = family.problem().entry->name;
  if (result.orbits.empty()) return json.dump(2) + '\n';
  const std::vector<std::string> names = family.problem().column_names();
  json["forced"] = result.is_forced;
  add_orbit(names, result.orbits[0], json);
  if (family.keys().empty()) return json.dump(2) + '\n';

  json["key"] = family.keys()[0].name;
  json["folds"] = scenario::Numbers();
  for (const OrbitPoint& orbit : result.orbits) {
    if (orbit.is_fold) json["folds"].push_back(orbit.key);
    nlohmann::ordered_json entry;
    entry["value"] = orbit.key;
    add_orbit(names, orbit, entry);
    json["branch"].push_back(entry);
  }
  return json.dump(2) + '\n';
}

void write_orbit_table(OutputFile& file, const Family& family, const OrbitResult& result,
                       bool decimal_comma) {
  const std::vector<std::string> names = family.problem().column_names();
  if (family.keys().empty()) {
    CsvWriter csv(file, names, decimal_comma);
    for (const scenario::Numbers& row : result.curve) csv.write_row(row);
    return;
  }
  std::vector<std::string> columns{family.keys()[0].name, "period"};
  columns.insert(columns.end(), names.begin() + 1, names.end());
  for (std::size_t i = 1; i <= family.problem().y0.size(); ++i)
    columns.push_back("amplitude_" + names[i]);
  columns.insert(columns.end(), {"largest_multiplier", "stability"});
  CsvWriter csv(file, columns, decimal_comma);
  for (const OrbitPoint& orbit : result.orbits) {
    scenario::Numbers row{orbit.key, orbit.period};
    row.insert(row.end(), orbit.values.begin() + 1, orbit.values.end());
    row.insert(row.end(), orbit.amplitudes.begin(), orbit.amplitudes.end());
    row.push_back(orbit.largest_multiplier);
    csv.write_row(row, {orbit.is_fold ? "fold" : stability_word(orbit.is_stable)});
  }
}

plot::Figure orbit_figure(const Family& family, const OrbitResult& result) {
  plot::Figure figure{.title = orbit_title(family, result), .columns = 2};
  if (result.status != "ok") figure.warnings.push_back(result.message);
  if (family.keys().empty()) {
    figure.panels = single_orbit_panels(family.problem(), result);
    return figure;
  }
  const std::string& key = family.keys()[0].name;
  const auto amplitude = [](const OrbitPoint& orbit) { return orbit.amplitudes[0]; };
  const auto modulus = [](const OrbitPoint& orbit) { return orbit.largest_multiplier; };
  const auto period = [](const OrbitPoint& orbit) { return orbit.period; };
  figure.panels = {
      branch_panel(key, "Amplitude of " + family.problem().component_name(0), result, amplitude),
      result.is_forced ? branch_panel(key, "Modulus of the largest multiplier", result, modulus)
                       : branch_panel(key, "Period", result, period)};
  return figure;
}

}  // namespace cli
