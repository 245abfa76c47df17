// How an error estimate becomes the next step size.
#pragma once

#include <cstdint>

#include "../../core/scalar.hpp"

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
template <int ErrorOrder, class Real = double>
class StepSizeRule {
 public:
  /// The factor for the next step, after a step whose squared error passed.
  ODESTEP_INLINE Real after_success(const Real& squared_error, const Real& size) {
    const Real wanted = log_factor(squared_error);
    const Real ideal = rough_log2(size) + wanted;
    const Real trend = min(Real(0), ideal - last_ideal_);
    const Real log = min(wanted + trend, most_growth_);
    last_ideal_ = select(wanted < largest_growth, ideal, Real(unknown));
    most_growth_ = largest_growth;
    return rough_exp2(max(log, Real(-largest_cut)));
  }

  ODESTEP_INLINE Real after_failure(const Real& squared_error) {
    most_growth_ = 0;
    return rough_exp2(max(min(log_factor(squared_error), Real(safety)), Real(-largest_cut)));
  }

  /// Takes the other's memory in these lanes.
  ODESTEP_INLINE void blend(const MaskOf<Real>& lanes, const StepSizeRule& other) {
    last_ideal_ = select(lanes, other.last_ideal_, last_ideal_);
    most_growth_ = select(lanes, other.most_growth_, most_growth_);
  }

 private:
  // Aiming low costs no accuracy per unit of work, whereas a rejection wastes a whole step.
  static constexpr double safety = -0.4;
  static constexpr double largest_growth = 3;
  static constexpr double largest_cut = 2.3;
  static constexpr double unknown = -1e9;

  static ODESTEP_INLINE Real log_factor(const Real& squared_error) {
    return safety - rough_log2(squared_error) * (0.5 / ErrorOrder);
  }

  Real last_ideal_ = unknown;
  Real most_growth_ = largest_growth;
};

}  // namespace odestep::detail
