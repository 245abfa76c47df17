// Whether a step passes, and how long the next one is: for one run, or for one in each lane.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../run.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

// Every step waits for the controller, so it must not call pow. A double's bits, read as an
// integer, are nearly its logarithm: exact at powers of two, and within 0.09 between them.

/// 1 in such a logarithm, which has a fixed point.
inline constexpr std::int64_t log_unit = std::int64_t{1} << 40;

/// NaN, like infinity, gives a large positive number.
ODESTEP_INLINE std::int64_t rough_log2(double x) {
  return ((bit_cast<std::int64_t>(x) & INT64_MAX) >> 12) - 1023 * log_unit;
}

/// For results within the range of a double. Continuous and rising.
ODESTEP_INLINE double rough_exp2(std::int64_t x) {
  return bit_cast<double>((x + 1023 * log_unit) << 12);
}

/// The time that a step of this size from t reaches, on the way to `end`.
template <class Time>
ODESTEP_INLINE Time step_end(const Time& t, const Time& size, const Time& max_step, const Time& end,
                             const Time& direction) {
  using Float = FloatOf<Time>;
  const Time remaining = abs(end - t);
  Time to = t + direction * size;
  if (any_lane(remaining < 2 * size)) [[unlikely]] {
    // Two even steps, rather than a full one and a sliver.
    to = select(remaining <= min(Float(1.01L) * size, max_step), end,
                t + direction * min(size, remaining * Float(0.5)));
  }
  // Rounding the clock must not carry a step past max_step.
  const auto is_too_long = abs(to - t) > max_step;
  if (any_lane(is_too_long)) [[unlikely]]
    to = select(is_too_long, to - direction * (Float{epsilon<Time>} * max(abs(t), abs(to))), to);
  return to;
}

/// For an error estimate that is O(h^ErrorOrder). Each step shows what size would have been ideal.
/// Where that size is falling, as before a close encounter, the fall is taken to go on
/// (Gustafsson's prediction), which spares most rejections. It works on logarithms to base 2.
template <class Time, int ErrorOrder>
class StepSizeController {
  static constexpr bool is_scalar = std::is_same_v<Time, FloatOf<Time>>;
  using Real = std::conditional_t<is_scalar, double, Time>;
  using Log = std::conditional_t<is_scalar, std::int64_t, Time>;
  using Truth = MaskOf<Time>;

 public:
  /// Returns the end of the next attempt.
  ODESTEP_INLINE Time propose(const Time& t, const Time& max_step, const Time& end,
                              const Time& direction) {
    shortest_ = shortest_step(t);
    wanted_ = max(min(next_size, max_step), shortest_);
    return step_end(t, wanted_, max_step, end, direction);
  }

  /// Returns whether that attempt passes, and sets `next_size`. The error of one that is not finite
  /// is NaN. limit(factor) may change the growth of a step that passes.
  ODESTEP_INLINE Truth judge(const Time& size, const Time& squared_error, const Truth& lands,
                             const auto& limit) {
    const Truth passes = squared_error <= 1;
    const Log suited = Log(safety) - root(rough_log2(static_cast<Real>(squared_error)));
    const auto factor = [](const Log& log) ODESTEP_INLINE_LAMBDA {
      return static_cast<Time>(rough_exp2(max(log, Log(-largest_cut))));
    };
    if (!all_lanes(passes)) [[unlikely]] {
      const Time shorter = min(size, wanted_) * factor(min(suited, Log(safety)));
      next_size = select(passes, next_size, max(shorter, shortest_));
      most_growth_ = select(passes, most_growth_, Log(0));
    }
    // A step cut short to land says little about the next one.
    const Truth counts = passes && (!lands || size >= wanted_);
    if (any_lane(counts)) [[likely]] {
      const Log ideal = rough_log2(static_cast<Real>(size)) + suited;
      const Log trend = min(Log(0), ideal - last_ideal_);
      const Time longer = size * limit(factor(min(suited + trend, most_growth_)));
      const Log known = select(suited < Log(largest_growth), ideal, Log(unknown));
      next_size = select(counts, longer, next_size);
      last_ideal_ = select(counts, known, last_ideal_);
      most_growth_ = select(counts, Log(largest_growth), most_growth_);
    }
    return passes;
  }

  /// That the clock could take, at the last proposal.
  ODESTEP_INLINE const Time& shortest() const { return shortest_; }

  /// Whether no step is left to try that is shorter than the last, of this size.
  ODESTEP_INLINE Truth is_at_shortest(const Time& size) const {
    return min(size, wanted_) <= shortest_;
  }

  /// Starts again with a step of this size, or of one yet to be chosen if it is zero.
  ODESTEP_INLINE void reset(const Truth& where, const Time& size) {
    next_size = select(where, size, next_size);
    last_ideal_ = select(where, Log(unknown), last_ideal_);
    most_growth_ = select(where, Log(largest_growth), most_growth_);
  }

  Time next_size = 0;

 private:
  /// Of the error's order, which tells how far the size is off.
  static ODESTEP_INLINE Log root(const Log& log_of_square) {
    if constexpr (is_scalar) {
      return log_of_square / (2 * ErrorOrder);
    } else {
      return log_of_square * (0.5 / ErrorOrder);
    }
  }

  static constexpr double unit = is_scalar ? log_unit : 1;
  // Aiming low costs no accuracy per unit of work, whereas a rejection wastes a whole step.
  static constexpr double safety = -0.4 * unit;
  static constexpr double largest_growth = 3 * unit;
  static constexpr double largest_cut = 2.3 * unit;
  static constexpr double unknown = -1e4 * unit;

  Log last_ideal_ = Log(unknown);
  Log most_growth_ = Log(largest_growth);  // none, just after a rejection
  Time shortest_ = 0;
  Time wanted_ = 0;
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
