#include "cli/data_table.hpp"

#include <algorithm>
#include <cmath>
#include <odestep/files/quoted_lines.hpp>
#include <odestep/files/table_record.hpp>
#include <optional>

#include "cli/errors.hpp"
#include "cli/input_file.hpp"
#include "scenario/typed.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

constexpr std::size_t most_data_rows = 1'000'000;

// "x (m)" and "x [m]" are x, but "q[0]" is itself.
std::string_view without_unit(std::string_view name) {
  const std::size_t open = name.find_last_of("([");
  const bool is_index = name.ends_with(']') && open != std::string_view::npos &&
                        files::is_numeric(name.substr(open + 1, name.size() - open - 2));
  if (is_index || !(name.ends_with(')') || name.ends_with(']'))) return name;
  const std::string_view bare = name.substr(0, open);
  return bare.substr(0, bare.find_last_not_of(" \t\n") + 1);
}

// Such as time_s, t/min or "Time in days". T_s is as often a temperature.
bool is_time_with_unit(std::string_view name) {
  const std::string lower = files::lower_case(name);
  files::Words words = files::words_of(lower, " _/.,-\n");
  if (words.size() == 3 && words[1] == "in") words.erase(words.begin() + 1);
  return words.size() == 2 && (words[0] == "time" || (words[0] == "t" && name[0] == 't')) &&
         files::is_listed(words[1],
                          "s sec secs second* ms msec millisec* us µs μs ns min mins minute* h hr "
                          "hrs hour* d day days week* month* yr year*");
}

// What heads a row of figures about the rows above it.
bool names_summary(std::string_view cell) {
  return !files::starts_with_digit(cell) &&
         files::mentions(cell,
                         "mean average avg median sum total count n min minimum max maximum sd se "
                         "sem std stdev stddev deviation variance mittelwert summe moyenne");
}

bool is_no_observation(std::string_view cell) {
  return cell.empty() || files::is_listed(files::lower_case(cell), "- na n/a nan #n/a #nv null");
}

class DataReader {
 public:
  DataReader(files::Lines& lines, const scenario::Problem& problem,
             const std::vector<std::string_view>& ignored)
      : lines_(lines), problem_(problem), ignored_(ignored), names_(problem.column_names()) {}

  DataTable read() {
    find_header();
    if (has_row_names()) header_.insert(header_.begin(), std::string_view());
    choose_columns();
    survey_labels();
    do {
      if (!is_commented() || has_marked_label()) {
        read_row();
      } else if (has_label_and_time(lines_.line())) {
        doubtful_comments_.push_back(lines_.number());
      }
    } while (next_line());
    numbers_.require_clear_marks(separator_);
    warn_of_doubtful_comments();
    if (table_.columns.empty())
      lines_.fail_at(header_line_, "no column is named as an unknown or a quantity");
    // So that their order changes no digit of the fit.
    std::sort(table_.columns.begin(), table_.columns.end(),
              [](const auto& a, const auto& b) { return a.place < b.place; });
    return std::move(table_);
  }

 private:
  // The model's column of this name. Letter case counts only where it tells two apart.
  std::vector<std::size_t> matches(std::string_view cell) const {
    std::vector<std::size_t> found;
    const std::string name(without_unit(cell));
    const std::string first = problem_.coordinates() == 1 ? name + "[0]" : name;
    const std::string_view spelt = problem_.typed ? problem_.typed->as_written(name) : first;
    for (std::size_t k = 0; k < names_.size(); ++k) {
      if (names_[k] == name || names_[k] == spelt) return {k};
      const std::string lower = files::lower_case(names_[k]);
      if (lower == files::lower_case(name) || lower == files::lower_case(spelt)) found.push_back(k);
    }
    if (found.empty() && files::lower_case(name) == "time") return {0};
    return found;
  }

  bool is_time(std::string_view cell) const { return matches(cell) == std::vector<std::size_t>{0}; }

  bool may_be_time(std::string_view cell) const {
    return is_time(cell) || (matches(cell).empty() && is_time_with_unit(cell));
  }

  bool next_line() {
    if (!lines_.next()) return false;
    if (!is_commented() || has_label_and_time(lines_.line())) files::join_quoted_lines(lines_);
    return true;
  }

  bool is_commented() const {
    return files::is_comment(lines_.line()) && !files::is_error_row(lines_.line());
  }

  // A line's first tabs are empty cells.
  files::Words cells(char separator) const {
    return files::cells_of(lines_.indented_line(), separator);
  }

  // Whether this has the shape of a row, in a table whose first column is not read.
  bool has_label_and_time(std::string_view line) const {
    if (!has_labels_) return false;
    const files::Words row = files::cells_of(line, separator_);
    return row.size() > time_ && row.size() <= header_.size() && files::is_numeric(row[time_]);
  }

  // Notes how the rows that are plainly no comments are labelled.
  void survey_labels() {
    if (!has_labels_) return;
    for (const std::string_view line : files::words_of(lines_.rest(), "\n")) {
      if (files::is_comment(files::without_blanks(line)) || !has_label_and_time(line)) continue;
      has_plain_rows_ = true;
      if (files::starts_with_digit(files::cells_of(line, separator_)[0])) has_numbered_rows_ = true;
    }
  }

  // #5 is a label, unless it could be one of the rows 4, 5, 6 that was commented out.
  bool has_marked_label() const {
    if (!has_label_and_time(lines_.line())) return false;
    const std::string_view label = cells(separator_)[0];
    const bool is_number = label.starts_with('#') && files::is_numeric(label.substr(1));
    return !has_plain_rows_ || (is_number && !has_numbered_rows_);
  }

  void warn_of_doubtful_comments() {
    if (doubtful_comments_.empty()) return;
    table_.warnings.push_back(files::concatenate(
        doubtful_comments_.size(), " row(s), from line ", doubtful_comments_.front(),
        " on, are left out as comments; put a label that starts with # or % in quotes"));
  }

  // R's write.table starts each row with a quoted name, for which the header has no cell.
  bool has_row_names() const {
    const files::Words row = cells(separator_);
    if (row.size() != header_.size() + 1 || !lines_.line().starts_with('"')) return false;
    // R quotes no number, and a program that quotes all cells may have left a last one unnamed.
    const std::string_view time = row[time_ + 1];
    const bool is_bare_time = files::is_numeric(time) && *(time.data() - 1) != '"';
    return is_bare_time && (time_ == 0 || files::is_numeric(row[0]));
  }

  // The header is the last line above the numbers that names the time. This stops on the first row.
  void find_header() {
    const auto names_time = [&](std::string_view cell) { return may_be_time(cell); };
    for (std::size_t count = 0; count < files::most_title_lines && next_line(); ++count) {
      const bool is_row = is_commented()
                              ? has_label_and_time(lines_.line())
                              : !header_.empty() && files::count_numbers(cells(separator_)) > 0;
      bool is_header = false;
      for (const char separator : {';', '\t', '|', ',', files::by_blanks}) {
        const files::Words names =
            is_commented() ? files::cells_of(lines_.line().substr(1), separator) : cells(separator);
        is_header = names.size() > 1 && std::any_of(names.begin(), names.end(), names_time) &&
                    files::count_numbers(names) == 0;
        // Between blanks, a title or a comment may have such a word.
        const auto is_known = [&](std::string_view cell) {
          return !matches(cell).empty() || is_time_with_unit(cell);
        };
        if (separator == files::by_blanks)
          is_header = is_header && std::count_if(names.begin(), names.end(), is_known) > 1;
        is_header = is_header && (header_.empty() || !files::is_comment(lines_.line()) ||
                                  std::all_of(names.begin(), names.end(), is_known));
        if (!is_header) continue;
        header_ = names;
        header_line_ = lines_.number();
        separator_ = separator;
        time_ = std::find_if(names.begin(), names.end(), names_time) - names.begin();
        has_labels_ = !is_known(names[0]);
        break;
      }
      if (is_row && !is_header) return;
    }
    if (!header_.empty()) lines_.fail_at(header_line_, "no row of numbers follows this header");
    lines_.fail_at(1,
                   "there is no header with a column t and columns named as unknowns or "
                   "quantities, such as t," +
                       names_[1]);
  }

  void choose_columns() {
    const bool has_own_energy = problem_.typed && problem_.typed->names_energy;
    const bool has_plain_time = std::any_of(header_.begin(), header_.end(),
                                            [&](std::string_view cell) { return is_time(cell); });
    std::vector<bool> is_taken(names_.size());
    for (std::size_t i = 0; i < header_.size(); ++i) {
      const auto is_this = [&](std::string_view name) {
        const std::string lower = files::lower_case(name);
        return lower == files::lower_case(header_[i]) ||
               lower == files::lower_case(without_unit(header_[i]));
      };
      if (header_[i].empty()) continue;
      if (!is_time(header_[i]) && std::any_of(ignored_.begin(), ignored_.end(), is_this)) continue;
      std::vector<std::size_t> found = matches(header_[i]);
      if (!has_plain_time && may_be_time(header_[i])) found = {0};
      if (found.empty()) {
        unknown_.push_back(i);
        continue;
      }
      const std::string& name = names_[found[0]];
      if (found.size() > 1) {
        lines_.fail_at(header_line_, files::shown(header_[i]) + " could be " + name + " or " +
                                         names_[found[1]] + "; spell it as the model does");
      }
      if (is_taken[found[0]]) lines_.fail_at(header_line_, "two columns are named " + name);
      is_taken[found[0]] = true;
      if (found[0] == 0) {
        time_ = i;
      } else if (name == "energy" && !has_own_energy) {
        table_.warnings.emplace_back("the column energy is not fitted");
      } else {
        table_.columns.push_back({name, found[0]});
        sources_.push_back(i);
      }
    }
    if (!is_taken[0]) lines_.fail_at(header_line_, "--ignore leaves no column for the time");
    const char* unit = problem_.typed ? nullptr : files::other_than_seconds(header_[time_]);
    if (unit != nullptr) lines_.fail_at(header_line_, files::shown(header_[time_]) + " is " + unit);
  }

  // Whether this is a row such as "Mean,1234".
  bool is_summary(const files::Words& row) {
    const std::string_view label =
        *std::find_if(row.begin(), row.end(), [](auto cell) { return !cell.empty(); });
    if (table_.times.empty() || files::is_numeric(label)) return false;
    if (row.size() <= time_ || !files::is_numeric(row[time_])) return names_summary(label);
    // The times may have been summed too. But Max and SD are also names of people and places.
    if (names_summary(first_label_) || !names_summary(label)) return false;
    const std::string doubt = files::shown(label) + " could head a summary or an observation";
    if (files::mentions(label, "mean average avg median sum total mittelwert summe moyenne"))
      lines_.fail(doubt + "; remove the row, or change its label");
    if (!has_warned_of_summary_) table_.warnings.push_back(doubt + ", and its row is fitted");
    has_warned_of_summary_ = true;
    return false;
  }

  void read_row() {
    files::Words row = cells(separator_);
    if (row.empty() || row == header_) return;
    // Text may follow the last row, as in "End of data".
    const bool is_text = files::count_numbers(row) == 0 && !files::separator_of(lines_.line(), 2);
    if (is_text || is_summary(row)) {
      footer_ = footer_.value_or(lines_.number());
      return;
    }
    if (footer_) lines_.fail_at(*footer_, "there is text between the rows of numbers");
    if (table_.times.empty()) first_label_ = row[0];
    const bool hides_cells = row.size() < header_.size() &&
                             files::find_open_quote(lines_.line()) != std::string_view::npos;
    if (hides_cells)
      lines_.fail("a quotation mark is not closed in " + files::shown(lines_.line()));
    // Between blanks, a missing cell would shift the others.
    if (row.size() > header_.size() ||
        (separator_ == files::by_blanks && row.size() < header_.size())) {
      const bool may_be_split = separator_ == ',' && row.size() > header_.size();
      lines_.fail(
          files::concatenate(row.size(), " cells, where the header has ", header_.size(),
                             may_be_split ? "; decimal commas need another separator" : ""));
    }
    row.resize(header_.size());
    // A column of remarks does no harm, but one of numbers may be a misspelt name.
    for (const std::size_t i : unknown_) {
      if (!files::is_numeric(row[i]) || is_no_observation(row[i])) continue;
      const scenario::Names known(names_.begin() + 1, names_.end());
      lines_.fail_at(header_line_, scenario::unknown("column", header_[i], known).message +
                                       " (--ignore leaves a column out)");
    }

    if (row[time_].empty()) lines_.fail("there is no time in " + files::shown(lines_.line()));
    const double t = numbers_.number_in(row[time_], time_);
    if (t < 0) lines_.fail("the time is negative, but the model starts at t = 0");
    if (table_.times.size() == most_data_rows) lines_.fail("a table takes at most a million rows");
    table_.times.push_back(t);
    for (std::size_t k = 0; k < sources_.size(); ++k) {
      const std::string_view cell = row[sources_[k]];
      table_.columns[k].values.push_back(
          is_no_observation(cell) ? std::nan("") : numbers_.number_in(cell, sources_[k]));
    }
  }

  files::Lines& lines_;
  const scenario::Problem& problem_;
  const std::vector<std::string_view>& ignored_;
  std::vector<std::string> names_;
  files::CellReader numbers_{lines_};
  files::Words header_;
  std::size_t header_line_ = 0;
  char separator_ = ',';
  // Places in a row: of the time, of each of the table's columns, and of those with no known name.
  std::size_t time_ = 0;
  std::vector<std::size_t> sources_;
  std::vector<std::size_t> unknown_;
  bool has_labels_ = false;  // whether the first column is not read
  bool has_plain_rows_ = false;
  bool has_numbered_rows_ = false;
  std::string_view first_label_;
  bool has_warned_of_summary_ = false;
  std::vector<std::size_t> doubtful_comments_;  // their lines
  std::optional<std::size_t> footer_;
  DataTable table_;
};

}  // namespace

DataTable read_data_table(const std::string& path, const scenario::Problem& problem,
                          const std::vector<std::string_view>& ignored) {
  try {
    files::Lines lines({input_name(path), read_input(path, files::most_file_bytes)});
    return DataReader(lines, problem, ignored).read();
  } catch (const files::BadFile& error) {
    throw BadInput(error.what());
  }
}

}  // namespace cli
