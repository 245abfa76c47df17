#include "scenario/convergence.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "scenario/words.hpp"

namespace scenario {
namespace {

// Errors are taken along the run, which is cut into legs. One time is not enough, nor are round
// fractions of the span: after a whole number of half periods an error's leading term can vanish.
constexpr std::int64_t legs = 13;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double epsilon = std::numeric_limits<long double>::epsilon();
constexpr double clearance = 30;    // how far above rounding an error must stand to count
constexpr double step_ratio = 1.2;  // between successive single steps

using PreciseState = std::vector<long double>;

// The states at the start and at the end of each leg. Empty if the run failed.
using Path = std::vector<PreciseState>;

const Method& best_method() { return **find_named("method", "vern9", methods()); }

long double time_after(std::int64_t leg, long double end) { return end * leg / legs; }

Path path_of(const Problem& problem, const Method& method, double end, std::int64_t steps) {
  Path path{PreciseState(problem.y0.begin(), problem.y0.end())};
  for (std::int64_t leg = 0; leg < legs; ++leg) {
    path.push_back(path.back());
    if (!method.march(*problem.model, problem.settings, time_after(leg, end),
                      time_after(leg + 1, end), steps / legs, path.back()))
      return {};
  }
  return path;
}

double distance(const Path& a, const Path& b) {
  if (a.empty() || b.empty()) return not_a_number;
  long double largest = 0;
  for (std::size_t leg = 0; leg < a.size(); ++leg) {
    for (std::size_t i = 0; i < a[leg].size(); ++i)
      largest = std::max(largest, std::abs(a[leg][i] - b[leg][i]));
  }
  return static_cast<double>(largest);
}

// Keeps one run below a second. Higher orders have more stages, and implicit ones iterate.
std::int64_t most_steps(const Problem& problem, const Method& method) {
  const auto work_per_step = static_cast<std::int64_t>(problem.y0.size()) * method.order *
                             method.order * (method.implicit ? 8 : 1) *
                             problem.model->relative_cost();
  return std::max(5'000'000 / work_per_step, 8 * legs);
}

struct Reference {
  double end = 0;
  Path path{};
  double size = 0;  // of its largest component
  double error = not_a_number;

  bool is_usable() const { return std::isfinite(size) && error <= 1e-8 * size; }
};

// Halves the step until only rounding changes the result. So `error` takes in the growth of
// rounding errors in chaotic motion.
Reference reference_for(const Problem& problem, double end) {
  const Path zero(legs + 1, PreciseState(problem.y0.size()));
  Reference reference{.end = end};
  for (std::int64_t steps = legs; steps <= most_steps(problem, best_method()); steps *= 2) {
    Path finer = path_of(problem, best_method(), end, steps);
    const double change = distance(finer, reference.path);
    const bool at_rounding = reference.is_usable() && change >= reference.error / 16;
    reference.size = distance(finer, zero);
    reference.error = std::max(change, epsilon * reference.size);
    reference.path = std::move(finer);
    if (at_rounding) break;
  }
  return reference;
}

std::vector<Trial> whole_runs(const Problem& problem, const Reference& reference,
                              std::optional<double> largest_step) {
  const Method& method = *problem.method;
  // High orders cross the whole range of errors in a few halvings, so they take smaller strides.
  const double refinement = method.order <= 4 ? 2 : std::numbers::sqrt2;
  const double leg_length = std::abs(reference.end) / legs;
  double per_leg = largest_step ? std::max(1.0, std::ceil(leg_length / *largest_step)) : 1;
  // The error of coarse coefficients gathers along a run, as the reference's rounding does.
  const double gathered = method.precision > epsilon ? 100 * method.precision * reference.size : 0;
  const double rounding = clearance * std::max(reference.error, gathered);
  std::vector<Trial> trials;
  while (per_leg * legs <= static_cast<double>(most_steps(problem, method))) {
    Trial trial{.steps = legs * static_cast<std::int64_t>(per_leg), .step = leg_length / per_leg};
    trial.error = distance(path_of(problem, method, reference.end, trial.steps), reference.path);
    if (trial.error <= rounding) break;
    const Trial before = trials.empty() ? Trial{.error = not_a_number} : trials.back();
    trial.slope = std::log(before.error / trial.error) / std::log(before.step / trial.step);
    trials.push_back(trial);
    const bool settled = trial.slope > 0.5 && std::abs(trial.slope - before.slope) < 0.002;
    if (settled && trials.size() >= 8) break;
    per_leg = std::ceil(per_leg * refinement);
  }
  return trials;
}

// Empty if the step failed.
PreciseState step_error(const Problem& problem, long double t, const PreciseState& y, double h) {
  PreciseState error = y;
  PreciseState exact = y;
  if (!problem.method->march(*problem.model, problem.settings, t, t + h, 1, error) ||
      !best_method().march(*problem.model, problem.settings, t, t + h, 3, exact))
    return {};
  for (std::size_t i = 0; i < y.size(); ++i) error[i] -= exact[i];
  return error;
}

// The sizes of the parts of one step's error that are even and odd in h.
std::array<double, 2> even_and_odd_errors(const Problem& problem, long double t,
                                          const PreciseState& y, double h) {
  const PreciseState ahead = step_error(problem, t, y, h);
  const PreciseState back = step_error(problem, t, y, -h);
  if (ahead.empty() || back.empty()) return {not_a_number, not_a_number};
  std::array<double, 2> parts{};
  for (std::size_t i = 0; i < y.size(); ++i) {
    parts[0] = std::max(parts[0], static_cast<double>(std::abs(ahead[i] + back[i])));
    parts[1] = std::max(parts[1], static_cast<double>(std::abs(ahead[i] - back[i])));
  }
  return parts;
}

// The power of h in the last twentyfold fall of `errors` above rounding; NaN if there is none.
double final_power(const std::vector<double>& errors, double rounding) {
  const auto fine =
      std::find_if(errors.rbegin(), errors.rend(), [&](double e) { return e > rounding; });
  const auto coarse = std::find_if(fine, errors.rend(), [&](double e) { return e > 20 * *fine; });
  if (coarse == errors.rend()) return not_a_number;
  return std::log(*coarse / *fine) / std::log(step_ratio) / static_cast<double>(coarse - fine);
}

// The order that single steps from one point of the reference show, if they show it clearly.
std::optional<double> order_at(const Problem& problem, const Reference& reference,
                               std::int64_t leg) {
  const double rounding = clearance * problem.method->precision * reference.size;
  std::vector<double> even;
  std::vector<double> odd;
  // The span says little about the problem's time scale, so the search starts far above it.
  for (double h = 1000 * std::abs(reference.end); even.size() < 400; h /= step_ratio) {
    const auto parts =
        even_and_odd_errors(problem, time_after(leg, reference.end), reference.path[leg], h);
    if (parts[0] <= rounding && parts[1] <= rounding) break;
    even.push_back(parts[0]);
    odd.push_back(parts[1]);
  }
  const double even_power = final_power(even, rounding);
  const double odd_power = final_power(odd, rounding);
  const double power = std::fmin(even_power, odd_power);
  // Powers less than one apart mean that a lower term is only just emerging in one of the parts.
  const bool is_clear = power > 1.5 && std::abs(power - std::round(power)) <= 0.3 &&
                        !(std::abs(even_power - odd_power) < 0.7);
  return is_clear ? std::optional(power - 1) : std::nullopt;
}

// The median, because an error term can vanish at a special point, such as one of rest.
std::optional<double> order_along(const Problem& problem, const Reference& reference) {
  std::vector<double> orders;
  for (std::int64_t leg = 0; leg < legs; ++leg) {
    if (const auto order = order_at(problem, reference, leg)) orders.push_back(*order);
  }
  if (orders.size() < 3) return {};
  std::sort(orders.begin(), orders.end());
  return orders[(orders.size() - 1) / 2];
}

std::optional<double> settled_slope(const std::vector<Trial>& trials) {
  if (trials.size() < 3) return {};
  const double slope = trials.back().slope;
  const bool is_clear = slope > 0.5 && std::abs(slope - trials[trials.size() - 2].slope) < 0.05;
  return is_clear ? std::optional(slope) : std::nullopt;
}

}  // namespace

Convergence measure_convergence(const Problem& problem, std::optional<double> largest_step) {
  const double end = *problem.settings.t;
  Reference reference = reference_for(problem, end);
  for (int cuts = 0; cuts < 12 && !reference.is_usable(); ++cuts)
    reference = reference_for(problem, reference.end / 4);
  if (!reference.is_usable())
    return {.t = end, .obstacle = "no accurate reference solution was found"};

  Convergence result{.t = reference.end, .trials = whole_runs(problem, reference, largest_step)};
  result.order = problem.method->carries_acceleration ? settled_slope(result.trials)
                                                      : order_along(problem, reference);
  if (!result.order)
    result.obstacle =
        "the error sinks into rounding before it settles to a whole power of the step";
  return result;
}

}  // namespace scenario
