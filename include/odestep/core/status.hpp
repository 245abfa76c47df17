// How a run ended.
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <string>
#include <type_traits>

#include "compiler.hpp"

namespace odestep {

/// How a run or an analysis ended. All but `ok` and `stopped` are failures.
enum class Status {
  ok,                     ///< The run reached its end.
  stopped,                ///< One of the user's observers or events stopped it.
  invalid_input,          ///< A bad option, span, state, size or model parameter.
  non_finite,             ///< NaN or infinity, from the model or in the state.
  not_positive_definite,  ///< The mass matrix has no L D L^T factors with D > 0.
  step_too_small,         ///< The step needed is too short for the clock to resolve.
  step_limit,             ///< `max_steps` were attempted.
  events_accumulate,      ///< Events come ever closer, or chatter. The model may go on at rest.
  energy_drift,           ///< An `EnergyMonitor` saw its margin passed.
  not_converged,          ///< Newton's iteration found no solution of an implicit step.
  singular,               ///< An implicit step's matrix has no inverse.
  too_large,              ///< A matrix would be too large to hold.
  cancelled,              ///< The ensemble was cancelled before this run had ended.
  device_error,           ///< There is no GPU, or it reported a fault.
  not_differentiable,     ///< The result has no derivative, as where an event grazes.
  unstable,               ///< A fixed step has made the run far larger than the true solution.
  jammed,                 ///< No contact forces obey the laws, as in Painlevé's paradox.
};

/// The status as it is spelt in code.
constexpr const char* name(Status status) {
  constexpr const char* names[]{"ok",
                                "stopped",
                                "invalid_input",
                                "non_finite",
                                "not_positive_definite",
                                "step_too_small",
                                "step_limit",
                                "events_accumulate",
                                "energy_drift",
                                "not_converged",
                                "singular",
                                "too_large",
                                "cancelled",
                                "device_error",
                                "not_differentiable",
                                "unstable",
                                "jammed"};
  static_assert(std::size(names) == static_cast<std::size_t>(Status::jammed) + 1);
  const auto index = static_cast<std::size_t>(status);
  return index < std::size(names) ? names[index] : "unknown";
}

/// What an observer or an event asks of the run.
enum class Action { resume, stop };

/// The work that a run has done.
struct Stats {
  std::int64_t steps = 0;        ///< Accepted steps.
  std::int64_t rejected = 0;     ///< Attempts that were thrown away.
  std::int64_t evaluations = 0;  ///< Calls of the model, for whatever purpose.
  std::int64_t jacobians = 0;
  std::int64_t factorisations = 0;  ///< Of an implicit step's matrices.

  /// Adds another run's counts.
  Stats& operator+=(const Stats& more) {
    steps += more.steps;
    rejected += more.rejected;
    evaluations += more.evaluations;
    jacobians += more.jacobians;
    factorisations += more.factorisations;
    return *this;
  }
};

namespace detail {

/// A reason not to go on; false if there is none.
struct [[nodiscard]] Failure {
  Status status = Status::ok;
  const char* reason = "the run reached its end";

  constexpr explicit operator bool() const { return status != Status::ok; }
  constexpr bool is_error() const { return status != Status::ok && status != Status::stopped; }
};

/// The first failure is the cause; its NaN brings on the later ones.
ODESTEP_INLINE void keep_first(Failure& first, Failure failure) {
  if (!first) first = failure;
}

/// Refuses the input for this reason, if there is one.
constexpr Failure refuse(const char* reason) {
  return reason != nullptr ? Failure{Status::invalid_input, reason} : Failure{};
}

}  // namespace detail

/// Where and why a run ended.
template <class Time>
struct [[nodiscard]] Outcome {
  Status status = Status::ok;
  const char* reason = "";  ///< The cause in words; a string literal.
  Time t = 0;               ///< The last good time.

  /// Whether the run reached its end or was stopped by the user's own observer or event.
  bool ok() const { return status == Status::ok || status == Status::stopped; }

  /// The cause in words, and the time.
  std::string message() const {
    std::array<char, 64> time{};
    using Printed = std::conditional_t<std::is_class_v<Time>, long double, Time>;
    std::snprintf(time.data(), time.size(), " (at t = %.*Lg)",
                  std::numeric_limits<Printed>::digits10, static_cast<long double>(t));
    return std::string(reason) + time.data();
  }
};

}  // namespace odestep
