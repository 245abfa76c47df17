// Scenario files and links of release 1.0. They must open in every release, so add to them, and
// never change one. format_1_results.json holds what that release computed from each file.
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <variant>

#include "scenario/file.hpp"
#include "scenario/problem.hpp"
#include "scenario/shot_problem.hpp"
#include "shell.hpp"
#include "support/catch.hpp"

namespace format_1 {
namespace {

using nlohmann::json;

const std::filesystem::path folder = ODESTEP_SOURCE_DIR "/tests/cli/format_1";

// Writes what was read back out as JSON, which must then be the file again.
void check_opens_whole(const std::string& text) {
  INFO(text);
  const auto read = scenario::read_scenario(text);
  INFO(read.error().message);
  REQUIRE(read);
  json kept{{"model", read->model}};
  if (read->method) kept["method"] = *read->method;
  for (const auto& [name, value] : read->values) {
    kept[name] = std::visit([](const auto& held) { return json(held); }, value);
  }
  for (const scenario::Setting& setting : scenario::setting_table) {
    if (const auto value = read->settings.*setting.member) kept[std::string(setting.key)] = *value;
  }

  json given = json::parse(text);
  for (const char* section : {"parameters", "initial"}) {
    given.update(given.value(section, json::object()));
  }
  for (const char* key : {"format", "parameters", "initial", "lab"}) given.erase(key);
  CHECK(kept == given);
  CHECK((is_shot(*read) ? prepare_shot(*read).error() : prepare(*read).error()).message.empty());
}

TEST_CASE("files of format 1 open whole, and give release 1.0's results", "[format_1]") {
  const Shell shell;
  const json results = json::parse(read_file(folder.string() + "_results.json"));
  std::size_t files = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    ++files;
    check_opens_whole(read_file(file.path()));
    const json& expected = results.at(file.path().filename().string());
    const std::string until = expected.contains("range") ? "" : " --until " + expected["t"].dump();
    const Finished finished =
        shell.run("odestep run --no-estimate --json '" + file.path().string() + "'" + until);
    INFO(file.path() << '\n' << finished.out);
    CHECK(finished.err.empty());
    const json got = json::parse(finished.out).flatten();
    const json numbers = expected.flatten();
    for (const auto& number : numbers.items()) {
      const double value = number.value();
      CHECK(std::abs(got.at(number.key()).get<double>() - value) < 1e-7 * (1 + std::abs(value)));
    }
  }
  CHECK(files == results.size());
}

TEST_CASE("the scenario in each link of format 1 opens whole", "[format_1]") {
  const auto links =
      split(read_file(ODESTEP_SOURCE_DIR "/examples/lab/tests/format_1_links.txt"), '\n');
  REQUIRE(links.size() >= 6);
  for (const std::string& link : links) {
    std::string text;
    for (std::size_t i = link.find('=') + 1; i < link.size(); i += link[i] == '%' ? 3 : 1) {
      text += link[i] == '%' ? static_cast<char>(std::stoi(link.substr(i + 1, 2), nullptr, 16))
                             : link[i];
    }
    check_opens_whole(text);
  }
}

}  // namespace
}  // namespace format_1
