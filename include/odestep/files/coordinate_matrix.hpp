// A sparse matrix as a list of its entries.
#pragma once

#include <cstddef>
#include <vector>

namespace odestep::detail::files {

inline constexpr std::size_t most_matrix_rows = 1'000'000;
inline constexpr std::size_t most_matrix_entries = 20'000'000;

struct Entry {
  int row = 0;  // from 0
  int column = 0;
  double value = 0;
};

struct CoordinateMatrix {
  int rows = 0;
  int columns = 0;
  // Both triangles, without zeros. Entries in the same place add up.
  std::vector<Entry> entries;
};

}  // namespace odestep::detail::files
