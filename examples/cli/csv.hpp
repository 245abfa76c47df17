#pragma once

#include <odestep/files/csv.hpp>

#include "cli/output_file.hpp"

namespace cli {

using CsvWriter = odestep::detail::files::CsvWriter<OutputFile>;

}  // namespace cli
