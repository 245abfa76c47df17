#include "cli/outputs.hpp"

#include <unistd.h>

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
  protect(arguments.scenario.source, "the scenario file");
  const StructureArguments& given = arguments.structure;
  for (const auto& source : {given.mass, given.stiffness, given.damping, given.record,
                             given.direction, arguments.fit.data}) {
    if (source) protect(*source, "an input file");
  }
}

void Outputs::protect(const std::string& source, const char* role) const {
  const std::filesystem::path input = source == "-" ? "/dev/stdin" : source;
  std::error_code absent;
  for (const auto* file : {&csv, &svg}) {
    if (*file && std::filesystem::exists(input, absent) && (*file)->would_replace(input)) {
      throw BadInput("cannot write " + (*file)->name() + ": it is " + role);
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

int Outputs::report_descriptor() const {
  return files_on_standard_output() > 0 ? STDERR_FILENO : STDOUT_FILENO;
}

int Outputs::files_on_standard_output() const {
  return (csv && csv->is_standard_output() ? 1 : 0) + (svg && svg->is_standard_output() ? 1 : 0);
}

}  // namespace cli
