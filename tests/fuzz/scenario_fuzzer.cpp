// Any bytes, as a scenario file followed by lines of "--set KEY=VALUE".
#include <cmath>
#include <variant>

#include "fuzz/properties.hpp"
#include "lab/engine/requests.hpp"
#include "scenario/override.hpp"
#include "scenario/shot_problem.hpp"
#include "scenario/typed.hpp"
#include "scenario/values.hpp"

namespace fuzz {
namespace {

using scenario::Numbers;
using scenario::Scenario;

// Larger models are read alike, and would take all the time.
constexpr std::size_t most_built_coordinates = 12;

// Whether there is a value. An error in its place must have a proper message.
template <class T>
bool is_accepted(const scenario::Expected<T>& result) {
  if (!result) check_message(result.error().message);
  return static_cast<bool>(result);
}

const scenario::ModelEntry& model_of(const Scenario& described) {
  const auto model = scenario::entry_of(described);
  require(static_cast<bool>(model), "an accepted file names a model");
  return **model;
}

// The values with the defaults filled in, if there can be any and the model is small.
std::optional<scenario::Values> completed(const Scenario& described) {
  if (const auto n = described.values.find("n"); !described.typed && n != described.values.end()) {
    const double count = std::get<double>(n->second);
    if (count > most_built_coordinates && count <= scenario::most_coordinates) return {};
  }
  const auto values = scenario::complete_values(model_of(described), described);
  if (!is_accepted(values)) return {};

  std::optional<std::size_t> length;
  const auto check_list = [&](const Numbers& list) {
    if (!length) length = list.size();
    require(!list.empty() && list.size() == length, "all lists have one length");
    for (const double number : list) require(std::isfinite(number), "a list is finite");
  };
  for (const auto& [name, value] : *values) {
    if (const auto* number = std::get_if<double>(&value))
      require(std::isfinite(*number), "a number is finite", name);
    if (const auto* list = std::get_if<Numbers>(&value)) check_list(*list);
    if (const auto* rows = std::get_if<scenario::Rows>(&value)) {
      for (const Numbers& row : *rows) check_list(row);
      require(rows->size() == length, "a matrix is square", name);
    }
  }
  if (length > most_built_coordinates) return {};
  return *values;
}

void check_settings(const scenario::Method& method, const scenario::Settings& settings) {
  for (const scenario::Setting& setting : scenario::setting_table) {
    require(std::isfinite((settings.*setting.member).value_or(0)), "a setting is finite",
            setting.key);
  }
  require(method.adaptive || settings.step > 0, "a fixed step is positive");
}

void check_prepared(const Scenario& described) {
  if (scenario::is_shot(described)) {
    const auto shot = scenario::prepare_shot(described);
    if (is_accepted(shot)) check_settings(*shot->method, shot->settings);
  } else if (const auto problem = scenario::prepare(described); is_accepted(problem)) {
    check_settings(*problem->method, problem->settings);
  }
}

// The lab writes scenario files, with every value spelt out.
scenario::Expected<std::string> rewritten(std::string_view file) {
  lab::Lists lists;
  const lab::Reply reply = lab::check_scenario({{"scenario", file}}, lists);
  if (!reply) return reply.error();
  return reply->at("scenario").dump();
}

void check_round_trip(std::string_view file, const scenario::Values& values) {
  const auto written = rewritten(file);
  if (!is_accepted(written)) return;
  const auto again = scenario::read_scenario(*written);
  require(again && completed(*again) == values, "a written scenario has the same values", *written);
  const auto twice = rewritten(*written);
  require(twice && *twice == *written, "a written scenario is written the same again", *written);
}

// False if it is refused.
bool check_override(Scenario& described, std::string_view assignment) {
  const Scenario before = described;
  const auto has_values_of = [&](const Scenario& other) {
    return described.values == other.values && described.entries == other.entries &&
           described.cells == other.cells;
  };
  if (const auto fault = scenario::apply_override(described, assignment)) {
    check_message(fault->message);
    require(has_values_of(before), "a refused override changes nothing");
    return false;
  }
  Scenario twice = described;
  require(!scenario::apply_override(twice, assignment) && has_values_of(twice),
          "an override does the same when it is repeated");
  return true;
}

void try_scenario(std::string_view text) {
  constexpr std::string_view flag = "\n--set ";
  const auto take_part = [&] {
    const std::string_view part = text.substr(0, text.find(flag));
    text.remove_prefix(std::min(text.size(), part.size() + flag.size()));
    return part;
  };
  const std::string_view file = take_part();
  auto described = scenario::read_scenario(file);
  if (!is_accepted(described)) return;
  require(file.find('\0') == std::string_view::npos, "nothing follows the scenario unread");
  if (text.empty()) {
    if (const auto values = completed(*described)) check_round_trip(file, *values);
  }
  while (!text.empty()) {
    if (!check_override(*described, take_part())) return;
  }
  if (completed(*described)) check_prepared(*described);
}

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::try_scenario(fuzz::text_of(data, size));
  return 0;
}
