#include "cli/commands.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "cli/last_words.hpp"
#include "cli/load.hpp"
#include "cli/named_picture.hpp"
#include "cli/outputs.hpp"
#include "cli/pictures.hpp"
#include "cli/progress_bar.hpp"
#include "cli/reports.hpp"
#include "cli/shot_picture.hpp"
#include "cli/shot_table.hpp"
#include "cli/trajectory_table.hpp"
#include "scenario/reduced.hpp"
#include "scenario/typed.hpp"

namespace cli {
namespace {

constexpr double most_rows = 1e8;

std::optional<double> read_every(const Arguments& arguments, double end) {
  if (!arguments.every) return {};
  const double every = value_or_throw(scenario::read_number("--every", *arguments.every));
  if (every <= 0) throw BadInput(fmt::format("--every must be positive, not {}", every));
  if (std::abs(end) / every > most_rows) {
    throw BadInput(
        fmt::format("--every {} asks for more than the limit of {:.0f} rows", every, most_rows));
  }
  if (!arguments.output.csv) warn("--every has no effect without --csv");
  return every;
}

// Hands each step to whichever of these the user has asked for.
struct Audience final : scenario::Observer {
  double end = 0;
  std::optional<scenario::RunSurvey> survey;
  std::optional<TrajectoryTable> table;
  std::optional<RunPicture> picture;
  std::optional<NamedPicture> named_picture;
  std::optional<ProgressBar> progress;

  bool see(scenario::Step& step) override {
    if (progress) progress->update(step.t1 / end);
    if (survey) survey->see(step);
    if (picture) picture->see(step);
    if (named_picture) named_picture->see(step);
    return !table || table->see(step);
  }

  bool looks_inside() const override { return table || picture || named_picture; }
};

struct ShotAudience final : scenario::ShotObserver {
  std::optional<ShotTable> table;
  std::optional<ShotPicture> picture;

  void see(const scenario::ShotStep& step) override {
    if (table) table->see(step);
    if (picture) picture->see(step);
  }
};

// Makes the second run. The first one's files are written by now, and its report is printed even if
// the user will not wait.
template <class Estimate, class Report, class SecondRun>
Estimate estimate_or_report(const Outputs& outputs, const Report& report, const SecondRun& run) {
  const LastWords if_interrupted(outputs.report_descriptor(),
                                 report(Estimate{.obstacle = "the second run was interrupted"}));
  Estimate estimate = run();
  if (!estimate.obstacle.empty()) warn("the error is not estimated: " + estimate.obstacle);
  return estimate;
}

// The table and the picture need to know how long the shot takes, so it is fired again for them.
ExitStatus run_shot(const scenario::ShotProblem& problem, const Arguments& arguments) {
  Outputs outputs(arguments);
  for (const std::string& warning : problem.warnings) warn(warning);
  scenario::ShotSurvey survey;
  const scenario::Shot shot = problem.fire(&survey);
  if (shot.ending == scenario::Ending::refused) throw BadInput(std::string(shot.cause));
  const std::optional<double> every = read_every(arguments, shot.t);

  ShotAudience audience;
  if (outputs.csv) audience.table.emplace(*outputs.csv, every, arguments.output.decimal_comma);
  if (outputs.svg) audience.picture.emplace(problem, shot);
  if (outputs.csv || outputs.svg) problem.fire(&audience);
  if (audience.table) audience.table->finish(shot);
  if (audience.picture) outputs.svg->write(to_svg(audience.picture->figure()));

  const bool ok = shot.ending == scenario::Ending::reached_end;
  if (!ok) tell(fmt::format("the shot failed: {}", shot.cause));
  outputs.finish(ok);

  const auto report = [&](const std::optional<scenario::ShotEstimate>& estimate) {
    return (arguments.output.json ? json_report::shot : text_report::shot)(problem, shot, estimate);
  };
  const auto second_run = [&] { return estimate_error(problem, survey); };
  std::optional<scenario::ShotEstimate> estimate;
  if (ok && !arguments.no_estimate)
    estimate = estimate_or_report<scenario::ShotEstimate>(outputs, report, second_run);
  outputs.print_report(report(estimate));
  return ok ? success : run_failed;
}

}  // namespace

ExitStatus run_command(const Arguments& arguments) {
  const scenario::Scenario loaded = load_scenario(arguments.scenario);
  const bool names_plots = !arguments.plots.histories.empty() || !arguments.plots.phases.empty();
  if (names_plots && is_shot(loaded)) throw BadInput("a trebuchet takes no --plot or --phase");
  if (names_plots && !arguments.output.svg) warn("--plot and --phase have no effect without --svg");
  if (is_shot(loaded)) return run_shot(value_or_throw(prepare_shot(loaded)), arguments);
  const scenario::Problem problem = value_or_throw(prepare(loaded));
  if (const auto fault = check_step_count(problem)) throw BadInput(fault->message);
  const std::optional<double> every = read_every(arguments, *problem.settings.t);
  Outputs outputs(arguments);
  for (const std::string& warning : problem.warnings) warn(warning);

  Audience audience;
  audience.end = *problem.settings.t;
  if (outputs.csv)
    audience.table.emplace(*outputs.csv, problem, every, arguments.output.decimal_comma);
  if (outputs.svg && (problem.typed || names_plots)) {
    audience.named_picture.emplace(problem, arguments.plots);
  } else if (outputs.svg) {
    audience.picture.emplace(problem);
  }
  if (!arguments.no_estimate) audience.survey.emplace(problem);
  if (ProgressBar::has_terminal() && !(outputs.csv && outputs.csv->is_terminal()))
    audience.progress.emplace();
  const scenario::Outcome outcome = problem.run(audience);
  audience.progress.reset();
  std::string cause = outcome.cause;
  if (const auto& changes = outcome.mode_changes;
      !changes.empty() && changes.back().mode == odestep::ContactMode::jammed) {
    cause +=
        fmt::format("; the contact is that of {}", problem.typed->contacts[changes.back().contact]);
  }
  if (outcome.ending == scenario::Ending::refused) throw BadInput(cause);

  const bool ok = outcome.ending == scenario::Ending::reached_end;
  if (outcome.ending == scenario::Ending::failed) {
    tell(fmt::format("the run failed after t = {}: {}", outcome.t, cause));
    if (outcome.status == "unstable") tell("to see the instability, add --allow-instability");
    if (outcome.status == "events_accumulate")
      tell("to end the run sooner, give --until, or add an event that says stop");
  }
  for (const odestep::ModeChange& change : outcome.mode_changes) {
    const std::string_view contact = problem.typed->contacts[change.contact];
    if (change.is_unique) continue;
    warn(
        fmt::format("the answer is not unique: at t = {} the contact of {} could slide on or lift "
                    "off, and has lifted off",
                    change.t, contact));
    break;
  }
  if (audience.table) audience.table->finish(outcome);
  if (audience.picture) outputs.svg->write(to_svg(audience.picture->figure(outcome)));
  if (audience.named_picture) outputs.svg->write(to_svg(audience.named_picture->figure(outcome)));
  outputs.finish(ok);

  const auto report = [&](const std::optional<scenario::RunEstimate>& estimate) {
    return (arguments.output.json ? json_report::run : text_report::run)(problem, outcome,
                                                                         estimate);
  };
  const auto second_run = [&] {
    Audience waiting;
    waiting.end = audience.end;
    if (ProgressBar::has_terminal()) waiting.progress.emplace("for the error estimate");
    return estimate_error(problem, outcome, *audience.survey, waiting);
  };
  std::optional<scenario::RunEstimate> estimate;
  if (ok && !arguments.no_estimate)
    estimate = estimate_or_report<scenario::RunEstimate>(outputs, report, second_run);
  outputs.print_report(report(estimate));
  return ok ? success : run_failed;
}

ExitStatus list_command(const Arguments& arguments) {
  Outputs(arguments).print_report(arguments.output.json ? json_report::list()
                                                        : text_report::list());
  return success;
}

ExitStatus emit_command(const Arguments& arguments) {
  const scenario::Scenario loaded = load_scenario(arguments.scenario);
  if (!loaded.typed) throw BadInput("emit takes equations as text, such as a .eqs file");
  if (loaded.typed->is_mechanism)
    throw BadInput("constraints and contacts need a solver, so no plain function gives them");
  const std::string source = typed_as_cpp(*value_or_throw(build_typed(loaded)).model);
  Outputs(arguments).print_report(arguments.output.json ? json_report::source(source) : source);
  return success;
}

ExitStatus converge_command(const Arguments& arguments) {
  const scenario::Scenario loaded = load_scenario(arguments.scenario);
  if (loaded.typed && !loaded.typed->contacts.empty())
    throw BadInput("converge needs a smooth motion, so it takes no contacts, limits or friction");
  scenario::Problem whole = value_or_throw(prepare(loaded));
  if (const auto time = first_interruption(whole)) {
    whole.settings.t = 0.9 * *time;
    if (*time == 0) throw BadInput("converge needs a smooth motion, and an event comes at once");
    warn(fmt::format("an event or a switch comes at t = {:.6g}, so the runs end before it", *time));
  }
  const scenario::Problem problem = value_or_throw(without_algebraic_equations(std::move(whole)));
  const double end = *problem.settings.t;
  if (end == 0) throw BadInput("converge needs an end time other than 0");
  Outputs outputs(arguments);
  for (const std::string& warning : unused_parameters(*problem.method, loaded.settings))
    warn(warning);

  // A step in the file is the one for `run`, and may be far too small to start from.
  const bool has_step_flag = arguments.scenario.settings.at("step").has_value();
  const scenario::Convergence convergence =
      measure_convergence(problem, has_step_flag ? problem.settings.step : std::nullopt);
  const bool ok = convergence.order.has_value();
  if (!ok) tell("the order cannot be measured: " + convergence.obstacle);
  if (convergence.t != end) {
    warn(fmt::format("no accurate reference solution reaches t = {}, so the runs end at {}", end,
                     convergence.t));
  }
  if (outputs.csv) {
    CsvWriter csv(*outputs.csv, {"step", "error", "slope"}, arguments.output.decimal_comma);
    for (const auto& trial : convergence.trials)
      csv.write_row(std::array{trial.step, trial.error, trial.slope});
  }
  if (outputs.svg) outputs.svg->write(to_svg(convergence_figure(problem, convergence)));
  outputs.finish(ok);
  outputs.print_report((arguments.output.json ? json_report::converge : text_report::converge)(
      problem, convergence));
  return ok ? success : run_failed;
}

}  // namespace cli
