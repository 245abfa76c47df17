// A table's lines as cells.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "numbers.hpp"

namespace odestep::detail::files {

inline constexpr char by_blanks = ' ';

inline std::string with_point(std::string_view cell) {
  std::string text(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  return text;
}

/// #N/A, #DIV/0!, #NAME? and their translations, and the ### of a column that is too narrow.
inline bool is_error_mark(std::string_view cell) {
  const std::string mark = lower_case(cell);
  if (mark == "#n/a" || mark == "#n/b" || mark == "#n/d" || mark == "#nv") return true;
  if (mark == "n/a" || mark == "na" || mark.starts_with("err:")) return true;
  return cell.size() > 3 && cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')) &&
         std::none_of(cell.begin(), cell.end(), [](char c) { return c >= 'a' && c <= 'z'; });
}

inline bool is_overflow_mark(std::string_view cell) {
  return cell.size() >= 3 && cell.find_first_not_of('#') == std::string_view::npos;
}

/// Without their quotation marks, and without the empty cells that spreadsheets leave at the end.
/// Between blanks, a unit in brackets stays with the name before it.
inline Words cells_of(std::string_view line, char separator) {
  Words cells;
  bool is_quoted = false;
  bool is_unit = false;
  for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      // Inside a cell that is not quoted, the mark means inches or seconds.
      if (line[i] == '"' && without_blanks(line.substr(start, i + 1 - start)).starts_with('"')) {
        is_quoted = !is_quoted;
      }
      const bool is_blank = separator == by_blanks && (line[i] == ' ' || line[i] == '\t');
      if (line[i] == '(' || line[i] == '[' || (is_blank && line.substr(i + 1).starts_with('(')) ||
          (is_blank && line.substr(i + 1).starts_with('['))) {
        is_unit = separator == by_blanks;
      }
      if (line[i] == ')' || line[i] == ']') is_unit = false;
      if (is_quoted || is_unit || !(is_blank || line[i] == separator)) continue;
    }
    std::string_view cell = without_blanks(line.substr(start, i - start));
    start = i + 1;
    if (separator == by_blanks && cell.empty()) continue;
    if (cell.size() >= 2 && cell.front() == cell.back() && (cell[0] == '"' || cell[0] == '\'')) {
      cell = without_blanks(cell.substr(1, cell.size() - 2));
    }
    if (separator == by_blanks) {
      append_numbers(cell, cells);
    } else {
      cells.push_back(cell);
    }
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// With a decimal point or a decimal comma.
inline bool is_numeric(std::string_view cell) {
  return !cell.ends_with(',') && parse_number(with_point(cell)).has_value();
}

inline std::size_t count_numbers(const Words& cells) {
  return static_cast<std::size_t>(std::count_if(cells.begin(), cells.end(), is_numeric));
}

/// The separator by which `line` is a row of numbers, if it is one. Cells of text may stand beside
/// `least` numbers or more, except between blanks, where any title would pass.
inline std::optional<char> separator_of(std::string_view line, std::size_t least) {
  const Words words = cells_of(line, by_blanks);
  const bool has_only_numbers = !words.empty() && count_numbers(words) == words.size();
  if (has_only_numbers && words.size() > 1 && line.find(" ,") == std::string_view::npos) {
    return by_blanks;
  }
  for (const char separator : {';', '|', '\t', ','}) {
    if (line.find(separator) == std::string_view::npos) continue;
    const Words cells = cells_of(line, separator);
    const std::size_t numbers = count_numbers(cells);
    if (numbers >= least || (numbers == 1 && cells.size() == 1)) return separator;
  }
  return has_only_numbers ? std::optional(by_blanks) : std::nullopt;
}

/// Whether this row, which could pass for a comment or a title, holds what a spreadsheet or R
/// writes in place of numbers.
inline bool is_error_row(std::string_view line) {
  const Words cells = words_of(line, ",;|\t\" ");
  if (cells.empty()) return false;
  if (is_error_mark(cells[0]) && (cells[0].starts_with('#') || cells.size() == 1)) return true;
  const auto is_lost = [](std::string_view cell) {
    return is_error_mark(cell) || is_overflow_mark(cell);
  };
  return cells.size() >= 2 && is_lost(cells[0]) && (is_lost(cells[1]) || is_numeric(cells[1]));
}

/// Reads cells with decimal points or decimal commas.
class CellReader {
 public:
  explicit CellReader(const Lines& lines) : lines_(lines) {}

  double number_in(std::string_view cell, std::size_t column);

  // 1,250 is over a thousand to some and one and a quarter to others, but one 0,5 in the same file
  // settles that. This fails if nothing has. 1.250 is in doubt only where something hints at a
  // land of decimal commas: such a comma, semicolons between the cells, or 980 just beside it.
  void require_clear_marks(char separator) const;

 private:
  struct Mark {
    char symbol;
    std::size_t first_line = 0;
    std::string_view first_use{};
    bool is_decimal = false;

    void see(std::string_view cell, std::size_t line);
  };

  struct Entry {
    double size = 0;
    bool has_point = false;
  };

  void compare_with_above(Entry entry, std::size_t column);

  const Lines& lines_;
  std::vector<Entry> above_;  // the last in each column
  bool is_smoother_in_thousands_ = false;
  Mark point_{'.'};
  Mark comma_{','};
};

inline double CellReader::number_in(std::string_view cell, std::size_t column) {
  if (cell.find('.') != std::string_view::npos && cell.find(',') != std::string_view::npos) {
    lines_.fail(shown(cell) + " has a point and a comma; write no thousands separators");
  }
  point_.see(cell, lines_.number());
  comma_.see(cell, lines_.number());
  const bool has_decimal_comma = cell.find(',') != std::string_view::npos && is_numeric(cell);
  const double number =
      has_decimal_comma ? finite_number(lines_, with_point(cell)) : finite_number(lines_, cell);
  compare_with_above({std::abs(number), cell.find('.') != std::string_view::npos}, column);
  return number;
}

inline void CellReader::compare_with_above(Entry entry, std::size_t column) {
  if (column >= above_.size()) above_.resize(column + 1);
  const Entry above = above_[column];
  above_[column] = entry;
  if (entry.has_point == above.has_point) return;
  const double pointed = entry.has_point ? entry.size : above.size;
  const double whole = entry.has_point ? above.size : entry.size;
  // By their ratio, the whole number is nearer to a thousand times the other than to it.
  if (whole < 1000 && whole * whole > 1000 * pointed * pointed) is_smoother_in_thousands_ = true;
}

inline void CellReader::require_clear_marks(char separator) const {
  const bool may_group_by_points =
      separator == ';' || (separator != ',' && is_smoother_in_thousands_);
  if (comma_.first_line == 0 && !may_group_by_points) return;
  for (const Mark& mark : {comma_, point_}) {
    if (mark.first_line == 0 || mark.is_decimal) continue;
    lines_.fail_at(mark.first_line,
                   concatenate("the '", mark.symbol, "' in ", shown(mark.first_use),
                               " could mark decimals or thousands; write no thousands separators, "
                               "or add a 0 to this number if it has decimals"));
  }
}

inline void CellReader::Mark::see(std::string_view cell, std::size_t line) {
  if (is_decimal || cell.find(symbol) == std::string_view::npos) return;
  if (first_line == 0) {
    first_line = line;
    first_use = cell;
  }
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t place = cell.find(symbol);
  is_decimal = place < 1 || place > 3 || cell.size() != place + 4 || cell[0] == '0' ||
               cell.find_first_of("eEdD") != std::string_view::npos;
}

}  // namespace odestep::detail::files
