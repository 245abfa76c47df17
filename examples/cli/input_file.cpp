#include "cli/input_file.hpp"

#include <cstdio>
#include <odestep/files/bytes.hpp>
#include <odestep/files/matrix_market.hpp>
#include <odestep/files/record_formats.hpp>

#include "cli/errors.hpp"

namespace cli {
namespace {

constexpr files::OptionNames record_flags{
    .skip = "--skip", .column = "--column", .column_is = "--column ", .dt = "--dt"};

files::File open_input(const std::string& path) {
  return {input_name(path), read_input(path, files::most_file_bytes)};
}

}  // namespace

std::string read_input(const std::string& path, std::size_t most_bytes) {
  std::string text;
  const std::error_code error = path == "-" ? files::read_bytes(stdin, most_bytes, text)
                                            : files::read_bytes(path, most_bytes, text);
  if (error) throw BadInput(files::cannot_read(path, error));
  return text;
}

files::TimeSeries read_ground_record(const std::string& path,
                                     const odestep::RecordOptions& options) {
  try {
    return files::read_series(open_input(path), options, record_flags);
  } catch (const files::BadFile& error) {
    throw BadInput(error.what());
  }
}

files::CoordinateMatrix read_matrix(const std::string& path) {
  try {
    return files::read_coordinates(open_input(path));
  } catch (const files::BadFile& error) {
    throw BadInput(error.what());
  }
}

}  // namespace cli
