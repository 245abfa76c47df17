#include "scenario/estimate.hpp"

#include <fmt/format.h>

#include <cstddef>

namespace scenario {
namespace {

// Two runs that have parted in chaos seldom come closer than this share of the motion's size.
constexpr double parted_share = 0.02;

Settings for_second_run(Settings settings, const Method& method, double longest_step) {
  settings.energy_margin.reset();
  settings.first_run = Settings::FirstRun{method.adaptive, longest_step};
  return settings;
}

bool have_parted(const Problem& problem, const Numbers& error, Numbers sizes) {
  // At an equilibrium the velocities are all rounding, and their own size is no measure.
  if (problem.typed) {
    const double largest = *std::ranges::max_element(sizes);
    for (double& size : sizes) size = std::max(size, 1e-9 * largest);
  } else if (sizes.size() == 2) {
    sizes[1] = std::max(sizes[1], 1e-9 * sizes[0] / std::abs(*problem.settings.t));
  }
  for (std::size_t i = 0; i < error.size(); ++i) {
    if (error[i] > parted_share * sizes[i / problem.coordinates()]) return true;
  }
  return false;
}

}  // namespace

RunSurvey::RunSurvey(const Problem& problem) : largest(problem.entry->initial.size()) {
  see_state(problem.y0);
}

bool RunSurvey::see(Step& step) {
  longest_step = std::max(longest_step, std::abs(step.t1 - step.t0));
  see_state(step.y1);
  return true;
}

void RunSurvey::see_state(State y) {
  const std::size_t coordinates = y.size() / largest.size();
  for (std::size_t part = 0; part < largest.size(); ++part) {
    for (const double value : y.subspan(part * coordinates, coordinates)) {
      largest[part] = std::max(largest[part], std::abs(value));
    }
  }
}

RunEstimate estimate_error(const Problem& problem, const Outcome& first, const RunSurvey& survey,
                           Observer& observer) {
  if (first.steps == 0) return {.error = Numbers(first.y.size())};
  const Settings settings = for_second_run(problem.settings, *problem.method, survey.longest_step);
  const Outcome second = problem.method->run(*problem.model, problem.y0, settings, observer);
  if (second.ending != Ending::reached_end) {
    return {
        .obstacle = fmt::format("the second run failed after t = {}: {}", second.t, second.cause),
        .have_parted = true};
  }
  RunEstimate estimate;
  for (std::size_t i = 0; i < first.y.size(); ++i) {
    estimate.error.push_back(error_between(first.y[i], second.y[i], problem.order()));
  }
  estimate.energy_error = error_between(problem.model->energy(first.t, first.y),
                                        problem.model->energy(second.t, second.y), problem.order());
  const Numbers values = problem.model->quantities(first.t, first.y);
  const Numbers better = problem.model->quantities(second.t, second.y);
  for (std::size_t i = 0; i < values.size(); ++i)
    estimate.quantity_errors.push_back(error_between(values[i], better[i], problem.order()));
  if (first.t != second.t) estimate.time_error = error_between(first.t, second.t, problem.order());
  estimate.have_parted = have_parted(problem, estimate.error, survey.largest);
  return estimate;
}

ShotEstimate estimate_error(const ShotProblem& problem, const ShotSurvey& survey) {
  const Settings settings = for_second_run(problem.settings, *problem.method, survey.longest_step);
  ShotEstimate estimate{.second = problem.for_shots->fire(problem.machine, settings, nullptr)};
  estimate.has_failed = !estimate.second.landing;
  if (estimate.has_failed) {
    estimate.obstacle = fmt::format("the second shot failed: {}", estimate.second.cause);
  }
  return estimate;
}

}  // namespace scenario
