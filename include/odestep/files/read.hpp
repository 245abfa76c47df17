// Records and matrices from files, as the library's own types.
#pragma once

#include <Eigen/SparseCore>
#include <filesystem>
#include <string>
#include <vector>

#include "../model/record.hpp"
#include "assembled.hpp"
#include "bytes.hpp"
#include "file_outcome.hpp"
#include "matrix_market.hpp"
#include "record_formats.hpp"

namespace odestep {

/// What `read_record` returns.
struct [[nodiscard]] RecordFile : FileOutcome {
  /// After a failure it has no samples, so that runs and analyses refuse it.
  Record record{std::vector<double>(), std::vector<double>()};
};

/// What `read_matrix_market` returns.
struct [[nodiscard]] MatrixFile : FileOutcome {
  /// With both triangles of a symmetric file. After a failure it has no rows, so that runs and
  /// analyses refuse it.
  Eigen::SparseMatrix<double> matrix{};
};

namespace detail::files {

/// Throws BadFile.
inline File load_file(const std::filesystem::path& path) {
  File file{path.string(), {}};
  if (const auto error = read_bytes(path, most_file_bytes, file.bytes)) {
    throw BadFile(cannot_read(path, error));
  }
  return file;
}

}  // namespace detail::files

/// A ground's acceleration from a PEER .AT2 file or a table, of up to 2 million samples. A file
/// that could be read in more than one way is refused, and the message names the option that
/// settles it. A unit in the file converts nothing.
inline RecordFile read_record(const std::filesystem::path& path,
                              const RecordOptions& options = {}) {
  namespace files = detail::files;
  if (const char* fault = files::fault_of_options(options)) {
    return {{Status::invalid_input, path.string() + ": " + fault}};
  }
  try {
    auto [times, values] = files::read_series(files::load_file(path), options);
    for (double& value : values) value *= options.scale;
    RecordFile file;
    file.record = Record(times, values);
    if (const char* fault = file.record.check()) {
      return {{Status::invalid_input, path.string() + ": with this .scale and .dt, " + fault}};
    }
    return file;
  } catch (const files::BadFile& error) {
    return {{Status::invalid_input, error.what()}};
  }
}

/// A Matrix Market file: coordinate or array, real or integer, general or symmetric. It has up to a
/// million rows and columns, and 20 million entries. Entries in the same place add up.
inline MatrixFile read_matrix_market(const std::filesystem::path& path) {
  namespace files = detail::files;
  try {
    // Not within the result's braces, where g++ 12 destroys the base twice if this throws.
    MatrixFile file;
    file.matrix = files::assembled(files::read_coordinates(files::load_file(path)));
    return file;
  } catch (const files::BadFile& error) {
    return {{Status::invalid_input, error.what()}};
  }
}

}  // namespace odestep
