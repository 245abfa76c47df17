#include "formats/record.hpp"

#include <string>
#include <utility>

namespace formats {

Record read_record(File file, const Layout& layout) {
  const std::string name = lower_case(file.name);
  Lines lines(std::move(file));
  lines.skip(layout.skip);
  if (layout.column || layout.dt) return read_table_record(lines, layout);
  // A table made from a PEER file often keeps that file's header as its title.
  const bool is_table = name.ends_with(".csv") || name.ends_with(".tsv");
  if (name.ends_with(".vt2") || name.ends_with(".dt2")) {
    lines.fail("an acceleration is needed, but PEER gives this name to a velocity or displacement");
  }
  const bool is_peer = name.ends_with(".at2") || (!is_table && has_peer_header(lines));
  lines.rewind();
  return is_peer ? read_peer_record(lines) : read_table_record(lines, layout);
}

}  // namespace formats
