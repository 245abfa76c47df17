// Whether a step passes, and how long the next one is: for one run, or for one in each lane.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../run.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

// Every step waits for the controller, so it must not call pow. A double's bits, read as an
// integer, are nearly its logarithm: exact at powers of two, and within 0.09 between them.

inline constexpr auto bits_of_one = static_cast<std::int64_t>(1023) << 52;

/// NaN, like infinity, gives a large positive number.
ODESTEP_INLINE double rough_log2(double x) {
  const auto bits = bit_cast<std::int64_t>(x) & INT64_MAX;
  return static_cast<double>(bits - bits_of_one) * 0x1p-52;
}

/// For |x| < 1000. Continuous and rising.
ODESTEP_INLINE double rough_exp2(double x) {
  return bit_cast<double>(static_cast<std::int64_t>(x * 0x1p52) + bits_of_one);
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
  using Real = std::conditional_t<std::is_same_v<Time, FloatOf<Time>>, double, Time>;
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
    const Real suited = safety - rough_log2(static_cast<Real>(squared_error)) * (0.5 / ErrorOrder);
    const auto factor = [](const Real& log) ODESTEP_INLINE_LAMBDA {
      return static_cast<Time>(rough_exp2(max(log, Real(-largest_cut))));
    };
    if (!all_lanes(passes)) [[unlikely]] {
      const Time shorter = min(size, wanted_) * factor(min(suited, Real(safety)));
      next_size = select(passes, next_size, max(shorter, shortest_));
      most_growth_ = select(passes, most_growth_, Real(0));
    }
    // A step cut short to land says little about the next one.
    const Truth counts = passes && (!lands || size >= wanted_);
    if (any_lane(counts)) [[likely]] {
      const Real ideal = rough_log2(static_cast<Real>(size)) + suited;
      const Real trend = min(Real(0), ideal - last_ideal_);
      next_size =
          select(counts, size * limit(factor(min(suited + trend, most_growth_))), next_size);
      last_ideal_ =
          select(counts, select(suited < largest_growth, ideal, Real(unknown)), last_ideal_);
      most_growth_ = select(counts, Real(largest_growth), most_growth_);
    }
    return passes;
  }

  /// Whether no step is left to try that is shorter than the last, of this size.
  ODESTEP_INLINE Truth is_at_shortest(const Time& size) const {
    return min(size, wanted_) <= shortest_;
  }

  /// Starts again with a step of this size, or of one yet to be chosen if it is zero.
  ODESTEP_INLINE void reset(const Truth& where, const Time& size) {
    next_size = select(where, size, next_size);
    last_ideal_ = select(where, Real(unknown), last_ideal_);
    most_growth_ = select(where, Real(largest_growth), most_growth_);
  }

  Time next_size = 0;

 private:
  // Aiming low costs no accuracy per unit of work, whereas a rejection wastes a whole step.
  static constexpr double safety = -0.4;
  static constexpr double largest_growth = 3;
  static constexpr double largest_cut = 2.3;
  static constexpr double unknown = -1e9;

  Real last_ideal_ = unknown;
  Real most_growth_ = largest_growth;  // none, just after a rejection
  Time shortest_ = 0;
  Time wanted_ = 0;
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
