// The search for the best fit to some experiments.
//
// A model that oscillates has a false minimum for each cycle that it can slip against the data.
// Over a short span it can slip none. So one search fits the first observations, and then half as
// many again, and so on, each time from the last result. So few observations leave most parameters
// free, and a weak penalty holds those near the guess until all of the data are in.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "covariance.hpp"
#include "experiment.hpp"
#include "restart.hpp"

namespace odestep::detail {

inline constexpr Index most_fitted_parameters = 200;
inline constexpr Index most_fitted_numbers = 50'000'000;
inline constexpr int most_restarts = 3;

class FitSearch {
  using Vector = Vec<double>;

 public:
  /// Takes input that `check_fit` has passed.
  FitSearch(const std::vector<Experiment>& experiments, const Vector& guess,
            const FitOptions& options)
      : observations_(experiments.begin(), experiments.end()),
        guess_(guess),
        options_(options),
        tolerance_(experiments.front().solver.tolerance) {}

  Fit run() {
    Fit fit{.p = guess_};
    if (count(1) < guess_.size()) {
      fit.status = Status::invalid_input;
      fit.reason = "there are fewer observations than parameters";
      return fit;
    }
    const LeastSquares whole = problem(1, {}, {});
    Minimum best = search_from(whole, guess_);
    fit = describe(whole, best);
    for (int restarts = 0; restarts < most_restarts && !fit.undetermined.empty(); ++restarts) {
      Minimum other = search_from(whole, restart_point(whole, best, fit.undetermined));
      if (!other.is_deeper_than(best)) break;
      best = std::move(other);
      fit = describe(whole, best);
    }
    report(1);
    fit.stats = stats_;
    return fit;
  }

 private:
  Minimum search_from(const LeastSquares& whole, const Vector& guess) {
    const auto finish = [&](const Vector& p) {
      return levenberg_marquardt(whole, p, 1e-8, options_.max_iterations);
    };
    if (!options_.grow_span) return finish(guess);
    Minimum grown = finish(grow_span(guess));
    report(0.7);
    Minimum direct = finish(guess);
    return is_better(direct, grown) ? std::move(direct) : std::move(grown);
  }

  Index count(double share) const {
    Index sum = 0;
    for (const Observations& each : observations_) sum += each.count(share);
    return sum;
  }

  /// On a share of each experiment's times. Any `penalties` weigh p less `centre`, in further rows.
  Residuals residuals(const Vector& p, double share, const Vector& penalties, const Vector& centre,
                      std::int64_t most_steps) {
    const Index rows = count(share) + penalties.size();
    Residuals out{{}, Vector(rows), Mat<double>::Zero(rows, p.size())};
    Index row = 0;
    for (const Observations& each : observations_) {
      each.compare(p, each.count(share), most_steps, row, out, stats_);
      if (!out.ok()) return out;
      row += each.count(share);
    }
    // Where a parameter cancels, as a pendulum's mass does, only rounding is left in its column.
    const Vector norms = column_norms(out.jacobian);
    for (Index j = 0; j < p.size(); ++j) {
      const double effect = norms[j] * max(abs(p[j]), abs(guess_[j]));
      if (guess_[j] != 0 && effect < 1e-10 * out.error / tolerance_) out.jacobian.col(j).setZero();
    }
    for (Index j = 0; j < penalties.size(); ++j) {
      out.values[row + j] = penalties[j] * (p[j] - centre[j]);
      out.jacobian(row + j, j) = penalties[j];
    }
    return out;
  }

  LeastSquares problem(double share, const Vector& penalties, const Vector& centre) {
    const auto bounds = [&](const Vector& given, double none) -> Vector {
      if (given.size() > 0) return given;
      return Vector::Constant(guess_.size(), none);
    };
    return {[this, share, penalties, centre](const Vector& p, std::int64_t most_steps) {
              return residuals(p, share, penalties, centre, most_steps);
            },
            bounds(options_.lower, -HUGE_VAL), bounds(options_.upper, HUGE_VAL),
            std::clamp(100 * tolerance_, 1e-7, 1e-5)};
  }

  /// To double a parameter costs as much as to miss one observation by a third of the data's
  /// scatter. One whose guess is zero is measured by its effect on the model instead.
  Vector penalties(const Vector& guess) {
    double variation = 0;
    for (const Observations& each : observations_) variation += each.variation();
    const double root = std::sqrt(static_cast<double>(count(1)));
    Vector weights = Vector::Zero(guess.size());
    if (std::find(guess.begin(), guess.end(), 0.0) != guess.end()) {
      const Residuals first = residuals(guess, 1, {}, {}, any_steps);
      if (first.ok()) weights = column_norms(first.jacobian);
    }
    for (Index j = 0; j < guess.size(); ++j) {
      if (guess[j] != 0) weights[j] = std::sqrt(variation) / abs(guess[j]);
    }
    return weights / (3 * root);
  }

  Vector grow_span(const Vector& guess) {
    std::size_t times = 0;
    for (const Observations& each : observations_) times = max(times, each.times.size());
    const Vector weights = penalties(guess);
    Vector p = guess;
    for (std::size_t kept = 2; kept < times; kept += kept / 2) {
      const double share = static_cast<double>(kept) / static_cast<double>(times);
      const Minimum found = levenberg_marquardt(problem(share, weights, guess), p, 1e-2, 20);
      if (!found.at.ok()) break;
      p = found.p;
      report(share / 2);
    }
    return p;
  }

  /// Symmetries and aliasing give minima of equal depth, of which the earlier search's is kept.
  static bool is_better(const Minimum& later, const Minimum& earlier) {
    if (!earlier.at.ok() || !later.at.ok()) return !earlier.at.ok();
    if (later.is_deeper_than(earlier)) return true;
    return later.has_converged && !earlier.has_converged && !earlier.is_deeper_than(later);
  }

  /// Whether some column of the data is too small beside another to count in the sum of squares.
  bool has_unequal_columns() const {
    double least = HUGE_VAL;
    double greatest = 0;
    for (const Observations& each : observations_) {
      for (const double size : each.column_sizes()) {
        if (size > 0) least = min(least, size);
        greatest = max(greatest, size);
      }
    }
    return greatest > 1000 * least;
  }

  Fit describe(const LeastSquares& whole, const Minimum& best) const {
    Fit fit{.p = best.p};
    if (!best.at.ok()) {
      fit.status = best.at.status;
      fit.reason = "the run from the first guess has failed: " + best.at.message();
      return fit;
    }
    fit.sum_of_squares = best.sum_of_squares();
    const double* next = best.at.values.data();
    for (const Observations& each : observations_) {
      fit.residuals.push_back(each.table(next));
      next += each.cells.size();
    }
    fit.standard_errors.setConstant(best.p.size(), not_a_number<double>());
    fit.correlations.setConstant(best.p.size(), best.p.size(), not_a_number<double>());
    if (!best.has_converged) {
      fit.status = Status::not_converged;
      fit.reason = "the fit has not converged; try another guess, bounds, or fewer parameters";
      return fit;
    }
    describe_minimum(whole, best, fit);
    if (fit.undetermined.empty()) return fit;
    fit.status = Status::singular;
    fit.reason = "the data cannot determine";
    for (const Index j : fit.undetermined) fit.reason += " p[" + std::to_string(j) + "],";
    fit.reason +=
        " since other values fit as well; the cause may also be a guess at which the model does "
        "not respond";
    if (has_unequal_columns())
      fit.reason += ", or columns that differ greatly in size and need a sigma";
    return fit;
  }

  void report(double share) {
    done_ = max(done_, share);  // a restart does not take the progress back
    if (options_.progress) options_.progress(done_);
  }

  std::vector<Observations> observations_;
  const Vector& guess_;
  const FitOptions& options_;
  double tolerance_;
  Stats stats_;
  double done_ = 0;
};

inline Failure check_fit(const std::vector<Experiment>& experiments, const Vec<double>& guess,
                         const FitOptions& options) {
  if (experiments.empty()) return refuse("there are no data");
  if (guess.size() == 0) return refuse("there is no parameter to fit");
  if (guess.size() > most_fitted_parameters)
    return {Status::too_large, "a fit takes at most 200 parameters"};
  if (!all_finite(guess)) return refuse("a parameter is NaN or infinite");
  if (options.max_iterations < 0) return refuse("max_iterations must not be negative");
  for (const Vec<double>* bounds : {&options.lower, &options.upper}) {
    if (bounds->size() > 0 && bounds->size() != guess.size())
      return refuse("lower and upper need a number for each parameter, or none");
    for (Index j = 0; j < bounds->size(); ++j) {
      const bool is_within =
          bounds == &options.lower ? guess[j] >= (*bounds)[j] : guess[j] <= (*bounds)[j];
      if (!is_within) return refuse("the first guess lies outside its bounds");
    }
  }
  Index numbers = 0;
  for (const Experiment& each : experiments) {
    if (each.solver.refusal) return each.solver.refusal;
    if (const char* fault = fault_of_data(*each.data, each.observable_count)) return refuse(fault);
    numbers += each.data->t.size() * max(each.solver.size, each.data->y.cols());
  }
  if (numbers <= most_fitted_numbers / (1 + guess.size())) return {};
  return {Status::too_large, "the times by the state's size by the parameters are over 50 million"};
}

inline Fit fit_experiments(const std::vector<Experiment>& experiments, const Vec<double>& guess,
                           const FitOptions& options) {
  if (const Failure failure = check_fit(experiments, guess, options))
    return {.status = failure.status, .reason = failure.reason, .p = guess};
  return FitSearch(experiments, guess, options).run();
}

}  // namespace odestep::detail
