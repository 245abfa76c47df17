// A method's stability on a problem that is linearised at its start.
#pragma once

#include <array>
#include <complex>
#include <optional>
#include <vector>

#include "scenario/problem.hpp"

namespace scenario {

struct StabilitySample {
  double step = 0;
  double radius = 0;        // of the amplification matrix; infinite if the step has no solution
  double exact_radius = 0;  // what the model itself does over that time
};

struct StabilityReport {
  std::vector<std::complex<double>> eigenvalues{};  // fastest first
  double growth_rate = 0;
  double critical_step = 0;  // infinite if there is no limit
  std::vector<StabilitySample> samples{};
  std::optional<double> radius{};  // at the problem's own step, if it has one
};

// Takes `per_decade` steps in each decade around the critical step or the fastest mode's time.
Expected<StabilityReport> analyse_stability(const Problem& problem, int per_decade);

// Of the problem's method, at z = h lambda.
double spectral_radius(const Problem& problem, std::complex<double> z);

// Of a problem that analyse_stability() accepts.
struct RegionOutline {
  std::vector<std::complex<double>> inside;
  std::vector<std::array<std::complex<double>, 2>> boundary;
};

// In a window that holds the whole boundary, if that is finite.
RegionOutline outline_region(const Problem& problem);

}  // namespace scenario
