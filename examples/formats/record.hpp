// A sampled ground acceleration, in whatever units its file has.
#pragma once

#include <cstddef>
#include <vector>

#include "formats/text.hpp"

namespace formats {

constexpr std::size_t most_samples = 2'000'000;

// At least two samples, with rising times.
struct Record {
  std::vector<double> times;
  std::vector<double> values;
};

// A PEER .AT2 file or a table, told apart by the name's ending or else by the content.
// Throws BadFile.
Record read_record(File file);

// The two formats, each from the start of `lines`.
bool has_peer_header(Lines& lines);
Record read_peer_record(Lines& lines);
Record read_table_record(Lines& lines);

}  // namespace formats
