// What the program says of itself against its pages in the manual, in both directions.
#include <cstddef>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "scenario/scenario.hpp"
#include "shell.hpp"
#include "support/catch.hpp"

namespace {

using Words = std::set<std::string>;
using ManualRow = std::vector<Words>;

// The first word of each `code span`.
Words code_words(const std::string& text) {
  const std::vector<std::string> parts = split(text, '`');
  Words words;
  for (std::size_t i = 1; i < parts.size(); i += 2) words.insert(split(parts[i], ' ').at(0));
  return words;
}

// The code words in each cell of the first table under a heading.
std::vector<ManualRow> manual_table(const std::string& heading) {
  const std::string page = command_line_manual();
  const std::size_t start = page.find("|---", page.find("# " + heading + "\n"));
  REQUIRE(start != std::string::npos);
  const std::vector<std::string> lines = split(page.substr(start), '\n');
  std::vector<ManualRow> rows;
  for (std::size_t i = 1; i < lines.size() && lines[i].starts_with('|'); ++i) {
    rows.emplace_back();
    for (const std::string& cell : split(lines[i].substr(1), '|'))
      rows.back().push_back(code_words(cell));
  }
  return rows;
}

Words manual_column(const std::string& heading, std::size_t column) {
  Words words;
  for (ManualRow& row : manual_table(heading)) words.merge(row.at(column));
  return words;
}

Words flags_in(const std::string& text) {
  Words flags;
  for (std::size_t at = text.find("--"); at != std::string::npos; at = text.find("--", at)) {
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", at);
    const std::string flag = text.substr(at, end - at);
    if (flag.back() != '-') flags.insert(flag);  // not a table's rule
    at = end;
  }
  return flags;
}

std::string help_of(const std::string& command) {
  const Finished help = Shell().run("odestep " + command + " --help");
  REQUIRE(help.status == 0);
  return help.out;
}

// The first word of each entry in one of the lists of a help text.
std::string help_entries(const std::string& help, const std::string& title) {
  const std::size_t start = help.find(title + ":\n");
  REQUIRE(start != std::string::npos);
  std::string entries;
  for (const std::string& line :
       split(help.substr(start, help.find("\n\n", start) - start), '\n')) {
    if (line.starts_with("  ") && line.at(2) != ' ') entries += split(line, ' ').at(2) + ' ';
  }
  return entries;
}

Words flags_of(const std::string& command) {
  return flags_in(help_entries(help_of(command), "Options"));
}

// With [] after a list, and [][] after a matrix.
Words field_names(const nlohmann::json& fields) {
  Words names;
  for (const auto& field : fields) {
    const auto usual = field.value("default", nlohmann::json());
    std::string name = field.at("name");
    if (usual.is_array()) name += usual.at(0).is_array() ? "[][]" : "[]";
    names.insert(name);
  }
  return names;
}

}  // namespace

TEST_CASE("the manual and --help have the same commands", "[help]") {
  const std::vector<std::string> commands = split(help_entries(help_of(""), "Subcommands"), ' ');
  CHECK(Words(commands.begin(), commands.end()) == manual_column("The command line", 0));
}

TEST_CASE("the manual and --help give each command the same flags", "[help]") {
  std::map<std::string, Words> documented;
  for (const std::string& command : manual_column("The command line", 0))
    documented[command] = {"--help", "--json"};
  for (const ManualRow& row : manual_table("Flags")) {
    for (const std::string& command : row.at(1))
      documented.at(command).insert(row.at(0).begin(), row.at(0).end());
  }

  Words all_flags = flags_of("");
  for (auto& [command, flags] : documented) {
    INFO(command);
    CHECK(flags_of(command) == flags);
    all_flags.merge(flags);
  }

  // Each is also explained outside that table, and the pages speak of no other.
  std::string page = command_line_manual();
  const std::size_t table = page.find("| flags | commands |");
  page.erase(table, page.find("\n\n", table) - table);
  CHECK(flags_in(page) == all_flags);
}

TEST_CASE("each example in --help is one of the manual's, which are run", "[help]") {
  Words commands = manual_column("The command line", 0);
  commands.insert("");
  for (const std::string& command : commands) {
    const std::string help = help_of(command);
    const std::string example = split(help.substr(help.find("\nTry: ") + 6), '\n').at(0);
    INFO(example);
    CHECK(example.starts_with("odestep " + command));
    CHECK(has(command_line_manual(), '\n' + example + '\n'));
  }
}

TEST_CASE("the manual has every key of a scenario, and no other", "[help]") {
  Words keys{"format",  "model",  "equations",         "parameters",
             "initial", "method", "allow_instability", "lab"};
  Words flags{"--set", "--method", "--allow-instability"};
  for (const scenario::Setting& setting : scenario::setting_table) {
    keys.emplace(setting.key);
    flags.emplace(setting.flag);
  }
  CHECK(manual_column("Scenarios", 0) == keys);
  CHECK(manual_column("Scenarios", 1) == flags);
}

TEST_CASE("the manual and `list` have the same models, values, presets and methods", "[help]") {
  const auto list = nlohmann::json::parse(Shell().run("odestep list --json").out);
  std::map<std::string, ManualRow> listed;
  for (const auto& model : list.at("models")) {
    const std::string name = model.at("name");
    listed[name] = {
        {name}, field_names(model.at("parameters")), field_names(model.at("initial")), {}};
  }
  for (const auto& preset : list.at("presets"))
    listed.at(preset.at("model")).back().insert(preset.at("name").get<std::string>());

  std::map<std::string, ManualRow> documented;
  for (const ManualRow& row : manual_table("Models")) documented[*row.at(0).begin()] = row;
  documented.at("trebuchet").at(1) = manual_column("Trebuchets", 0);
  CHECK(documented.size() == listed.size());
  for (const auto& [name, row] : listed) CHECK(documented[name] == row);

  CHECK(manual_column("Methods", 1) == field_names(list.at("methods")));
}
