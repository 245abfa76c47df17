#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "cli/csv.hpp"
#include "cli/load.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_bar.hpp"
#include "cli/sweep_reports.hpp"

namespace cli {
namespace {

constexpr std::size_t most_threads = 1024;

void write_members(OutputFile& file, const Sweep& sweep, const SweepResult& result,
                   bool decimal_comma) {
  std::vector<std::string_view> statuses(result.values.size(), "ok");
  for (const SweepRemark& failure : result.failures) {
    for (const std::size_t i : failure.members) statuses[i] = failure.name;
  }
  std::vector<std::string> warnings(result.values.size());
  for (const SweepRemark& warning : result.warnings) {
    for (const std::size_t i : warning.members)
      warnings[i] += (warnings[i].empty() ? "" : " ") + warning.name;
  }

  std::vector<std::string> columns;
  // A key is a value at the start, and a field of the same name is one at the end.
  for (const SweepAxis& axis : sweep.grid.axes())
    columns.push_back(axis.key == sweep.field ? "initial_" + axis.key : axis.key);
  columns.insert(columns.end(), {sweep.field, "status", "warnings"});
  CsvWriter csv(file, columns, decimal_comma);
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    std::vector<double> row = sweep.grid.place_of(i);
    row.push_back(result.values[i]);
    if (!csv.write_row(row, {statuses[i], warnings[i]})) return;
  }
}

}  // namespace

ExitStatus sweep_command(const Arguments& arguments) {
  const SweepArguments& given = arguments.sweep;
  const Sweep sweep({load_scenario(arguments.scenario), given.axes}, *given.field);
  const std::size_t threads =
      given.threads ? read_count("--threads", *given.threads, most_threads) : 0;
  Outputs outputs(arguments);
  for (const std::string& warning : sweep.warnings) warn(warning);

  const SweepResult result = sweep.run(static_cast<int>(threads), ProgressBar::has_terminal());
  const std::size_t count = result.values.size();
  for (const SweepRemark& failure : result.failures) {
    if (failure.name == "invalid_input" && failure.members.size() == count)
      throw BadInput(failure.words);
  }
  if (result.failed() > 0) tell(fmt::format("{} of {} members failed", result.failed(), count));

  if (outputs.csv) write_members(*outputs.csv, sweep, result, arguments.output.decimal_comma);
  if (outputs.svg) outputs.svg->write(to_svg(sweep_figure(sweep, result)));
  outputs.finish(result.failed() < count);
  outputs.print_report((arguments.output.json ? sweep_json : sweep_text)(sweep, result));
  return result.failed() == 0 ? success : run_failed;
}

}  // namespace cli
