// Runs the members of a sweep on all cores, and keeps one number of each.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/sweep_grid.hpp"
#include "scenario/problem.hpp"

namespace cli {

// The members that failed in one way, or that gave one warning.
struct SweepRemark {
  std::string name;
  std::string words;  // those of the first member
  std::vector<std::size_t> members;
};

struct SweepResult {
  std::vector<double> values;  // NaN for a member that failed
  std::vector<SweepRemark> failures;
  std::vector<SweepRemark> warnings;

  std::size_t failed() const;
};

class Sweep {
 public:
  // Throws BadInput if the scenario cannot run, or `run` prints no such field for it.
  Sweep(SweepGrid members, std::string field_name);

  const SweepGrid grid;
  const std::string field;
  std::string method;
  std::optional<double> end_time;     // none if an event may end a member
  std::vector<std::string> warnings;  // about the settings

  // 0 threads are one for each core.
  SweepResult run(int threads, bool show_progress) const;

 private:
  std::optional<scenario::Problem> for_lanes_;  // one member, if all can run in lanes
};

}  // namespace cli
