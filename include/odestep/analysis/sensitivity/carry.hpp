// Carries given tangents over a span.
#pragma once

#include <utility>

#include "../../solve/output/samples.hpp"
#include "../../solve/solve.hpp"
#include "tangent_run.hpp"

namespace odestep::detail {

/// Here `y`, and each event's, is the state followed by its tangents.
template <class T>
struct Carried : Result<Vec<T>> {
  Vec<T> delay{};  ///< The tangents of the end time.
  Samples<T> samples{};
};

/// How far the start and the parameters could move in each direction.
template <class T>
struct DirectionSizes {
  /// Under a given atol, a direction is held to the tolerances that y has when it moves this far.
  Vec<T> typical;
  /// The same, but zero where the input is zero, and so gives no hint of its unit.
  Vec<T> known;
};

/// By default each tangent has a floor of its own, as the state has.
template <bool HasEvents, class T, class Method>
Carried<T> carry(Flow<T>& flow, Span span, const Vec<T>& z0, const Method& method,
                 const Options& options, const DirectionSizes<T>& sizes, const Times& times) {
  const auto t0 = static_cast<T>(span.t0);
  const auto t1 = static_cast<T>(span.t1);
  const Index n = flow.size;
  const Settings<Vec<T>> settings(options, n, method);
  Samples<T> samples(times);
  Failure failure = flow.prepare();
  keep_first(failure, settings.refusal);
  if (!failure && !times.values.empty()) failure = Hooks::prepare(samples, t0, t1);
  if (failure) return {not_run(failure, t0, z0)};

  ErrorScale<Vec<T>> scale{z0, z0};
  for (Index k = 0; k < z0.size(); ++k) {
    const Index j = k / n - 1;
    scale.rtol[k] = settings.scale.rtol[k % n];
    scale.atol[k] = settings.scale.atol[k % n] / (j >= 0 ? sizes.typical[j] : 1);
  }
  const Index floored = settings.floored > 0 ? z0.size() : 0;
  TangentRun<T, Method, HasEvents> run(flow, span, z0, method, options, scale, floored);
  const auto allow_rounding = [&](T, const Vec<T>& z) {
    if (floored > 0) run.allow_rounding(z, sizes.known);
  };
  const Outcome<T> outcome = run.advance_to(t1, samples, allow_rounding);
  const auto events = run.events();
  return {
      {outcome, run.z, run.stats(), {events.begin(), events.end()}}, run.delay, std::move(samples)};
}

}  // namespace odestep::detail
