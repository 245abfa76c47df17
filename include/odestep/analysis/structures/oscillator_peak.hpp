// The largest |u| of an oscillator under a load that is linear between its samples.
//
// Between two samples, u is a straight line plus a free vibration, so u'' is a free vibration
// alone. Its zeros are known in closed form, and lie half a period apart. From one to the next u'
// is monotone, so they bracket every extremum of u.
//
// The line plus the vibration's envelope is convex, and u touches it once in each period. So
// however many periods an interval holds, its peak lies in the first or in the last.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "../../linalg/roots.hpp"
#include "exact_oscillator.hpp"

namespace odestep::detail::modal {

struct Peak {
  double magnitude = 0;
  double time = 0;

  /// Of peaks that differ only by rounding, the first keeps its time. A NaN stays.
  void update(double t, double value) {
    if (std::abs(value) <= magnitude || std::isnan(magnitude)) return;
    if (std::abs(value) > magnitude * (1 + 1e-14)) time = t;
    magnitude = std::abs(value);
  }
};

class OscillatorPeakSearch {
 public:
  OscillatorPeakSearch(double omega, double zeta, Peak& peak)
      : omega_(omega),
        zeta_(zeta),
        root_(std::sqrt(std::abs(1 - zeta)) * std::sqrt(1 + zeta)),
        half_period_(zeta < 1 ? std::numbers::pi / (omega * root_) : never),
        peak_(peak) {}

  /// Takes in the motion from `start` to `end`, which is a time h later.
  void operator()(const OscillatorState& start, const OscillatorState& end, double h) const {
    if (upper_bound(start, end, h) > peak_.magnitude) {
      const double period = 2 * half_period_;
      if (h <= 2 * period) {
        search(start, h);
      } else {
        const OscillatorState last = after(start, h - period);
        search(start, period);
        peak_.update(start.t + period, after(start, period).u);
        peak_.update(last.t, last.u);
        search(last, period);
      }
    }
    peak_.update(end.t, end.u);
  }

 private:
  static constexpr double never = std::numeric_limits<double>::infinity();

  OscillatorState after(const OscillatorState& start, double time) const {
    return OscillatorStep(omega_, zeta_, time)(start);
  }

  /// u'' and u'''.
  std::pair<double, double> curvature(const OscillatorState& at) const {
    const double acceleration = at.p - omega_ * (2 * zeta_ * at.v + omega_ * at.u);
    return {acceleration, at.slope - omega_ * (2 * zeta_ * acceleration + omega_ * at.v)};
  }

  /// u strays from its chord by at most h^2 / 8 times the largest |u''|.
  double upper_bound(const OscillatorState& start, const OscillatorState& end, double h) const {
    const auto [acceleration, jerk] = curvature(start);
    const double largest = std::abs(acceleration) + std::abs(jerk) * std::min(h, 1 / omega_);
    return std::max(std::abs(start.u), std::abs(end.u)) + h * (h * largest) / 8;
  }

  /// The time until u'' is next zero.
  double first_inflection(const OscillatorState& start) const {
    const auto [acceleration, jerk] = curvature(start);
    const double if_critical = -acceleration / (jerk + zeta_ * omega_ * acceleration);
    const double rate = omega_ * root_;
    double time = if_critical;
    if (rate > 0) {
      time = (zeta_ < 1 ? std::atan(rate * if_critical) : std::atanh(rate * if_critical)) / rate;
    }
    if (time <= 0) time += half_period_;
    return time > 0 ? time : never;  // NaN where an overdamped motion has none
  }

  void search(const OscillatorState& start, double length) const {
    const auto velocity = [&](double s) { return after(start, s * length).v; };
    Sample<double> from{0, start.v};
    for (double inflection = first_inflection(start); from.s < 1; inflection += half_period_) {
      const double s = std::min(inflection / length, 1.0);
      const Sample<double> to{s, velocity(s)};
      const double side = from.value > 0 ? 1 : -1;
      if (from.value != 0 && side * to.value <= 0) {
        const double time = length * refine_root(velocity, side, from, to).at.s;
        peak_.update(start.t + time, after(start, time).u);
      }
      from = to;
    }
  }

  double omega_;
  double zeta_;
  double root_;  ///< Of |1 - zeta^2|.
  double half_period_;
  Peak& peak_;
};

}  // namespace odestep::detail::modal
