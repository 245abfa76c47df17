// An adaptive run beside one at a fixed step, which tells how large that one should be.
#pragma once

#include <type_traits>

#include "../../methods/automatic.hpp"
#include "../../methods/explicit/tsit5.hpp"
#include "../driver.hpp"
#include "adaptive_control.hpp"
#include "growth.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

/// Only an implicit method's problem can be so stiff that an explicit one could not follow it.
template <class State, bool Mechanical, bool MayBeStiff>
class ReferenceRun {
  using Time = FloatOf<ScalarOf<State>>;
  using Sizes = SquaredSizes<State, Mechanical>;
  using Own = Run<ModelReference<State>, State, std::conditional_t<MayBeStiff, Automatic, Tsit5>>;

 public:
  explicit ReferenceRun(Index size) : run_({}, 0, unset_vector<State>(size), {}), control_(size) {
    make_room(limits_.scale.rtol, size);
    set_all(limits_.scale.rtol, tolerance);
    limits_.scale.atol = limits_.scale.rtol;
  }

  void start(Time t, const State& y) {
    run_.t = t;
    copy(y, run_.y);
    control_.forget();
    peak = Sizes::of(y);
  }

  Time t() const { return run_.t; }
  void forget_peak() { peak = Sizes::of(run_.y); }

  /// Goes on to the end of the interval, in steps no longer than h. Errors count as small beside
  /// `unit`.
  ODESTEP_COLD Failure advance(AnyModel<State>& f, const Interval<Time>& interval, Time h,
                               Sizes unit) {
    if (!(interval.direction * (interval.end - run_.t) > 0)) return {};
    run_.f.model().model = &f;
    limits_.step = limits_.max_step = h;
    const Time steps = min(abs(interval.end - run_.t) / h, Time(1e15));
    run_.attempt_limit = run_.steps + run_.rejected + 4096 + 64 * static_cast<std::int64_t>(steps);
    run_.interval = interval;
    set_tolerances(unit);
    if (const Failure failure = restart(run_, control_, limits_)) return failure;
    return take_steps(run_, control_, limits_, [&] {
      peak.raise_to(Sizes::of(run_.y));
      unit.raise_to(peak);
      set_tolerances(unit);
      return Next{};
    });
  }

  Sizes peak{};  ///< Since its start.

 private:
  static constexpr auto tolerance = ConstantOf<Time>(std::is_same_v<Time, float> ? 1e-4 : 1e-6);

  void set_tolerances(const Sizes& unit) {
    const Index size = run_.y.size();
    for (Index i = 0; i < size; ++i) {
      const Time typical =
          sqrt(i < StateLayout<State>(size).positions() ? unit.front() : unit.back());
      limits_.scale.atol[i] = tolerance * typical + least_floor<Time>;
    }
    if constexpr (Own::implicit) run_.f.equations().set_tolerances(limits_.scale);
  }

  Own run_;
  AdaptiveControl<State, Own::Stepper::error_order> control_;
  StepLimits<State> limits_{};
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
