// One experiment of a fit: its data, and the run that is compared with them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "data.hpp"
#include "depletion.hpp"
#include "levenberg_marquardt.hpp"

namespace odestep::detail {

/// Each of its matrices has values in the first column, and their derivatives in p in the others.
struct Experiment {
  using Vector = Vec<double>;
  using Matrix = Mat<double>;
  using Observe = std::function<Matrix(double t, const Matrix& state)>;

  const Data* data;
  TangentSolver solver;
  /// Empty if there is no model at p.
  std::function<Matrix(const Vector& p)> start;
  /// What the data's components count, where that is not the state, and how many there are.
  std::function<Observe(const Vector& p)> observables{};
  Index observable_count = solver.size;
};

/// Why the data cannot be fitted, or null.
inline const char* fault_of_data(const Data& data, Index observables) {
  if (data.y.rows() != data.t.size()) return "the data's y needs a row for each time";
  if (data.components.empty() && data.y.cols() != observables)
    return "the data's y needs a column for each component of the state, or a list of components";
  if (!data.components.empty() && data.y.cols() != std::ssize(data.components))
    return "the data's y needs a column for each of its listed components";
  for (const Index component : data.components) {
    if (component < 0 || component >= observables)
      return "the data list a component that the state does not have";
  }
  const Index rows = data.sigma.rows();
  if (data.sigma.size() > 0 &&
      (data.sigma.cols() != data.y.cols() || (rows != 1 && rows != data.y.rows()))) {
    return "the data's sigma needs the shape of y, or of one of its rows";
  }
  for (Index i = 0; i < data.y.rows(); ++i) {
    if (!std::isfinite(data.t[i] - data.t0)) return "a time in the data is NaN or infinite";
    if (data.t[i] < data.t0) return "an observation comes before the start";
    for (Index j = 0; j < data.y.cols(); ++j) {
      if (std::isinf(data.y(i, j))) return "an observation is infinite";
      if (data.sigma.size() == 0 || std::isnan(data.y(i, j))) continue;
      const double sigma = data.sigma(rows == 1 ? 0 : i, j);
      if (!(sigma > 0 && std::isfinite(sigma))) return "each sigma must be positive and finite";
    }
  }
  return nullptr;
}

/// An experiment's observations, in the order of time.
class Observations {
 public:
  struct Cell {
    Index row;
    Index column;
    double sigma;
    std::size_t time;  ///< Its place among the distinct times.
  };

  explicit Observations(const Experiment& experiment) : experiment_(&experiment) {
    const Data& data = *experiment.data;
    std::vector<Index> rows(data.t.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::sort(rows.begin(), rows.end(), [&](Index a, Index b) { return data.t[a] < data.t[b]; });
    for (const Index i : rows) {
      for (Index j = 0; j < data.y.cols(); ++j) {
        if (std::isnan(data.y(i, j))) continue;
        if (times.empty() || times.back() != data.t[i]) times.push_back(data.t[i]);
        const Index sigma_row = data.sigma.rows() == 1 ? 0 : i;
        const double sigma = data.sigma.size() > 0 ? data.sigma(sigma_row, j) : 1;
        cells.push_back({i, j, sigma, times.size() - 1});
      }
    }
  }

  /// How many cells lie in this share of the times, from the first.
  Index count(double share) const {
    const double kept = std::ceil(share * static_cast<double>(times.size()));
    const auto is_kept = [&](const Cell& cell) { return static_cast<double>(cell.time) < kept; };
    return std::partition_point(cells.begin(), cells.end(), is_kept) - cells.begin();
  }

  /// The sum of the weighted squares, about each column's mean.
  double variation() const {
    const Mat<double>& y = experiment_->data->y;
    Vec<double> sums = Vec<double>::Zero(y.cols());
    Vec<double> weights = sums;
    for (const Cell& cell : cells) {
      sums[cell.column] += y(cell.row, cell.column) / (cell.sigma * cell.sigma);
      weights[cell.column] += 1 / (cell.sigma * cell.sigma);
    }
    double sum = 0;
    for (const Cell& cell : cells) {
      const double mean = sums[cell.column] / weights[cell.column];
      sum += std::pow((y(cell.row, cell.column) - mean) / cell.sigma, 2);
    }
    return sum;
  }

  /// The largest weighted observation in each column.
  std::vector<double> column_sizes() const {
    const Mat<double>& y = experiment_->data->y;
    std::vector<double> sizes(y.cols());
    for (const Cell& cell : cells)
      sizes[cell.column] = max(sizes[cell.column], abs(y(cell.row, cell.column)) / cell.sigma);
    return sizes;
  }

  /// Runs the model, and fills the rows of `out` from `first` on with the first `count` cells.
  void compare(const Vec<double>& p, Index count, std::int64_t most_steps, Index first,
               Residuals& out, Stats& stats) const {
    if (count == 0) return;
    const double t0 = experiment_->data->t0;
    const TangentSolver& solver = experiment_->solver;
    const Mat<double> start = experiment_->start(p);
    if (start.rows() != solver.size) return fail(out, TangentSolver::no_model, t0);
    Times due;
    due.values.assign(times.data(), times.data() + cells[count - 1].time + 1);
    const auto run_with = [&](const TangentSolver& chosen) {
      auto run = chosen.run({t0, due.values.back()}, start, p, due, most_steps);
      stats += run.stats;
      return run;
    };
    const auto run = run_with(solver);
    if (run.ok()) return fill(run, p, count, first, out);

    // The data need no more than rtol of their size. But what is lost under an atol may grow again,
    // so two of them must give the same residuals.
    const Vec<double> sizes = sizes_if_depleted(solver, start, run);
    const double earlier_error = out.error;
    Vec<double> looser;
    for (const double factor : {10.0, 1.0, 0.1, 0.01}) {
      if (sizes.size() == 0) break;
      const auto retry = run_with(solver.with_atol(factor * solver.tolerance * sizes));
      if (retry.status == Status::step_limit) break;
      if (!retry.ok()) continue;
      out.error = earlier_error;
      fill(retry, p, count, first, out);
      if (!out.ok()) return;
      const Vec<double> values = out.values.segment(first, count);
      const double allowed = 100 * max(out.error, solver.tolerance * values.norm());
      if (looser.size() > 0 && (values - looser).norm() <= allowed) return;
      looser = values;
    }
    fail(out, {run.status, run.reason}, run.t);
  }

  /// The data less the model, from the weighted residuals of all cells.
  Mat<double> table(const double* residuals) const {
    Mat<double> result = experiment_->data->y;
    for (const Cell& cell : cells) result(cell.row, cell.column) = -*residuals++ * cell.sigma;
    return result;
  }

  std::vector<double> times;
  std::vector<Cell> cells;

 private:
  static constexpr Failure not_finite{
      Status::non_finite, "an observed value, its derivative or its square is not finite"};

  static void fail(Residuals& out, Failure failure, double t) {
    static_cast<Outcome<double>&>(out) = {failure.status, failure.reason, t};
  }

  void fill(const TangentSolver::Run& run, const Vec<double>& p, Index count, Index first,
            Residuals& out) const {
    const Data& data = *experiment_->data;
    out.steps = max(out.steps, run.stats.steps + run.stats.rejected);
    const auto observe = experiment_->observables ? experiment_->observables(p) : nullptr;
    Mat<double> model;
    double squares = 0;
    for (Index k = 0; k < count; ++k) {
      const Cell& cell = cells[k];
      if (k == 0 || cell.time != cells[k - 1].time) {
        model = Mat<double>::Map(run.samples[cell.time].y.data(), experiment_->solver.size,
                                 1 + p.size());
        if (observe) model = observe(times[cell.time], model);
      }
      const Index i = data.components.empty() ? cell.column : data.components[cell.column];
      const double residual = (model(i, 0) - data.y(cell.row, cell.column)) / cell.sigma;
      out.values[first + k] = residual;
      double size = residual * residual;
      for (Index j = 0; j < p.size(); ++j) {
        const double slope = model(i, 1 + j) / cell.sigma;
        out.jacobian(first + k, j) = slope;
        size += slope * slope;
      }
      if (!std::isfinite(size)) return fail(out, not_finite, times[cell.time]);
      squares += std::pow(model(i, 0) / cell.sigma, 2);
    }
    out.error = std::hypot(out.error, experiment_->solver.tolerance * std::sqrt(squares));
  }

  const Experiment* experiment_;
};

}  // namespace odestep::detail
