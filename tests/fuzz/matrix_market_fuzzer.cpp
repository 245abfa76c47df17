// Any bytes, as a Matrix Market file.
#include <fmt/format.h>

#include <cmath>
#include <map>
#include <odestep/files/matrix_market.hpp>
#include <utility>

#include "fuzz/properties.hpp"

namespace fuzz {
namespace {

using Sums = std::map<std::pair<int, int>, double>;

Sums sums_of(const files::CoordinateMatrix& matrix) {
  Sums sums;
  for (const auto& [row, column, value] : matrix.entries) sums[{row, column}] += value;
  return sums;
}

void check_matrix(const files::CoordinateMatrix& matrix) {
  require(matrix.rows >= 1 && matrix.columns >= 1, "a matrix has rows and columns");
  for (const auto& [row, column, value] : matrix.entries) {
    require(row >= 0 && row < matrix.rows && column >= 0 && column < matrix.columns,
            "an entry lies within its matrix");
    require(value != 0, "zeros are left out");
  }
  for (const auto& [place, sum] : sums_of(matrix))
    require(std::isfinite(sum), "a matrix is finite");
}

std::string as_coordinates(const files::CoordinateMatrix& matrix) {
  std::string text = fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n",
                                 matrix.rows, matrix.columns, matrix.entries.size());
  for (const auto& [row, column, value] : matrix.entries)
    text += fmt::format("{} {} {}\n", row + 1, column + 1, value);
  return text;
}

bool reads_as(const std::string& text, const files::CoordinateMatrix& matrix) {
  const auto other = try_reading(files::read_coordinates, {"k.mtx", text});
  return other && other->rows == matrix.rows && other->columns == matrix.columns &&
         sums_of(*other) == sums_of(matrix);
}

void try_matrix(const std::string& text) {
  const auto matrix = try_reading(files::read_coordinates, {"k.mtx", text});
  if (!matrix) return;
  check_matrix(*matrix);
  require(reads_as(as_coordinates(*matrix), *matrix), "a written matrix reads back the same");
  if (const auto saved = saved_on_windows(text))
    require(reads_as(*saved, *matrix), "the encoding and the line ends change no matrix");
}

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::try_matrix(fuzz::text_of(data, size));
  return 0;
}
