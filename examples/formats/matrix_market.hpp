// The Matrix Market exchange format: coordinate or array, real or integer, general or symmetric.
#pragma once

#include <cstddef>
#include <vector>

#include "formats/text.hpp"

namespace formats {

constexpr std::size_t most_matrix_rows = 1'000'000;
constexpr std::size_t most_matrix_entries = 20'000'000;

struct Entry {
  int row = 0;  // from 0
  int column = 0;
  double value = 0;
};

struct Matrix {
  int rows = 0;
  int columns = 0;
  // Both triangles, without zeros. Entries in the same place add up.
  std::vector<Entry> entries;
};

// Throws BadFile.
Matrix read_matrix_market(File file);

}  // namespace formats
