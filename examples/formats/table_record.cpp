// A table of times and accelerations. Its first row of numbers settles the separator, and the line
// above that, if it has as many cells, names the columns.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "formats/numbers.hpp"
#include "formats/record.hpp"

namespace formats {
namespace {

constexpr std::size_t most_title_lines = 1000;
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

bool names_time(std::string_view cell) {
  const std::string name = lower_case(cell);
  const Words words = words_of(name, " _([/#%");
  return !words.empty() &&
         (words[0] == "t" || words[0].starts_with("time") || words[0] == "seconds");
}

bool names_acceleration(std::string_view cell) {
  return !names_time(cell) && lower_case(cell).find("acc") != std::string::npos;
}

std::optional<std::size_t> only_match(const Words& names, bool (*matches)(std::string_view)) {
  if (std::count_if(names.begin(), names.end(), matches) != 1) return {};
  return std::find_if(names.begin(), names.end(), matches) - names.begin();
}

bool is_comment(std::string_view line) { return line.starts_with('#') || line.starts_with('%'); }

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
      lines_.fail_at(last_title_line_, "expected a time and an acceleration, not " +
                                           shown(titles_.back()) + "; start a title with \"# \"");
    }
    do {
      if (!is_comment(lines_.line()) || is_spoilt_row(lines_.line())) read_row();
    } while (lines_.next());
    if (record_.times.size() < 2) lines_.fail("a record needs at least two samples");
    comma_.require_clear(lines_);
    if (comma_.first_line != 0) point_.require_clear(lines_);
    cut_.check_end(lines_);
    return std::move(record_);
  }

 private:
  void find_first_row() {
    for (std::size_t titles = 0; titles <= most_title_lines && lines_.next(); ++titles) {
      const std::string_view line = lines_.line();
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
      last_title_line_ = lines_.number();
    }
    lines_.fail("no line so far holds a time and an acceleration");
  }

  void choose_columns() {
    width_ = cells_of(lines_.line(), separator_).size();
    // A row of units can stand between the names and the numbers.
    for (std::size_t above = 1; above <= titles_.size(); ++above) {
      const std::string_view title = titles_[titles_.size() - above];
      const bool has_tabs = separator_ == by_blanks && title.find('\t') != std::string_view::npos;
      const Words names = cells_of(title, has_tabs ? '\t' : separator_);
      const auto time = only_match(names, names_time);
      const auto acceleration = only_match(names, names_acceleration);
      if (names.size() != width_ || !time || (width_ > 2 && !acceleration)) continue;
      time_ = *time;
      value_ = width_ > 2 ? *acceleration : 1 - time_;
      return;
    }
    if (width_ == 2) return;
    lines_.fail(fmt::format(
        "{} columns, and no header that names one \"time\" and one \"acceleration\"; name them so, "
        "or keep only those two",
        width_));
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
    const double t = number_in(cells[time_]);
    if (!record_.times.empty() && t <= record_.times.back()) {
      lines_.fail(fmt::format("the times must rise, but {} follows {}", t, record_.times.back()));
    }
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
  std::size_t last_title_line_ = 0;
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
