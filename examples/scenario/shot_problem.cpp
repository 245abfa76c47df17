#include "scenario/shot_problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "scenario/problem.hpp"
#include "scenario/trebuchet.hpp"
#include "scenario/words.hpp"

namespace scenario {
namespace {

constexpr double most_fixed_steps_in_phase = 1e7;

// A slip in the step's exponent would otherwise grind on for hours.
Fault limit_fixed_steps(ShotProblem& problem) {
  Settings& settings = problem.settings;
  if (problem.method->adaptive || settings.max_steps) return {};
  settings.max_steps = most_fixed_steps_in_phase;
  const double time_scale = std::sqrt(problem.parameter("l2") / problem.parameter("g"));
  if (time_scale / *settings.step <= most_fixed_steps_in_phase) return {};
  return Error{
      fmt::format("a step of {} needs more than {:.0e} steps for this machine; take a longer step, "
                  "or set max_steps",
                  *settings.step, most_fixed_steps_in_phase)};
}

}  // namespace

bool is_shot(const Scenario& scenario) {
  const auto entry = find_named("model", scenario.model, models());
  return entry && (*entry)->is_shot();
}

Expected<ShotProblem> prepare_shot(const Scenario& scenario) {
  const std::string method = scenario.method.value_or("dop853");
  const auto for_shots = find_named("method", method, shot_methods());
  if (!for_shots) {
    return Error{fmt::format("the method {} is not offered for a trebuchet, which takes {}",
                             in_quotes(method), fmt::join(names_of(shot_methods()), ", "))};
  }
  if (scenario.settings.t)
    return Error{"a trebuchet runs until its shot lands, so it takes no end time (t, --until)"};
  if (scenario.settings.energy_margin) {
    return Error{
        "a trebuchet takes no energy_margin: strikes and drag change its energy, and the shot "
        "reports energy_error"};
  }
  const auto machine = complete_machine(scenario);
  if (!machine) return machine.error();

  ShotProblem problem{.machine = *machine,
                      .method = *find_named("method", method, methods()),
                      .for_shots = *for_shots,
                      .settings = scenario.settings};
  if (auto fault = fit_settings(*problem.method, problem.settings, problem.warnings)) return *fault;
  if (auto fault = limit_fixed_steps(problem)) return *fault;
  return problem;
}

}  // namespace scenario
