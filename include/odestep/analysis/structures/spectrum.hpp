// Response spectra: the peaks of u'' + 2 zeta omega u' + omega^2 u = -a(t), from rest, for a ground
// acceleration a that is linear between its samples. There is no error of time stepping.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "../../core/vector.hpp"
#include "../../model/record.hpp"
#include "../finding.hpp"
#include "oscillator_peak.hpp"

namespace odestep {

/// The peak responses of oscillators to a record. One entry for each period.
struct [[nodiscard]] Spectrum : Finding {
  Vec<double> period;
  Vec<double> displacement;         ///< The largest |u|, while the record lasts.
  Vec<double> pseudo_velocity;      ///< omega times the displacement.
  Vec<double> pseudo_acceleration;  ///< omega^2 times it. At period 0 this is the largest |a|.
  Vec<double> peak_time;            ///< When the displacement is largest.
};

/// The peak response of an oscillator of each period to the record.
/// Peaks between the samples count. They are bracketed on a grid that follows the period and is at
/// least `subdivisions` times finer than the samples, and then located to rounding.
inline Spectrum response_spectrum(const Record& record, double zeta,
                                  const std::vector<double>& periods, int subdivisions = 1) {
  using namespace detail::modal;
  using detail::refuse;
  const auto failed = detail::failed_finding<Spectrum>;
  if (const char* reason = record.check()) return failed(refuse(reason));
  if (const char* reason = check_ratio(zeta)) return failed(refuse(reason));
  if (!std::all_of(periods.begin(), periods.end(), [](double T) { return T >= 0; })) {
    return failed(refuse("a period must be a number and not negative"));
  }
  if (subdivisions < 1) return failed(refuse("there must be at least one subdivision"));

  const std::vector<double>& times = record.times();
  const std::vector<double>& a = record.values();
  const auto count = static_cast<Index>(periods.size());
  const Vec<double> zero = Vec<double>::Zero(count);
  Spectrum spectrum{{}, Vec<double>::Map(periods.data(), count), zero, zero, zero, zero};
  for (Index j = 0; j < count; ++j) {
    const double omega = 2 * std::numbers::pi / std::abs(spectrum.period[j]);
    Peak found{.time = times.front()};
    // Where omega^2 would leave a double's range, the mass moves with the ground.
    const bool is_rigid = omega * (times.back() - times.front()) > 1e100;
    if (is_rigid) {
      for (std::size_t i = 0; i < a.size(); ++i) found.update(times[i], a[i]);
    } else {
      follow_oscillator(omega, zeta, times, a, subdivisions,
                        OscillatorPeakSearch(omega, zeta, found));
    }
    const double peak = found.magnitude;
    if (!std::isfinite(peak)) return failed({Status::non_finite, "the response overflows"});
    spectrum.displacement[j] = is_rigid ? peak / omega / omega : peak;
    spectrum.pseudo_velocity[j] = is_rigid ? peak / omega : peak * omega;
    spectrum.pseudo_acceleration[j] = is_rigid ? peak : peak * omega * omega;
    spectrum.peak_time[j] = found.time;
  }
  return spectrum;
}

/// The same, with the periods in an Eigen vector.
template <detail::EigenVector Periods>
Spectrum response_spectrum(const Record& record, double zeta, const Periods& periods,
                           int subdivisions = 1) {
  const Vec<double> list = periods.template cast<double>();
  return response_spectrum(record, zeta, std::vector<double>(list.begin(), list.end()),
                           subdivisions);
}

}  // namespace odestep
