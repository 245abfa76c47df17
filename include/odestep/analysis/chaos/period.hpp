// The period of a motion: the shortest time after which a signal repeats.
//
// Counting crossings is not enough, since harmonics add some and a doubled period makes every other
// swing differ. Crossings only propose periods, and give them their digits. A proposal stands if
// every cycle of the span, laid over the last, matches it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <vector>

#include "../../linalg/roots.hpp"
#include "signal.hpp"

namespace odestep {

/// How closely `period` wants the cycles to agree.
struct PeriodOptions {
  /// Cycles count as equal if they differ by at most this share of the signal's range, and of their
  /// length. It must be well above the run's error, and at most 0.1.
  double tolerance = 1e-4;
};

namespace detail {

class PeriodSearch {
 public:
  PeriodSearch(const Signal& signal, double tolerance)
      : signal_(signal), tolerance_(tolerance), near_(std::min(margin * tolerance, 0.25)) {
    find_rises();
  }

  Period result() const {
    double closest = far;
    int near_misses = 0;
    for (std::size_t j = anchor_ + 1; j < rises_.size() && near_misses < most_near_misses; ++j) {
      const double lag = rises_[j] - rises_[anchor_];
      if (lag > 0.5) break;
      const std::vector<double> starts = cycle_starts(lag);
      if (starts.size() < 3) continue;
      const double mean = (starts.back() - starts[0]) / static_cast<double>(starts.size() - 1);
      double spread = 0;
      for (std::size_t k = 1; k < starts.size(); ++k)
        spread = std::max(spread, std::abs(starts[k] - starts[k - 1] - mean));
      const double misfit = std::max(spread / mean, misfit_of(starts, mean));
      // A transient that alternates makes a multiple of the period fit before the period does.
      if (misfit <= tolerance_ && margin * misfit <= closest)
        return {.period = mean * signal_.duration(), .spread = spread * signal_.duration()};
      if (misfit > near_) continue;
      closest = std::min(closest, misfit);
      ++near_misses;
    }
    return explain(near_misses > 0);
  }

 private:
  static constexpr double margin = 100;
  static constexpr double far = std::numeric_limits<double>::infinity();
  static constexpr int most_near_misses = 32;  // each costs a pass over the whole span

  /// The times at which the signal rises through the middle of its range. The anchor is the
  /// steepest of the first half, which is the surest to come again in every cycle.
  void find_rises() {
    const std::vector<double>& x = signal_.samples();
    const auto intervals = static_cast<double>(x.size() - 1);
    double steepest = 0;
    for (std::size_t i = 0; i + 1 < x.size(); ++i) {
      if (!(x[i] < 0 && x[i + 1] >= 0)) continue;
      const auto time = [&](double s) { return (static_cast<double>(i) + s) / intervals; };
      const auto within = [&](double s) { return signal_(time(s)); };
      rises_.push_back(time(narrow<double>(within, -1, {0, x[i]}, {1, x[i + 1]}).at.s));
      if (2 * i >= x.size() || x[i + 1] - x[i] <= steepest) continue;
      steepest = x[i + 1] - x[i];
      anchor_ = rises_.size() - 1;
    }
  }

  /// The rises that lie `lag` apart, from the anchor to both ends; none if one is missing.
  std::vector<double> cycle_starts(double lag) const {
    const double slack = near_ * lag;
    std::vector<double> starts{rises_[anchor_]};
    for (const double step : {-lag, lag}) {
      std::reverse(starts.begin(), starts.end());  // puts those before the anchor in order
      for (double last = rises_[anchor_];;) {
        const double due = last + step;
        last = nearest_rise(due);
        if (std::abs(last - due) <= slack) {
          starts.push_back(last);
        } else if (due > slack && due < 1 - slack) {
          return {};
        } else {
          break;
        }
      }
    }
    return starts;
  }

  double nearest_rise(double u) const {
    const auto after = std::lower_bound(rises_.begin(), rises_.end() - 1, u);
    return after != rises_.begin() && u - after[-1] < *after - u ? after[-1] : *after;
  }

  /// The largest difference between the signal and the same phase of its last whole cycle. The
  /// golden ratio spreads the first few places over the span, so a wrong period fails at once.
  double misfit_of(const std::vector<double>& starts, double length) const {
    const double last_cycle = starts[starts.size() - 2];
    double misfit = 0;
    double u = 0;
    for (std::size_t i = 0; i < signal_.samples().size() && misfit <= near_; ++i) {
      u = std::fmod(u + std::numbers::phi, 1.0);
      const auto next = std::upper_bound(starts.begin(), starts.end(), u);
      const double phase = u - (next == starts.begin() ? starts[0] - length : next[-1]);
      misfit = std::max(misfit, std::abs(signal_(u) - signal_(last_cycle + phase)));
    }
    // A spike too low and narrow to have been sampled still has steps of its own.
    for (const double middle : signal_.step_middles()) {
      if (misfit > near_) break;
      const double same_phase = middle > length ? middle - length : middle + length;
      misfit = std::max(misfit, distance(signal_(middle), same_phase, tolerance_ * length));
    }
    return misfit;
  }

  /// From x to the values that the signal takes within `slack` of u. Steps crowd at a jump too, and
  /// may fall on its other side in another cycle.
  double distance(double x, double u, double slack) const {
    const auto [low, high] = std::minmax({signal_(u - slack), signal_(u), signal_(u + slack)});
    return std::max({low - x, x - high, 0.0});
  }

  Period explain(bool nearly_repeats) const {
    const std::vector<double>& x = signal_.samples();
    std::vector<double> turns;
    for (std::size_t i = 1; i + 1 < x.size(); ++i) {
      if ((x[i] > x[i - 1]) != (x[i + 1] > x[i])) turns.push_back(x[i]);
    }
    if (turns.size() < 6)
      return {PeriodStatus::too_short, "the signal swings fewer than three times within the span"};
    if (nearly_repeats) {
      return {PeriodStatus::unsteady,
              "the cycles differ slightly: the motion is damped or has not settled, or the "
              "tolerance is too near the run's error"};
    }
    if (dies_away(turns) || dies_away({turns.rbegin(), turns.rend()}))
      return {PeriodStatus::unsteady, "the swings die away or grow, so no cycle is like the next"};
    return {PeriodStatus::irregular,
            "the signal does not repeat, or its period is longer than a third of the span"};
  }

  /// Whether each swing is less than all before it, as far as samples can tell.
  static bool dies_away(const std::vector<double>& turns) {
    double least = far;
    for (std::size_t i = 1; i < turns.size(); ++i) {
      const double swing = std::abs(turns[i] - turns[i - 1]);
      if (swing > 1.05 * least + 1e-3) return false;
      least = std::min(least, swing);
    }
    return least < 0.98 * std::abs(turns[1] - turns[0]);
  }

  const Signal& signal_;
  double tolerance_;
  double near_;  ///< A misfit up to this is a near miss.
  std::vector<double> rises_;
  std::size_t anchor_ = 0;
};

}  // namespace detail

/// The shortest time after which the signal repeats throughout the span, which should hold three
/// periods. The signal is a component's index, or a function (t, y).
template <class T, class Which>
Period period(const Solution<T>& solution, Span span, const Which& signal,
              const PeriodOptions& options = {}) {
  if (!(options.tolerance > 0 && options.tolerance <= 0.1))
    return {PeriodStatus::invalid_input, "the tolerance must be positive and at most 0.1"};
  const detail::Signal sampled(solution, span, signal);
  if (!sampled.verdict().ok()) return sampled.verdict();
  return sampled.unless_dead(detail::PeriodSearch(sampled, options.tolerance).result());
}

}  // namespace odestep
