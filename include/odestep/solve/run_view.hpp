// A run without its method. Events and switches see a state of dynamic size this way, so they are
// compiled once for all methods. A fixed size keeps the Run itself, whose loops unroll.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "output/step.hpp"
#include "run.hpp"

namespace odestep::detail {

template <class F>
struct RunView {
  using State = typename F::State;
  using Time = FloatOf<ScalarOf<State>>;

  F& f;
  Time& t;
  State& y;
  State& other;
  const Interval<Time>& interval;
  StepTimes<Time>& step;
  std::span<State> dense;
  const std::int64_t& steps;
  int order;
};

template <class Run>
using ViewOfRun =
    std::conditional_t<size_of<typename Run::State> == Dynamic, RunView<typename Run::F>, Run>;

template <class Run>
ODESTEP_HOST_INLINE decltype(auto) view_of(Run& run) {
  if constexpr (std::is_same_v<ViewOfRun<Run>, Run>) {
    return run;
  } else {
    static_assert(Run::Stepper::dense_terms <= most_dense_terms);
    return ViewOfRun<Run>{run.f,    run.t,     run.y,     run.other, run.interval,
                          run.step, run.dense, run.steps, run.order};
  }
}

/// The step just accepted. A view cannot ask the stepper for the dense output, so it has it at
/// once.
template <class Run>
ODESTEP_HOST_INLINE Step<ViewOfRun<Run>> step_of(Run& run, ViewOfRun<Run>& view, bool after_pause,
                                                 bool fitted) {
  if constexpr (std::is_same_v<ViewOfRun<Run>, Run>) {
    return {run, after_pause, fitted};
  } else {
    const Step<Run> step(run, after_pause, fitted);
    step.dense();
    return {view, after_pause, true, step.failure()};
  }
}

}  // namespace odestep::detail
