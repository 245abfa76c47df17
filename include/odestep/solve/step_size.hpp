// How an error estimate becomes the next step size.
#pragma once

#include <cstdint>

#include "../core/scalar.hpp"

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

/// Works on base-2 logarithms, for an error estimate that is O(h^ErrorOrder). Each step shows what
/// size would have been ideal. Where that size is falling, as before a close encounter, the fall is
/// taken to go on (Gustafsson's prediction), which spares most rejections.
template <int ErrorOrder>
class StepSizeRule {
 public:
  /// The factor for the next step, after a step whose squared error passed.
  ODESTEP_INLINE double after_success(double squared_error, double size) {
    const double wanted = log_factor(squared_error);
    const double ideal = rough_log2(size) + wanted;
    const double trend = min(0.0, ideal - last_ideal_);
    const double log = min(wanted + trend, most_growth_);
    last_ideal_ = wanted < largest_growth ? ideal : unknown;
    most_growth_ = largest_growth;
    return rough_exp2(max(log, -largest_cut));
  }

  ODESTEP_INLINE double after_failure(double squared_error) {
    most_growth_ = 0;
    return rough_exp2(max(min(log_factor(squared_error), safety), -largest_cut));
  }

 private:
  // Aiming low costs no accuracy per unit of work, whereas a rejection wastes a whole step.
  static constexpr double safety = -0.4;
  static constexpr double largest_growth = 3;
  static constexpr double largest_cut = 2.3;
  static constexpr double unknown = -1e9;

  static ODESTEP_INLINE double log_factor(double squared_error) {
    return safety - rough_log2(squared_error) * (0.5 / ErrorOrder);
  }

  double last_ideal_ = unknown;
  double most_growth_ = largest_growth;
};

}  // namespace odestep::detail
