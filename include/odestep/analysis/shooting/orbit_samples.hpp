// Points along an orbit that are close enough to draw it, and its extremes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "multiple_shooting.hpp"
#include "seam.hpp"

namespace odestep::detail {

using Points = std::vector<Samples<double>::Point>;

/// Even times over the period, and one on either side of each event, where the state may jump or
/// turn a corner.
inline Times first_sample_times(MultipleShooting& shooting, const Vec<double>& x) {
  const double period = x[shooting.end_index()];
  Times times = even_times(0, period, 129);
  for (const double event : event_times(shooting, x, period)) {
    for (const double side : {-beside_event, beside_event}) {
      const double t = event + side * period;
      if (t > 0 && t < period) times.values.push_back(t);
    }
  }
  std::sort(times.values.begin(), times.values.end());
  const auto coincide = [&](long double a, long double b) {
    return b - a < beside_event * period / 4;
  };
  times.values.erase(std::unique(times.values.begin(), times.values.end(), coincide),
                     times.values.end());
  return times;
}

/// At those times, and then more finely beside each extreme, and wherever a component moves by over
/// 4% of its range, as it does in a relaxation oscillation's jump. Empty if a run fails.
inline Points sample_orbit(MultipleShooting& shooting, const Vec<double>& x,
                           const Vec<double>& units) {
  constexpr std::size_t most_points = 20'000;
  const double least_width = 4 * beside_event * x[shooting.end_index()];
  Times times = first_sample_times(shooting, x);
  for (int round = 0;; ++round) {
    Points points = shooting.sample(x, times);
    if (points.size() != times.values.size()) return {};
    Extent extent(points.front().y);
    for (const auto& point : points) extent.add(point.y);
    const Vec<double> range = extent.greatest - extent.least;
    const Vec<double> far = range / 25 + 1e-6 * units;
    const auto is_extreme = [&](Index i, double value) {
      return min(extent.greatest[i] - value, value - extent.least[i]) < 1e-6 * range[i];
    };

    times.values = {0};
    for (std::size_t k = 1; k < points.size(); ++k) {
      const auto& [t0, y0] = points[k - 1];
      const auto& [t1, y1] = points[k];
      bool is_coarse = false;
      for (Index i = 0; i < far.size(); ++i) {
        if (abs(y1[i] - y0[i]) > far[i]) is_coarse = true;
        if (round == 0 && (is_extreme(i, y0[i]) || is_extreme(i, y1[i]))) is_coarse = true;
      }
      for (int part = 1; is_coarse && t1 - t0 > least_width && part < 8; ++part)
        times.values.push_back(t0 + (t1 - t0) * part / 8);
      times.values.push_back(t1);
    }
    const std::size_t count = times.values.size();
    if (count == points.size() || count > most_points || round == 6) return points;
  }
}

/// The greatest of sign times component i. Where the points about it lie on a parabola, as they do
/// not at an impact, it is that parabola's top.
inline double orbit_peak(const Points& points, Index i, double sign) {
  const Index count = std::ssize(points) - 1;  // the last is the first again, but for a jump
  const auto value = [&](Index k) { return sign * points[(k + count) % count].y[i]; };
  const auto width = [&](Index k) {
    return points[(k + count) % count + 1].t - points[(k + count) % count].t;
  };
  // Divided differences: from k to the next, and about k.
  const auto slope = [&](Index k) { return (value(k + 1) - value(k)) / width(k); };
  const auto bend = [&](Index k) { return (slope(k - 1) - slope(k)) / (width(k - 1) + width(k)); };
  Index top = 0;
  for (Index k = 1; k < count; ++k) top = value(k) > value(top) ? k : top;
  const double highest = max(value(top), sign * points.back().y[i]);
  if (!(min(bend(top - 1), bend(top + 1)) > bend(top) / 2 && bend(top) > 0)) return highest;
  const double rise = slope(top) + bend(top) * width(top);
  return max(highest, value(top) + rise * rise / (4 * bend(top)));
}

}  // namespace odestep::detail
