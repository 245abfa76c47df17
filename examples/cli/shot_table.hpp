#pragma once

#include <optional>

#include "cli/csv.hpp"
#include "scenario/shot.hpp"

namespace cli {

// A shot's CSV rows, phase by phase: its start, each step's end or each multiple of `every`, and
// its end.
class ShotTable {
 public:
  ShotTable(OutputFile& file, std::optional<double> every, bool decimal_comma);

  void see(const scenario::ShotStep& step);
  void finish(const scenario::Shot& shot);

 private:
  void end_phase();
  void write_row(const scenario::Moment& moment);

  std::optional<double> every_;
  CsvWriter csv_;
  std::optional<scenario::Moment> latest_;  // the end of the last step seen
  double written_until_ = 0;
};

}  // namespace cli
