// Quoted cells that hold line breaks, as spreadsheets write them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "cells.hpp"

namespace odestep::detail::files {

inline constexpr std::size_t most_lines_in_row = 100;

inline bool is_cell_border(char letter) {
  return std::string_view(",;|\t \n").find(letter) != std::string_view::npos;
}

/// The place of the quotation mark that opens a cell which `text` does not close, or npos.
inline std::size_t find_open_quote(std::string_view text) {
  std::size_t open = std::string_view::npos;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '"') continue;
    if (open == std::string_view::npos) {
      if (i == 0 || is_cell_border(text[i - 1])) open = i;
    } else if (text.substr(i + 1).starts_with('"')) {
      ++i;  // a doubled mark stands for one
    } else {
      open = std::string_view::npos;
    }
  }
  return open;
}

/// Extends the current line to where its quoted cells close. A stray mark must not swallow rows, so
/// the line stays as it is if the mark stands alone, as a ditto does, or if a row would be quoted.
inline void join_quoted_lines(Lines& lines) {
  const std::size_t open = find_open_quote(lines.line());
  if (open == std::string_view::npos) return;
  const std::string_view quoted = lines.line().substr(open + 1);
  if (quoted.empty() || is_cell_border(quoted[0]) || separator_of(quoted, 2)) return;

  const std::string_view rest = lines.rest().substr(0, most_line_bytes);
  std::size_t end = rest.find('\n');
  for (std::size_t count = 1; count < most_lines_in_row && end < rest.size(); ++count) {
    const std::size_t start = end + 1;
    end = std::min(rest.find('\n', start), rest.size());
    const std::string_view next = rest.substr(start, end - start);
    if (end == most_line_bytes || separator_of(next.substr(0, next.find('"')), 2)) return;
    if (find_open_quote(rest.substr(0, end)) == std::string_view::npos) return lines.extend(end);
  }
}

}  // namespace odestep::detail::files
