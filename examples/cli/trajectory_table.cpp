#include "cli/trajectory_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace cli {

double rounded_time(double t) { return std::strtod(fmt::format("{:.15g}", t).c_str(), nullptr); }

TrajectoryTable::TrajectoryTable(OutputFile& file, const scenario::Problem& problem,
                                 std::optional<double> every, bool decimal_comma)
    : problem_(problem), every_(every), csv_(file, problem.column_names(), decimal_comma) {}

bool TrajectoryTable::see(scenario::Step& step) {
  if (!write_start()) return false;
  if (!every_)
    return (!step.has_jumped || write_row(step.t0, step.y0)) && write_row(step.t1, step.y1);
  while (std::abs(next_time_) <= std::abs(step.t1)) {
    if (!write_row(next_time_, next_time_ == step.t1 ? step.y1 : step.at(next_time_))) return false;
  }
  return true;
}

void TrajectoryTable::finish(const scenario::Outcome& outcome) {
  if (!write_start()) return;
  const bool has_jumped =
      outcome.t == row_.front() && !std::equal(outcome.y.begin(), outcome.y.end(), &row_[1]);
  if (has_jumped || std::abs(outcome.t) > std::abs(row_.front())) write_row(outcome.t, outcome.y);
}

bool TrajectoryTable::write_start() { return rows_ > 0 || write_row(0, problem_.y0); }

bool TrajectoryTable::write_row(double t, scenario::State y) {
  row_ = problem_.row(t, y);
  ++rows_;
  if (every_) next_time_ = time_of_row(rows_);
  return csv_.write_row(row_);
}

// Rounding never leaves a row just before the last.
double TrajectoryTable::time_of_row(std::int64_t row) const {
  const double end = *problem_.settings.t;
  const double exact = std::copysign(static_cast<double>(row) * *every_, end);
  if (std::abs(exact - end) <= 1e-14 * std::abs(end)) return end;
  return rounded_time(exact);
}

}  // namespace cli
