// The observations that `fit` reads: a table whose header names the time and what was observed.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/problem.hpp"

namespace cli {

struct DataTable {
  struct Column {
    std::string name;            // as the model spells it
    std::size_t place;           // in the model's own table, where 0 is the time
    scenario::Numbers values{};  // NaN where nothing was observed
    double sigma = 1;
  };

  scenario::Numbers times;
  std::vector<Column> columns;
  std::vector<std::string> warnings;
};

// "-" is standard input. Throws BadInput.
DataTable read_data_table(const std::string& path, const scenario::Problem& problem,
                          const std::vector<std::string_view>& ignored);

}  // namespace cli
