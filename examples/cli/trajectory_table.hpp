#pragma once

#include <cstdint>
#include <optional>

#include "cli/csv.hpp"
#include "scenario/problem.hpp"

namespace cli {

// To 15 digits, so that three times 0.1 is the 0.3 that the user means.
double rounded_time(double t);

// A run's CSV rows: the start, each step's end or each multiple of `every`, and the last state.
// Among the steps' ends, an event's jump has a row on each side.
class TrajectoryTable {
 public:
  TrajectoryTable(OutputFile& file, const scenario::Problem& problem, std::optional<double> every,
                  bool decimal_comma);

  // False if the file cannot be written.
  bool see(scenario::Step& step);
  void finish(const scenario::Outcome& outcome);

 private:
  bool write_start();
  bool write_row(double t, scenario::State y);
  double time_of_row(std::int64_t row) const;

  const scenario::Problem& problem_;
  std::optional<double> every_;
  CsvWriter csv_;
  scenario::Numbers row_;  // the last one written
  std::int64_t rows_ = 0;
  double next_time_ = 0;
};

}  // namespace cli
