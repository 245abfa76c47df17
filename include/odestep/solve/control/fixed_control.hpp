// Equal steps. A run has this within a CheckedControl.
#pragma once

#include <type_traits>

#include "../run.hpp"
#include "../settings.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

template <class State>
class FixedControl {
  using Time = FloatOf<ScalarOf<State>>;
  using Wide = std::common_type_t<Time, double>;

 public:
  ODESTEP_HOST_DEVICE explicit FixedControl(Index) {}

  void forget() {}

  ODESTEP_INLINE void begin(auto& run, const StepLimits<State>& settings) {
    Time size = min(settings.step, settings.max_step);
    if (run.interval.to_knot) {
      // Even steps from knot to knot, which can share one factorisation.
      const Time length = abs(run.interval.end - run.t);
      size = length / max(Time(1), ceil((length - time_slack(run.t, run.interval.end)) / size));
    }
    if (h_ != run.interval.direction * size || run.t != grid_time(count_)) {
      h_ = run.interval.direction * size;
      anchor_ = run.t;
      count_ = 0;
    }
    // A grid point within rounding of the end is the end: no sliver of a step follows.
    const Time slack = min(time_slack(static_cast<Time>(anchor_), run.interval.end), size / 4);
    lands_from_ = run.interval.direction * run.interval.end - slack;
    unresolved_from_ = size / (8 * epsilon<Time>);
  }

  /// is_usable(y) says whether a step's result is finite, in some lane if there are several.
  ODESTEP_INLINE Failure take_step(auto& run, const StepLimits<State>&, const auto& is_usable) {
    if (!run.may_attempt()) [[unlikely]]
      return out_of_steps;
    if (abs(run.t) > unresolved_from_) [[unlikely]]
      return step_below_resolution;
    Time to = grid_time(count_ + 1);
    if (run.interval.direction * to >= lands_from_) [[unlikely]]
      to = run.interval.end;
    run.attempt(to);
    if (!is_usable(run.other)) [[unlikely]] {
      ++run.rejected;
      return run.non_finite(
          "the next step is not finite: the model gave NaN or infinity, the solution blows up, "
          "or the step is too long to be stable");
    }
    run.accept(to);
    ++count_;
    return {};
  }

 private:
  /// Multiplied out rather than added up, so that rounding does not gather.
  ODESTEP_INLINE Time grid_time(Wide count) const {
    return static_cast<Time>(anchor_ + count * h_);
  }

  Wide anchor_ = 0;
  Wide h_ = 0;
  Wide count_ = 0;
  Time lands_from_ = 0;
  Time unresolved_from_ = 0;
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
