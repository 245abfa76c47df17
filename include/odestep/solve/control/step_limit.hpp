// Why a run has used up its steps.
#pragma once

#include "../../methods/stiffness.hpp"
#include "any_equations.hpp"

namespace odestep::detail {

inline constexpr Failure looks_stiff{
    Status::step_limit,
    "max_steps were attempted before the end, and the problem looks stiff; use an implicit method "
    "such as Radau5, or name none"};
inline constexpr Failure stiff_and_too_large{Status::step_limit,
                                             "max_steps were attempted before the end; the problem "
                                             "looks stiff, but no implicit step paid off "
                                             "or its Jacobian is too large to hold"};

/// Whether stability is what has kept an explicit method's steps so short.
template <class Method, class Run, class Control>
ODESTEP_COLD Failure
explain_step_limit([[maybe_unused]] Run& run, [[maybe_unused]] const Control& control,
                   [[maybe_unused]] const ErrorScale<typename Run::State>& scale) {
  if constexpr (is_adaptive<Method> && (Switches<Run> || !Run::implicit)) {
    if constexpr (Switches<Run>) {
      if (run.stepper.is_stiff()) return out_of_steps;
    }
    StiffnessProbe<typename Run::State> probe(run.y.size());
    const auto rate = probe.fastest_rate(run.f, scale.atol, run.t, run.y);
    if (control.recent_step() * rate > stiff_product(Run::order)) {
      return Switches<Run> ? stiff_and_too_large : looks_stiff;
    }
  }
  return out_of_steps;
}

}  // namespace odestep::detail
