#include "cli/fit_reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace cli {
namespace {

constexpr std::size_t most_fitted_panels = 12;
constexpr std::size_t most_listed_correlations = 10;

std::size_t count_observations(const DataTable& table) {
  std::size_t count = 0;
  for (const DataTable::Column& column : table.columns) {
    for (const double value : column.values) count += std::isnan(value) ? 0 : 1;
  }
  return count;
}

std::string error_in_words(const Family& family, const FitResult& fit, std::size_t j) {
  const double error = fit.standard_errors[j];
  if (std::isinf(error)) return "undetermined";
  if (std::count(fit.at_bound.begin(), fit.at_bound.end(), family.keys()[j].name) > 0)
    return "at its bound";
  return std::isnan(error) ? "?" : fmt::format("{:.3g}", error);
}

std::string strong_correlations(const Family& family, const FitResult& fit) {
  std::string text;
  std::size_t count = 0;
  for (std::size_t i = 0; i < fit.values.size(); ++i) {
    for (std::size_t j = i + 1; j < fit.values.size(); ++j) {
      if (!(std::abs(fit.correlations[i][j]) > 0.95)) continue;
      if (++count > most_listed_correlations) return text + "--json has the other correlations\n";
      text += fmt::format("{} and {} have the correlation {:.4f}\n", family.keys()[i].name,
                          family.keys()[j].name, fit.correlations[i][j]);
    }
  }
  return text;
}

}  // namespace

std::string fit_text(const Family& family, const DataTable& table, const FitResult& fit) {
  std::string text = fmt::format("{} fitted to {} observations", family.problem().entry->name,
                                 count_observations(table));
  if (fit.values.empty()) return fmt::format("{}: {}, no fit\n", text, fit.status);
  if (!fit.ok) text += ": " + fit.status;
  std::size_t width = 0;
  for (const Family::Key& key : family.keys()) width = std::max(width, key.name.size());
  text += fmt::format("\n\n{:{}}{:>16}{:>16}\n", "", width, "value", "standard error");
  for (std::size_t j = 0; j < fit.values.size(); ++j) {
    text += fmt::format("{:{}}{:>16.7g}{:>16}\n", family.keys()[j].name, width, fit.values[j],
                        error_in_words(family, fit, j));
  }
  text += fmt::format("\nthe sum of squares is {:.8g}", fit.sum_of_squares);
  if (fit.degrees_of_freedom > 0)
    text += fmt::format(", with {} degrees of freedom", fit.degrees_of_freedom);
  return text + '\n' + strong_correlations(family, fit);
}

std::string fit_json(const Family& family, const DataTable& table, const FitResult& fit) {
  nlohmann::ordered_json json;
  json["status"] = fit.status;
  if (!fit.ok) json["message"] = fit.message;
  json["model"] = family.problem().entry->name;
  json["observations"] = count_observations(table);
  if (fit.values.empty()) return json.dump(2) + '\n';
  const auto by_key = [&](const scenario::Numbers& numbers) {
    nlohmann::ordered_json object;
    for (std::size_t j = 0; j < numbers.size(); ++j) object[family.keys()[j].name] = numbers[j];
    return object;
  };
  json["parameters"] = by_key(fit.values);
  json["standard_errors"] = by_key(fit.standard_errors);
  json["sum_of_squares"] = fit.sum_of_squares;
  json["degrees_of_freedom"] = fit.degrees_of_freedom;
  json["undetermined"] = fit.undetermined;
  json["at_bound"] = fit.at_bound;
  for (std::size_t j = 0; j < fit.values.size(); ++j)
    json["correlations"][family.keys()[j].name] = by_key(fit.correlations[j]);
  return json.dump(2) + '\n';
}

plot::Figure fit_figure(const Family& family, const DataTable& table, const FitResult& fit) {
  const scenario::ModelEntry& entry = *family.problem().entry;
  plot::Figure figure{
      .title = fmt::format("{} fitted to {} observations", entry.name, count_observations(table)),
      .columns = 2,
      .panel_height = 320};
  for (std::size_t j = 0; j < std::min<std::size_t>(fit.values.size(), 8); ++j) {
    figure.subtitle +=
        fmt::format("{}{} = {:.4g}", j > 0 ? ", " : "", family.keys()[j].name, fit.values[j]);
  }
  if (!fit.ok) figure.warnings.push_back(fit.message);
  if (fit.residuals.size() > most_fitted_panels)
    figure.warnings.push_back(
        fmt::format("only the first {} columns are drawn", most_fitted_panels));

  const plot::Axis time{"t" + std::string(entry.if_in_seconds(" (s)"))};
  const auto dots = table.times.size() > 2000 ? plot::Style::specks : plot::Style::dots;
  for (std::size_t k = 0; k < std::min(fit.residuals.size(), most_fitted_panels); ++k) {
    const DataTable::Column& column = table.columns[k];
    plot::Series data{.label = "data", .style = dots, .colour = 1};
    plot::Series residuals{.style = dots, .colour = 1};
    for (std::size_t i = 0; i < table.times.size(); ++i) {
      data.points.push_back({table.times[i], column.values[i]});
      residuals.points.push_back({table.times[i], fit.residuals[k][i]});
    }
    plot::Series model{.label = "fit", .colour = 0};
    for (const scenario::Numbers& row : fit.curve)
      model.points.push_back({row[0], row[column.place]});
    const plot::Series zero{
        .points = {{0, 0}, {*std::max_element(table.times.begin(), table.times.end()), 0}},
        .colour = 0};
    figure.panels.push_back(
        {.title = column.name, .x = time, .y = {column.name}, .series = {data, model}});
    figure.panels.push_back({.title = "Residuals of " + column.name,
                             .x = time,
                             .y = {"data less fit"},
                             .series = {zero, residuals}});
  }
  return figure;
}

}  // namespace cli
