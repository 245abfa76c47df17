// An adaptive control, with all that keeps it from going wrong or giving up: the floors of the
// default tolerance, a limit on steps that would miss a wide feature, and a way past a jump.
// The contract is in driver.hpp.
#pragma once

#include <array>
#include <cstdint>

#include "../../methods/explicit/rock_coefficients.hpp"
#include "adaptive_control.hpp"
#include "supervisor.hpp"

namespace odestep::detail {

template <class State, class Control>
class SupervisedControl {
  using T = ScalarOf<State>;
  using Time = FloatOf<T>;
  using Sizes = typename Floors<State>::Sizes;

 public:
  ODESTEP_OUTLINE SupervisedControl(Index size, const Settings<State>& settings)
      : floors(settings.floored),
        control_(size),
        stairs_(floors.peak),
        underflowed_(floors.peak),
        work_(spare_vectors<State, 8>(size)) {}

  void forget() {
    control_.forget();
    is_fresh_ = true;
  }

  Time& next_size() { return control_.next_size(); }

  /// Whether lanes and GPUs, which keep no such memory, cannot take the steps from t on.
  bool needs_own_steps(Time t) const {
    return supervisor_.awaits_onset(t) || supervisor_.has_underflow;
  }

  ODESTEP_HOST_INLINE void begin(auto& run, Settings<State>& settings) {
    if constexpr (requires { Control::gap; }) {
      settings.limit_steps(Control::gap);
    } else {
      settings.limit_steps(widest_gap(run.stepper));
    }
    control_.begin(run, settings);
    if (is_fresh_ && settings.floored > 0) {
      floors.restart(run.y);
      static_cast<void>(consult(&Supervisor<T>::begin, run, settings));
    }
    is_fresh_ = false;
  }

  template <class Run>
  ODESTEP_HOST_INLINE Failure take_step(Run& run, Settings<State>& settings) {
    if constexpr (Switches<Run> && may_be_large<State>) {
      settings.limit_steps(rock_gap);
      run.stepper.set_horizon(isnan(settings.span_end) ? run.interval.end : settings.span_end,
                              settings.max_step);
    }
    if constexpr (Switches<Run>) settings.limit_steps(widest_gap(run.stepper));
    --supervisor_.steps_to_review;
    if (supervisor_.steps_to_review <= 0) [[unlikely]] {
      if (const Failure failure = review(run, settings)) return failure;
    }
    const auto on_rejection = [&](Time h) ODESTEP_INLINE_LAMBDA {
      if (settings.floored > 0) review_rejection(run, settings, h);
    };
    [[maybe_unused]] const Time from = run.t;
    for (const std::int64_t steps = run.steps; run.steps == steps;) {
      if (const Failure failure = control_.take_step(run, settings, on_rejection)) [[unlikely]] {
        if (const Failure verdict = recover(failure, run, settings)) return verdict;
      } else if constexpr (MayBeSingular<typename Run::F>) {
        if (is_singular(run.f)) take_back_if_over_pole(run, settings);
      }
    }
    if constexpr (MayBeSingular<typename Run::F>) {
      // The step takes in the few ticks by which a singular point was passed.
      if (run.step.t != from) run.step = {from, run.t - from, run.step.last};
    }
    return settings.floored > 0 ? follow_floors(run, settings) : Failure{};
  }

  /// Looks for what holds the steps back. That is due every so many steps.
  ODESTEP_HOST_INLINE Failure review(auto& run, Settings<State>& settings) {
    return consult(&Supervisor<T>::review_progress, run, settings);
  }

  /// Sets the tolerances for a step from where the run stands.
  template <class Run>
  ODESTEP_HOST_INLINE void apply_floors(Run& run, Settings<State>& settings) {
    if (settings.floored == 0) return;
    set_tolerances(run.y, settings.scale);
    if constexpr (Run::implicit) run.f.equations().follow_tolerances(settings.scale, floors.peak);
  }

  Floors<State> floors;

 private:
  ODESTEP_OUTLINE void set_tolerances(const State& y, ErrorScale<State>& scale) const {
    floors.apply(y, scale);
  }

  template <class Run>
  ODESTEP_HOST_INLINE Failure follow_floors(Run& run, Settings<State>& settings) {
    const bool may_underflow = follow(run.step, run.y, settings.scale);
    if constexpr (Run::implicit) run.f.equations().follow_tolerances(settings.scale, floors.peak);
    if (!may_underflow) [[likely]]
      return {};
    const Failure failure = consult(&Supervisor<T>::check_underflow, run, settings);
    if (failure) run.undo_step();
    return failure;
  }

  ODESTEP_HOST_INLINE void review_rejection(auto& run, Settings<State>& settings, Time h) {
    static_cast<void>(consult(&Supervisor<T>::review_rejection, run, settings, h));
  }

  /// Returns whether some component may have underflowed.
  ODESTEP_OUTLINE bool follow(const StepTimes<Time>& step, const State& y,
                              ErrorScale<State>& scale) {
    const bool awaits_onset = supervisor_.awaits_onset(step.t);
    floors.follow(y, awaits_onset ? Time(-1) : onset_pace(step.h, step.t - supervisor_.start),
                  scale);
    return supervisor_.has_underflow || floors.any_underflowed(y);
  }

  template <class Run>
  ODESTEP_COLD Failure recover(Failure failure, Run& run, Settings<State>& settings) {
    const Failure if_stiff = Switches<Run> ? stiff_and_too_dear : looks_stiff;
    supervisor_.impasse = {failure, takes_implicit_steps(run) ? Failure{} : if_stiff,
                           Time(stiff_product(Run::order)) / control_.recent_step()};
    return consult(&Supervisor<T>::recover, run, settings, control_.last_trial());
  }

  ODESTEP_OUTLINE void take_back_if_over_pole(auto& run, const Settings<State>& settings) {
    ErasedIntegrator erased(run, settings.scale, work_[6], work_[7]);
    const Time shorter = step_before_pole(trial(erased, run, settings, run.step.h));
    run.f.clear_fault();
    if (shorter == 0) return;
    run.undo_step();
    run.start(run.t);
    next_size() = shorter;
  }

  /// Shows the supervisor a step h, by default the next one.
  ODESTEP_COLD Failure consult(Failure (Supervisor<T>::*task)(const Trial<T>&), auto& run,
                               Settings<State>& settings, Time h = 0) {
    if (h == 0)
      h = run.interval.direction *
          min(min(next_size(), settings.max_step), abs(run.interval.end - run.t));
    ErasedIntegrator erased(run, settings.scale, work_[6], work_[7]);
    const Failure failure = (supervisor_.*task)(trial(erased, run, settings, h));
    run.f.clear_fault();  // what went wrong off the solution is no fault of the run's
    apply_floors(run, settings);
    return failure;
  }

  template <class Run>
  Trial<T> trial(ErasedIntegrator<Run>& erased, Run& run, const Settings<State>& settings, Time h) {
    int error_order = max(Run::Stepper::error_order, 4);
    if constexpr (Switches<Run>) {
      if (run.stepper.is_stiff()) error_order = Run::Stepper::stiff_error_order;
    }
    return {.run = erased,
            .interval = run.interval,
            .t = run.t,
            .h = h,
            .size = run.y.size(),
            .y = run.y.data(),
            .other = run.other.data(),
            .rtol = settings.scale.rtol.data(),
            .atol = settings.scale.atol.data(),
            .floored = settings.floored,
            .floors = {floors.peak.data(), floors.onset.data(), floors.rounding.data(),
                       floors.rounding_share.data(), stairs_.data(), underflowed_.data()},
            .work = {work_[0].data(), work_[1].data(), work_[2].data(), work_[3].data(),
                     work_[4].data(), work_[5].data()},
            .is_implicit = erased.is_implicit,
            .has_algebraic_equations = is_singular(run.f),
            .error_order = error_order,
            .attempts = run.steps + run.rejected,
            .max_steps = settings.max_steps,
            .max_step = settings.max_step};
  }

  Control control_;
  Supervisor<T> supervisor_;
  Sizes stairs_;
  Sizes underflowed_;
  std::array<State, 8> work_;
  bool is_fresh_ = true;
};

}  // namespace odestep::detail
