#include "scenario/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "scenario/reduced.hpp"
#include "scenario/typed.hpp"
#include "scenario/values.hpp"
#include "scenario/words.hpp"

namespace scenario {
namespace {

Fault check_settings(const Settings& settings) {
  for (const Setting& setting : setting_table) {
    const std::optional<double> value = settings.*setting.member;
    if (!value) continue;
    const char* rule = nullptr;
    if (setting.member == &Settings::max_steps && *value != std::floor(*value))
      rule = "a whole number";
    if (setting.member != &Settings::t && setting.method.empty() && *value <= 0) rule = "positive";
    if (!std::isfinite(*value)) rule = "finite";
    if (rule != nullptr)
      return Error{fmt::format("{} must be {}, not {}", setting.key, rule, *value)};
  }
  return {};
}

// A millisecond, or a thousandth of a span that is shorter than a second.
double default_step(double t) {
  return t == 0 || std::abs(t) >= 1
             ? 1e-3
             : std::max(std::abs(t) / 1000, std::numeric_limits<double>::denorm_min());
}

// A scenario's tolerances may be meant for the method that a flag has replaced, so they are dropped
// with a warning rather than refused.
void fit_settings_to_fixed_steps(const Method& method, Settings& settings,
                                 std::vector<std::string>& warnings, std::string_view unit) {
  for (const Setting& setting : setting_table) {
    const bool adaptive_only = setting.member == &Settings::rtol ||
                               setting.member == &Settings::atol ||
                               setting.member == &Settings::max_step;
    if (!adaptive_only || !(settings.*setting.member)) continue;
    (settings.*setting.member).reset();
    warnings.push_back(
        fmt::format("{} takes fixed steps, so {} has no effect", method.name, setting.key));
  }
  if (settings.step) return;
  settings.step = default_step(settings.t.value_or(1));
  warnings.push_back(fmt::format("no step was given, so {} takes steps of {}{}", method.name,
                                 *settings.step, unit));
}

Fault check_energy_margin(Problem& problem) {
  if (!problem.settings.energy_margin) return {};
  if (problem.model->energy_kind() == Energy::undefined) {
    return Error{
        fmt::format("energy_margin cannot be watched: {} has no energy", problem.entry->name)};
  }
  if (problem.model->energy_kind() == Energy::varying) {
    problem.warnings.emplace_back(
        "damping and forcing change the energy, and count against energy_margin");
  }
  return {};
}

bool shows_energy(const Problem& problem) {
  return problem.model->energy_kind() != Energy::undefined &&
         !(problem.typed && problem.typed->names_energy);
}

Fault build_model(const Scenario& scenario, Problem& problem) {
  if (scenario.typed) {
    auto built = build_typed(scenario);
    if (!built) return built.error();
    problem.model = std::move(built->model);
    problem.y0 = std::move(built->y0);
    return {};
  }
  const auto values = complete_values(*problem.entry, scenario);
  if (!values) return values.error();
  auto model = problem.entry->build(*values);
  if (!model) return model.error();
  problem.model = std::move(*model);
  for (const Field& part : problem.entry->initial) {
    const auto& numbers = std::get<Numbers>(values->find(part.name)->second);
    problem.y0.insert(problem.y0.end(), numbers.begin(), numbers.end());
  }
  return {};
}

}  // namespace

std::string Problem::component_name(std::size_t index) const {
  if (typed) return std::string(entry->initial[index].name);
  return fmt::format("{}[{}]", entry->initial[index / coordinates()].name, index % coordinates());
}

std::vector<std::string> Problem::column_names() const {
  std::vector<std::string> names{"t"};
  for (std::size_t i = 0; i < y0.size(); ++i) names.push_back(component_name(i));
  if (typed) names.insert(names.end(), typed->quantities.begin(), typed->quantities.end());
  if (shows_energy(*this)) names.emplace_back("energy");
  return names;
}

Expected<std::size_t> Problem::column_of(std::string_view name) const {
  const std::vector<std::string> names = column_names();
  const auto found = std::find(names.begin(), names.end(), typed ? typed->as_written(name) : name);
  if (found == names.end()) return unknown("name", name, {names.begin(), names.end()});
  return static_cast<std::size_t>(found - names.begin());
}

Numbers Problem::row(double t, State y) const {
  const Numbers quantities = model->quantities(t, y);
  Numbers values;
  values.reserve(y.size() + quantities.size() + 2);
  values.push_back(t);
  values.insert(values.end(), y.begin(), y.end());
  values.insert(values.end(), quantities.begin(), quantities.end());
  if (shows_energy(*this)) values.push_back(model->energy(t, y));
  return values;
}

int Problem::order() const {
  return method->name == "newmark" && settings.gamma.value_or(0.5) != 0.5 ? 1 : method->order;
}

std::vector<std::string> unused_parameters(const Method& method, const Settings& settings) {
  std::vector<std::string> warnings;
  for (const Setting& setting : setting_table) {
    if (setting.method.empty() || setting.method == method.name || !(settings.*setting.member))
      continue;
    warnings.push_back(fmt::format("{} belongs to {}, so it has no effect on {}", setting.key,
                                   setting.method, method.name));
  }
  return warnings;
}

Fault fit_settings(const Method& method, Settings& settings, std::vector<std::string>& warnings,
                   std::string_view time_unit) {
  if (auto fault = check_settings(settings)) return fault;
  for (const std::string& warning : unused_parameters(method, settings))
    warnings.push_back(warning);
  if (const char* cause = method.check(settings)) return Error{cause};
  if (!method.adaptive) fit_settings_to_fixed_steps(method, settings, warnings, time_unit);
  return {};
}

Expected<Problem> prepare(const Scenario& scenario) {
  const auto entry = entry_of(scenario);
  if (!entry) return entry.error();
  if ((*entry)->is_shot())
    return Error{"a trebuchet can only be run: its shot is no single smooth motion"};
  const auto method = find_named("method", scenario.method.value_or("automatic"), methods());
  if (!method) return method.error();
  if ((*method)->mechanical_only && !(*entry)->is_mechanical()) {
    if (scenario.typed)
      return Error{fmt::format("{} needs all unknowns to be of second order", (*method)->name)};
    return Error{fmt::format("{} needs a mechanical model, with q and v; {} is of first order",
                             (*method)->name, scenario.model)};
  }
  Problem problem{
      .entry = *entry, .typed = scenario.typed, .method = *method, .settings = scenario.settings};
  if (auto fault = build_model(scenario, problem)) return *fault;
  if (!problem.settings.t) problem.settings.t = problem.entry->t;
  if (auto fault = fit_settings(*problem.method, problem.settings, problem.warnings,
                                problem.entry->if_in_seconds()))
    return *fault;
  if (auto fault = check_energy_margin(problem)) return *fault;
  make_start_consistent(problem);
  return problem;
}

}  // namespace scenario
