// A run's samples as a CSV file.
#pragma once

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "../solve/output/samples.hpp"
#include "atomic_file.hpp"
#include "csv.hpp"
#include "file_outcome.hpp"

namespace odestep {

/// How `write_csv` heads and spells its table.
struct CsvOptions {
  /// One for each component of the state, after the column t; all must differ. Without them: y[0],
  /// y[1], and so on.
  std::vector<std::string> names{};
  bool decimal_comma = false;  ///< 0,5;1,25 for 0.5,1.25, as many European spreadsheets expect.
};

/// Writes a header, and a row for each sample with its time and its state. Each number reads back
/// exactly, whatever the locale. An older file is replaced only once the new one is whole, so after
/// a failure it is still there.
template <class T>
FileOutcome write_csv(const std::filesystem::path& path, const Samples<T>& samples,
                      const CsvOptions& options = {}) {
  namespace files = detail::files;
  using Scalar = typename detail::KeptState<T>::value_type;
  static_assert(std::floating_point<Scalar>,
                "odestep: write_csv takes samples of float, double or long double");
  const auto failure = [&](const std::string& cause) {
    return FileOutcome{Status::invalid_input, "cannot write " + path.string() + ": " + cause};
  };
  if (path.empty()) return {Status::invalid_input, "the name of the file to write is empty"};
  if (samples.empty()) return failure("there are no samples");
  const auto size = static_cast<std::size_t>(samples[0].y.size());
  if (!options.names.empty() && options.names.size() != size) {
    return failure(files::concatenate("there are ", options.names.size(), " names for the state's ",
                                      size, " components; the time needs none"));
  }
  std::vector<std::string> columns{"t"};
  for (std::size_t i = 0; i < size; ++i) {
    columns.push_back(options.names.empty() ? files::concatenate("y[", i, "]") : options.names[i]);
  }
  std::set<std::string_view> seen;
  for (const std::string& column : columns) {
    if (seen.insert(column).second) continue;
    return failure("two columns are named " + column + (column == "t" ? "; t is the time's" : ""));
  }
  try {
    files::AtomicFile file;
    file.open(path);
    files::CsvWriter<files::AtomicFile, Scalar> csv(file, columns, options.decimal_comma);
    std::vector<Scalar> row;
    for (const auto& [t, y] : samples) {
      if (static_cast<std::size_t>(y.size()) != size) return failure("the states differ in size");
      row.assign(1, t);
      row.insert(row.end(), y.data(), y.data() + size);
      csv.write_row(row);
    }
    file.commit();
    return {};
  } catch (const std::system_error& error) {
    return failure(error.code().message());
  }
}

}  // namespace odestep
