#include "cli/data_table.hpp"

#include <algorithm>
#include <cmath>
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
  return files::without_blanks(name.substr(0, open));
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
    choose_columns();
    do {
      if (!files::is_comment(lines_.line()) || files::is_error_row(lines_.line())) read_row();
    } while (lines_.next());
    numbers_.require_clear_marks();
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

  // A line's first tabs are empty cells.
  files::Words cells(char separator) const {
    if (files::is_comment(lines_.line()) && !files::is_error_row(lines_.line()))
      return files::cells_of(lines_.line().substr(1), separator);
    return files::cells_of(lines_.indented_line(), separator);
  }

  // The header is the last line above the numbers that names the time. This stops on the first row.
  void find_header() {
    const auto names_time = [&](std::string_view cell) { return is_time(cell); };
    for (std::size_t count = 0; count < files::most_title_lines && lines_.next(); ++count) {
      const bool is_row = !header_.empty() && !files::is_comment(lines_.line()) &&
                          files::count_numbers(cells(separator_)) > 0;
      bool is_header = false;
      for (const char separator : {';', '\t', '|', ',', files::by_blanks}) {
        const files::Words names = cells(separator);
        is_header = names.size() > 1 && std::any_of(names.begin(), names.end(), names_time) &&
                    files::count_numbers(names) == 0;
        // Between blanks, a title or a comment may have such a word.
        const auto is_known = [&](std::string_view cell) { return !matches(cell).empty(); };
        if (separator == files::by_blanks)
          is_header = is_header && std::count_if(names.begin(), names.end(), is_known) > 1;
        is_header = is_header && (header_.empty() || !files::is_comment(lines_.line()) ||
                                  std::all_of(names.begin(), names.end(), is_known));
        if (!is_header) continue;
        header_ = names;
        header_line_ = lines_.number();
        separator_ = separator;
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
    std::vector<bool> is_taken(names_.size());
    for (std::size_t i = 0; i < header_.size(); ++i) {
      const auto is_this = [&](std::string_view name) {
        const std::string lower = files::lower_case(name);
        return lower == files::lower_case(header_[i]) ||
               lower == files::lower_case(without_unit(header_[i]));
      };
      if (header_[i].empty()) continue;
      if (!is_time(header_[i]) && std::any_of(ignored_.begin(), ignored_.end(), is_this)) continue;
      const std::vector<std::size_t> found = matches(header_[i]);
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
    const char* unit = problem_.typed ? nullptr : files::other_than_seconds(header_[time_]);
    if (unit != nullptr) lines_.fail_at(header_line_, files::shown(header_[time_]) + " is " + unit);
  }

  void read_row() {
    files::Words row = cells(separator_);
    if (row.empty() || row == header_) return;
    // Text may follow the last row, as in "End of data".
    if (files::count_numbers(row) == 0 && !files::separator_of(lines_.line(), 2)) {
      footer_ = footer_.value_or(lines_.number());
      return;
    }
    if (footer_) lines_.fail_at(*footer_, "there is text between the rows of numbers");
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
    const double t = numbers_.number_in(row[time_]);
    if (t < 0) lines_.fail("the time is negative, but the model starts at t = 0");
    if (table_.times.size() == most_data_rows) lines_.fail("a table takes at most a million rows");
    table_.times.push_back(t);
    for (std::size_t k = 0; k < sources_.size(); ++k) {
      const std::string_view cell = row[sources_[k]];
      table_.columns[k].values.push_back(is_no_observation(cell) ? std::nan("")
                                                                 : numbers_.number_in(cell));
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
