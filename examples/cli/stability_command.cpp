#include <array>

#include "cli/commands.hpp"
#include "cli/csv.hpp"
#include "cli/load.hpp"
#include "cli/outputs.hpp"
#include "cli/stability_reports.hpp"
#include "scenario/reduced.hpp"
#include "scenario/typed.hpp"

namespace cli {

ExitStatus stability_command(const Arguments& arguments) {
  constexpr int steps_per_decade = 20;
  scenario::Scenario loaded = load_scenario(arguments.scenario);
  // Of the settings only the method's parameters count, and the others deserve no warning.
  for (const scenario::Setting& setting : scenario::setting_table) {
    if (setting.method.empty()) (loaded.settings.*setting.member).reset();
  }
  if (loaded.typed && !loaded.typed->contacts.empty())
    throw BadInput("stability takes no contacts, limits or friction, since each mode has its own");
  loaded.settings.step = 1;
  const scenario::Problem problem =
      value_or_throw(without_algebraic_equations(value_or_throw(prepare(loaded))));
  Outputs outputs(arguments);
  for (const std::string& warning : problem.warnings) warn(warning);

  const auto report = value_or_throw(analyse_stability(problem, steps_per_decade));
  if (outputs.csv) {
    CsvWriter csv(*outputs.csv, {"step", "spectral_radius", "exact"},
                  arguments.output.decimal_comma);
    for (const auto& sample : report.samples)
      csv.write_row(std::array{sample.step, sample.radius, sample.exact_radius});
  }
  if (outputs.svg) outputs.svg->write(to_svg(stability_figure(problem, report)));
  outputs.finish(true);
  outputs.print_report((arguments.output.json ? stability_json : stability_text)(problem, report));
  return success;
}

}  // namespace cli
