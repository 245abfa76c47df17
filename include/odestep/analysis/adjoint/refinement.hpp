// A gradient, and its repetition at tighter tolerances where cancellation has cost it digits.
#pragma once

#include <functional>
#include <utility>

#include "../../solve/error_estimate.hpp"

namespace odestep {

/// A run's result, with a loss and its gradient. Those are NaN after a failure.
template <class State>
struct [[nodiscard]] Gradient : Result<State> {
  double loss = detail::not_a_number<double>();
  /// A start that is parametric is no input of its own, and has no entries. A component in which
  /// the model's derivative is infinite at the start has NaN.
  Vec<double> dloss_dy0{};
  Vec<double> dloss_dp{};
};

namespace detail {

inline constexpr Failure digits_lost{
    Status::not_differentiable,
    "a fast episode, such as a hit on a very stiff wall, leaves the gradient no digits at any "
    "tolerance; model it as an event"};

struct AdjointResult : Gradient<Vec<double>> {
  double magnification = 0;  ///< Of the steps' errors.
  double rtol = 0;
  Vec<double> by_y0{};  ///< Also where the start is parametric.
};

/// Relative to the largest derivative, or where those vanish to the loss.
inline double gradients_differ(const AdjointResult& a, const AdjointResult& b,
                               const Vec<double>& p) {
  double state = least_floor<double>;
  for (const double x : b.y) state = max(state, abs(x));
  const auto gap = [&](const Vec<double>& first, const Vec<double>& second, const auto& unit) {
    double difference = 0;
    double size = abs(b.loss) + least_floor<double>;
    for (Index i = 0; i < first.size(); ++i) {
      difference = max(difference, abs((first[i] - second[i]) * unit(i)));
      size = max(size, abs(second[i] * unit(i)));
    }
    return difference / size;
  };
  return max(gap(a.by_y0, b.by_y0, [&](Index) { return state; }),
             gap(a.dloss_dp, b.dloss_dp, [&](Index j) { return p[j]; }));
}

/// Each repetition has a hundredth of the tolerances, and shows the error of the one before.
inline AdjointResult refine_gradient(const std::function<AdjointResult(const Options&)>& find,
                                     Options options, bool adaptive, const Vec<double>& p) {
  AdjointResult best = find(options);
  if (!adaptive || !best.ok() || !(best.magnification > 100)) return best;
  const double goal = 1e4 * best.rtol;
  // Until it has been measured. A wall that the tolerance cannot resolve shows only part of it.
  double error = 1e4 * best.magnification * best.rtol;
  Stats stats = best.stats;
  while (best.rtol > 8 * epsilon<double>) {
    options = tighter_options<double>(options, true, 0);
    // Far more steps than before mean that rounding holds them back.
    options.max_steps = 10 * (best.stats.steps + best.stats.rejected) + 2000;
    AdjointResult next = find(options);
    stats += next.stats;
    if (!next.ok() || next.events.size() != best.events.size()) break;
    error = gradients_differ(best, next, p);
    best = std::move(next);
    if (error <= min(goal, 0.01)) break;
  }
  best.stats = stats;
  if (!(error <= 0.05)) {
    best.status = digits_lost.status;
    best.reason = digits_lost.reason;
  }
  return best;
}

}  // namespace detail
}  // namespace odestep
