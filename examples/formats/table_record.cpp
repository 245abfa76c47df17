// A table of times and accelerations. Its first row of numbers settles the separator, and the line
// above that, if it has as many cells, names the columns.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "formats/column_names.hpp"
#include "formats/numbers.hpp"
#include "formats/record.hpp"

namespace formats {
namespace {

constexpr std::size_t most_title_lines = 1000;
constexpr std::size_t shortest_row_count =
    10;  // fewer times, 1 apart, may be a pulse typed by hand
constexpr char by_blanks = ' ';

// Without their quotation marks, and without the empty cells that spreadsheets leave at both ends.
Words cells_of(std::string_view line, char separator) {
  Words cells;
  bool is_quoted = false;
  for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      if (line[i] == '"') is_quoted = !is_quoted;
      const bool separates = line[i] == separator || (separator == by_blanks && line[i] == '\t');
      if (is_quoted || !separates) continue;
    }
    std::string_view cell = without_blanks(line.substr(start, i - start));
    if (cell.size() >= 2 && cell.front() == cell.back() && (cell[0] == '"' || cell[0] == '\'')) {
      cell = without_blanks(cell.substr(1, cell.size() - 2));
    }
    if (!cell.empty() || (separator != by_blanks && !cells.empty())) cells.push_back(cell);
    start = i + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::string with_point(std::string_view cell) {
  std::string text(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  return text;
}

bool is_numeric(std::string_view cell) { return parse_number(with_point(cell)).has_value(); }

// The separator by which `line` is a row of numbers, if it is one. Columns of text may stand beside
// them, except between blanks, where any title would pass.
std::optional<char> separator_of(std::string_view line) {
  for (const char separator : {';', '|', '\t', ',', by_blanks}) {
    const Words cells = cells_of(line, separator);
    const auto numbers = std::count_if(cells.begin(), cells.end(), is_numeric);
    if (numbers >= 2 && (separator != by_blanks || numbers == std::ssize(cells))) {
      return separator == '\t' && numbers == std::ssize(cells) ? by_blanks : separator;
    }
  }
  return {};
}

// Whether this is a number, or a row of two with one of them missing or mistyped. As a title, it
// would be lost without a word.
bool is_broken_row(std::string_view line) {
  const Words cells = words_of(line, ",;|\t\"");
  if (cells.empty() || cells.size() > 2) return false;
  return parse_number(without_blanks(cells.front())).has_value();
}

std::optional<std::size_t> only_match(const Words& names, bool (*matches)(std::string_view)) {
  if (std::count_if(names.begin(), names.end(), matches) != 1) return {};
  return std::find_if(names.begin(), names.end(), matches) - names.begin();
}

bool is_comment(std::string_view line) { return line.starts_with('#') || line.starts_with('%'); }

// What a spreadsheet or R writes in place of a value: #N/A, #DIV/0!, #NAME? and their translations.
bool is_error_mark(std::string_view cell) {
  const std::string mark = lower_case(cell);
  if (mark == "#n/a" || mark == "#n/b" || mark == "#n/d" || mark == "#nv") return true;
  if (mark == "n/a" || mark == "na" || mark.starts_with("err:")) return true;
  return cell.size() > 3 && cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')) &&
         std::none_of(cell.begin(), cell.end(), [](char c) { return c >= 'a' && c <= 'z'; });
}

// What a spreadsheet shows in a column that is too narrow.
bool is_overflow_mark(std::string_view cell) {
  return cell.size() >= 3 && cell.find_first_not_of('#') == std::string_view::npos;
}

// Whether this row, which could pass for a comment or a title, has lost its numbers.
bool is_error_row(std::string_view line) {
  const Words cells = words_of(line, ",;|\t\" ");
  if (cells.empty()) return false;
  if (cells[0].starts_with('#') && is_error_mark(cells[0])) return true;
  const auto is_lost = [](std::string_view cell) {
    return is_error_mark(cell) || is_overflow_mark(cell);
  };
  return cells.size() >= 2 && is_lost(cells[0]) && is_lost(cells[1]);
}

std::size_t leading_empty_cells(std::string_view line, char separator) {
  if (separator == by_blanks) return 0;
  const std::string_view start =
      line.substr(0, line.find_first_not_of(std::string(" \"'") + separator));
  return static_cast<std::size_t>(std::count(start.begin(), start.end(), separator));
}

// Names between runs of at least `gap` blanks. A unit in brackets stays with the name before it.
Words spaced_names(std::string_view title, std::size_t gap) {
  Words names;
  std::size_t start = 0;
  std::size_t end = 0;
  bool is_in_unit = false;
  for (const std::string_view word : cells_of(title, by_blanks)) {
    const auto place = static_cast<std::size_t>(word.data() - title.data());
    is_in_unit = is_in_unit || word.starts_with('(') || word.starts_with('[');
    if (names.empty() || (!is_in_unit && place - end >= gap)) {
      names.emplace_back();
      start = place;
    }
    end = place + word.size();
    names.back() = title.substr(start, end - start);
    if (word.find_first_of("([") != std::string_view::npos) is_in_unit = true;
    if (word.find_first_of(")]") != std::string_view::npos) is_in_unit = false;
  }
  return names;
}

// The uses of a point, or of a comma. 1,250 is over a thousand to some and one and a quarter to
// others, but one 0,5 in the same file settles that.
struct Mark {
  char symbol;
  std::size_t first_line = 0;
  std::string_view first_use{};
  bool is_decimal = false;

  void see(std::string_view cell, std::size_t line) {
    if (is_decimal || cell.find(symbol) == std::string_view::npos) return;
    if (first_line == 0) first_line = line, first_use = cell;
    if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
    const std::size_t place = cell.find(symbol);
    is_decimal = place < 1 || place > 3 || cell.size() != place + 4 || cell[0] == '0' ||
                 cell.find_first_of("eEdD") != std::string_view::npos;
  }

  void require_clear(const Lines& lines) const {
    if (first_line == 0 || is_decimal) return;
    lines.fail_at(first_line, fmt::format("the '{}' in {} could mark decimals or thousands; write "
                                          "decimal points, and no thousands separators",
                                          symbol, shown(first_use)));
  }
};

class TableReader {
 public:
  explicit TableReader(Lines& lines) : lines_(lines) {}

  Record read() {
    find_first_row();
    choose_columns();
    if (!titles_.empty() && is_spoilt_row(titles_.back())) {
      lines_.fail_at(title_lines_.back(), "expected a time and an acceleration, not " +
                                              shown(titles_.back()) +
                                              "; start a title with \"# \"");
    }
    do {
      refuse_error_row();
      if (!is_comment(lines_.line()) || is_spoilt_row(lines_.line())) read_row();
    } while (lines_.next());
    if (record_.times.size() < 2) lines_.fail("a record needs at least two samples");
    comma_.require_clear(lines_);
    if (comma_.first_line != 0) point_.require_clear(lines_);
    cut_.check_end(lines_);
    refuse_row_numbers();
    return std::move(record_);
  }

 private:
  void find_first_row() {
    for (std::size_t titles = 0; titles <= most_title_lines && lines_.next(); ++titles) {
      const std::string_view line = lines_.line();
      refuse_error_row();
      if (!is_comment(line)) {
        if (const auto separator = separator_of(line)) {
          separator_ = *separator;
          return;
        }
        if (is_broken_row(line)) {
          lines_.fail("expected a time and an acceleration, not " + shown(line));
        }
      }
      titles_.push_back(line);
      title_lines_.push_back(lines_.number());
    }
    lines_.fail("no line so far holds a time and an acceleration");
  }

  void refuse_error_row() const {
    if (!is_error_row(lines_.line())) return;
    lines_.fail(shown(lines_.line()) + " marks missing values; fill the row in or remove it");
  }

  // The names that a title gives to `count` columns. Empty if it does not have that many.
  Words names_in(std::string_view title, std::size_t count) const {
    const bool is_commented = is_comment(title);
    title.remove_prefix(std::min(title.find_first_not_of("#% \t"), title.size()));
    std::vector<Words> readings;
    if (separator_ != by_blanks) {
      Words names = cells_of(title, separator_);
      const std::size_t in_title = leading_empty_cells(title, separator_);
      const std::size_t in_row = leading_empty_cells(lines_.line(), separator_);
      readings.push_back(names);
      if (in_title > in_row) names.insert(names.begin(), in_title - in_row, std::string_view());
      readings.push_back(names);
    }
    if (separator_ == by_blanks || is_commented) {
      readings.push_back(cells_of(title, '\t'));
      if (is_commented) readings.push_back(cells_of(title, ','));
      readings.push_back(spaced_names(title, 1));
      readings.push_back(spaced_names(title, 2));
    }
    for (const Words& names : readings) {
      if (names.size() == count) return names;
    }
    return {};
  }

  bool take_header(const Words& names) {
    const auto time = only_match(names, names_time);
    const auto acceleration = only_match(names, names_acceleration);
    if (!time || (names.size() > 2 && !acceleration)) return false;
    const std::size_t unnamed = width_ - names.size();
    time_ = unnamed + *time;
    value_ = unnamed + (acceleration ? *acceleration : 1 - *time);
    time_name_ = names[*time];
    return true;
  }

  void choose_columns() {
    first_row_line_ = lines_.number();
    const Words row = cells_of(lines_.line(), separator_);
    width_ = row.size();
    // A row of units can stand between the names and the numbers.
    for (std::size_t i = titles_.size(); i-- > 0;) {
      if (take_header(names_in(titles_[i], width_))) {
        refuse_other_motion(i, width_);
        return;
      }
    }
    if (width_ == 2) {
      if (titles_.empty()) return;
      const Words names = names_in(titles_.back(), width_);
      if (!names.empty()) time_name_ = names[0];
      refuse_other_motion(titles_.size() - std::min<std::size_t>(titles_.size(), 2), width_);
      return;
    }
    // R's write.table gives its row numbers no cell in the header.
    const bool may_count = !titles_.empty() && (row[0] == "0" || row[0] == "1");
    if (!may_count || !take_header(names_in(titles_.back(), width_ - 1))) refuse_columns();
    next_row_number_ = parse_number(row[0]);
    refuse_other_motion(titles_.size() - 1, width_ - 1);
  }

  [[noreturn]] void refuse_columns() const {
    lines_.fail_at(
        first_row_line_,
        fmt::format("{0} columns, and no header of {0} names with just one \"time\" and just one "
                    "\"acceleration\"; name them so, or keep only those two",
                    width_));
  }

  // Looks at the titles from `header` on, which name the last `named` columns.
  void refuse_other_motion(std::size_t header, std::size_t named) const {
    for (std::size_t i = header; i < titles_.size(); ++i) {
      const Words names = names_in(titles_[i], named);
      if (names.empty()) continue;
      const std::string_view name = names[value_ - (width_ - named)];
      if (names_acceleration(name)) return;
      if (names_other_motion(name)) {
        lines_.fail_at(title_lines_[i], "an acceleration is needed, but " + shown(name) +
                                            " is a displacement or a velocity");
      }
    }
  }

  void refuse_row_numbers() const {
    if (time_name_ && names_time(*time_name_)) return;
    const std::vector<double>& times = record_.times;
    if (!std::all_of(times.begin(), times.end(), [](double t) { return t == std::floor(t); }))
      return;
    const bool counts_up = times.size() >= shortest_row_count &&
                           times.back() - times.front() == static_cast<double>(times.size() - 1);
    if (counts_up || (time_name_ && names_row_number(*time_name_))) {
      lines_.fail_at(first_row_line_,
                     "the first column seems to number the rows; put the times there, or if these "
                     "are the times, name the column \"time\"");
    }
  }

  // Such as "n/a,0.1" or a spreadsheet's "#REF!,0.1", which must not pass for a title or a comment.
  bool is_spoilt_row(std::string_view line) const {
    if (is_comment(line) && line.find_first_of(" \t-.0123456789") == 1) return false;
    const Words cells = cells_of(line, separator_);
    if (cells.size() != width_ || is_numeric(cells[time_]) == is_numeric(cells[value_]))
      return false;
    const std::string label = lower_case(cells[time_]);
    return !names_time(label) && !label.starts_with("dt") && !label.starts_with("npts") &&
           !label.ends_with(':') && !label.ends_with('=');
  }

  void read_row() {
    const Words cells = cells_of(lines_.line(), separator_);
    if (cells.empty()) return;
    if (cells.size() <= std::max(time_, value_)) {
      lines_.fail("expected a time and an acceleration, not " + shown(lines_.line()));
    }
    if (cells.size() > width_) {
      lines_.fail(fmt::format("{} cells, where the first row has {}{}", cells.size(), width_,
                              separator_ == ',' ? "; decimal commas need another separator" : ""));
    }
    if (next_row_number_) {
      if (parse_number(cells[0]) != next_row_number_) refuse_columns();
      *next_row_number_ += 1;
    }
    const double t = number_in(cells[time_]);
    if (!record_.times.empty() && t <= record_.times.back()) {
      lines_.fail(fmt::format("the times must rise, but {} follows {}", t, record_.times.back()));
    }
    if (!record_.times.empty() && !std::isfinite(t - record_.times.front()))
      lines_.fail("the time since the first row is too large for a double");
    if (record_.times.size() == most_samples) {
      lines_.fail(fmt::format("more samples than the limit of {}", most_samples));
    }
    record_.times.push_back(t);
    record_.values.push_back(number_in(cells[value_]));
    cut_.see(cells[value_]);
  }

  double number_in(std::string_view cell) {
    const bool has_both =
        cell.find('.') != std::string_view::npos && cell.find(',') != std::string_view::npos;
    if (has_both)
      lines_.fail(shown(cell) + " has a point and a comma; write no thousands separators");
    point_.see(cell, lines_.number());
    comma_.see(cell, lines_.number());
    return is_numeric(cell) ? finite_number(lines_, with_point(cell)) : finite_number(lines_, cell);
  }

  Lines& lines_;
  Words titles_;
  std::vector<std::size_t> title_lines_;
  std::size_t first_row_line_ = 0;
  std::optional<std::string_view> time_name_;
  std::optional<double> next_row_number_;  // where the header is taken to skip a column of them
  char separator_ = ',';
  std::size_t width_ = 0;
  std::size_t time_ = 0;
  std::size_t value_ = 1;
  Record record_;
  CutDetector cut_;
  Mark point_{'.'};
  Mark comma_{','};
};

}  // namespace

Record read_table_record(Lines& lines) { return TableReader(lines).read(); }

}  // namespace formats
