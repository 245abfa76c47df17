#pragma once

#include <optional>
#include <string_view>

#include "cli/arguments.hpp"
#include "cli/output_file.hpp"

namespace cli {

// All that a command writes. It is opened before the work starts, so that a bad name costs nothing.
class Outputs {
 public:
  // Throws BadInput if an output cannot be written, or clashes with another or with an input.
  explicit Outputs(const Arguments& arguments);

  std::optional<OutputFile> csv;
  std::optional<OutputFile> svg;

  // No file is replaced unless all are whole, and none at all for an incomplete result.
  void finish(bool complete);

  // To standard output, or to standard error if a file goes there.
  void print_report(std::string_view report) const;
  int report_descriptor() const;

 private:
  void protect(const std::string& source, const char* role) const;
  int files_on_standard_output() const;
};

}  // namespace cli
