#include "cli/load.hpp"

#include <filesystem>

#include "cli/errors.hpp"
#include "cli/input_file.hpp"
#include "scenario/file.hpp"
#include "scenario/override.hpp"
#include "scenario/presets.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

bool names_a_file(const std::string& source) {
  std::error_code absent;
  return source == "-" || source.find_first_of("./") != std::string::npos ||
         std::filesystem::is_regular_file(source, absent);
}

}  // namespace

scenario::Scenario load_scenario(const ScenarioArguments& arguments) {
  const std::string& source = arguments.source;
  scenario::Scenario loaded =
      names_a_file(source)
          ? value_or_throw(scenario::read_scenario(read_input(source, scenario::most_file_bytes)),
                           input_name(source) + ": ")
          : value_or_throw(scenario::named_scenario(source));
  for (const std::string& assignment : arguments.overrides) {
    if (const auto fault = apply_override(loaded, assignment))
      throw BadInput("--set: " + fault->message);
  }
  if (arguments.method) loaded.method = *arguments.method;
  for (const scenario::Setting& setting : scenario::setting_table) {
    const auto flag = arguments.settings.find(setting.key);
    if (flag == arguments.settings.end() || !flag->second) continue;
    loaded.settings.*setting.member =
        value_or_throw(scenario::read_number(setting.flag, *flag->second));
  }
  return loaded;
}

}  // namespace cli
