// Signed peaks over continuous time, from the dense output of a run's steps.
#pragma once

#include <cmath>
#include <span>

#include "../../linalg/roots.hpp"
#include "../../methods/interpolant.hpp"
#include "../../model/ground.hpp"

namespace odestep {

/// The value of largest magnitude, with its sign, and when it was first reached.
struct SignedPeak {
  double value = 0;
  double time = 0;
};

namespace detail {

/// Takes in one more value. Of peaks that differ only by rounding, the first stays.
inline void update_peak(SignedPeak& peak, double t, double x) {
  if (std::abs(x) > std::abs(peak.value) * (1 + 1e-14)) peak = {x, t};
}

/// A step of a mechanical model, whatever the method.
struct DenseStep {
  double t0, t1;
  const Vec<double>& y0;
  const Vec<double>& y1;
  std::span<const Vec<double>> dense;

  double time_at(double s) const { return s == 1 ? t1 : t0 + s * (t1 - t0); }

  double component(Index i, double s) const {
    if (s == 0 || s == 1) return s == 0 ? y0[i] : y1[i];
    const auto coefficient = [&](int m) { return dense[m].data()[i]; };
    return interpolate(s, y0.data()[i], y1.data()[i], static_cast<int>(dense.size()), coefficient);
  }
};

/// Takes in the turns of q[to] - q[from] within a step. Only those components are interpolated.
inline void follow_peak(const DenseStep& step, Index from, Index to, SignedPeak& peak) {
  constexpr int parts = 4;
  const auto difference = [&](Index offset, double s) {
    const auto at = [&](Index i) { return i == ground ? 0 : step.component(offset + i, s); };
    return at(to) - at(from);
  };
  const auto rate = [&](double s) { return difference(step.y0.size() / 2, s); };
  Sample<double> before{0, rate(0)};
  for (int part = 1; part <= parts; ++part) {
    const double s = static_cast<double>(part) / parts;
    const Sample<double> after{s, rate(s)};
    const double side = before.value > 0 ? 1 : -1;
    if (before.value != 0 && side * after.value < 0) {
      const double turn = refine_root(rate, side, before, after).at.s;
      update_peak(peak, step.time_at(turn), difference(0, turn));
    }
    before = after;
  }
}

}  // namespace detail
}  // namespace odestep
