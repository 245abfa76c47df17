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
      : signal_(signal), tolerance_(tolerance), near_miss_(std::min(margin * tolerance, 0.25)) {
    find_crossings();
  }

  Period result() const {
    double closest = far;
    int near_misses = 0;
    for (std::size_t j = reference_ + 1; j < crossings_.size() && near_misses < max_near_misses;
         ++j) {
      const double lag = crossings_[j] - crossings_[reference_];
      if (lag > 0.5) break;
      const std::vector<double> starts = cycle_starts(lag);
      if (starts.size() < 3) continue;
      const double mean = (starts.back() - starts[0]) / static_cast<double>(starts.size() - 1);
      double spread = 0;
      for (std::size_t k = 1; k < starts.size(); ++k)
        spread = std::max(spread, std::abs(starts[k] - starts[k - 1] - mean));
      const double mismatch = std::max(spread / mean, mismatch_of(starts, mean));
      // A transient that alternates makes a multiple of the period fit before the period does.
      if (mismatch <= tolerance_ && margin * mismatch <= closest)
        return {.period = mean * signal_.duration(), .spread = spread * signal_.duration()};
      if (mismatch > near_miss_) continue;
      closest = std::min(closest, mismatch);
      ++near_misses;
    }
    return diagnose(near_misses > 0);
  }

 private:
  static constexpr double margin = 100;
  static constexpr double far = std::numeric_limits<double>::infinity();
  static constexpr int max_near_misses = 32;  // each costs a pass over the whole span

  /// The times at which the signal rises through the middle of its range. The reference is the
  /// steepest of the first half, which is the surest to come again in every cycle.
  void find_crossings() {
    const std::vector<double>& x = signal_.samples();
    const auto intervals = static_cast<double>(x.size() - 1);
    double steepest = 0;
    for (std::size_t i = 0; i + 1 < x.size(); ++i) {
      if (!(x[i] < 0 && x[i + 1] >= 0)) continue;
      const auto time = [&](double s) { return (static_cast<double>(i) + s) / intervals; };
      const auto within = [&](double s) { return signal_(time(s)); };
      crossings_.push_back(time(refine_root<double>(within, -1, {0, x[i]}, {1, x[i + 1]}).at.s));
      if (2 * i >= x.size() || x[i + 1] - x[i] <= steepest) continue;
      steepest = x[i + 1] - x[i];
      reference_ = crossings_.size() - 1;
    }
  }

  /// The crossings that lie `lag` apart, from the reference to both ends; none if one is missing.
  std::vector<double> cycle_starts(double lag) const {
    const double slack = near_miss_ * lag;
    std::vector<double> starts{crossings_[reference_]};
    for (const double step : {-lag, lag}) {
      std::reverse(starts.begin(), starts.end());  // puts those before the reference in order
      for (double last = crossings_[reference_];;) {
        const double due = last + step;
        last = nearest_crossing(due);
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

  double nearest_crossing(double u) const {
    const auto after = std::lower_bound(crossings_.begin(), crossings_.end() - 1, u);
    return after != crossings_.begin() && u - after[-1] < *after - u ? after[-1] : *after;
  }

  /// The largest difference between the signal and the same phase of its last whole cycle. The
  /// golden ratio spreads the first few places over the span, so a wrong period fails at once.
  double mismatch_of(const std::vector<double>& starts, double length) const {
    const double last_cycle = starts[starts.size() - 2];
    double mismatch = 0;
    double u = 0;
    for (std::size_t i = 0; i < signal_.samples().size() && mismatch <= near_miss_; ++i) {
      u = std::fmod(u + std::numbers::phi, 1.0);
      const auto next = std::upper_bound(starts.begin(), starts.end(), u);
      const double phase = u - (next == starts.begin() ? starts[0] - length : next[-1]);
      mismatch = std::max(mismatch, std::abs(signal_(u) - signal_(last_cycle + phase)));
    }
    // A spike too low and narrow to have been sampled still has steps of its own.
    for (const double middle : signal_.step_middles()) {
      if (mismatch > near_miss_) break;
      const double same_phase = middle > length ? middle - length : middle + length;
      mismatch = std::max(mismatch, distance(signal_(middle), same_phase, tolerance_ * length));
    }
    return mismatch;
  }

  /// From x to the values that the signal takes within `slack` of u. Steps crowd at a jump too, and
  /// may fall on its other side in another cycle.
  double distance(double x, double u, double slack) const {
    const auto [low, high] = std::minmax({signal_(u - slack), signal_(u), signal_(u + slack)});
    return std::max({low - x, x - high, 0.0});
  }

  Period diagnose(bool nearly_repeats) const {
    const std::vector<double>& x = signal_.samples();
    std::vector<double> extrema;
    for (std::size_t i = 1; i + 1 < x.size(); ++i) {
      if ((x[i] > x[i - 1]) != (x[i + 1] > x[i])) extrema.push_back(x[i]);
    }
    if (extrema.size() < 6)
      return {PeriodStatus::too_short, "the signal swings fewer than three times within the span"};
    if (nearly_repeats) {
      return {PeriodStatus::unsteady,
              "the cycles differ slightly: the motion is damped or has not settled, or the "
              "tolerance is too near the run's error"};
    }
    if (dies_away(extrema) || dies_away({extrema.rbegin(), extrema.rend()}))
      return {PeriodStatus::unsteady, "the swings die away or grow, so no cycle is like the next"};
    return {PeriodStatus::irregular,
            "the signal does not repeat, or its period is longer than a third of the span"};
  }

  /// Whether each swing is less than all before it, as far as samples can tell.
  static bool dies_away(const std::vector<double>& extrema) {
    double least = far;
    for (std::size_t i = 1; i < extrema.size(); ++i) {
      const double swing = std::abs(extrema[i] - extrema[i - 1]);
      if (swing > 1.05 * least + 1e-3) return false;
      least = std::min(least, swing);
    }
    return least < 0.98 * std::abs(extrema[1] - extrema[0]);
  }

  const Signal& signal_;
  double tolerance_;
  double near_miss_;  ///< A mismatch up to this is a near miss.
  std::vector<double> crossings_;
  std::size_t reference_ = 0;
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
  return sampled.analyse([&] { return detail::PeriodSearch(sampled, options.tolerance).result(); });
}

}  // namespace odestep
