#pragma once

#include <string>
#include <utility>
#include <vector>

#include "harness/measurement.hpp"

namespace bench {

// Figures under the name of their row, in the order of printing.
using Report = std::vector<std::pair<std::string, Figures>>;

void print_report(const Report& report);

}  // namespace bench
