// What the user says of a record's file.
#pragma once

#include <cmath>
#include <optional>
#include <string_view>

namespace odestep {

/// Which numbers of a file are the record. With `column` or `dt`, any file is read as a table.
struct RecordOptions {
  int skip = 0;  ///< Lines at the top that are not read at all, blank ones included.
  /// The column of the values, counted from 1. Without `dt`, column 1 is the time.
  std::optional<int> column{};
  /// The samples are at 0, dt, 2 dt, and so on. Without `column`, every number is a sample.
  std::optional<double> dt{};
  double scale = 1;  ///< Multiplies the values: 9.80665 turns a record in g into m/s^2.
};

namespace detail::files {

/// How messages spell the options, since a command line has other names for them.
struct OptionNames {
  std::string_view skip = ".skip";
  std::string_view column = ".column";
  std::string_view column_is = ".column = ";  ///< Before a value.
  std::string_view dt = ".dt";
};

/// Why these options cannot be used, or null.
inline const char* fault_of_options(const RecordOptions& options) {
  if (options.skip < 0) return ".skip must not be negative";
  if (options.column && *options.column < 1) return ".column is counted from 1";
  if (options.column == 1 && !options.dt) {
    return ".column = 1 needs .dt, since column 1 is otherwise the time";
  }
  if (options.dt && (*options.dt < 0 || !std::isnormal(*options.dt))) {
    return ".dt must be positive and finite";
  }
  if (options.scale == 0 || !std::isfinite(options.scale))
    return ".scale must be finite, and not 0";
  return nullptr;
}

}  // namespace detail::files
}  // namespace odestep
