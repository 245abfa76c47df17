// Points along an orbit that are close enough to draw it, and its extremes.
#pragma once

#include <cstddef>
#include <vector>

#include "multiple_shooting.hpp"

namespace odestep::detail {

using Points = std::vector<Samples<double>::Point>;

/// At even times, and then more finely beside each extreme, and wherever a component moves by over
/// 4% of its range, as it does at an impact or in a relaxation oscillation's jump. Empty if a run
/// fails.
inline Points sample_orbit(MultipleShooting& shooting, const Root<Segments>& root) {
  constexpr std::size_t most_points = 20'000;
  Times times = even_times(0, root.x[shooting.end_index()], 129);
  for (int round = 0;; ++round) {
    Points points = shooting.sample(root.x, times);
    if (points.size() != times.values.size()) return {};
    Extent extent(points.front().y);
    for (const auto& point : points) extent.add(point.y);
    const Vec<double> range = extent.greatest - extent.least;
    const Vec<double> far = range / 25 + 1e-6 * root.at.state_units;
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
      for (int part = 1; is_coarse && part < 8; ++part)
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
  const Index count = std::ssize(points) - 1;  // the last is the first again
  const auto value = [&](Index k) { return sign * points[(k + count) % count].y[i]; };
  const auto width = [&](Index k) {
    return points[(k + count) % count + 1].t - points[(k + count) % count].t;
  };
  // Divided differences: from k to the next, and about k.
  const auto slope = [&](Index k) { return (value(k + 1) - value(k)) / width(k); };
  const auto bend = [&](Index k) { return (slope(k - 1) - slope(k)) / (width(k - 1) + width(k)); };
  Index top = 0;
  for (Index k = 1; k < count; ++k) top = value(k) > value(top) ? k : top;
  if (!(min(bend(top - 1), bend(top + 1)) > bend(top) / 2 && bend(top) > 0)) return value(top);
  const double rise = slope(top) + bend(top) * width(top);
  return value(top) + rise * rise / (4 * bend(top));
}

}  // namespace odestep::detail
