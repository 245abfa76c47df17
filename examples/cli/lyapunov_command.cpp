#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "cli/commands.hpp"
#include "cli/exponents.hpp"
#include "cli/family.hpp"
#include "cli/load.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_bar.hpp"
#include "scenario/reduced.hpp"
#include "scenario/shot_problem.hpp"
#include "scenario/typed.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

// A model's own end time suits a picture, and is far too short for an average.
constexpr double usual_averaging_end = 1000;
// The work of a step grows as the state's size times the square of the count.
constexpr std::size_t most_tangent_numbers = 250'000;

// Drops what the exponents' one method has no use for, with a warning for each.
void fit_to_exponents(scenario::Scenario& loaded) {
  if (loaded.method && *loaded.method != exponents_method) {
    value_or_throw(scenario::find_named("method", *loaded.method, scenario::methods()));
    warn(fmt::format("lyapunov always runs {}, not {}", exponents_method, *loaded.method));
  }
  loaded.method = exponents_method;
  if (!loaded.settings.t) loaded.settings.t = usual_averaging_end;
  for (const scenario::Setting& setting : scenario::setting_table) {
    std::optional<double>& value = loaded.settings.*setting.member;
    if (!value || setting.key == "t" || tangents_take(setting)) continue;
    warn(fmt::format("{} has no effect on lyapunov", setting.key));
    value.reset();
  }
  if (loaded.settings.allow_instability) warn("allow_instability has no effect on lyapunov");
}

std::size_t count_of_exponents(const std::optional<std::string>& flag, std::size_t size) {
  const std::size_t count = flag ? read_count("--count", *flag, size) : size;
  if (count * size <= most_tangent_numbers) return count;
  throw BadInput(fmt::format("a state of {} numbers can have at most {} exponents; use --count",
                             size, most_tangent_numbers / size));
}

std::string exponents_text(const scenario::Problem& problem, double transient,
                           const Exponents& found) {
  std::string text = fmt::format("{} by {}, ", problem.entry->name, exponents_method);
  if (found.values.empty()) return text + fmt::format("{}: no exponents\n", found.run.status);
  text += fmt::format(
      "averaged from {:g} to {:g}{}\n\n{:>16}{:>14}\n", std::copysign(transient, found.run.t),
      found.run.t, problem.entry->if_in_seconds(),
      "exponent" + std::string(problem.entry->if_in_seconds(" (1/s)")), "uncertainty");
  double sum = 0;
  for (std::size_t i = 0; i < found.values.size(); ++i) {
    text += fmt::format("{:>16.6g}{:>14.2g}\n", found.values[i], found.uncertainties[i]);
    sum += found.values[i];
  }
  if (found.values.size() == problem.y0.size()) text += fmt::format("\ntheir sum is {:.6g}", sum);
  // The uncertainty leaves out the run's steady error, which alone gives no real growth.
  const double growth = found.values[0] * (std::abs(found.run.t) - transient);
  if (found.values[0] > 3 * found.uncertainties[0] && growth > 1) {
    return text + fmt::format("\nneighbouring runs part by a factor of e every {:.3g}{}\n",
                              1 / found.values[0], problem.entry->if_in_seconds());
  }
  return text + "\nno exponent is clearly positive; a longer --until tells more\n";
}

std::string exponents_json(const scenario::Problem& problem, double transient,
                           const Exponents& found) {
  nlohmann::ordered_json json;
  json["status"] = found.run.status;
  if (found.values.empty()) json["message"] = found.run.cause;
  json["model"] = problem.entry->name;
  json["method"] = exponents_method;
  json["t"] = found.run.t;
  json["transient"] = transient;
  json["exponents"] = found.values;
  json["uncertainties"] = found.uncertainties;
  json["steps"] = found.run.steps;
  json["rejected"] = found.run.rejected;
  json["evaluations"] = found.run.evaluations;
  return json.dump(2) + '\n';
}

}  // namespace

ExitStatus lyapunov_command(const Arguments& arguments) {
  scenario::Scenario loaded = load_scenario(arguments.scenario);
  if (is_shot(loaded)) throw BadInput("a trebuchet's shot ends, so it has no Lyapunov exponents");
  fit_to_exponents(loaded);
  if (loaded.typed && loaded.typed->has_algebraic_equations && loaded.typed->has_events)
    throw BadInput("lyapunov takes algebraic equations or events, but not both");
  const scenario::Problem problem =
      value_or_throw(without_algebraic_equations(value_or_throw(prepare(loaded))));
  const double end = *problem.settings.t;
  const LyapunovArguments& given = arguments.lyapunov;
  const std::size_t count = count_of_exponents(given.count, problem.y0.size());
  const double transient =
      given.transient ? value_or_throw(scenario::read_number("--transient", *given.transient))
                      : std::abs(end) / 10;

  std::optional<ProgressBar> progress;
  if (ProgressBar::has_terminal()) progress.emplace();
  const Exponents found = find_exponents(problem, count, transient, [&](double t) {
    if (progress) progress->update(t / end);
  });
  progress.reset();
  if (found.run.ending == scenario::Ending::refused) throw BadInput(found.run.cause);

  const bool ok = found.run.ending == scenario::Ending::reached_end;
  if (!ok) tell(fmt::format("the run failed after t = {}: {}", found.run.t, found.run.cause));
  Outputs(arguments).print_report(
      (arguments.output.json ? exponents_json : exponents_text)(problem, transient, found));
  return ok ? success : run_failed;
}

}  // namespace cli
