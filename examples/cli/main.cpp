// The spelling of the commands and their flags.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <exception>
#include <optional>
#include <string>

#include "cli/commands.hpp"
#include "cli/family.hpp"
#include "scenario/scenario.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

// Numbers arrive as text too, so that one reader gives their digits and their error messages.
CLI::Option* add_text(CLI::App& command, std::string_view flag, std::string_view symbol,
                      std::optional<std::string>& target, std::string_view about) {
  return command
      .add_option_function<std::string>(
          std::string(flag), [&target](const std::string& text) { target = text; },
          std::string(about))
      ->type_name(std::string(symbol))
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

void add_source(CLI::App& command, const char* name, const char* about,
                ScenarioArguments& arguments) {
  command.add_option(name, arguments.source, about)->type_name("")->required();
  command.add_option("--set", arguments.overrides, "Change a value: g=1.62, m[1]=2, q=0.1,0.2")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

constexpr const char* about_scenario =
    "A .eqs, .json or .urdf file (- is standard input), a model or a preset";

void add_scenario(CLI::App& command, ScenarioArguments& arguments,
                  std::string_view about_method = "One of the methods of `odestep list`") {
  add_source(command, "SCENARIO", about_scenario, arguments);
  add_text(command, "--method", "M", arguments.method, about_method);
}

void add_plots(CLI::App& command, PlotArguments& arguments) {
  command
      .add_option("--plot", arguments.histories, "Draw these against time, in one panel of --svg")
      ->type_name("A,B,...")
      ->allow_extra_args(false);
  command.add_option("--phase", arguments.phases, "Draw Y against X, in one panel of --svg")
      ->type_name("X,Y")
      ->allow_extra_args(false);
}

void add_setting(CLI::App& command, const scenario::Setting& setting,
                 ScenarioArguments& arguments) {
  add_text(command, setting.flag, setting.symbol, arguments.settings[setting.key], setting.about);
}

void add_all_settings(CLI::App& command, ScenarioArguments& arguments) {
  for (const auto& setting : scenario::setting_table) add_setting(command, setting, arguments);
  command.add_flag("--allow-instability", arguments.allow_instability,
                   "Let a fixed step go unstable, to show that, rather than fail");
}

void add_method_parameters(CLI::App& command, ScenarioArguments& arguments) {
  for (const auto& setting : scenario::setting_table) {
    if (!setting.method.empty()) add_setting(command, setting, arguments);
  }
}

void add_tangent_settings(CLI::App& command, ScenarioArguments& arguments) {
  for (const auto& setting : scenario::setting_table) {
    if (tangents_take(setting)) add_setting(command, setting, arguments);
  }
}

void add_files(CLI::App& command, OutputArguments& arguments) {
  add_text(command, "--csv", "FILE", arguments.csv, "Write a table (- is standard output)");
  command.add_flag("--decimal-comma", arguments.decimal_comma,
                   "CSV with semicolons and decimal commas");
  add_text(command, "--svg", "FILE", arguments.svg, "Write a picture");
}

constexpr std::string_view about_record =
    "The ground's acceleration: a PEER .AT2 file, or a table of time and value";

constexpr const char* about_hardening = "The stiffness after yielding, as a share: 0.05 for 5%";

void add_record_flags(CLI::App& command, StructureArguments& arguments) {
  add_text(command, "--scale", "S", arguments.scale,
           "Required with a record. Turns its unit into yours: 9.80665 for g to m/s^2");
  add_text(command, "--dt", "DT", arguments.dt,
           "The time between samples. Without --column, every number is a sample");
  add_text(command, "--column", "N", arguments.column,
           "The acceleration's column, from 1. Without --dt, column 1 is the time");
  add_text(command, "--skip", "LINES", arguments.skip, "Pass over the record's first lines");
}

void add_structure(CLI::App& command, StructureArguments& arguments) {
  add_text(command, "--mass", "FILE", arguments.mass, "M, in Matrix Market format")->required();
  add_text(command, "--stiffness", "FILE", arguments.stiffness, "K, likewise")->required();
  CLI::Option* damping = add_text(command, "--damping", "FILE", arguments.damping, "C, likewise");
  add_text(command, "--zeta", "Z", arguments.zeta, "The damping ratio of every mode: 0.05 for 5%")
      ->excludes(damping);
  add_text(command, "--ground", "RECORD", arguments.record, about_record);
  add_record_flags(command, arguments);
  add_text(command, "--direction", "LIST|FILE", arguments.direction,
           "How far each coordinate moves with the ground; a list such as 1,0,0 repeats");
  add_text(command, "--modes", "N", arguments.modes,
           "List the lowest N modes; the response does not depend on it");
  add_text(command, "--yield", "UY1,UY2,...", arguments.yield,
           "A shear building's storeys yield at these drifts, from the lowest up, or all at one");
  add_text(command, "--hardening", "A", arguments.hardening, about_hardening);
  add_text(command, "--law", "NAME", arguments.law,
           "How the storeys yield: bilinear, the default, or bouc-wen");
}

void add_spectrum(CLI::App& command, StructureArguments& arguments) {
  add_text(command, "RECORD", "", arguments.record, about_record)
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->required();
  add_record_flags(command, arguments);
  add_text(command, "--zeta", "Z", arguments.zeta, "The damping ratio: 0.05 for 5%")->required();
  add_text(command, "--periods", "T1,T2,...", arguments.periods,
           "By default, 20 to a decade from 0.01 to 10");
  CLI::Option* subdivisions =
      add_text(command, "--subdivisions", "N", arguments.subdivisions,
               "Bracket peaks on a grid at least N times finer than the samples");
  CLI::Option* yield = add_text(command, "--yield", "UY", arguments.yield,
                                "The oscillators yield at this displacement")
                           ->excludes(subdivisions);
  add_text(command, "--ductility", "MU", arguments.ductility,
           "Find the largest strength that gives this ductility")
      ->excludes(yield)
      ->excludes(subdivisions);
  add_text(command, "--hardening", "A", arguments.hardening, about_hardening);
}

void add_sweep(CLI::App& command, SweepArguments& arguments) {
  command
      .add_option("--vary", arguments.axes,
                  "Once or twice: COUNT evenly spaced values of a parameter or an initial value")
      ->type_name("KEY=FROM:TO:COUNT")
      ->allow_extra_args(false)
      ->required();
  add_text(command, "--report", "FIELD", arguments.field,
           "A number that `run --json` prints, such as range or q[0]")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->required();
  add_text(command, "--threads", "N", arguments.threads, "By default, one for each core");
}

void add_lyapunov(CLI::App& command, Arguments& arguments) {
  add_text(command, "--until", "T", arguments.scenario.settings["t"],
           "End time; 1000 unless the scenario has one");
  add_text(command, "--transient", "T", arguments.lyapunov.transient,
           "Time that is left out at the start; by default a tenth");
  add_text(command, "--count", "N", arguments.lyapunov.count, "Find only the N largest");
  add_tangent_settings(command, arguments.scenario);
}

void add_fit(CLI::App& command, FitArguments& arguments) {
  add_text(command, "DATA", "", arguments.data,
           "A table with a column t, and columns named as unknowns or quantities")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->required();
  const auto add_list = [&](const char* flag, const char* symbol, std::vector<std::string>& target,
                            const char* about) {
    return command.add_option(flag, target, about)->type_name(symbol)->allow_extra_args(false);
  };
  add_list("--free", "KEY,...", arguments.keys,
           "The parameters and starts to fit; the scenario's values are the first guess")
      ->required();
  add_list("--bounds", "KEY=LOW:HIGH", arguments.bounds, "Either end may be left out");
  add_list("--sigma", "NAME=S", arguments.sigmas, "Divide this column's residuals by S");
  add_list("--ignore", "NAME,...", arguments.ignored, "Leave these columns out");
}

void add_orbit_flags(CLI::App& command, OrbitArguments& arguments) {
  add_text(command, "--period", "T", arguments.period,
           "The forcing's period, or a free system's first guess; it may be 2*pi/W")
      ->required();
  add_text(command, "--vary", "KEY=FROM:TO", arguments.range,
           "Follow the orbit as a parameter changes, around folds")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
}

ExitStatus parse_and_execute(int argc, char** argv) {
  CLI::App app(
      "Integrates your own equations, or those of pendulums, springs, trebuchets and structures.",
      "odestep");
  app.set_version_flag("--version", "odestep " ODESTEP_VERSION);
  app.footer(
      "Try: odestep run triple_pendulum --svg swing.svg\n"
      "Each command has its own --help.\n"
      "The exit status is 0 for success, 1 for a run or a write that failed, and 2 for bad input.");
  app.require_subcommand(0, 1);

  Arguments arguments;
  ExitStatus status = success;
  scenario::Names names;
  const auto add_command = [&](const char* name, const char* about, const char* example,
                               ExitStatus (*execute)(const Arguments&)) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, about);
    command.footer(std::string("Try: odestep ") + example);
    command.add_flag("--json", arguments.output.json, "Print the result as JSON");
    command.callback([&, execute] { status = execute(arguments); });
    names.emplace_back(name);
    return command;
  };

  CLI::App& run =
      add_command("run", "Run a scenario", "run triple_pendulum --svg swing.svg", run_command);
  add_scenario(run, arguments.scenario);
  add_all_settings(run, arguments.scenario);
  add_text(run, "--every", "DT", arguments.every, "Time between CSV rows; by default, each step");
  run.add_flag("--no-estimate", arguments.no_estimate,
               "Skip the second, more accurate run, which tells how many digits are right");
  add_files(run, arguments.output);
  add_plots(run, arguments.plots);

  add_command("list", "List the models, presets and methods", "list", list_command);

  CLI::App& converge =
      add_command("converge", "Measure a method's error against its step",
                  "converge duffing --method rk4 --svg order.svg", converge_command);
  add_scenario(converge, arguments.scenario);
  add_setting(converge, scenario::setting_table.front(), arguments.scenario);
  add_text(converge, "--step", "H", arguments.scenario.settings["step"], "The largest step to try");
  add_method_parameters(converge, arguments.scenario);
  add_files(converge, arguments.output);

  CLI::App& stability =
      add_command("stability", "Find a method's spectral radius against its step, and its limit",
                  "stability oscillator --method rk4 --svg rk4.svg", stability_command);
  add_scenario(stability, arguments.scenario);
  add_method_parameters(stability, arguments.scenario);
  add_files(stability, arguments.output);

  CLI::App& structure = add_command(
      "structure", "Find a structure's modes, and its response to a record",
      "structure --mass examples/structures/mass.mtx --stiffness examples/structures/stiffness.mtx",
      structure_command);
  add_structure(structure, arguments.structure);
  add_files(structure, arguments.output);

  CLI::App& spectrum = add_command(
      "spectrum", "Compute a record's response spectrum",
      "spectrum examples/structures/pulse.csv --scale 9.80665 --zeta 0.05 --periods 0,0.5,1,2",
      spectrum_command);
  add_spectrum(spectrum, arguments.structure);
  add_files(spectrum, arguments.output);

  CLI::App& sweep = add_command(
      "sweep", "Run a scenario for many values of one or two keys, on all cores",
      "sweep resonance --vary Omega=0.5:1.5:41 --report energy --svg resonance.svg", sweep_command);
  add_scenario(sweep, arguments.scenario);
  add_sweep(sweep, arguments.sweep);
  add_all_settings(sweep, arguments.scenario);
  add_files(sweep, arguments.output);

  CLI::App& lyapunov = add_command("lyapunov", "Find how fast neighbouring runs part",
                                   "lyapunov double_well --until 10000", lyapunov_command);
  add_scenario(lyapunov, arguments.scenario, "Ignored, with a warning, unless it is dop853");
  add_lyapunov(lyapunov, arguments);

  CLI::App& fit = add_command("fit", "Fit parameters and starts to observations",
                              "fit examples/fits/hare_lynx.eqs examples/fits/hare_lynx.csv --free "
                              "a,b,c,d,hare,lynx --svg fit.svg",
                              fit_command);
  add_source(fit, "SCENARIO", about_scenario, arguments.scenario);
  add_fit(fit, arguments.fit);
  add_tangent_settings(fit, arguments.scenario);
  add_files(fit, arguments.output);

  CLI::App& orbit = add_command(
      "orbit", "Find a periodic orbit and its stability, and follow it as a parameter changes",
      "orbit examples/orbits/duffing.eqs --period '2*pi/W' --vary W=0.6:2 --svg resonance.svg",
      orbit_command);
  add_source(orbit, "SCENARIO", about_scenario, arguments.scenario);
  add_orbit_flags(orbit, arguments.orbit);
  add_tangent_settings(orbit, arguments.scenario);
  add_files(orbit, arguments.output);

  CLI::App& emit = add_command("emit", "Print your equations as C++",
                               "emit examples/equations/lorenz.eqs", emit_command);
  add_source(emit, "FILE", "A .eqs file, or a scenario with equations (- is standard input)",
             arguments.scenario);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return success;
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty() && argc > 1 && argv[1][0] != '-') {
      throw BadInput(scenario::unknown("command", argv[1], names).message);
    }
    throw BadInput(std::string(error.what()) + " (see --help)");
  }
  if (app.get_subcommands().empty()) throw BadInput("a command is needed\n\n" + app.help());
  return status;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that a file size limit fails a write, as a full disk does
  try {
    return cli::parse_and_execute(argc, argv);
  } catch (const cli::BadInput& error) {
    cli::tell(error.what());
    return cli::bad_input;
  } catch (const std::exception& error) {
    cli::tell(error.what());
    return cli::run_failed;
  }
}
