// An observer that reads a trebuchet's peak loads, lowest points and energy drift into its shot.
#pragma once

#include <algorithm>
#include <array>

#include "machine.hpp"
#include "rig.hpp"
#include "shot.hpp"

namespace odestep::detail {

/// The largest value of the quartic through five equally spaced samples, or `record` if that is
/// more.
inline double quartic_peak(const std::array<double, 5>& f, double record) {
  // In x from -2 to 2 the quartic is f[2] + b x + c x^2 + d x^3 + e x^4.
  const double d = (f[4] - f[0] - 2 * (f[3] - f[1])) * (1.0 / 12);
  const double e = (f[4] + f[0] - 4 * (f[3] + f[1]) + 6 * f[2]) * (1.0 / 24);
  const double b = (f[3] - f[1]) / 2 - d;
  const double c = (f[3] + f[1]) / 2 - f[2] - e;
  if (f[2] + 2 * abs(b) + 4 * abs(c) + 8 * abs(d) + 16 * abs(e) < record) return record;

  const auto* const top = std::max_element(f.begin(), f.end());
  auto x = static_cast<double>(top - f.begin() - 2);
  for (int i = 0; i < 3; ++i) {
    const double slope = b + x * (2 * c + x * (3 * d + x * 4 * e));
    const double curvature = 2 * c + x * (6 * d + x * 12 * e);
    if (!(curvature < 0) || (abs(x) == 2 && slope * x > 0)) break;
    x = std::clamp(x - slope / curvature, -2.0, 2.0);
  }
  return max({record, *top, f[2] + x * (b + x * (c + x * (d + x * e)))});
}

class Gauges {
 public:
  Gauges(const Trebuchet<>& machine, Shot& shot)
      : shot_(shot), per_energy_(1 / (machine.m1 * machine.g * machine.drop())) {
    // A warning needs more than the integration's own error.
    peaks_[slack] = 1e-5 * machine.m2 * machine.g;
    peaks_[projectile_depth] = peaks_[weight_depth] = peaks_[beam_depth] = 1e-5 * machine.l2;
    thresholds_ = peaks_;
  }

  /// The energy that the machine should have from now on.
  double expected_energy = 0;

  template <class Step>
  void operator()(const Step& step) {
    const Rig<size_of<typename Step::State> / 2>& rig = step.model();
    if (step.after_pause()) last_ = read(rig, step.y0);
    using Lanes = Pack<double, 4>;
    const auto later =
        read(rig, step.states_at(Lanes::generate([](int i) { return (i + 1) / 4.0; })));
    for (std::size_t k = 0; k < gauge_count; ++k) {
      peaks_[k] =
          quartic_peak({last_[k], later[k][0], later[k][1], later[k][2], later[k][3]}, peaks_[k]);
      last_[k] = later[k][3];
    }

    const double drift = abs(energy(rig, step.y1) - expected_energy);
    shot_.energy_error = max(shot_.energy_error, drift * per_energy_);
    shot_.warnings.inaccurate = shot_.energy_error > 1e-3;
    shot_.peak_sling_tension = peaks_[tension];
    shot_.peak_axle_load = peaks_[axle];
    shot_.warnings.slack_sling = is_passed(slack);
    shot_.warnings.projectile_below_ground = is_passed(projectile_depth);
    shot_.warnings.counterweight_below_ground = is_passed(weight_depth);
    shot_.warnings.beam_below_ground = is_passed(beam_depth);
  }

 private:
  enum Gauge { tension, slack, axle, projectile_depth, weight_depth, beam_depth, gauge_count };
  using Readings = std::array<double, gauge_count>;

  template <int N, class T>
  static ODESTEP_OUTLINE std::array<T, gauge_count> read(const Rig<N>& rig,
                                                         const Vec<T, 2 * N>& y) {
    const auto at = rig.linkage.angles(y.template head<N>());
    const auto loads = loads_of(rig.linkage, rig.held, at, y.template tail<N>());
    const auto points = rig.linkage.positions_at(at);
    const bool airborne = N == 3 && !rig.held[on_ground];
    return {loads.sling_tension,
            -loads.sling_tension,
            sqrt(loads.axle[0] * loads.axle[0] + loads.axle[1] * loads.axle[1]),
            airborne ? -points(1, 3) : T(0),
            -points(1, 2),
            -min(points(1, 0), points(1, 1))};
  }

  bool is_passed(Gauge gauge) const { return peaks_[gauge] > thresholds_[gauge]; }

  Shot& shot_;
  double per_energy_;  ///< Of what the counterweight's fall can give.
  Readings peaks_{};
  Readings thresholds_{};
  Readings last_{};
};

}  // namespace odestep::detail
