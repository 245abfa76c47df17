// A table of numbers as CSV.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "number_text.hpp"

namespace odestep::detail::files {

/// Whether a spreadsheet would take this name for a formula, a number or a date.
inline bool would_be_evaluated(std::string_view name) {
  const std::size_t first = name.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return false;
  if (std::string_view("=+-@").find(name[first]) != std::string_view::npos) return true;
  return name.find_first_not_of("0123456789.,:/+-% eE") == std::string_view::npos &&
         name[first] != 'e' && name[first] != 'E';
}

/// An apostrophe marks it as text, where that is needed. Quotation marks are as in RFC 4180.
inline std::string text_cell(std::string_view name) {
  std::string cell = would_be_evaluated(name) ? "'" : "";
  for (const char letter : name) cell.append(letter == '"' ? 2 : 1, letter);
  return name.find_first_of(",;\"\t\r\n") != std::string_view::npos ? '"' + cell + '"' : cell;
}

/// Each number has the fewest digits that read back exactly. `Output::write(text)` is false if it
/// fails.
template <class Output, class T = double>
class CsvWriter {
 public:
  /// `decimal_comma` gives the kind that European spreadsheets open: 0,5;1,25 for 0.5,1.25.
  CsvWriter(Output& output, const std::vector<std::string>& columns, bool decimal_comma)
      : output_(output),
        separator_(decimal_comma ? ';' : ','),
        decimal_mark_(decimal_comma ? ',' : '.') {
    for (const std::string& column : columns) pending_ += text_cell(column) + separator_;
    pending_.back() = '\n';
  }

  /// A value that is not finite leaves its cell empty. The `words` fill further cells. False if the
  /// output cannot be written.
  bool write_row(std::span<const T> values, std::initializer_list<std::string_view> words = {}) {
    for (const T value : values) {
      const auto start = std::ssize(pending_);
      if (std::isfinite(value)) append(pending_, value);
      std::replace(pending_.begin() + start, pending_.end(), '.', decimal_mark_);
      pending_ += separator_;
    }
    for (const std::string_view word : words) pending_ += text_cell(word) + separator_;
    pending_.back() = '\n';
    const bool written = output_.write(pending_);
    pending_.clear();
    return written;
  }

 private:
  Output& output_;
  char separator_;
  char decimal_mark_;
  std::string pending_;  ///< Holds the header back, so that a refused run prints nothing.
};

}  // namespace odestep::detail::files
