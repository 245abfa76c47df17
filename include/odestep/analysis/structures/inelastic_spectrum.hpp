// Spectra of oscillators with a bilinear spring: for a given yield displacement, and for a given
// ductility (Chopra, Dynamics of Structures, chapter 7).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

#include "../finding.hpp"
#include "bilinear_oscillator.hpp"
#include "spring_law.hpp"

namespace odestep {

/// What a record does to one oscillator that can yield.
struct InelasticResponse {
  double period = 0;
  double yield_displacement = 0;
  double yield_acceleration = 0;  ///< omega^2 times that: the strength for each unit of mass.
  SignedPeak peak{};              ///< Of the displacement, while the record lasts.
  double ductility = 0;           ///< The peak's magnitude over the yield displacement.
  double end_displacement = 0;    ///< At the record's end.
  double set = 0;                 ///< u - force / k there.
  std::int64_t yields = 0;        ///< How often it began to yield.
};

/// The responses of oscillators that can yield.
struct [[nodiscard]] InelasticSpectrum : Finding {
  std::vector<InelasticResponse> responses{};  ///< One for each period.
};

namespace detail::modal {

/// The oscillators of one period, whatever their strength.
class OscillatorFamily {
 public:
  OscillatorFamily(const Record& record, double period, double zeta, double hardening)
      : record_(record),
        period_(period),
        omega_(2 * std::numbers::pi / std::abs(period)),
        zeta_(zeta),
        hardening_(hardening) {
    const double duration = record.times().back() - record.times().front();
    if (period > 0 && BilinearOscillator::fastest_rate(omega_, zeta) * duration > most_steps) {
      failure = {Status::too_large,
                 "a period is too short to follow through the record; give 0 for a rigid "
                 "oscillator"};
    }
  }

  Failure failure;

  InelasticResponse with_yield_displacement(double dy) {
    InelasticResponse response{period_, dy, omega_ * omega_ * dy, {0, record_.times().front()}};
    if (period_ == 0 || failure) return response;
    const BilinearOscillator oscillator(record_, omega_, zeta_, dy, hardening_);
    response.peak = oscillator.peak;
    response.ductility = std::abs(oscillator.peak.value) / dy;
    response.end_displacement = oscillator.u;
    response.set = oscillator.set();
    response.yields = oscillator.yields;
    if (!std::isfinite(response.ductility + response.set)) {
      failure = {Status::non_finite, "the response overflows"};
    } else if (oscillator.has_stalled) {
      failure = {Status::not_converged, "the yield displacement is lost in the motion's rounding"};
    }
    return response;
  }

  InelasticResponse with_ductility(double ductility) {
    if (period_ == 0) return rigid_with_ductility(ductility);
    const double elastic =
        std::abs(with_yield_displacement(std::numeric_limits<double>::infinity()).peak.value);
    if (!failure && elastic == 0)
      failure = refuse("the record does not move the oscillator, so no strength gives a ductility");
    if (failure) return {};
    return with_yield_displacement(elastic * std::exp(-least_reduction(elastic, ductility)));
  }

 private:
  static constexpr double most_steps = 1e7;
  static constexpr double finest_scan = 1e-3;
  static constexpr double least_steepness = 6;

  /// Its force follows the ground's acceleration.
  InelasticResponse rigid_with_ductility(double ductility) const {
    SignedPeak shaking{0, record_.times().front()};
    for (std::size_t i = 0; i < record_.times().size(); ++i)
      update_peak(shaking, record_.times()[i], record_.values()[i]);
    return {.yield_acceleration = std::abs(shaking.value) / (1 + hardening_ * (ductility - 1)),
            .peak = {0, shaking.time},
            .ductility = ductility};
  }

  /// The least x at which the strength `elastic` exp(-x) gives the ductility. That can fall again
  /// as the strength falls, so the scan goes down from the elastic strength, in steps so short that
  /// a rise far steeper than any nearby could not reach the target within one.
  double least_reduction(double elastic, double ductility) {
    const auto excess = [&](double x) {
      return std::log(with_yield_displacement(elastic * std::exp(-x)).ductility / ductility);
    };
    Sample<double> low{0, -std::log(ductility)};
    double steepness = least_steepness;
    while (low.value < 0 && !failure) {
      const double step = std::max(finest_scan, -low.value / steepness);
      const Sample<double> next{low.s + step, excess(low.s + step)};
      const double slope = std::abs(next.value - low.value) / step;
      steepness = std::max({least_steepness, 3 * slope, 0.8 * steepness});
      if (next.value < 0) {
        low = next;
      } else if (step == finest_scan) {
        return refine_root(excess, -1.0, low, next).at.s;
      }
    }
    return low.s;
  }

  const Record& record_;
  double period_, omega_, zeta_, hardening_;
};

inline InelasticSpectrum find_inelastic_spectrum(
    const Record& record, double zeta, const std::vector<double>& periods, double hardening,
    InelasticResponse (OscillatorFamily::*respond)(double), double target) {
  const auto failed = failed_finding<InelasticSpectrum>;
  for (const char* reason : {record.check(), check_ratio(zeta), check_hardening(hardening)}) {
    if (reason != nullptr) return failed(refuse(reason));
  }
  if (!std::all_of(periods.begin(), periods.end(), [](double T) { return T >= 0; }))
    return failed(refuse("a period must be a number and not negative"));
  InelasticSpectrum spectrum;
  for (const double period : periods) {
    OscillatorFamily family(record, period, zeta, hardening);
    spectrum.responses.push_back((family.*respond)(target));
    if (family.failure) return failed(family.failure);
  }
  return spectrum;
}

}  // namespace detail::modal

/// The response of an oscillator of each period that yields at this displacement, from rest.
/// Its spring is `Bilinear`. The period and the damping ratio are those of its elastic range.
inline InelasticSpectrum inelastic_spectrum(const Record& record, double zeta,
                                            const std::vector<double>& periods,
                                            double yield_displacement, double hardening = 0) {
  using namespace detail;
  if (const char* reason = check_yield_displacement(yield_displacement))
    return failed_finding<InelasticSpectrum>(refuse(reason));
  return modal::find_inelastic_spectrum(record, zeta, periods, hardening,
                                        &modal::OscillatorFamily::with_yield_displacement,
                                        yield_displacement);
}

/// The same, where each oscillator has the largest strength that gives this ductility.
inline InelasticSpectrum constant_ductility_spectrum(const Record& record, double zeta,
                                                     const std::vector<double>& periods,
                                                     double ductility, double hardening = 0) {
  using namespace detail;
  if (!(ductility >= 1 && ductility <= 1e6))
    return failed_finding<InelasticSpectrum>(refuse("a ductility must be from 1 to a million"));
  return modal::find_inelastic_spectrum(record, zeta, periods, hardening,
                                        &modal::OscillatorFamily::with_ductility, ductility);
}

}  // namespace odestep
