// A table's lines as cells.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "formats/text.hpp"

namespace formats {

constexpr char by_blanks = ' ';

// Without their quotation marks, and without the empty cells that spreadsheets leave at the end.
// Between blanks, a unit in brackets stays with the name before it.
Words cells_of(std::string_view line, char separator);

// With a decimal point or a decimal comma.
bool is_numeric(std::string_view cell);
std::size_t count_numbers(const Words& cells);

// The separator by which `line` is a row of numbers, if it is one. Cells of text may stand beside
// `least` numbers or more, except between blanks, where any title would pass.
std::optional<char> separator_of(std::string_view line, std::size_t least);

// Whether this row, which could pass for a comment or a title, holds what a spreadsheet or R writes
// in place of numbers.
bool is_error_row(std::string_view line);

// Reads cells with decimal points or decimal commas.
class CellReader {
 public:
  explicit CellReader(const Lines& lines) : lines_(lines) {}

  double number_in(std::string_view cell);

  // 1,250 is over a thousand to some and one and a quarter to others, but one 0,5 in the same file
  // settles that. This fails if nothing has.
  void require_clear_marks() const;

 private:
  struct Mark {
    char symbol;
    std::size_t first_line = 0;
    std::string_view first_use{};
    bool is_decimal = false;

    void see(std::string_view cell, std::size_t line);
  };

  const Lines& lines_;
  Mark point_{'.'};
  Mark comma_{','};
};

}  // namespace formats
