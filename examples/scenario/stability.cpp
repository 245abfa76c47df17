#include "scenario/stability.hpp"

#include <algorithm>
#include <cmath>
#include <odestep/analysis/stability/stability.hpp>
#include <odestep/analysis/stability/stability_of_method.hpp>
#include <string>
#include <utility>

namespace scenario {
namespace {

odestep::Amplifier amplifier_of(const Problem& problem) {
  return problem.method->amplifier(problem.settings);
}

// The powers of ten between which the radius is worth seeing.
std::pair<int, int> decades_of(const StabilityReport& report) {
  const auto decade = [](double x) {
    return static_cast<int>(std::floor(std::clamp(std::log10(x), -290.0, 290.0)));
  };
  const double rate = std::abs(report.eigenvalues.front());
  const int fastest = rate > 0 ? decade(1 / rate) : 0;
  if (std::isinf(report.critical_step)) return {fastest - 1, fastest + 4};
  const int limit = report.critical_step > 0 ? decade(report.critical_step) : fastest;
  return {std::min(limit, fastest) - 1, limit + 2};
}

}  // namespace

Expected<StabilityReport> analyse_stability(const Problem& problem, int per_decade) {
  const odestep::Index size = std::ssize(problem.y0);
  if (constexpr auto most = odestep::Stability::most_modes; size > 2 * most) {
    return Error{"stability analysis takes at most " + std::to_string(most) + " coordinates"};
  }
  const Numbers entries = problem.model->jacobian(problem.y0);
  const odestep::Stability found = odestep::stability(
      odestep::Mat<double>::Map(entries.data(), size, size), amplifier_of(problem));
  if (!found.ok()) return Error{found.message()};

  StabilityReport report{found.eigenvalues(), found.growth_rate(), found.critical_step()};
  const auto [first, last] = decades_of(report);
  for (int i = first * per_decade; i <= last * per_decade; ++i) {
    const double h = std::pow(10.0, static_cast<double>(i) / per_decade);
    report.samples.push_back({h, found.spectral_radius(h), std::exp(h * report.growth_rate)});
  }
  if (problem.settings.step) report.radius = found.spectral_radius(*problem.settings.step);
  return report;
}

double spectral_radius(const Problem& problem, std::complex<double> z) {
  return odestep::spectral_radius(amplifier_of(problem), z);
}

RegionOutline outline_region(const Problem& problem) {
  const odestep::Amplifier method = amplifier_of(problem);
  // A coarse look from afar, a closer one, and the picture.
  odestep::StabilityRegion region = odestep::stability_region(method, {-24, -24}, {24, 24}, 24);
  for (const int cells : {16, 48}) {
    double left = 0;
    double right = 0;
    double top = 1;
    for (const auto& piece : region.boundary) {
      left = std::min(left, piece[0].real());
      right = std::max(right, piece[0].real());
      top = std::max(top, piece[0].imag());
    }
    const double reach = std::min(1.25 * std::max((right - left) / 2, top), 24.0);
    const double middle = (left + right) / 2;
    region =
        odestep::stability_region(method, {middle - reach, -reach}, {middle + reach, reach}, cells);
  }
  return {std::move(region.inside), std::move(region.boundary)};
}

}  // namespace scenario
