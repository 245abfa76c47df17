// A first-order model's rows at one point of a run, with no memory of that run. If the point lies
// on switches along which a run would slide, they are the mixture that the run takes.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "switch_modes.hpp"

namespace odestep::detail {

class FilippovRows {
 public:
  static void at(const CompiledEquations& equations, const ModelPoint& point, double* out) {
    FilippovRows rows(equations, point, out);
    rows.slide_where_near();
    while (rows.release_one()) {
    }
  }

 private:
  FilippovRows(const CompiledEquations& equations, const ModelPoint& point, double* out)
      : equations_(equations), point_(point), out_(out) {
    std::vector<int> all(equations.switches.size());
    std::iota(all.begin(), all.end(), 0);
    modes_.hold(equations);
    guards_ = modes_.classify(point, all);
  }

  /// How far each guard moves if the state changes by its own size, in no special direction.
  std::vector<double> scales() const {
    constexpr double share = 1e-6;
    std::vector<double> found(guards_.size());
    std::vector<double> nearby(guards_.size());
    std::vector<double> y(equations_.sizes.rows);
    for (const double phase : {1.0, 2.5}) {
      for (int k = 0; k < count(y); ++k) y[k] = point_.rest[k] * (1 + share * std::sin(k + phase));
      modes_.guards({point_.t, y.data(), y.data(), point_.parameters}, nearby.data());
      for (int i = 0; i < count(found); ++i)
        found[i] = max(found[i], abs(nearby[i] - guards_[i]) / share);
    }
    return found;
  }

  const std::vector<double>& rates() {
    modes_.rows(point_, out_);
    return modes_.rates(point_, out_);
  }

  void slide_where_near() {
    const std::vector<double> sizes = scales();
    const std::vector<double> speeds = rates();
    for (int i = 0; i < count(guards_); ++i) {
      const Switch& kind = equations_.switches[i];
      const double level = kind.level_near(guards_[i]);
      // A run holds a component exactly, but drifts off any other switch by its error.
      const double slack =
          (kind.component >= 0 ? 1e-14 : 1e-6) * sizes[i] + 1e-13 * abs(point_.t * speeds[i]);
      if (!kind.is_of_time && !modes_.follows(i) && abs(guards_[i] - level) <= slack)
        slide_if_it_could(i, level - 1);
    }
  }

  /// Whether it does also depends on the others, and shows in its share.
  void slide_if_it_could(int i, double lower) {
    const std::vector<double> before = modes_.values;
    modes_.probe(i);
    modes_.values[i] = lower;
    const double from_below = rates()[i];
    modes_.values[i] = modes_.upper_mode(i);
    const double from_above = rates()[i];
    modes_.probe(-1);
    modes_.values = before;
    if (!(from_below - from_above > 1e-9 * (abs(from_below) + abs(from_above)))) return;
    modes_.values[i] = lower;
    modes_.set_sliding(i, true);
  }

  /// Finds the rows. If some share lies outside [0, 1], the worst one's switch goes to that side.
  bool release_one() {
    modes_.rows(point_, out_);
    if (modes_.sliding().empty()) return false;
    const std::vector<double>& shares = modes_.shares();
    const auto worst = std::max_element(shares.begin(), shares.end(), [](double a, double b) {
      return abs(a - 0.5) < abs(b - 0.5);
    });
    if (abs(*worst - 0.5) <= 0.5) return false;
    const int i = modes_.sliding()[worst - shares.begin()];
    if (*worst > 1) modes_.values[i] = modes_.upper_mode(i);
    modes_.set_sliding(i, false);
    return true;
  }

  const CompiledEquations& equations_;
  ModelPoint point_;
  double* out_;
  SwitchModes modes_;
  std::vector<double> guards_;
};

}  // namespace odestep::detail
