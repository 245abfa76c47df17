// A run with an estimate of its global error, from a second and more accurate run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <tuple>

#include "../core/container.hpp"
#include "solve.hpp"

namespace odestep {

/// A run, and how far its end is from that of a more accurate one.
template <class State>
struct [[nodiscard]] EstimatedResult : Result<State> {
  /// The absolute error of each component of `y`. Infinite where either run failed, or where the
  /// two were not stopped by the same event.
  detail::Like<State, detail::FloatOf<State>> error_estimate;
  /// The same for `t`, which has an error where an event stopped the run.
  detail::FloatOf<State> t_error_estimate;
};

namespace detail {

/// The options of the second run. Its steps are at most half of the first run's longest, since a
/// tighter tolerance alone changes nothing where `max_step` or the span sets them.
template <class Float>
Options tighter_options(Options options, bool adaptive, long double longest_step) {
  if (longest_step > 0) options.max_step = longest_step / 2;
  options.max_steps = 16 * options.max_steps.value_or(default_max_steps(adaptive));
  if (adaptive) {
    // Some methods' coefficients are only doubles.
    constexpr long double least =
        4 * std::max<long double>(epsilon<Float>, Multiprecision<Float> ? 0 : epsilon<double>);
    options.rtol = options.rtol.tightened(default_rtol<Float>, least);
    options.atol = options.atol.tightened(std::nullopt, 0);
  }
  return options;
}

/// The error of a run over its distance from the second run, which has an error of its own.
constexpr double richardson_factor(int order) { return 1 + 1 / (double(1 << order) - 1); }

/// The place of the first event that stopped the run, if one did.
template <class State>
std::optional<std::size_t> stopping_event(const Result<State>& run) {
  for (const auto& record : run.events) {
    if (record.action == Action::stop) return record.index;
  }
  return std::nullopt;
}

}  // namespace detail

/// As `solve`, and then once more, at a hundredth of the tolerances or at half the fixed step.
/// The result is the first run's. Observers see only that one, but events act in both.
template <class Model, detail::EigenVector Start, class Method = detail::DefaultMethod,
          class... Extras>
EstimatedResult<detail::VecOf<Start>> solve_with_error_estimate(
    const Model& model, detail::SpanFor<Start> span, const Start& y0, const Method& method = {},
    const Options& options = {}, Extras&&... extras) {
  using namespace detail;
  using State = VecOf<Start>;
  using Float = FloatOf<ScalarOf<State>>;
  const State start = y0.matrix();
  auto last_time = static_cast<Float>(span.t0);
  Float longest_step = 0;
  const auto measure_step = [&](Float t, const State&) {
    longest_step = max(longest_step, abs(t - last_time));
    last_time = t;
  };
  const Float unknown = std::numeric_limits<Float>::infinity();
  EstimatedResult<State> run{solve(model, span, start, method, options, extras..., measure_step),
                             Vec<Float, size_of<State>>::Constant(start.size(), unknown), unknown};
  if (!run.ok()) return run;

  if (!stopping_event<State>(run)) span.t1 = run.t;
  const Options tighter =
      tighter_options<Float>(options, is_adaptive<Method>, static_cast<long double>(longest_step));
  const auto solve_again = [&](const auto&... each) {
    return solve(model, span, start, method, tighter, each..., measure_step);
  };
  const Result<State> second = std::apply(solve_again, pick<true>(extras...));
  if (!second.ok() || stopping_event(second) != stopping_event<State>(run)) return run;

  const auto factor = static_cast<Float>(richardson_factor(min(order_of<Method>, 24)));
  for (Index i = 0; i < start.size(); ++i)
    run.error_estimate[i] = factor * abs(run.y[i] - second.y[i]) + epsilon<Float> * abs(run.y[i]);
  run.t_error_estimate = factor * abs(run.t - second.t);
  return run;
}

}  // namespace odestep
