#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cli/digits.hpp"
#include "cli/reports.hpp"
#include "scenario/presets.hpp"
#include "scenario/typed.hpp"

namespace cli::text_report {
namespace {

using scenario::Shape;

std::string line(std::string_view name, std::string_view value) {
  return fmt::format("{:<7} {}\n", name, value);
}

std::string with_space(std::string_view unit) {
  return unit.empty() ? "" : " " + std::string(unit);
}

// The errors that limit the digits shown. Without an estimate they are 0, and all digits show.
scenario::RunEstimate shown_errors(const scenario::Problem& problem,
                                   std::optional<scenario::RunEstimate> estimate) {
  if (!estimate || (!estimate->obstacle.empty() && !estimate->have_parted))
    return {.error = scenario::Numbers(problem.y0.size())};
  if (estimate->have_parted) {
    constexpr double unknown = std::numeric_limits<double>::infinity();
    estimate->error.assign(problem.y0.size(), unknown);
    if (problem.typed) estimate->quantity_errors.assign(problem.typed->quantities.size(), unknown);
    if (problem.model->energy_kind() != scenario::Energy::conserved || !estimate->obstacle.empty())
      estimate->energy_error = unknown;
  }
  return *estimate;
}

std::string abridged(scenario::State numbers, scenario::State errors) {
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min<std::size_t>(numbers.size(), 8); ++i) {
    shown.push_back(confirmed_digits(numbers[i], errors[i]));
  }
  std::string text = fmt::format("{}", fmt::join(shown, ", "));
  if (shown.size() == numbers.size()) return text;
  return fmt::format("{}, ... (--json prints all {})", text, numbers.size());
}

std::string state_lines(const scenario::Problem& problem, const scenario::Outcome& outcome,
                        const scenario::RunEstimate& shown) {
  const std::size_t n = problem.coordinates();
  std::string text;
  std::size_t start = 0;
  for (const scenario::Field& part : problem.entry->initial) {
    const std::string numbers = abridged(scenario::State(outcome.y).subspan(start, n),
                                         scenario::State(shown.error).subspan(start, n));
    text += line(part.name, numbers + with_space(part.unit));
    start += n;
  }
  return text;
}

std::string typed_lines(const scenario::Problem& problem, const scenario::Outcome& outcome,
                        const scenario::RunEstimate& shown) {
  constexpr std::size_t most_lines = 40;
  const std::vector<std::string> names = problem.column_names();
  const scenario::Numbers row = problem.row(outcome.t, outcome.y);
  scenario::Numbers errors = shown.error;
  errors.insert(errors.end(), shown.quantity_errors.begin(), shown.quantity_errors.end());
  errors.resize(outcome.y.size() + problem.typed->quantities.size());
  std::string text;
  for (std::size_t i = 0; i < std::min(errors.size(), most_lines); ++i)
    text += line(names[1 + i], confirmed_digits(row[1 + i], errors[i]));
  if (errors.size() <= most_lines) return text;
  return text + line("...", fmt::format("--json prints all {}", errors.size()));
}

std::string contact_lines(const scenario::Problem& problem, const scenario::Outcome& outcome) {
  std::string text;
  const auto forces = problem.model->contact_forces(outcome.t, outcome.y, outcome.mode_changes);
  for (std::size_t k = 0; k < forces.size(); ++k) {
    const auto& [mode, normal, friction] = forces[k];
    if (mode == odestep::ContactMode::open) continue;
    std::string words = fmt::format("{}: {}", problem.typed->contacts[k], name(mode));
    if (normal != 0) words += fmt::format(", normal force {:.4g}", normal);
    if (mode != odestep::ContactMode::closed)
      words += fmt::format(", friction {:.4g}", std::hypot(friction[0], friction[1]));
    text += line("contact", words);
  }
  return text;
}

std::string energy_line(const scenario::Problem& problem, const scenario::Outcome& outcome,
                        double error) {
  const scenario::Model& model = *problem.model;
  if (model.energy_kind() == scenario::Energy::undefined) return "";
  if (problem.typed && problem.typed->names_energy) return "";
  const double end = model.energy(outcome.t, outcome.y);
  const double change = end - model.energy(0, problem.y0);
  const std::string remark = model.energy_kind() == scenario::Energy::conserved
                                 ? fmt::format("error {:.2g}", change)
                                 : "change " + confirmed_digits(change, error, 2);
  return line("energy", fmt::format("{}{} ({})", confirmed_digits(end, error),
                                    with_space(problem.entry->energy_unit), remark));
}

std::string error_line(scenario::State y, const scenario::RunEstimate& estimate) {
  if (!estimate.obstacle.empty()) {
    return line("error", (estimate.have_parted ? no_digits : unchecked_digits) + estimate.obstacle);
  }
  if (estimate.have_parted) {
    return line("error",
                "no digit of the state is confirmed: a more accurate run ends elsewhere,") +
           line("", "as in chaos or with too long a step. --json prints the numbers");
  }
  const double largest = *std::max_element(estimate.error.begin(), estimate.error.end());
  if (largest == 0) return line("error", "0; a second run gave the same numbers");
  bool has_digit = false;
  for (std::size_t i = 0; i < y.size(); ++i) {
    has_digit = has_digit || has_confirmed_digit(y[i], estimate.error[i]);
  }
  return line("error",
              fmt::format("up to about {:.1g}; {}", largest,
                          has_digit ? "a second run confirmed the digits shown"
                                    : "the state is smaller, so no digit of it is confirmed"));
}

std::string default_of(const scenario::Field& field, std::size_t coordinates) {
  if (field.derived) return "derived";
  if (field.shape == Shape::choice) return std::string(field.choices.front());
  if (field.shape == Shape::matrix) return fmt::format("{:g} I", field.usual);
  if (field.first && coordinates == 2) return fmt::format("{:g}, {:g}", *field.first, field.usual);
  if (field.first) return fmt::format("{:g}, {:g}, ...", *field.first, field.usual);
  return fmt::format("{:g}", field.usual);
}

std::string describe(const scenario::Field& field, std::size_t coordinates) {
  std::string name(field.name);
  if (field.shape == Shape::list) name += "[]";
  if (field.shape == Shape::matrix) name += "[][]";
  const std::string choices =
      field.choices.empty() ? "" : fmt::format(": {}", fmt::join(field.choices, ", "));
  return fmt::format("    {:<15}{:<12} {:<11}{}{}\n", name, default_of(field, coordinates),
                     field.unit, field.about, choices);
}

}  // namespace

std::string run(const scenario::Problem& problem, const scenario::Outcome& outcome,
                const std::optional<scenario::RunEstimate>& estimate) {
  const bool ok = outcome.ending == scenario::Ending::reached_end;
  std::string text = line("model", problem.entry->name);
  text += line("method", problem.method->adaptive
                             ? std::string(problem.method->name)
                             : fmt::format("{}, step {}{}", problem.method->name,
                                           *problem.settings.step, problem.entry->if_in_seconds()));
  text += line("status", ok ? outcome.status : outcome.status + "; the last good state follows");
  const scenario::RunEstimate shown = shown_errors(problem, estimate);
  text += line(
      "t", outcome.stopped_by_event
               ? confirmed_digits(outcome.t, shown.time_error) + ", where an event stopped the run"
               : fmt::format("{}{}", outcome.t, problem.entry->if_in_seconds()));
  text += (problem.typed ? typed_lines : state_lines)(problem, outcome, shown);
  text += contact_lines(problem, outcome);
  text += energy_line(problem, outcome, shown.energy_error);
  if (estimate) text += error_line(outcome.y, *estimate);
  std::string work = fmt::format("{} steps, {} rejected, {} evaluations", outcome.steps,
                                 outcome.rejected, outcome.evaluations);
  if (outcome.jacobians > 0) {
    work +=
        fmt::format(", {} Jacobians, {} factorisations", outcome.jacobians, outcome.factorisations);
  }
  if (outcome.events > 0)
    work += fmt::format(", {} event{}", outcome.events, outcome.events == 1 ? "" : "s");
  if (const std::size_t changes = outcome.mode_changes.size(); changes > 0)
    work += fmt::format(", {} change{} of contact", changes, changes == 1 ? "" : "s");
  return text + line("work", work);
}

std::string list() {
  std::string text = "Models, with each parameter's and initial value's default and unit\n";
  for (const scenario::ModelEntry& model : scenario::models()) {
    text += fmt::format("\n  {}: {}\n", model.name, model.about);
    for (const scenario::Field& field : model.fields()) text += describe(field, model.coordinates);
  }
  text += "\nPresets\n\n";
  for (const scenario::Preset& preset : scenario::presets()) {
    text += fmt::format("  {:<21}{}\n", preset.name, preset.about);
  }
  text += "\nMethods\n\n";
  for (const scenario::Method& method : scenario::methods()) {
    text += fmt::format("  {:<27}order {}  {:<12}{}{}\n", method.name, method.order,
                        method.adaptive ? "adaptive" : "fixed step", method.about,
                        method.mechanical_only ? " (mechanical models only)" : "");
  }
  text += fmt::format("\n  A trebuchet takes {}.\n",
                      fmt::join(scenario::names_of(scenario::shot_methods()), ", "));
  return text;
}

std::string converge(const scenario::Problem& problem, const scenario::Convergence& convergence) {
  std::string text = fmt::format("{} on {}, from 0 to {}{}\n\n{:>9}{:>12}{:>12}{:>8}\n",
                                 problem.method->name, problem.entry->name, convergence.t,
                                 problem.entry->if_in_seconds(), "steps", "step", "error", "slope");
  for (const scenario::Trial& trial : convergence.trials) {
    text += fmt::format("{:>9}{:>12.3e}{:>12}{}\n", trial.steps, trial.step,
                        std::isfinite(trial.error) ? fmt::format("{:.3e}", trial.error) : "failed",
                        std::isfinite(trial.slope) ? fmt::format("{:>8.2f}", trial.slope) : "");
  }
  const std::string order =
      convergence.order ? fmt::format("{:.2f}", *convergence.order) : "not measured";
  text += fmt::format("\norder {} (in theory {})\n", order, problem.order());
  if (convergence.order &&
      (convergence.trials.empty() ||
       !(std::abs(convergence.trials.back().slope - *convergence.order) < 0.3))) {
    text +=
        "That is measured on single steps. In whole runs the leading term of the error does not\n"
        "rule at any step between the limits of rounding and of work.\n";
  }
  return text;
}

}  // namespace cli::text_report
