// The Matrix Market exchange format: coordinate or array, real or integer, general or symmetric.
#pragma once

#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "coordinate_matrix.hpp"
#include "numbers.hpp"

namespace odestep::detail::files {

class MatrixReader {
 public:
  explicit MatrixReader(File file) : lines_(std::move(file)) {}

  CoordinateMatrix read() {
    read_banner();
    read_sizes();
    const std::size_t size_line = lines_.number();
    std::size_t count = 0;
    for (Words words; next_data(words);) {
      count += is_array_ ? words.size() : 1;
      if (count > declared_) {
        lines_.fail(concatenate("more entries than the ", declared_, " that line ", size_line,
                                " declares"));
      }
      if (!is_array_) {
        read_placed(words);
        continue;
      }
      for (const std::string_view word : words) read_next_in_column(word);
    }
    if (count < declared_) {
      lines_.fail(concatenate("the file ends after ", count, " of the ", declared_,
                              " entries that line ", size_line, " declares"));
    }
    cut_.check_end(lines_);
    if (!std::isfinite(total_size_)) refuse_overflowing_sums();
    return std::move(matrix_);
  }

 private:
  bool next_data(Words& words) {
    while (lines_.next()) {
      words = words_of(lines_.line().substr(0, lines_.line().find('%')));
      if (!words.empty()) return true;
    }
    return false;
  }

  void read_banner() {
    lines_.next();
    const std::string banner = lower_case(lines_.line());
    const Words words = words_of(banner, "% \t");
    if (words.size() < 5 || words[0] != "matrixmarket" || words[1] != "matrix") {
      lines_.fail(
          "a Matrix Market file starts with a line like "
          "\"%%MatrixMarket matrix coordinate real symmetric\", not " +
          shown(lines_.line()));
    }
    is_array_ = words[2] == "array";
    is_symmetric_ = words[4] == "symmetric";
    if (!is_array_ && words[2] != "coordinate") {
      lines_.fail("the format must be coordinate or array, not " + shown(words[2]));
    }
    if (words[3] == "pattern") lines_.fail("a pattern matrix has no values; a real one is needed");
    if (words[3] != "real" && words[3] != "double" && words[3] != "integer") {
      lines_.fail("the entries must be real or integer, not " + shown(words[3]));
    }
    if (!is_symmetric_ && words[4] != "general") {
      lines_.fail("the matrix must be general or symmetric, not " + shown(words[4]));
    }
  }

  void read_sizes() {
    Words words;
    if (!next_data(words)) lines_.fail("the file ends before the line with the matrix's size");
    if (words.size() != (is_array_ ? 2 : 3)) {
      lines_.fail(concatenate("expected the numbers of ",
                              is_array_ ? "rows and columns" : "rows, columns and entries",
                              ", not ", shown(lines_.line())));
    }
    rows_ = whole_number(lines_, "the number of rows", words[0], 1, most_matrix_rows);
    columns_ = whole_number(lines_, "the number of columns", words[1], 1, most_matrix_rows);
    if (is_symmetric_ && rows_ != columns_) lines_.fail("a symmetric matrix must be square");
    if (is_array_) {
      declared_ = is_symmetric_ ? rows_ * (rows_ + 1) / 2 : rows_ * columns_;
      if (declared_ > most_matrix_entries) {
        lines_.fail(concatenate("an array of ", declared_, " entries is over the limit of ",
                                most_matrix_entries));
      }
    } else {
      declared_ = whole_number(lines_, "the number of entries", words[2], 0, most_matrix_entries);
    }
    matrix_.rows = static_cast<int>(rows_);
    matrix_.columns = static_cast<int>(columns_);
  }

  void read_placed(const Words& words) {
    if (words.size() != 3) {
      lines_.fail("expected a row, a column and a value, not " + shown(lines_.line()));
    }
    const std::size_t row = whole_number(lines_, "the row", words[0], 1, rows_);
    const std::size_t column = whole_number(lines_, "the column", words[1], 1, columns_);
    if (is_symmetric_ && row != column) {
      // Mirroring a file that has both triangles would double them.
      (row > column ? has_lower_ : has_upper_) = true;
      if (has_lower_ && has_upper_) {
        lines_.fail(
            "a symmetric file holds one triangle, and this has entries on both sides of the "
            "diagonal; if it holds the whole matrix, write general in its first line");
      }
    }
    add(row - 1, column - 1, words[2]);
  }

  void read_next_in_column(std::string_view word) {
    add(next_row_, next_column_, word);
    if (++next_row_ < rows_) return;
    ++next_column_;
    next_row_ = is_symmetric_ ? next_column_ : 0;
  }

  void add(std::size_t row, std::size_t column, std::string_view word) {
    cut_.see(word);
    const Entry entry{static_cast<int>(row), static_cast<int>(column), finite_number(lines_, word)};
    if (entry.value == 0) return;
    total_size_ += std::abs(entry.value);
    matrix_.entries.push_back(entry);
    if (is_symmetric_ && row != column) {
      matrix_.entries.push_back({entry.column, entry.row, entry.value});
    }
  }

  void refuse_overflowing_sums() const {
    std::map<std::pair<int, int>, double> sums;
    for (const auto& [row, column, value] : matrix_.entries) {
      if (std::isfinite(sums[{row, column}] += value)) continue;
      lines_.fail(concatenate("the entries in row ", row + 1, ", column ", column + 1,
                              " add up to more than a double holds"));
    }
  }

  Lines lines_;
  CutDetector cut_;
  CoordinateMatrix matrix_;
  double total_size_ = 0;  // of all entries, which bounds the sum in any one place
  bool is_array_ = false;
  bool is_symmetric_ = false;
  bool has_lower_ = false;
  bool has_upper_ = false;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t declared_ = 0;
  std::size_t next_row_ = 0;
  std::size_t next_column_ = 0;
};

/// Throws BadFile.
inline CoordinateMatrix read_coordinates(File file) { return MatrixReader(std::move(file)).read(); }

}  // namespace odestep::detail::files
