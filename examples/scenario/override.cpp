#include "scenario/override.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "scenario/models.hpp"
#include "scenario/words.hpp"

namespace scenario {
namespace {

Expected<Value> read_list(std::string_view name, std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  Numbers list;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    const auto number =
        read_number(fmt::format("{}[{}]", name, list.size()), text.substr(begin, end - begin));
    if (!number) return number.error();
    list.push_back(*number);
    begin = end + 1;
  }
  return Value(std::move(list));
}

Expected<Value> read_value(const Field& field, std::string_view text) {
  if (field.shape == Shape::choice) return Value(std::string(text));
  if (field.shape == Shape::list && text.find_first_of("[,") != std::string_view::npos) {
    return read_list(field.name, text);
  }
  const auto number = read_number(field.name, text);
  if (!number) return number.error();
  return Value(*number);
}

Fault set_whole(Scenario& scenario, const Field& field, std::string_view text) {
  auto value = read_value(field, text);
  if (!value) return value.error();
  std::erase_if(scenario.entries,
                [&](const auto& entry) { return entry.first.first == field.name; });
  Value& old = scenario.values[std::string(field.name)];
  const auto* number = std::get_if<double>(&*value);
  auto* list = std::get_if<Numbers>(&old);
  if (field.shape == Shape::list && number != nullptr && list != nullptr) {
    std::fill(list->begin(), list->end(), *number);  // its length may be what sizes the model
  } else {
    old = std::move(*value);
  }
  return {};
}

Fault set_entry(Scenario& scenario, const Field& field, std::string_view key,
                std::string_view text) {
  if (field.shape != Shape::list) {
    return Error{fmt::format("{} is not a list, so there is no {}", field.name, in_quotes(key))};
  }
  const std::string_view digits = key.substr(key.find('[') + 1);
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), index);
  if (error != std::errc{} || digits.substr(end - digits.data()) != "]") {
    return Error{fmt::format("the index in {} must be a whole number from 0, as in {}[0]",
                             in_quotes(key), field.name)};
  }
  const auto number = read_number(key, text);
  if (!number) return number.error();
  scenario.entries[{std::string(field.name), index}] = *number;
  return {};
}

}  // namespace

Fault apply_override(Scenario& scenario, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    return Error{fmt::format("expected KEY=VALUE, not {}", in_quotes(assignment))};
  }
  const std::string_view key = trimmed(assignment.substr(0, equals));
  const std::string_view text = trimmed(assignment.substr(equals + 1));
  const std::string_view name = key.substr(0, key.find('['));
  for (const Setting& setting : setting_table) {
    if (name != setting.key) continue;
    return Error{fmt::format("{} is no parameter or initial value: use {}", name, setting.flag)};
  }

  const auto model = find_named("model", scenario.model, models());
  if (!model) return model.error();
  const std::vector<Field> fields = (*model)->fields();
  const auto field = find_named(scenario.model + " parameter", name, fields);
  if (!field) return field.error();
  return name == key ? set_whole(scenario, **field, text) : set_entry(scenario, **field, key, text);
}

}  // namespace scenario
