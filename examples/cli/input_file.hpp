// Input files, where "-" is standard input. Each function throws BadInput.
#pragma once

#include <cstddef>
#include <odestep/files/coordinate_matrix.hpp>
#include <odestep/files/record_options.hpp>
#include <odestep/files/time_series.hpp>
#include <string>

namespace cli {

namespace files = odestep::detail::files;

// It stops just past `most_bytes`, so that an endless input can be refused too.
std::string read_input(const std::string& path, std::size_t most_bytes);

files::TimeSeries read_ground_record(const std::string& path,
                                     const odestep::RecordOptions& options);
files::CoordinateMatrix read_matrix(const std::string& path);

inline std::string input_name(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

}  // namespace cli
