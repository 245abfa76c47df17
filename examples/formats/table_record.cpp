// A table of numbers below any titles. The layout says which of them are the record, or else the
// header does, or else there must be just two columns. Anything less plain is refused.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "formats/cells.hpp"
#include "formats/record.hpp"
#include "formats/samples.hpp"
#include "formats/titles.hpp"

namespace formats {
namespace {

constexpr std::size_t most_title_lines = 1000;
constexpr std::size_t most_typed_rows = 9;  // a pulse typed by hand may look like anything

bool is_comment(std::string_view line) { return line.starts_with('#') || line.starts_with('%'); }

// Such as "DT= 0.02", "Station:,117" or "npts,1560".
bool is_labelled(std::string_view line) {
  const std::string lower = lower_case(line);
  const Words words = words_of(lower, ",;|\t\" ");
  return !words.empty() && (line.find('=') != std::string_view::npos || words[0].ends_with(':') ||
                            words[0].starts_with("dt") || words[0].starts_with("npts"));
}

std::optional<std::size_t> only_match(const Words& names, bool (*matches)(std::string_view)) {
  if (std::count_if(names.begin(), names.end(), matches) != 1) return {};
  return std::find_if(names.begin(), names.end(), matches) - names.begin();
}

class TableReader {
 public:
  TableReader(Lines& lines, const Layout& layout)
      : lines_(lines), layout_(layout), cells_(lines), samples_(lines) {}

  Record read() {
    find_first_row();
    choose_columns();
    check_titles();
    do {
      refuse_error_row();
      if (!is_comment(lines_.line())) read_row();
    } while (lines_.next());
    cells_.require_clear_marks();
    Record record = samples_.finish(layout_.dt);
    if (!layout_.dt) check_times(record);
    return record;
  }

 private:
  struct Title {
    std::string_view text;
    std::size_t line;
    Words names{};  // of the columns, in the header and below it
  };

  bool takes_every_number() const { return layout_.dt && !layout_.column; }

  [[noreturn]] void refuse(std::size_t line, const std::string& doubt) const {
    lines_.fail_at(line, doubt + "; say what the file holds with --skip, --column and --dt");
  }

  void refuse_error_row() const {
    if (!is_error_row(lines_.line())) return;
    lines_.fail(shown(lines_.line()) + " marks missing values; fill the row in or remove it");
  }

  void find_first_row() {
    while (titles_.size() <= most_title_lines && lines_.next()) {
      const std::string_view line = lines_.line();
      refuse_error_row();
      const auto separator = separator_of(line, layout_.dt && layout_.column ? 1 : 2);
      if (separator && !is_comment(line) && !is_labelled(line)) {
        const bool may_be_one_column = layout_.dt && layout_.column.value_or(1) == 1;
        separator_ = may_be_one_column && has_decimal_comma(line) ? by_blanks : *separator;
        first_row_ = lines_.number();
        width_ = cells_of(line, separator_).size();
        return;
      }
      titles_.push_back({line, lines_.number()});
    }
    refuse(lines_.number(), "no line so far is a row of numbers");
  }

  // Whether a line such as 0,15 is one number, and not two.
  bool has_decimal_comma(std::string_view line) const {
    const auto follows = [&](const char* part) { return lines_.rest().find(part) != line.npos; };
    if (!is_numeric(line) || line.find(',') == line.npos || follows(",-")) return false;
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
    is_time_named_ = time && names[*time] != "T" && !names[*time].starts_with("T ");

    if (takes_every_number()) {
      if (time && width_ > 1) refuse(header->line, "the times would be taken for samples");
    } else if (layout_.column) {
      value_ = *layout_.column - 1;
      if (value_ >= width_) refuse(first_row_, fmt::format("there is no column {}", value_ + 1));
      if (time == value_) refuse(header->line, "that column is the time");
      if (!layout_.dt && time > 0U) refuse(header->line, "the time is not in column 1");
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
        refuse(first_row_, fmt::format("{} column(s), and no header that names one \"time\" and "
                                       "one \"acceleration\"",
                                       width_ - margin));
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
      if (!layout_.dt) check(time_, other_than_seconds);
      if (!is_named) check(value_, other_than_acceleration);
      is_named = is_named || names_acceleration(title.names[value_]);
    }
    for (const Title& title : titles_) {
      const char* other = other_subject(title.text);
      const bool lists_columns = width_ > 2 && (is_named || !title.names.empty());
      if (other != nullptr && !lists_columns && !(layout_.dt && names_time(title.text))) {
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

  void read_row() {
    const Words cells = cells_of(lines_.line(), separator_);
    if (cells.empty()) return;
    // Text may follow the last row, as in "End of data".
    if (std::none_of(cells.begin(), cells.end(), is_numeric) && !separator_of(lines_.line(), 1)) {
      footer_ = footer_.value_or(lines_.number());
      return;
    }
    if (footer_) lines_.fail_at(*footer_, "there is text between the rows of numbers");
    if (takes_every_number()) {
      for (const std::string_view cell : cells) samples_.add(cell, cells_.number_in(cell));
      return;
    }
    // Between blanks, a missing cell would shift the others.
    if (cells.size() < (separator_ == by_blanks ? width_ : std::max(time_, value_) + 1)) {
      lines_.fail("a cell is missing in " + shown(lines_.line()));
    }
    if (cells.size() > width_) {
      lines_.fail(fmt::format("{} cells, where the first row has {}{}", cells.size(), width_,
                              separator_ == ',' ? "; decimal commas need another separator" : ""));
    }
    if (!layout_.dt) samples_.add_time(cells_.number_in(cells[time_]));
    samples_.add(cells[value_], cells_.number_in(cells[value_]));
  }

  // Nothing but their look tells unnamed times from row numbers or from a spectrum's periods.
  void check_times(const Record& record) const {
    const bool has_header = !titles_.empty() && !titles_.back().names.empty();
    if (is_time_named_ || (layout_.column && !has_header)) return;
    const bool is_long = record.times.size() > most_typed_rows;
    const auto is_whole = [](double t) { return t == std::floor(t); };
    if ((is_long || has_header) &&
        std::all_of(record.times.begin(), record.times.end(), is_whole)) {
      refuse(first_row_, "whole numbers that are not headed \"time\" may number the rows");
    }
    const auto [least, most] = std::minmax_element(record.values.begin(), record.values.end());
    if (is_long && *least > 0 && *least < *most) {
      refuse(first_row_, "every value is positive, as in a spectrum, and no column is \"time\"");
    }
  }

  Lines& lines_;
  const Layout& layout_;
  CellReader cells_;
  Samples samples_;
  std::vector<Title> titles_;
  std::size_t first_row_ = 0;  // its line
  std::optional<std::size_t> footer_;
  char separator_ = ',';
  std::size_t width_ = 0;
  std::size_t time_ = 0;
  std::size_t value_ = 0;
  bool is_time_named_ = false;  // a capital T is as often a period
};

}  // namespace

Record read_table_record(Lines& lines, const Layout& layout) {
  return TableReader(lines, layout).read();
}

}  // namespace formats
