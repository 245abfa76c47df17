#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/measurement.hpp"
#include "harness/problem.hpp"

namespace bench {

// One problem at one target error: the fastest peer's time over that of our fastest method.
struct Cell {
  std::string name;
  double ratio;
  double ratio_given_our_sines;
  std::optional<double> ratio_unmarked{};    // with the model not marked smooth, where that was run
  std::optional<double> ratio_by_default{};  // with no method named, where that was run
};

// The cells' geometric means without the mark, and with no method named, where all have them.
void add_means_beside(Figures& figures, const std::vector<Cell>& cells,
                      std::optional<double> must_by_default = {},
                      std::optional<double> goal_by_default = {});

// Compares the registered solvers at each target of each problem that is wanted and linked, and
// prints the winners. There is no cell for a target that no peer reaches.
std::vector<Cell> compare_solvers(const std::string& row, const std::vector<Problem>& problems,
                                  const Settings& settings);

}  // namespace bench
