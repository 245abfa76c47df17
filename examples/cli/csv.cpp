#include "cli/csv.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace cli {

CsvWriter::CsvWriter(OutputFile& file, const std::vector<std::string>& columns, bool decimal_comma)
    : file_(file), separator_(decimal_comma ? ';' : ','), decimal_mark_(decimal_comma ? ',' : '.') {
  for (const std::string& column : columns) pending_ += column + separator_;
  pending_.back() = '\n';
}

bool CsvWriter::write_row(std::span<const double> values,
                          std::initializer_list<std::string_view> words) {
  for (const double value : values) {
    if (std::isfinite(value)) {
      std::array<char, 32> digits{};
      char* end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), value);
      std::replace(digits.data(), end, '.', decimal_mark_);
      pending_.append(digits.data(), end);
    }
    pending_ += separator_;
  }
  for (const std::string_view word : words) pending_.append(word) += separator_;
  pending_.back() = '\n';
  const bool written = file_.write(pending_);
  pending_.clear();
  return written;
}

}  // namespace cli
