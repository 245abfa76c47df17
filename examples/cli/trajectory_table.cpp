#include "cli/trajectory_table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

namespace cli {
namespace {

bool has_energy(const scenario::Problem& problem) {
  return problem.model->energy_kind() != scenario::Energy::undefined;
}

std::vector<std::string> columns_of(const scenario::Problem& problem) {
  std::vector<std::string> columns{"t"};
  for (std::size_t i = 0; i < problem.y0.size(); ++i) columns.push_back(problem.component_name(i));
  if (has_energy(problem)) columns.emplace_back("energy");
  return columns;
}

}  // namespace

double rounded_time(double t) { return std::strtod(fmt::format("{:.15g}", t).c_str(), nullptr); }

TrajectoryTable::TrajectoryTable(OutputFile& file, const scenario::Problem& problem,
                                 std::optional<double> every, bool decimal_comma)
    : problem_(problem), every_(every), csv_(file, columns_of(problem), decimal_comma) {}

bool TrajectoryTable::see(scenario::Step& step) {
  if (!write_start()) return false;
  if (!every_) return write_row(step.t1, step.y1);
  while (std::abs(next_time_) <= std::abs(step.t1)) {
    if (!write_row(next_time_, next_time_ == step.t1 ? step.y1 : step.at(next_time_))) return false;
  }
  return true;
}

void TrajectoryTable::finish(const scenario::Outcome& outcome) {
  if (write_start() && std::abs(outcome.t) > std::abs(row_.front()))
    write_row(outcome.t, outcome.y);
}

bool TrajectoryTable::write_start() { return rows_ > 0 || write_row(0, problem_.y0); }

bool TrajectoryTable::write_row(double t, scenario::State y) {
  row_.assign(1, t);
  row_.insert(row_.end(), y.begin(), y.end());
  if (has_energy(problem_)) row_.push_back(problem_.model->energy(y));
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
