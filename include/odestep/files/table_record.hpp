// A table of numbers below any titles. The options say which of them are the record, or else the
// header does, or else there must be just two columns. Anything less plain is refused.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cells.hpp"
#include "record_options.hpp"
#include "series_builder.hpp"
#include "titles.hpp"

namespace odestep::detail::files {

inline constexpr std::size_t most_title_lines = 1000;
inline constexpr std::size_t most_typed_rows = 9;  // a pulse typed by hand may look like anything
inline constexpr double latest_date =
    1e11;  // in seconds since 1970; in milliseconds it was in 1973

inline bool is_comment(std::string_view line) {
  return line.starts_with('#') || line.starts_with('%');
}

inline bool starts_with_digit(std::string_view cell) {
  return !cell.empty() && cell[0] >= '0' && cell[0] <= '9';
}

/// Such as "DT= 0.02", "Station:,117" or "npts,1560".
inline bool is_labelled(std::string_view line) {
  const std::string lower = lower_case(line);
  const Words words = words_of(lower, ",;|\t\" ");
  return !words.empty() && (line.find('=') != std::string_view::npos || words[0].ends_with(':') ||
                            words[0].starts_with("dt") || words[0].starts_with("npts"));
}

inline std::optional<std::size_t> only_match(const Words& names,
                                             bool (*matches)(std::string_view)) {
  if (std::count_if(names.begin(), names.end(), matches) != 1) return {};
  return std::find_if(names.begin(), names.end(), matches) - names.begin();
}

/// Whether rows of `width` numbers are rather a table's columns than one record in wrapped lines.
inline bool looks_like_columns(const std::vector<double>& values, std::size_t width) {
  const std::size_t rows = values.size() / width;
  if (width == 1 || rows < 3) return false;
  if (width <= 3 && values.size() % width == 0) return true;
  double down = 0;
  double across = 0;
  for (std::size_t column = 0; column < width; ++column) {
    const double first_step = values[column + width] - values[column];
    bool rises = true;
    bool is_even = true;
    for (std::size_t i = column + width; i < values.size(); i += width) {
      const double step = values[i] - values[i - width];
      rises = rises && step > 0;
      is_even = is_even && std::abs(step - first_step) < 0.01 * first_step;
      down += std::abs(step);
      across += std::abs(values[i] - values[i - 1]);
    }
    if (is_even || (rises && rows > most_typed_rows)) return true;
  }
  // A sample is nearer to the one before it than to one a whole row back. In noise they tie.
  return down < 0.75 * across;
}

class TableReader {
 public:
  TableReader(Lines& lines, const RecordOptions& options, const OptionNames& names)
      : lines_(lines), options_(options), option_names_(names), cells_(lines), samples_(lines) {}

  TimeSeries read() {
    find_first_row();
    choose_columns();
    check_titles();
    for (const Title& title : titles_) refuse_labelled_row(title.text, title.line);
    do {
      refuse_error_row();
      refuse_labelled_row(lines_.line(), lines_.number());
      if (options_.dt) look_for_gap();
      if (!is_comment(lines_.line())) read_row();
    } while (lines_.next());
    cells_.require_clear_marks(separator_);
    TimeSeries record = samples_.finish(options_.dt);
    if (options_.dt) {
      check_samples(record.values);
    } else {
      check_times(record);
    }
    return record;
  }

 private:
  struct Title {
    std::string_view text;
    std::size_t line;
    Words names{};  // of the columns, in the header and below it
  };

  bool takes_every_number() const { return options_.dt && !options_.column; }

  [[noreturn]] void refuse(std::size_t line, const std::string& doubt) const {
    lines_.fail_at(line, concatenate(doubt, "; say what the file holds with ", option_names_.skip,
                                     ", ", option_names_.column, " and ", option_names_.dt));
  }

  [[noreturn]] void ask_for_column(std::size_t line, const std::string& doubt) const {
    lines_.fail_at(
        line, concatenate(doubt, "; give the acceleration's column with ", option_names_.column));
  }

  [[noreturn]] void ask_for_step(const std::string& doubt) const {
    lines_.fail_at(first_row_,
                   concatenate(doubt, "; give the step in seconds with ", option_names_.dt,
                               ", and ", option_names_.column_is, value_ + 1));
  }

  void refuse_error_row() const {
    if (!is_error_row(lines_.line())) return;
    lines_.fail(shown(lines_.line()) + " marks missing values; fill the row in or remove it");
  }

  // In a first column that is not read, #5 may be a label. It is a row that was commented out if
  // what follows the mark starts as the first row does, with a digit or without.
  void refuse_labelled_row(std::string_view text, std::size_t line) const {
    if (!is_comment(text) || value_ == 0 || (!options_.dt && time_ == 0)) return;
    const Words cells = cells_of(text, separator_);
    if (cells.size() <= value_ || !is_numeric(cells[value_])) return;
    if (!options_.dt && (cells.size() <= time_ || !is_numeric(cells[time_]))) return;
    const std::string_view label = cells[0].substr(1);
    if (label.empty() || label.starts_with(' ') || is_comment(label)) return;
    if ((starts_with_digit(label) || is_numeric(label)) == is_first_row_numbered_) return;
    lines_.fail_at(line, shown(cells[0]) +
                             " could start a comment or label a row; put a label in quotes, or a "
                             "blank after a comment's mark");
  }

  void find_first_row() {
    while (titles_.size() <= most_title_lines && lines_.next()) {
      const std::string_view line = lines_.line();
      refuse_error_row();
      const auto separator = separator_of(line, options_.dt && options_.column ? 1 : 2);
      if (separator && !is_comment(line) && !is_labelled(line)) {
        const bool may_be_one_column = options_.dt && options_.column.value_or(1) == 1;
        separator_ = may_be_one_column && has_decimal_comma(line) ? by_blanks : *separator;
        first_row_ = lines_.number();
        const Words cells = cells_of(line, separator_);
        width_ = cells.size();
        is_first_row_numbered_ =
            width_ > 0 && (starts_with_digit(cells[0]) || is_numeric(cells[0]));
        return;
      }
      titles_.push_back({line, lines_.number()});
    }
    refuse(lines_.number(), "no line so far is a row of numbers");
  }

  // Whether a line such as 0,15 is one number, and not two.
  bool has_decimal_comma(std::string_view line) const {
    const auto follows = [&](const char* part) {
      return lines_.rest().find(part) != std::string_view::npos;
    };
    if (!is_numeric(line) || line.find(',') == std::string_view::npos || follows(",-"))
      return false;
    if (follows("-0,") || follows(",00")) return true;
    if (follows(".")) return false;
    if (follows("E-") || follows("e-")) return true;
    lines_.fail("the comma in " + shown(line) + " could part two numbers; write decimal points");
  }

  Words names_in(std::string_view title) const {
    const std::string_view text = title.substr(is_comment(title) ? 1 : 0);
    // R gives its quoted row numbers no name, and pandas an empty one, which may be a lone tab.
    const std::size_t unnamed = lines_.line().starts_with("\"1\"") ? 1 : 0;
    for (const char separator : {separator_ == by_blanks ? '\t' : separator_, ',', by_blanks}) {
      Words names = cells_of(text, separator);
      const bool has_lost_tab = separator == '\t' && names.size() > 1 && names_time(names[0]);
      if (names.size() + 1 == width_ && (unnamed == 1 || has_lost_tab)) {
        names.insert(names.begin(), std::string_view());
      }
      if (names.size() == width_) return names;
    }
    return {};
  }

  void choose_columns() {
    // The header is the last title that names a time. A row of units may follow it. Without one,
    // the last two titles may be names and units.
    auto header = titles_.end() - std::min<std::ptrdiff_t>(2, std::ssize(titles_));
    for (auto title = titles_.begin(); title != titles_.end(); ++title) {
      if (only_match(names_in(title->text), names_time)) header = title;
    }
    for (auto title = header; title != titles_.end(); ++title) title->names = names_in(title->text);
    const Words names = header != titles_.end() ? header->names : Words{};
    const auto time = only_match(names, names_time);
    // A capital T is as often a period.
    if (time && names[*time] != "T" && !names[*time].starts_with("T ")) time_name_ = names[*time];

    if (takes_every_number()) {
      if (time && width_ > 1) ask_for_column(header->line, "the times would be taken for samples");
      if (width_ > 1 && !titles_.empty() && !titles_.back().names.empty() &&
          !is_labelled(titles_.back().text)) {
        refuse(titles_.back().line, shown(titles_.back().text) + " could name columns");
      }
    } else if (options_.column) {
      value_ = static_cast<std::size_t>(*options_.column) - 1;
      if (value_ >= width_) refuse(first_row_, concatenate("there is no column ", value_ + 1));
      if (time == value_) refuse(header->line, "that column is the time");
      if (!options_.dt && time > 0U) refuse(header->line, "the time is not in column 1");
    } else {
      const Words row = cells_of(lines_.line(), separator_);
      const auto margin = static_cast<std::size_t>(
          std::find_if(row.begin(), row.end(), [](auto cell) { return !cell.empty(); }) -
          row.begin());
      const auto acceleration = only_match(names, names_acceleration);
      const bool has_empty_cell =
          lines_.line().starts_with(',') || lines_.line().ends_with(separator_);
      if (width_ == margin + 1 && has_empty_cell) {
        refuse(first_row_, "a cell is missing in " + shown(lines_.line()));
      }
      if (width_ != margin + 2 && !(time && acceleration)) {
        refuse(first_row_,
               concatenate(
                   width_ - margin,
                   R"( column(s), and no header that names one "time" and one "acceleration")"));
      }
      const auto is_rival = [](auto name) {
        return names_component(name) && !names_acceleration(name);
      };
      if (width_ != margin + 2 && std::any_of(names.begin(), names.end(), is_rival)) {
        ask_for_column(header->line, "several columns could be the acceleration");
      }
      time_ = time.value_or(margin);
      value_ = acceleration.value_or(time_ == margin ? margin + 1 : margin);
    }
  }

  void check_titles() const {
    bool is_named = false;
    for (const Title& title : titles_) {
      if (title.names.empty() || (takes_every_number() && width_ > 1)) continue;
      const auto check = [&](std::size_t column, const char* (*other_than)(std::string_view)) {
        const char* other = other_than(title.names[column]);
        if (other != nullptr) refuse(title.line, shown(title.names[column]) + " is " + other);
      };
      if (!options_.dt) check(time_, other_than_seconds);
      if (!is_named) check(value_, other_than_acceleration);
      is_named = is_named || names_acceleration(title.names[value_]);
    }
    for (const Title& title : titles_) {
      const char* other = other_subject(title.text);
      const bool lists_columns = width_ > 2 && (is_named || !title.names.empty());
      if (other != nullptr && !lists_columns && !(options_.dt && names_time(title.text))) {
        refuse(title.line, shown(title.text) + " speaks of " + other);
      }
    }
    // As a title, a first row with a mistyped number would be lost without a word.
    const auto last = std::find_if(titles_.rbegin(), titles_.rend(),
                                   [](const Title& title) { return !is_comment(title.text); });
    if (last == titles_.rend() || is_labelled(last->text) || names_time(last->text)) return;
    const Words cells = cells_of(last->text, separator_);
    if (count_numbers(cells) > 0 &&
        2 * count_numbers(cells) >= std::min(cells.size(), width_ + 1)) {
      refuse(last->line, shown(last->text) + " could be a title or a broken row");
    }
  }

  // Without times, an empty row may be a lost sample. pandas writes one as "", and a spreadsheet
  // as a blank line. A blank line after every row is only double spacing.
  void look_for_gap() {
    const std::size_t line = lines_.number();
    if (line == first_row_) {
      if (!titles_.empty() && titles_.back().text == "\"\"") gap_ = titles_.back().line;
    } else if (!gap_) {
      if (last_line_ == first_row_) spacing_ = std::min<std::size_t>(line - last_line_, 2);
      if (cells_of(lines_.line(), separator_).empty()) gap_ = line;
      if (line - last_line_ > spacing_) gap_ = last_line_ + 1;
      if (line - last_line_ < spacing_) gap_ = first_row_ + 1;
    }
    last_line_ = line;
  }

  void read_row() {
    const Words cells = cells_of(lines_.line(), separator_);
    if (cells.empty()) return;
    // Text may follow the last row, as in "End of data".
    if (std::none_of(cells.begin(), cells.end(), is_numeric) && !separator_of(lines_.line(), 1)) {
      footer_ = footer_.value_or(lines_.number());
      return;
    }
    if (footer_) lines_.fail_at(*footer_, "there is text between the rows of numbers");
    if (gap_) lines_.fail_at(*gap_, "an empty row may be a missing value; fill it in or remove it");
    if (takes_every_number()) {
      // Only the last row of a record may be short.
      if (cells.size() > width_ || samples_.size() % width_ != 0) {
        refuse(first_row_,
               concatenate("this row has ", width_, " number(s), but not all down to line ",
                           lines_.number(), " do, so it may be a header"));
      }
      for (const std::string_view cell : cells) samples_.add(cell, cells_.number_in(cell, 0));
      return;
    }
    // Between blanks, a missing cell would shift the others.
    if (cells.size() < (separator_ == by_blanks ? width_ : std::max(time_, value_) + 1)) {
      lines_.fail("a cell is missing in " + shown(lines_.line()));
    }
    if (cells.size() > width_) {
      lines_.fail(concatenate(cells.size(), " cells, where the first row has ", width_,
                              separator_ == ',' ? "; decimal commas need another separator" : ""));
    }
    if (!options_.dt) samples_.add_time(cells_.number_in(cells[time_], time_), option_names_.dt);
    samples_.add(cells[value_], cells_.number_in(cells[value_], value_));
  }

  void check_samples(const std::vector<double>& values) const {
    if (takes_every_number() && looks_like_columns(values, width_)) {
      lines_.fail_at(first_row_, concatenate("the rows seem to hold times or several records; give "
                                             "the acceleration's column with ",
                                             option_names_.column, ", or write one sample a row"));
    }
    // A header of bare numbers, on one line or two, gives the count of the samples or their step.
    const std::size_t head = takes_every_number() ? std::max<std::size_t>(width_, 2) : 2;
    if (values.size() <= head + most_typed_rows) return;
    for (std::size_t i = 0; i < head; ++i) {
      if (values[i] == static_cast<double>(values.size() - head) ||
          values[i] == static_cast<double>(values.size() - i - 1)) {
        refuse(first_row_, concatenate(values[i], " may be the count of the samples"));
      }
    }
    if (takes_every_number() && width_ == 1 && values[0] == options_.dt) {
      lines_.fail_at(first_row_, concatenate("this may be the step; ", option_names_.skip,
                                             " it, or keep it with ", option_names_.column_is, 1));
    }
  }

  // Nothing but their look tells unnamed times from row numbers or from a spectrum's periods.
  void check_times(const TimeSeries& record) const {
    const bool has_header = !titles_.empty() && !titles_.back().names.empty();
    const std::vector<double>& times = record.times;
    if (times.front() >= latest_date) ask_for_step("the times are too large to be seconds");
    const auto is_whole = [](double t) { return t == std::floor(t); };
    const bool are_whole = std::all_of(times.begin(), times.end(), is_whole);
    if (!time_name_.empty()) {
      const bool is_slow = times.back() - times.front() >= static_cast<double>(times.size() - 1);
      if (is_slow && !implies_seconds(time_name_)) {
        ask_for_step(shown(time_name_) + " may count rows or milliseconds");
      }
      return;
    }
    const bool is_long = times.size() > most_typed_rows;
    // pandas heads unnamed columns with their numbers.
    if (is_long && titles_.empty() && times[0] == 0 &&
        record.values[0] == static_cast<double>(value_) && record.values[1] != record.values[0]) {
      lines_.fail_at(first_row_, concatenate("this may number the columns; ", option_names_.skip,
                                             " it, or add a header"));
    }
    if (options_.column && !has_header) return;
    if ((is_long || has_header) && are_whole) {
      ask_for_step("whole numbers that are not headed \"time\" may number the rows");
    }
    const auto [least, most] = std::minmax_element(record.values.begin(), record.values.end());
    if (is_long && *least > 0 && *least < *most) {
      refuse(first_row_, "every value is positive, as in a spectrum, and no column is \"time\"");
    }
  }

  Lines& lines_;
  const RecordOptions& options_;
  const OptionNames& option_names_;
  CellReader cells_;
  SeriesBuilder samples_;
  std::vector<Title> titles_;
  std::size_t first_row_ = 0;  // its line
  bool is_first_row_numbered_ = false;
  std::optional<std::size_t> footer_;
  char separator_ = ',';
  std::size_t width_ = 0;
  std::size_t time_ = 0;
  std::size_t value_ = 0;
  std::string_view time_name_;
  std::optional<std::size_t> gap_;  // the first empty row's line
  std::size_t last_line_ = 0;
  std::size_t spacing_ = 1;
};

}  // namespace odestep::detail::files
