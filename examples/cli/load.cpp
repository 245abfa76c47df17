#include "cli/load.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <odestep/files/utf16.hpp>
#include <odestep/files/words.hpp>

#include "cli/errors.hpp"
#include "cli/input_file.hpp"
#include "cli/robot.hpp"
#include "scenario/file.hpp"
#include "scenario/override.hpp"
#include "scenario/presets.hpp"
#include "scenario/typed.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

constexpr double most_fixed_steps = 1e9;  // the library's default for max_steps

bool names_a_file(const std::string& source) {
  std::error_code absent;
  return source == "-" || source.find_first_of("./") != std::string::npos ||
         std::filesystem::is_regular_file(source, absent);
}

// Without either ending, as on standard input, equations have = and do not start as JSON does.
bool holds_equations(const std::string& source, std::string_view text) {
  const std::string name = files::lower_case(source);
  if (name.ends_with(".eqs") || name.ends_with(".json")) return name.ends_with(".eqs");
  const std::size_t first = text.find_first_of("{=#");
  return first != std::string_view::npos && text[first] != '{';
}

bool holds_robot(const std::string& source, std::string_view text) {
  const std::string name = files::lower_case(source);
  if (name.ends_with(".eqs") || name.ends_with(".json")) return false;
  const std::size_t first = text.find_first_of("<{=#");
  return name.ends_with(".urdf") || (first != std::string_view::npos && text[first] == '<');
}

scenario::Expected<scenario::Scenario> read_file(const std::string& source) {
  std::string text = read_input(source, scenario::most_file_bytes);
  const bool is_robot = holds_robot(source, text);
  if (!is_robot && !holds_equations(source, text)) return scenario::read_scenario(text);
  if (!files::decode_utf16(text)) return scenario::Error{"its UTF-16 is broken; save it as UTF-8"};
  return is_robot ? read_robot(text) : scenario::read_equations(text);
}

}  // namespace

scenario::Scenario load_scenario(const ScenarioArguments& arguments) {
  const std::string& source = arguments.source;
  scenario::Scenario loaded = names_a_file(source)
                                  ? value_or_throw(read_file(source), input_name(source) + ": ")
                                  : value_or_throw(scenario::named_scenario(source));
  for (const std::string& assignment : arguments.overrides) {
    if (const auto fault = apply_override(loaded, assignment))
      throw BadInput("--set: " + fault->message);
  }
  if (arguments.method) loaded.method = *arguments.method;
  if (arguments.allow_instability) loaded.settings.allow_instability = true;
  for (const scenario::Setting& setting : scenario::setting_table) {
    const auto flag = arguments.settings.find(setting.key);
    if (flag == arguments.settings.end() || !flag->second) continue;
    loaded.settings.*setting.member =
        value_or_throw(scenario::read_number(setting.flag, *flag->second));
  }
  return loaded;
}

scenario::Fault check_step_count(const scenario::Problem& problem) {
  const scenario::Settings& settings = problem.settings;
  if (problem.method->adaptive || settings.max_steps) return {};
  if (std::abs(*settings.t) / *settings.step <= most_fixed_steps) return {};
  return scenario::Error{
      fmt::format("a step of {} needs more than {:.0e} steps to reach t = {}; take a longer step, "
                  "or set max_steps",
                  *settings.step, most_fixed_steps, *settings.t)};
}

std::size_t read_count(std::string_view what, std::string_view text, std::size_t most) {
  const double count = value_or_throw(scenario::read_number(what, text));
  if (count < 1 || count > static_cast<double>(most) || count != std::floor(count)) {
    throw BadInput(
        fmt::format("{} must be a whole number from 1 to {}, not {}", what, most, count));
  }
  return static_cast<std::size_t>(count);
}

}  // namespace cli
