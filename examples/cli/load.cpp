#include "cli/load.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "cli/errors.hpp"
#include "scenario/file.hpp"
#include "scenario/override.hpp"
#include "scenario/presets.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

// Stops just past the size limit, so that an endless input is refused too.
std::string read_text(const std::string& path) {
  const auto cannot_read = [&](int error) {
    return BadInput(fmt::format("cannot read {}: {}", path, std::strerror(error)));
  };
  std::FILE* file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (file == nullptr) throw cannot_read(errno);
  std::string text;
  std::array<char, 4096> block{};
  while (text.size() <= scenario::most_file_bytes && std::feof(file) == 0 &&
         std::ferror(file) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
  }
  const int error = std::ferror(file) != 0 ? errno : 0;
  if (file != stdin) std::fclose(file);
  if (error != 0) throw cannot_read(error);
  return text;
}

bool names_a_file(const std::string& source) {
  std::error_code absent;
  return source == "-" || source.find_first_of("./") != std::string::npos ||
         std::filesystem::is_regular_file(source, absent);
}

}  // namespace

scenario::Scenario load_scenario(const ScenarioArguments& arguments) {
  const std::string& source = arguments.source;
  scenario::Scenario loaded =
      names_a_file(source) ? value_or_throw(scenario::read_scenario(read_text(source)),
                                            (source == "-" ? "standard input" : source) + ": ")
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
