// An observer that reads a trebuchet's peak loads, lowest points and energy drift into its shot.
#pragma once

#include <algorithm>
#include <array>

#include "machine.hpp"
#include "rig.hpp"
#include "shot.hpp"

namespace odestep::detail {

/// The largest value of a smooth function on [0, 1], from five equally spaced samples of it and,
/// unless it is clearly below `record`, from parabolas through ever closer points.
template <class Function>
double summit(const Function& f, const std::array<double, 5>& samples, double record) {
  const auto* const top = std::max_element(samples.begin(), samples.end());
  const auto middle =
      static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(top - samples.begin(), 1, 3));
  double best = *top;
  double centre = static_cast<double>(middle) / 4;
  std::array<double, 3> near{samples[middle - 1], samples[middle], samples[middle + 1]};
  for (const double reach : {1.0 / 4, 1.0 / 32, 1.0 / 512}) {
    if (reach < 0.25) near = {f(centre - reach), f(centre), f(centre + reach)};
    const double bend = 2 * near[1] - near[0] - near[2];
    if (!(bend > 0) || best + bend < record) return best;
    const double vertex = centre + reach * (near[2] - near[0]) / (2 * bend);
    if (vertex < -reach / 2 || vertex > 1 + reach / 2) return best;
    centre = std::clamp(vertex, reach / 8, 1 - reach / 8);
    best = max(best, f(std::clamp(vertex, 0.0, 1.0)));
  }
  return best;
}

class Gauges {
 public:
  Gauges(const Trebuchet<>& machine, Shot& shot) : machine_(machine), shot_(shot) {
    // A warning needs more than the integration's own error.
    peaks_[slack] = 1e-5 * machine.m2 * machine.g;
    peaks_[projectile_depth] = peaks_[counterweight_depth] = peaks_[beam_depth] = 1e-5 * machine.l2;
    thresholds_ = peaks_;
  }

  /// The energy that the machine should have from now on.
  double expected_energy = 0;

  template <class Step>
  void operator()(const Step& step) {
    const auto read_at = [&](double s) {
      auto y = step.y0;
      step.state_at(s, y);
      return read(step.model(), y);
    };
    const std::array<Readings, 5> readings{step.after_pause() ? read_at(0) : last_, read_at(0.25),
                                           read_at(0.5), read_at(0.75), read_at(1)};
    last_ = readings[4];
    for (std::size_t k = 0; k < gauge_count; ++k) {
      const std::array samples{readings[0][k], readings[1][k], readings[2][k], readings[3][k],
                               readings[4][k]};
      peaks_[k] =
          max(peaks_[k], summit([&](double s) { return read_at(s)[k]; }, samples, peaks_[k]));
    }

    const double drift = abs(energy(step.model(), step.y1) - expected_energy);
    shot_.energy_error =
        max(shot_.energy_error, drift / (machine_.m1 * machine_.g * machine_.drop()));
    shot_.peak_sling_tension = peaks_[tension];
    shot_.peak_axle_load = peaks_[axle];
    shot_.warnings.slack_sling = is_passed(slack);
    shot_.warnings.projectile_below_ground = is_passed(projectile_depth);
    shot_.warnings.counterweight_below_ground = is_passed(counterweight_depth);
    shot_.warnings.beam_below_ground = is_passed(beam_depth);
  }

 private:
  enum Gauge {
    tension,
    slack,
    axle,
    projectile_depth,
    counterweight_depth,
    beam_depth,
    gauge_count
  };
  using Readings = std::array<double, gauge_count>;

  template <int N>
  static ODESTEP_OUTLINE Readings read(const Rig<N>& rig, const Vec<double, 2 * N>& y) {
    const Loads loads = rig.loads(y);
    const auto points = rig.positions(y.template head<N>());
    const bool airborne = N == 3 && !rig.held[on_ground];
    return {loads.sling_tension,          -loads.sling_tension, loads.axle.norm(),
            airborne ? -points(1, 3) : 0, -points(1, 2),        -min(points(1, 0), points(1, 1))};
  }

  bool is_passed(Gauge gauge) const { return peaks_[gauge] > thresholds_[gauge]; }

  const Trebuchet<>& machine_;
  Shot& shot_;
  Readings peaks_{};
  Readings thresholds_{};
  Readings last_{};
};

}  // namespace odestep::detail
