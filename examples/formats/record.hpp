// A sampled ground acceleration, in whatever units its file has.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "formats/text.hpp"

namespace formats {

constexpr std::size_t most_samples = 2'000'000;

// At least two samples, with rising times.
struct Record {
  std::vector<double> times;
  std::vector<double> values;
};

// What the user says of a file, by the flags of these names.
struct Layout {
  std::size_t skip = 0;                 // lines that are not read at all
  std::optional<std::size_t> column{};  // of the values, from 1; the times are then in column 1
  std::optional<double> dt{};           // in place of times; without a column, every number counts
};

// A PEER .AT2 file or a table, told apart by the name's ending or else by the content. With a
// column or a dt it is a table. Throws BadFile.
Record read_record(File file, const Layout& layout = {});

// The two formats, each from the start of `lines`.
bool has_peer_header(Lines& lines);
Record read_peer_record(Lines& lines);
Record read_table_record(Lines& lines, const Layout& layout);

}  // namespace formats
