// One number that varies along a kept solution, sampled finely enough to show all its swings.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../core/options.hpp"
#include "../../solve/output/solution.hpp"

namespace odestep {

/// Why `period` or `beats` found none, if so.
enum class PeriodStatus {
  ok,
  invalid_input,  ///< A bad span, signal or tolerance.
  too_short,      ///< The span holds too few cycles to tell.
  too_long,       ///< It holds more swings than can be sampled.
  at_rest,        ///< The signal is constant, or has died away.
  unsteady,       ///< The motion dies away, grows, or has not settled.
  irregular,      ///< It does not repeat: it is chaotic, or has unrelated frequencies.
  no_beats,       ///< Its amplitude does not wax and wane.
};

/// The status as it is spelt in code.
constexpr const char* name(PeriodStatus status) {
  constexpr std::array names{"ok",      "invalid_input", "too_short", "too_long",
                             "at_rest", "unsteady",      "irregular", "no_beats"};
  const auto index = static_cast<std::size_t>(status);
  return index < names.size() ? names[index] : "unknown";
}

/// How long a motion, or its amplitude, takes to repeat. The numbers are NaN unless `ok()`.
struct [[nodiscard]] Period {
  PeriodStatus status = PeriodStatus::ok;
  const char* reason = "the analysis succeeded";  ///< The cause in words; a string literal.
  double period = std::numeric_limits<double>::quiet_NaN();
  /// How far parts of the span disagree about it. The run's own error comes on top.
  double spread = std::numeric_limits<double>::quiet_NaN();

  /// Whether the analysis succeeded.
  bool ok() const { return status == PeriodStatus::ok; }
  /// The cause in words.
  std::string message() const { return reason; }
};

namespace detail {

/// Time runs from 0 to 1 over the span, and values are scaled to run from -1/2 to 1/2.
class Signal {
 public:
  static constexpr std::size_t max_intervals = std::size_t{1} << 21;

  /// `which` is a component's index, or a function (t, y).
  template <class T, class Which>
  Signal(const Solution<T>& solution, Span span, const Which& which)
      : duration_(static_cast<double>(std::abs(span.t1 - span.t0))) {
    constexpr bool valid = std::is_integral_v<Which> ||
                           std::is_invocable_v<const Which&, FloatOf<T>, const KeptState<T>&>;
    static_assert(valid, "odestep: a signal is a component's index, or a function (t, y)");
    const auto first = solution.at(span.t0);
    if (!first || !solution.at(span.t1)) {
      outcome_ = {PeriodStatus::invalid_input, "the solution does not cover the span"};
      return;
    }
    if constexpr (std::is_integral_v<Which>) {
      if (std::cmp_less(which, 0) || std::cmp_greater_equal(which, first->size())) {
        outcome_ = {PeriodStatus::invalid_input, "the state has no component of this index"};
        return;
      }
    }
    raw_ = [&solution, span, &which](double u) {
      const auto t = static_cast<FloatOf<T>>(std::lerp(span.t0, span.t1, 0.0L + u));
      const auto y = solution.at(t);
      if (!y) return not_a_number<double>();
      if constexpr (std::is_integral_v<Which>) {
        return static_cast<double>(y->data()[which]);
      } else if constexpr (valid) {
        return static_cast<double>(which(t, *y));
      }
    };
    solution.for_each_step([&](long double t0, long double t1) {
      const auto u = static_cast<double>(((t0 + t1) / 2 - span.t0) / (span.t1 - span.t0));
      if (u > 0 && u < 1) step_middles_.push_back(u);
    });
    outcome_ = duration_ > 0 ? sample() : Period{PeriodStatus::too_short, "the span has no length"};
    const auto began = static_cast<double>((solution.start() - span.t0) / (span.t1 - span.t0));
    for (int i = 0; i < 256 && outcome_.ok(); ++i) {
      const double earlier = raw_(began * (1 - std::pow(i / 256.0, 2)));
      has_decayed_ = has_decayed_ || std::abs(earlier - middle_) > 1e6 * range_;
    }
  }

  /// What `search()` finds, or why there is nothing to analyse.
  Period analyse(const auto& search) const {
    if (!outcome_.ok()) return outcome_;
    const Period found = search();
    // What is left of a motion that has died away is the run's error, which may look like chaos.
    if (found.status != PeriodStatus::irregular || !has_decayed_) return found;
    return {PeriodStatus::at_rest,
            "the signal has died away to under a millionth of its size before the span"};
  }

  double duration() const { return duration_; }
  double operator()(double u) const { return (raw_(std::clamp(u, 0.0, 1.0)) - middle_) / range_; }

  /// At equal intervals, whose number is a power of two, with both ends.
  const std::vector<double>& samples() const { return samples_; }

  /// The middle of each of the run's steps. They crowd wherever the state does something brief.
  const std::vector<double>& step_middles() const { return step_middles_; }

 private:
  Period sample() {
    for (std::size_t n = 1024; n <= max_intervals; n *= 2) {
      std::vector<double> finer(n + 1);
      for (std::size_t i = 0; i <= n; ++i) {
        const bool known = i % 2 == 0 && !samples_.empty();
        finer[i] = known ? samples_[i / 2] : raw_(static_cast<double>(i) / static_cast<double>(n));
        if (!std::isfinite(finer[i]))
          return {PeriodStatus::invalid_input, "the signal is NaN or infinite within the span"};
      }
      samples_ = std::move(finer);
      if (is_resolved() && !hides_spike()) return normalise();
    }
    return {PeriodStatus::too_long,
            "the span holds too many swings or jumps, or too narrow a spike; take a shorter one"};
  }

  /// Whether cubics through the samples predict the signal between them. The places tried follow
  /// no pattern, so that a frequency which the grid aliases cannot pass.
  bool is_resolved() const {
    const std::size_t n = samples_.size() - 1;
    double error = 0;
    double variation = 0;
    double size = 0;
    for (std::size_t i = 1; i + 2 <= n; ++i) {
      const double* x = &samples_[i];
      const double s = pseudo_random<double>(static_cast<Index>(i)) - 1;
      const double curvature =
          (2 - s) * (x[-1] - 2 * x[0] + x[1]) + (1 + s) * (x[0] - 2 * x[1] + x[2]);
      const double cubic = x[0] + s * (x[1] - x[0]) - s * (1 - s) * curvature / 6;
      error += std::abs(raw_((static_cast<double>(i) + s) / static_cast<double>(n)) - cubic);
      variation += std::abs(x[0] - samples_[n - i / 2]);
      size += std::abs(x[0]);
    }
    return error <= 1e-3 * variation + rounding * size;
  }

  /// Whether the run's steps show the signal well beyond the samples on either side.
  bool hides_spike() const {
    const auto [low, high] = std::minmax_element(samples_.begin(), samples_.end());
    const double allowed = (*high - *low) / 16 + 1000 * rounding * std::abs(*high);
    const auto intervals = static_cast<double>(samples_.size() - 1);
    return std::any_of(step_middles_.begin(), step_middles_.end(), [&](double u) {
      const auto i = static_cast<std::size_t>(u * intervals);
      const double x = raw_(u);
      return x > std::max(samples_[i], samples_[i + 1]) + allowed ||
             x < std::min(samples_[i], samples_[i + 1]) - allowed;
    });
  }

  Period normalise() {
    const auto [low, high] = std::minmax_element(samples_.begin(), samples_.end());
    middle_ = (*low + *high) / 2;
    range_ = *high - *low;
    if (range_ <= 1000 * rounding * std::abs(middle_))
      return {PeriodStatus::at_rest, "the signal is constant, to within rounding"};
    for (double& x : samples_) x = (x - middle_) / range_;
    return {};
  }

  static constexpr double rounding = 4 * epsilon<double>;

  double duration_;
  std::function<double(double)> raw_;
  std::vector<double> samples_;
  std::vector<double> step_middles_;
  double middle_ = 0;
  double range_ = 1;
  bool has_decayed_ = false;
  Period outcome_;
};

}  // namespace detail
}  // namespace odestep
