#include "cli/sweep_reports.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

namespace cli {
namespace {

constexpr std::size_t most_listed_members = 50;
constexpr std::size_t most_dotted_members = 60;

// The first member whose value, times `sign`, is the greatest.
std::optional<std::size_t> extreme_member(const std::vector<double>& values, double sign) {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i]) && (!best || sign * values[i] > sign * values[*best])) best = i;
  }
  return best;
}

std::string member_table(const Sweep& sweep, const SweepResult& result) {
  std::vector<std::string> cells;
  cells.reserve(result.values.size());
  for (const double value : result.values) cells.push_back(fmt::format("{}", value));
  for (const SweepRemark& failure : result.failures) {
    for (const std::size_t member : failure.members) cells[member] = "failed: " + failure.name;
  }
  std::string text;
  for (const SweepAxis& axis : sweep.grid.axes()) text += fmt::format("{:>14}  ", axis.key);
  text += sweep.field + '\n';
  for (std::size_t i = 0; i < cells.size(); ++i) {
    for (const double value : sweep.grid.place_of(i)) text += fmt::format("{:>14.8g}  ", value);
    text += cells[i] + '\n';
  }
  return text;
}

nlohmann::ordered_json remarks_json(const std::vector<SweepRemark>& remarks, const char* kind) {
  auto list = nlohmann::ordered_json::array();
  for (const SweepRemark& remark : remarks) {
    auto& entry = list.emplace_back();
    entry[kind] = remark.name;
    entry["message"] = remark.words;
    entry["members"] = remark.members;
  }
  return list;
}

// "Failed: 3 too_light, 1 no_release", with as many to a line as fit a picture.
void add_tally(std::vector<std::string>& lines, const char* heading,
               const std::vector<SweepRemark>& remarks) {
  for (std::size_t k = 0; k < remarks.size(); ++k) {
    if (k % 3 == 0) lines.emplace_back(heading);
    lines.back() +=
        fmt::format("{} {} {}", k % 3 == 0 ? ':' : ',', remarks[k].members.size(), remarks[k].name);
  }
}

std::string subject_of(const Sweep& sweep) {
  return fmt::format("{}: {}{}", sweep.grid.base().model, sweep.field,
                     sweep.end_time ? fmt::format(" at t = {:g}{}", *sweep.end_time,
                                                  sweep.grid.base().typed ? "" : " s")
                                    : "");
}

std::string work_of(const Sweep& sweep) {
  const std::size_t count = sweep.grid.size();
  return fmt::format("{} {} by {}", count, count == 1 ? "member" : "members", sweep.method);
}

plot::Axis axis_for(const SweepAxis& axis) {
  const std::string name = (axis.is_initial ? "initial " : "") + axis.key;
  return {axis.unit.empty() ? name : fmt::format("{} ({})", name, axis.unit)};
}

// Below all values, where a mark cannot be taken for one.
double foot_of(const std::vector<double>& values) {
  const auto lowest = extreme_member(values, -1);
  if (!lowest) return 0;
  const double low = values[*lowest];
  const double high = values[*extreme_member(values, 1)];
  return high > low ? low - (high / 16 - low / 16) : low - 1;
}

plot::Panel line_panel(const Sweep& sweep, const SweepResult& result, const SweepAxis& axis) {
  const std::vector<double>& values = result.values;
  const double foot = foot_of(values);
  const bool few = values.size() <= most_dotted_members;
  plot::Series line{.style = few ? plot::Style::line_and_dots : plot::Style::line};
  plot::Series lone{.style = plot::Style::dots, .colour = 0, .size = 0.6};  // no line reaches them
  plot::Series failed{.style = plot::Style::dots, .colour = 1, .size = 0.8};
  const auto has_value = [&](std::size_t i) { return i < values.size() && !std::isnan(values[i]); };
  for (std::size_t i = 0; i < values.size(); ++i) {
    line.points.push_back({axis.at(i), values[i]});
    if (!has_value(i)) {
      failed.points.push_back({axis.at(i), foot});
    } else if (!has_value(i - 1) && !has_value(i + 1)) {
      lone.points.push_back(line.points.back());
    }
  }
  if (!failed.points.empty()) failed.label = "failed, and so without a value";
  return {.x = axis_for(axis), .y = {sweep.field}, .series = {line, lone, failed}};
}

plot::Panel map_panel(const Sweep& sweep, const SweepResult& result) {
  const SweepAxis& x = sweep.grid.axes()[0];
  const SweepAxis& y = sweep.grid.axes()[1];
  return {.x = axis_for(x),
          .y = axis_for(y),
          .heat_map = plot::HeatMap{.x = {x.from, x.at(x.count - 1), x.count},
                                    .y = {y.from, y.at(y.count - 1), y.count},
                                    .values = result.values,
                                    .label = sweep.field,
                                    .missing = "failed"}};
}

}  // namespace

std::string sweep_text(const Sweep& sweep, const SweepResult& result) {
  std::string text = fmt::format("{}, of {}\n\n", subject_of(sweep), work_of(sweep));
  text += result.values.size() <= most_listed_members ? member_table(sweep, result) + '\n'
                                                      : "--csv and --json give every value.\n\n";
  for (const double sign : {-1, 1}) {
    const auto member = extreme_member(result.values, sign);
    if (!member) continue;
    text += fmt::format("{:<10}{} at {}\n", sign < 0 ? "least" : "greatest", result.values[*member],
                        sweep.grid.describe(*member));
  }
  const auto add = [&](const char* kind, const std::vector<SweepRemark>& remarks) {
    for (const SweepRemark& remark : remarks) {
      text += fmt::format("{:<10}{} with {}, first at {}: {}\n", kind, remark.members.size(),
                          remark.name, sweep.grid.describe(remark.members[0]), remark.words);
    }
  };
  add("failed", result.failures);
  add("warning", result.warnings);
  return text;
}

std::string sweep_json(const Sweep& sweep, const SweepResult& result) {
  nlohmann::ordered_json json;
  json["status"] = result.failures.empty() ? "ok" : "members_failed";
  json["model"] = sweep.grid.base().model;
  json["method"] = sweep.method;
  json["field"] = sweep.field;
  for (const SweepAxis& axis : sweep.grid.axes()) {
    auto& entry = json["vary"].emplace_back();
    entry["key"] = axis.key;
    for (std::size_t i = 0; i < axis.count; ++i) entry["values"].push_back(axis.at(i));
  }
  json["values"] = result.values;
  json["failed"] = result.failed();
  json["failures"] = remarks_json(result.failures, "status");
  json["warnings"] = remarks_json(result.warnings, "name");
  return json.dump(2) + '\n';
}

plot::Figure sweep_figure(const Sweep& sweep, const SweepResult& result) {
  const std::vector<SweepAxis>& axes = sweep.grid.axes();
  const bool is_map = axes.size() == 2;
  plot::Figure figure{
      .title = subject_of(sweep),
      .subtitle = work_of(sweep),
      .panels = {is_map ? map_panel(sweep, result) : line_panel(sweep, result, axes[0])},
      .panel_width = 720,
      .panel_height = is_map ? 590.0 : 480.0};
  add_tally(figure.warnings, "Failed", result.failures);
  add_tally(figure.warnings, "Warned", result.warnings);
  return figure;
}

}  // namespace cli
