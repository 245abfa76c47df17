#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/output_file.hpp"

namespace cli {

// A table of numbers, each with the fewest digits that read back exactly.
class CsvWriter {
 public:
  // `decimal_comma` gives the kind that European spreadsheets open: 0,5;1,25 for 0.5,1.25.
  CsvWriter(OutputFile& file, const std::vector<std::string>& columns, bool decimal_comma);

  // A value that is not finite leaves its cell empty. The `words`, which are the program's own and
  // need no quoting, fill further cells. False if the file cannot be written.
  bool write_row(std::span<const double> values,
                 std::initializer_list<std::string_view> words = {});

 private:
  OutputFile& file_;
  char separator_;
  char decimal_mark_;
  std::string pending_;  // holds the header back, so that a refused run prints nothing
};

}  // namespace cli
