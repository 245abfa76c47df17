#include "cli/outputs.hpp"

#include "cli/errors.hpp"

namespace cli {

Outputs::Outputs(const Arguments& arguments) {
  const OutputArguments& wanted = arguments.output;
  if (wanted.csv) csv.emplace(*wanted.csv);
  if (wanted.svg) svg.emplace(*wanted.svg);
  if (wanted.decimal_comma && !csv) warn("--decimal-comma has no effect without --csv");

  if (files_on_standard_output() + (wanted.json ? 1 : 0) > 1) {
    throw BadInput("only one of --json, --csv and --svg can go to standard output");
  }
  if (csv && svg && !svg->is_standard_output() && csv->would_replace(svg->name())) {
    throw BadInput("--csv and --svg name the same file, " + svg->name());
  }
  const std::string& source = arguments.scenario.source;
  const std::filesystem::path input = source == "-" ? "/dev/stdin" : source;
  for (const auto* file : {&csv, &svg}) {
    if (*file && std::filesystem::exists(input) && (*file)->would_replace(input)) {
      throw BadInput("cannot write " + (*file)->name() + ": it is the scenario file");
    }
  }
}

void Outputs::finish(bool complete) {
  for (auto* file : {&csv, &svg}) {
    if (*file) (*file)->close();
  }
  for (auto* file : {&csv, &svg}) {
    if (*file && complete) (*file)->publish();
    if (*file && !complete) (*file)->publish_as_partial();
  }
}

void Outputs::print_report(std::string_view report) const {
  if (files_on_standard_output() > 0) {
    std::fwrite(report.data(), 1, report.size(), stderr);
    return;
  }
  OutputFile out("-");
  out.write(report);
  out.close();
}

int Outputs::files_on_standard_output() const {
  return (csv && csv->is_standard_output() ? 1 : 0) + (svg && svg->is_standard_output() ? 1 : 0);
}

}  // namespace cli
