// The library's fits and orbits for a scenario, as plain numbers. They are apart so that one file
// compiles the runs with tangents.
#pragma once

#include <complex>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "cli/data_table.hpp"
#include "cli/family.hpp"

namespace cli {

using Progress = std::function<void(double fraction_done)>;

// Each function here throws BadInput for input that the library refuses.
struct Verdict {
  bool ok = false;
  std::string status;
  std::string message;
};

// Its lists are empty if not even the first guess could be run.
struct FitResult : Verdict {
  scenario::Numbers values{};
  scenario::Numbers standard_errors{};
  scenario::Rows correlations{};
  scenario::Rows residuals{};  // for each column of the data
  double sum_of_squares = 0;
  std::size_t degrees_of_freedom = 0;
  std::vector<std::string> undetermined{};
  std::vector<std::string> at_bound{};
  scenario::Rows curve{};  // rows of the fitted model's own table
};

FitResult fit_family(const Family& family, const DataTable& table, const scenario::Numbers& lower,
                     const scenario::Numbers& upper, const Progress& progress);

struct OrbitPoint {
  double key = 0;
  double period = 0;
  bool is_stable = false;
  bool is_fold = false;
  scenario::Numbers values;      // a row of the model's own table, at t = 0
  scenario::Numbers amplitudes;  // half of each component's range
  std::vector<std::complex<double>> multipliers;
  double largest_multiplier = 0;  // in modulus, without a free orbit's trivial one
};

struct OrbitResult : Verdict {
  bool is_forced = false;
  std::vector<OrbitPoint> orbits{};
  scenario::Rows curve{};  // of a single orbit
};

OrbitResult find_family_orbit(const Family& family, double period, const Progress& progress);

// The family has one key. `period` is NaN for a value at which it has none.
OrbitResult continue_family_orbit(const Family& family, const std::function<double(double)>& period,
                                  double from, double to, const Progress& progress);

}  // namespace cli
