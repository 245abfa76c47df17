#include "cli/family_runs.hpp"

#include <algorithm>
#include <odestep/analysis/fitting/search.hpp>
#include <odestep/analysis/shooting/continuation.hpp>

#include "cli/errors.hpp"
#include "cli/family_tangents.hpp"
#include "cli/time_switches.hpp"
#include "scenario/typed.hpp"

namespace cli {
namespace {

scenario::Numbers as_list(const odestep::Vec<double>& x) { return {x.data(), x.data() + x.size()}; }

Verdict verdict_of(const auto& result) {
  const odestep::Status status = result.status;
  if (status == odestep::Status::invalid_input || status == odestep::Status::too_large)
    throw BadInput(result.message());
  return {result.ok(), name(status), result.message()};
}

scenario::Rows rows_of(const scenario::Problem& problem, const auto& samples) {
  scenario::Rows rows;
  rows.reserve(samples.size());
  for (const auto& [t, y] : samples) rows.push_back(problem.row(t, as_list(y)));
  return rows;
}

odestep::Data data_of(const DataTable& table) {
  const auto count = std::ssize(table.columns);
  odestep::Data data{.t = scenario::to_vector<double>(table.times),
                     .y = odestep::Mat<double>(std::ssize(table.times), count),
                     .sigma = odestep::Mat<double>(1, count)};
  for (odestep::Index j = 0; j < count; ++j) {
    const DataTable::Column& column = table.columns[j];
    std::copy(column.values.begin(), column.values.end(), &data.y(0, j));
    data.components.push_back(static_cast<odestep::Index>(column.place) - 1);
    data.sigma(0, j) = column.sigma;
  }
  return data;
}

scenario::Rows split_into_columns(const odestep::Mat<double>& A) {
  scenario::Rows columns(A.cols());
  for (odestep::Index j = 0; j < A.cols(); ++j) columns[j].assign(&A(0, j), &A(0, j) + A.rows());
  return columns;
}

odestep::detail::TangentSolver orbit_solver(const Family& family, FamilyTangents& tangents) {
  odestep::detail::TangentSolver solver = tangents.solver();
  if (const TimeSwitches switches(family); switches.exist()) solver.switch_times = switches;
  return solver;
}

OrbitPoint point_of(const scenario::Problem& problem, const odestep::Orbit& orbit) {
  return {.key = orbit.p,
          .period = orbit.period,
          .is_stable = orbit.is_stable,
          .values = problem.row(0, as_list(orbit.y0)),
          .amplitudes = as_list((orbit.greatest - orbit.least) / 2),
          .multipliers = orbit.multipliers,
          .largest_multiplier = orbit.largest_multiplier};
}

}  // namespace

FitResult fit_family(const Family& family, const DataTable& table, const scenario::Numbers& lower,
                     const scenario::Numbers& upper, const Progress& progress) {
  using Vector = odestep::Vec<double>;
  scenario::Numbers guess;
  for (const Family::Key& key : family.keys()) guess.push_back(key.value);
  FamilyTangents tangents(family, guess);
  const odestep::Data data = data_of(table);
  odestep::detail::Experiment experiment{&data, tangents.solver(),
                                         [&](const Vector& p) { return tangents.start(p); }};
  const double end = *std::max_element(table.times.begin(), table.times.end());
  if (const TimeSwitches switches(family); switches.exist()) {
    experiment.solver.switch_times =
        [times = switches.if_fixed(scenario::to_vector<double>(guess), {0, end})](
            const Vector&, odestep::Span) { return times; };
  }
  if (*std::max_element(data.components.begin(), data.components.end()) >= experiment.solver.size) {
    experiment.observable_count += std::ssize(family.problem().typed->quantities);
    experiment.observables = [&](const Vector& p) {
      return [&](double t, const odestep::Mat<double>& z) { return tangents.values(p, t, z); };
    };
  }
  const odestep::Fit fit =
      odestep::detail::fit_experiments({experiment}, scenario::to_vector<double>(guess),
                                       {.lower = scenario::to_vector<double>(lower),
                                        .upper = scenario::to_vector<double>(upper),
                                        .progress = progress});
  FitResult result{verdict_of(fit)};
  if (fit.residuals.empty()) return result;

  result.values = as_list(fit.p);
  result.standard_errors = as_list(fit.standard_errors);
  result.correlations = split_into_columns(fit.correlations);
  result.residuals = split_into_columns(fit.residuals.front());
  result.sum_of_squares = fit.sum_of_squares;
  result.degrees_of_freedom = static_cast<std::size_t>(fit.degrees_of_freedom);
  for (const auto j : fit.undetermined) result.undetermined.push_back(family.keys()[j].name);
  for (const auto j : fit.at_bound) result.at_bound.push_back(family.keys()[j].name);

  const auto points = std::clamp<odestep::Index>(4 * data.t.size(), 1000, 20'000);
  const auto run = experiment.solver.run(
      {0, end}, tangents.start(fit.p).leftCols(1), fit.p,
      odestep::detail::even_times(0, end, std::min(points, 2 + 5'000'000 / experiment.solver.size)),
      odestep::detail::any_steps);
  if (const auto fitted = family.at(result.values)) result.curve = rows_of(*fitted, run.samples);
  return result;
}

OrbitResult find_family_orbit(const Family& family, double period, const Progress& progress) {
  const scenario::Problem& problem = family.problem();
  FamilyTangents tangents(family, {});
  const odestep::Orbit orbit = find_orbit(
      orbit_solver(family, tangents), scenario::to_vector<double>(problem.y0), period, progress);
  OrbitResult result{verdict_of(orbit), orbit.is_forced};
  if (!orbit.ok()) return result;
  result.orbits.push_back(point_of(problem, orbit));
  result.curve = rows_of(problem, orbit.samples);
  return result;
}

OrbitResult continue_family_orbit(const Family& family, const std::function<double(double)>& period,
                                  double from, double to, const Progress& progress) {
  const scenario::Problem first = value_or_throw(family.at({from}), "--vary: ");
  value_or_throw(family.at({to}), "--vary: ");
  FamilyTangents tangents(family, {to - from});
  const auto period_with_slope = [&](const odestep::Vec<double>& p) -> scenario::Dual {
    const double step = 4e-6 * std::max(std::abs(p[0]), std::abs(to - from) / 100);
    const double here = period(p[0]);
    const double ahead = (period(p[0] + step) - here) / step;
    const double behind = (here - period(p[0] - step)) / step;
    // fmax and fmin pass over a side that is NaN.
    return {here, {(std::fmax(ahead, behind) + std::fmin(ahead, behind)) / 2}};
  };
  const odestep::Branch branch = follow_branch(
      orbit_solver(family, tangents), scenario::to_vector<double>(first.y0), period_with_slope,
      from, to, [&](double p) { progress((p - from) / (to - from)); });
  OrbitResult result{verdict_of(branch)};
  for (const odestep::Orbit& orbit : branch.orbits) {
    result.is_forced = orbit.is_forced;
    result.orbits.push_back(point_of(value_or_throw(family.at({orbit.p})), orbit));
  }
  for (const std::size_t k : branch.folds) result.orbits[k].is_fold = true;
  return result;
}

}  // namespace cli
