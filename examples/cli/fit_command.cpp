#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "cli/commands.hpp"
#include "cli/csv.hpp"
#include "cli/fit_reports.hpp"
#include "cli/load.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_bar.hpp"
#include "scenario/typed.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

struct KeyBounds {
  scenario::Numbers lower;
  scenario::Numbers upper;
};

KeyBounds read_bounds(const Family& family, const std::vector<std::string>& flags) {
  KeyBounds bounds{{}, scenario::Numbers(family.keys().size(), HUGE_VAL)};
  for (const Family::Key& key : family.keys())
    bounds.lower.push_back(key.bound == scenario::Bound::not_negative ? 0 : -HUGE_VAL);
  const auto& typed = family.problem().typed;
  for (const std::string_view item : items_of(flags)) {
    const KeyRange range = read_key_range("--bounds", "KEY=LOW:HIGH, such as k=0:5 or k=0:", item);
    const std::string_view name = typed ? typed->as_written(range.key) : range.key;
    const auto& key =
        *value_or_throw(scenario::find_named("free key", name, family.keys()), "--bounds: ");
    if (key.value < range.from || key.value > range.to) {
      throw BadInput(fmt::format("--bounds: the first guess of {}, {}, is not within {}:{}",
                                 key.name, key.value, range.from, range.to));
    }
    const auto j = &key - family.keys().data();
    bounds.lower[j] = std::max(bounds.lower[j], range.from);
    bounds.upper[j] = range.to;
  }
  return bounds;
}

void read_sigmas(const std::vector<std::string>& flags, DataTable& table) {
  for (const std::string_view item : items_of(flags)) {
    const std::size_t equals = item.find('=');
    if (equals == std::string_view::npos)
      throw BadInput("--sigma takes NAME=S, such as x=0.1, not " + scenario::in_quotes(item));
    const auto* column = value_or_throw(
        scenario::find_named("fitted column", scenario::trimmed(item.substr(0, equals)),
                             table.columns),
        "--sigma: ");
    const double sigma = value_or_throw(scenario::read_number("--sigma", item.substr(equals + 1)));
    if (sigma <= 0) throw BadInput(fmt::format("--sigma must be positive, not {}", sigma));
    table.columns[column - table.columns.data()].sigma = sigma;
  }
}

// Years and time stamps would be taken for a long run that nobody has watched.
void warn_of_late_times(const DataTable& table) {
  const auto [first, last] = std::minmax_element(table.times.begin(), table.times.end());
  if (*first == *last || *first < 5 * (*last - *first)) return;
  warn(fmt::format("the model starts at t = 0, long before the first row at t = {}", *first));
}

// A false minimum most often leaves about as much as each column's mean would.
void warn_of_poor_fit(const DataTable& table, const FitResult& fit) {
  double variation = 0;
  for (const DataTable::Column& column : table.columns) {
    scenario::Numbers seen = column.values;
    std::erase_if(seen, [](double value) { return std::isnan(value); });
    double mean = 0;
    for (const double value : seen) mean += value / static_cast<double>(seen.size());
    for (const double value : seen) variation += std::pow((value - mean) / column.sigma, 2);
  }
  if (!(variation > 0 && fit.sum_of_squares > variation / 2)) return;
  warn(
      "the fit explains less than half of the data's variance; the model may not suit them, or "
      "another first guess may do better");
}

// A column that is far smaller than another hardly counts in the sum of squares.
std::string advice_on_weights(const DataTable& table) {
  std::vector<std::pair<double, std::string>> sizes;
  for (const DataTable::Column& column : table.columns) {
    double size = 0;
    for (const double value : column.values) size = std::fmax(size, std::abs(value) / column.sigma);
    if (size > 0) sizes.emplace_back(size, column.name);
  }
  const auto [least, most] = std::minmax_element(sizes.begin(), sizes.end());
  if (sizes.empty() || most->first <= 1000 * least->first) return "";
  return fmt::format(
      "the column {} is {:.2g} times as large as {}, so weigh them with --sigma; or ", most->second,
      most->first / least->first, least->second);
}

void write_fitted_table(OutputFile& file, const DataTable& table, const FitResult& fit,
                        bool decimal_comma) {
  std::vector<std::string> names{"t"};
  for (const DataTable::Column& column : table.columns)
    names.insert(names.end(), {column.name, column.name + "_fit", column.name + "_residual"});
  CsvWriter csv(file, names, decimal_comma);
  for (std::size_t i = 0; i < table.times.size(); ++i) {
    scenario::Numbers row{table.times[i]};
    for (std::size_t k = 0; k < table.columns.size(); ++k) {
      const double value = table.columns[k].values[i];
      row.insert(row.end(), {value, value - fit.residuals[k][i], fit.residuals[k][i]});
    }
    if (!csv.write_row(row)) return;
  }
}

}  // namespace

ExitStatus fit_command(const Arguments& arguments) {
  const FitArguments& given = arguments.fit;
  if (arguments.scenario.source == "-" && *given.data == "-")
    throw BadInput("only one of SCENARIO and DATA can be standard input");
  Family family(load_scenario(arguments.scenario));
  for (const std::string_view key : items_of(given.keys)) family.add_key("--free", key);
  const KeyBounds bounds = read_bounds(family, given.bounds);
  DataTable table = read_data_table(*given.data, family.problem(), items_of(given.ignored));
  read_sigmas(given.sigmas, table);
  Outputs outputs(arguments);
  family.resolve_pulses(*std::max_element(table.times.begin(), table.times.end()));
  for (const std::string& warning : table.warnings) warn(warning);
  warn_of_late_times(table);

  std::optional<ProgressBar> progress;
  if (ProgressBar::has_terminal()) progress.emplace();
  FitResult fit = fit_family(family, table, bounds.lower, bounds.upper, [&](double fraction) {
    if (progress) progress->update(fraction);
  });
  progress.reset();
  if (!fit.undetermined.empty()) {
    fit.message = fmt::format(
        "the data cannot determine {}, since other values fit as well; {}try another first guess, "
        "free fewer keys, or observe more",
        fmt::join(fit.undetermined, ", "), advice_on_weights(table));
  }
  if (!fit.ok) tell(fit.message);

  if (!fit.values.empty()) {
    warn_of_poor_fit(table, fit);
    if (outputs.csv) write_fitted_table(*outputs.csv, table, fit, arguments.output.decimal_comma);
    if (outputs.svg) outputs.svg->write(to_svg(fit_figure(family, table, fit)));
    outputs.finish(fit.ok);
  }
  outputs.print_report((arguments.output.json ? fit_json : fit_text)(family, table, fit));
  return fit.ok ? success : run_failed;
}

}  // namespace cli
