// Chooses the reader of a record's file.
#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "peer_record.hpp"
#include "table_record.hpp"

namespace odestep::detail::files {

/// A PEER .AT2 file or a table, told apart by the name's ending or else by the content. With a
/// column or a dt it is a table. The options are valid, and their scale is left to the caller.
/// Throws BadFile.
inline TimeSeries read_series(File file, const RecordOptions& options = {},
                              const OptionNames& names = {}) {
  const std::string name = lower_case(file.name);
  Lines lines(std::move(file));
  lines.skip(static_cast<std::size_t>(options.skip));
  if (options.column || options.dt) return TableReader(lines, options, names).read();
  // A table made from a PEER file often keeps that file's header as its title.
  const bool is_table = name.ends_with(".csv") || name.ends_with(".tsv");
  if (name.ends_with(".vt2") || name.ends_with(".dt2")) {
    lines.fail("an acceleration is needed, but PEER gives this name to a velocity or displacement");
  }
  const bool is_peer = name.ends_with(".at2") || (!is_table && has_peer_header(lines));
  lines.rewind();
  return is_peer ? read_peer_record(lines) : TableReader(lines, options, names).read();
}

}  // namespace odestep::detail::files
