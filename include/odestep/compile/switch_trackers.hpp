// What a run remembers about a compiled model's switches, and how it picks their modes.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "compiled_call.hpp"

namespace odestep::detail {

inline constexpr Failure sliding_not_unique{
    Status::events_accumulate,
    "the model chatters on two switches at once, and their effects do not add up, so its motion "
    "along them is not unique"};

class SwitchTrackers {
 public:
  struct Tracker {
    double guard = 0;  ///< Where the last step ended.
    double slack = 0;  ///< What rounding could make of it at the last cut.
    double band = 0;   ///< While it is at zero, a margin counts as zero up to this.
    bool is_known = false;
    bool is_at_zero = false;
    bool has_crossed = false;
    bool leaves_zero = false;  ///< It has stood on exactly zero, and the model has moved it.
  };

  std::vector<Tracker> trackers;
  std::vector<double> guards;   ///< At the last point asked for,
  std::vector<double> margins;  ///< and by how much each mode is true there.

  void bind(CompiledCall<double>& call) {
    call_ = &call;
    if (modes().are_held()) return;
    modes().hold(call.equations());
    trackers.assign(modes().values.size(), {});
    guards = margins = modes().values;
    rows_.resize(call.equations().sizes.rows);
    moved_.resize(call.equations().sizes.state());
  }

  SwitchModes& modes() { return call_->modes; }
  const CompiledEquations& equations() const { return call_->equations(); }
  const Switch& kind(int i) const { return call_->equations().switches[i]; }

  /// Sets `guards` and `margins`.
  void evaluate(double t, const double* y) {
    const ModelPoint at = point(t, y);
    modes().guards(at, guards.data());
    for (int i = 0; i < count(trackers); ++i) margins[i] = margin(i, guards[i]);
    if (modes().sliding().empty()) return;
    modes().rows(at, rows_.data());
    for (int k = 0; k < count(modes().sliding()); ++k) {
      const double share = modes().shares()[k];
      margins[modes().sliding()[k]] = isfinite(share) ? max(share * (1 - share), -1.0) : -1;
    }
  }

  /// After `evaluate` at that point.
  Failure check_sliding(double t, const double* y) {
    return modes().effects_add_up(point(t, y), rows_.data()) ? Failure{} : sliding_not_unique;
  }

  /// What the watched values gain at this point, if the switches go over to other modes, and how
  /// large they are there.
  std::pair<Vec<double>, Vec<double>> jumps(double t, const double* y,
                                            const std::vector<double>& other_modes) {
    const Function& watched = call_->equations().frozen_watched;
    const ModelPoint at = point(t, y);
    Vec<double> before(std::ssize(watched.program().outputs));
    Vec<double> after(before.size());
    const double* const own_modes = modes().values.data();
    watched({&at.t, at.positions, at.rest, at.parameters, own_modes}, {before.data()});
    watched({&at.t, at.positions, at.rest, at.parameters, other_modes.data()}, {after.data()});
    return {after - before, after.cwiseAbs() + before.cwiseAbs()};
  }

  /// How far rounding moves a margin, where y is interpolated between two states.
  double noise(int i, double t, const double* y, const double* y0, const double* y1) {
    constexpr double ulps = 4 * epsilon<double>;
    evaluate(t, y);
    const double exact = margins[i];
    const auto change = [&](int pattern, double by) {
      for (int k = 0; k < count(moved_); ++k)
        moved_[k] = y[k] + ((k & pattern) != 0 ? -by : by) * max(abs(y0[k]), abs(y1[k]));
      evaluate(t * (pattern == 1 ? 1 - by : 1 + by), moved_.data());
      return abs(margins[i] - exact);
    };
    double worst = 0;
    // A jump is no rounding, and lies on only one side.
    for (const int pattern : {0, 1, 2})
      worst = max(worst, min(change(pattern, ulps), change(pattern, -ulps)));
    return 2 * worst;
  }

  /// Makes all modes true at the point, which may move by rounding.
  void settle(double t, double* y, double direction) {
    while (true) {
      classify(t, y);
      const auto due = std::find_if(trackers.begin(), trackers.end(),
                                    [](const Tracker& one) { return one.has_crossed; });
      if (due == trackers.end()) break;
      cross(static_cast<int>(due - trackers.begin()), t, y, direction);
    }
    for (int i = 0; i < count(trackers); ++i) {
      Tracker& each = trackers[i];
      each.is_at_zero |= margins[i] <= 0;
      if (each.is_at_zero) each.band = max(each.band, 2 * abs(margins[i]));
    }
  }

 private:
  ModelPoint point(double t, const double* y) const {
    return {t, y, y + call_->equations().sizes.positions, call_->parameters()};
  }

  /// Positive while the mode is true. A sign of zero has the guard itself.
  double margin(int i, double g) {
    const double mode = modes().values[i];
    if (modes().follows(i)) return 1;
    if (!isfinite(mode) || !isfinite(g))
      return kind(i).mode_at(g) == mode || (isnan(g) && isnan(mode)) ? 1 : -1;
    if (kind(i).is_floor) return (g - mode) * (mode + 1 - g);
    return mode == 0 ? g : mode * g;
  }

  /// Gives a mode to each switch whose guard is not where the last step left it. That can change
  /// the guards after it.
  void classify(double t, const double* y) {
    for (bool has_changed = true; has_changed;) {
      evaluate(t, y);
      has_changed = false;
      for (int i = 0; i < count(trackers); ++i) {
        Tracker& each = trackers[i];
        const double g = guards[i];
        const bool is_same =
            g == each.guard || abs(g - each.guard) <= each.slack || (isnan(g) && isnan(each.guard));
        if (modes().follows(i)) {
          each = {};
        } else if (!each.is_known || !is_same) {
          each = {.guard = g, .is_known = true};
          modes().set_sliding(i, false);
          modes().values[i] = kind(i).mode_at(g);
          has_changed = true;
        } else if (margins[i] <= 0 && modes().slides(i)) {
          each.has_crossed = true;
        }
      }
    }
  }

  void cross(int i, double t, double* y, double direction) {
    Tracker& each = trackers[i];
    double& mode = modes().values[i];
    const double g = guards[i];
    const double band = std::exchange(each.band, 0);
    const bool leaves_zero = std::exchange(each.leaves_zero, false);
    each.has_crossed = false;
    each.is_at_zero = true;
    if (modes().slides(i)) {
      const auto& sliding = modes().sliding();
      const auto k = std::find(sliding.begin(), sliding.end(), i) - sliding.begin();
      if (modes().shares()[k] > 0.5) mode = modes().upper_mode(i);
      return modes().set_sliding(i, false);
    }

    const double old = mode;
    const double level = kind(i).level_near(g);
    // A guard can also change its sign by a jump or a pole, whatever its rate.
    const bool is_on_switch = kind(i).component >= 0 || abs(g - level) <= each.slack + 4 * band;
    if (!is_on_switch || !isfinite(old) || (kind(i).is_floor && level != old && level != old + 1)) {
      each.is_known = false;
      return;
    }
    if (kind(i).component >= 0) y[kind(i).component] -= g - level;
    each.guard = kind(i).component >= 0 ? level : g;

    const double lower = level - 1;
    const double upper = kind(i).is_floor ? level : 1;
    modes().probe(i);
    const double from_below = direction * rate_in_mode(i, lower, t, y);
    const double from_above = direction * rate_in_mode(i, upper, t, y);
    // As select(v == 0, 0, a) does.
    const bool holds_on_zero = kind(i).component >= 0 && !kind(i).is_floor && !leaves_zero &&
                               from_below * from_above > 0 && rate_in_mode(i, 0, t, y) == 0;
    for (int k = 0; k < count(trackers); ++k) {
      if (modes().follows(k)) trackers[k] = {};
    }
    modes().probe(-1);
    const bool rises = from_below > 0 || from_above > 0;
    const bool falls = from_below < 0 || from_above < 0;
    if (from_below > 0 && from_above < 0) {
      mode = lower;
      each.is_at_zero = false;
      return modes().set_sliding(i, true);
    }
    mode = (rises != falls ? rises : old == lower) ? upper : lower;
    if (holds_on_zero) mode = 0;
    // It was the step's error that crossed, and not the solution.
    if (mode == old) each.band = 16 * max(band, abs(g - level));
  }

  /// Zero if the model does not give y'.
  double rate_in_mode(int i, double mode, double t, const double* y) {
    if (!call_->equations().has_slope) return 0;
    modes().values[i] = mode;
    modes().rows(point(t, y), rows_.data());
    return modes().rates(point(t, y), rows_.data())[i];
  }

  CompiledCall<double>* call_ = nullptr;
  std::vector<double> rows_, moved_;
};

}  // namespace odestep::detail
