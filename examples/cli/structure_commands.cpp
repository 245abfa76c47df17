#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/commands.hpp"
#include "cli/csv.hpp"
#include "cli/outputs.hpp"
#include "cli/structure_reports.hpp"

namespace cli {
namespace {

// The library aims at this error, and settles for more only at its limit of Ritz vectors.
constexpr double unremarkable_error = 1e-5;

constexpr double unremarkable_rounding = 1e-2;  // as a share of omega^2

void warn_of_rounding(const std::vector<Mode>& modes) {
  std::size_t count = 0;
  double bound = 0;
  for (const Mode& mode : modes) {
    if (mode.resolution <= unremarkable_rounding * mode.omega_squared) continue;
    ++count;
    bound = std::max(bound, mode.resolution);
  }
  if (count == 0) return;
  warn(
      fmt::format("in {} of the modes, the matrices resolve omega squared only to about {:.2g}; a "
                  "smaller value cannot be told from a rigid-body mode's 0",
                  count, bound));
}

std::vector<std::string> then_coordinates(std::vector<std::string> columns, std::size_t size,
                                          const char* name = "q") {
  for (std::size_t i = 0; i < size; ++i) columns.push_back(fmt::format("{}[{}]", name, i));
  return columns;
}

std::vector<double> joined(std::vector<double> row, const std::vector<double>& rest) {
  row.insert(row.end(), rest.begin(), rest.end());
  return row;
}

void write_history(OutputFile& file, const StructureInput& input, const ShakenResult& response,
                   bool decimal_comma) {
  std::vector<std::string> columns = then_coordinates({"t"}, input.size());
  if (input.storeys) {
    columns = then_coordinates(columns, input.size(), "drift");
    columns = then_coordinates(columns, input.size(), "shear");
  }
  CsvWriter csv(file, columns, decimal_comma);
  const std::vector<double>& times = input.ground->record.times;
  for (std::size_t k = 0; k < times.size(); ++k) {
    if (!csv.write_row(joined({times[k]}, response.at_sample(k)))) return;
  }
}

void write_modes(OutputFile& file, const StructureInput& input, const std::vector<Mode>& modes,
                 bool decimal_comma) {
  CsvWriter csv(file,
                then_coordinates({"mode", "omega_squared", "frequency", "period"}, input.size()),
                decimal_comma);
  double number = 0;
  for (const Mode& mode : modes) {
    csv.write_row(
        joined({++number, mode.omega_squared, mode.frequency(), mode.period()}, mode.shape));
  }
}

void write_inelastic_spectrum(OutputFile& file, const SpectrumInput& input,
                              const InelasticResult& result, bool decimal_comma) {
  CsvWriter csv(file,
                {"period", "displacement", "ductility", "residual", "yield_displacement",
                 "yield_acceleration", "signed_peak", "peak_time", "end_displacement", "yields"},
                decimal_comma);
  const Demands& demands = result.demands;
  for (std::size_t j = 0; j < input.periods.size(); ++j) {
    csv.write_row(std::array{input.periods[j], result.displacement[j], demands.ductility[j],
                             demands.residual[j], result.yield_displacement[j],
                             result.yield_acceleration[j], demands.peak[j], demands.peak_time[j],
                             demands.end_displacement[j], static_cast<double>(demands.yields[j])});
  }
}

// A failure is reported in JSON too, if that is wanted.
auto analysed(Outputs& outputs, const OutputArguments& wanted, const auto& analysis) {
  try {
    return analysis();
  } catch (const AnalysisFailed& failure) {
    if (wanted.json) outputs.print_report(json_report::failure(failure));
    throw;
  }
}

ExitStatus report_inelastic_spectrum(const SpectrumInput& input, const OutputArguments& wanted,
                                     Outputs& outputs) {
  const InelasticResult result =
      analysed(outputs, wanted, [&] { return analyse_inelastic(input); });
  if (outputs.csv) write_inelastic_spectrum(*outputs.csv, input, result, wanted.decimal_comma);
  if (outputs.svg) outputs.svg->write(to_svg(inelastic_figure(input, result)));
  outputs.finish(true);
  outputs.print_report(
      (wanted.json ? json_report::inelastic : text_report::inelastic)(input, result));
  return success;
}

}  // namespace

ExitStatus structure_command(const Arguments& arguments) {
  const StructureInput input = read_structure_input(arguments);
  const OutputArguments& wanted = arguments.output;
  Outputs outputs(arguments);
  const StructureResult result = analysed(outputs, wanted, [&] { return analyse(input, wanted); });
  warn_of_rounding(result.modes);
  const auto& response = result.response;
  if (response && response->error > unremarkable_error) {
    warn(fmt::format("the response may be off by {:.0e} of the largest peak", response->error));
  }
  if (outputs.csv && response) write_history(*outputs.csv, input, *response, wanted.decimal_comma);
  if (outputs.csv && !response)
    write_modes(*outputs.csv, input, result.modes, wanted.decimal_comma);
  if (outputs.svg) outputs.svg->write(to_svg(structure_figure(input, result)));
  outputs.finish(true);
  outputs.print_report(
      (wanted.json ? json_report::structure : text_report::structure)(input, result));
  return success;
}

ExitStatus spectrum_command(const Arguments& arguments) {
  const SpectrumInput input = read_spectrum_input(arguments);
  const OutputArguments& wanted = arguments.output;
  Outputs outputs(arguments);
  if (input.is_inelastic()) return report_inelastic_spectrum(input, wanted, outputs);
  const SpectrumResult result = analyse(input);
  if (outputs.csv) {
    CsvWriter csv(*outputs.csv,
                  {"period", "displacement", "pseudo_velocity", "pseudo_acceleration", "peak_time"},
                  wanted.decimal_comma);
    for (std::size_t j = 0; j < input.periods.size(); ++j) {
      csv.write_row(std::array{input.periods[j], result.displacement[j], result.pseudo_velocity[j],
                               result.pseudo_acceleration[j], result.peak_time[j]});
    }
  }
  if (outputs.svg) outputs.svg->write(to_svg(spectrum_figure(input, result)));
  outputs.finish(true);
  outputs.print_report(
      (wanted.json ? json_report::spectrum : text_report::spectrum)(input, result));
  return success;
}

}  // namespace cli
