// What goes into a fit, and what comes out.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "../../core/status.hpp"
#include "../../core/vector.hpp"

namespace odestep {

/// The observations of one experiment.
struct Data {
  Vec<double> t{};  ///< In any order, and with repeats, but none before `t0`.
  /// A row for each time, and a column for each observed component. NaN is no observation.
  Mat<double> y{};
  /// Those of the state that the columns hold; by default all, in their order.
  std::vector<Index> components{};
  /// The observations' standard deviations, up to a common factor: one row for all times, or a
  /// matrix like `y`. By default all are equal.
  Mat<double> sigma{};
  double t0 = 0;  ///< The time of the start.
};

/// What a fit takes besides the options of its runs.
struct FitOptions {
  Vec<double> lower{};  ///< Empty, or a bound for each parameter, which may be infinite.
  Vec<double> upper{};  ///< The same.
  /// Whether to search on a growing part of the data too, which avoids most false minima.
  bool grow_span = true;
  int max_iterations = 500;                ///< Trials on all of the data, in each search.
  std::function<void(double)> progress{};  ///< Is told about what share of the work is done.
};

/// What `fit` returns. With the status `not_converged` or `singular` it holds the best point found.
struct [[nodiscard]] Fit {
  Status status = Status::ok;
  std::string reason = "the fit has converged";  ///< The cause in words.

  Vec<double> p{};
  /// Infinite for a parameter that is undetermined. NaN for one that a bound holds, and for all if
  /// the fit has not converged or has no observation to spare.
  Vec<double> standard_errors{};
  Mat<double> correlations{};  ///< NaN in the rows and columns of such parameters.
  /// For each experiment, its `y` less the model's values, without the weights.
  std::vector<Mat<double>> residuals{};
  double sum_of_squares = detail::not_a_number<double>();  ///< Of the residuals over `sigma`.
  /// The observations, less the combinations of parameters that they determine.
  Index degrees_of_freedom = 0;
  /// The parameters that can change, alone or together, with no effect on the observed values.
  std::vector<Index> undetermined{};
  std::vector<Index> at_bound{};  ///< The parameters that a bound holds.
  Stats stats{};                  ///< Of all runs.

  /// Whether it has converged, and the data determine every parameter.
  bool ok() const { return status == Status::ok; }
  /// The cause in words.
  std::string message() const { return reason; }
};

}  // namespace odestep
