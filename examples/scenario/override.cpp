#include "scenario/override.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "scenario/models.hpp"
#include "scenario/typed.hpp"
#include "scenario/values.hpp"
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

Expected<Value> read_matrix(const Field& field, std::string_view text) {
  const Error malformed{requirement(field)};
  if (!text.starts_with('[') || !text.ends_with(']')) return malformed;
  Rows rows;
  // Each round starts at the bracket or comma before a row.
  while (text != "]") {
    text = trimmed(text.substr(1));
    const std::size_t end = text.find(']');
    if (!text.starts_with('[') || end == std::string_view::npos) return malformed;
    auto row = read_list(fmt::format("{}[{}]", field.name, rows.size()), text.substr(0, end + 1));
    if (!row) return row.error();
    rows.push_back(std::get<Numbers>(std::move(*row)));
    text = trimmed(text.substr(end + 1));
    if (text != "]" && !text.starts_with(',')) return malformed;
  }
  return Value(std::move(rows));
}

Expected<Value> read_value(const Field& field, std::string_view text) {
  if (field.shape == Shape::choice) return Value(std::string(text));
  if (text.find_first_of("[,") != std::string_view::npos) {
    if (field.shape == Shape::list) return read_list(field.name, text);
    if (field.shape == Shape::matrix) return read_matrix(field, text);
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
  std::erase_if(scenario.cells,
                [&](const auto& cell) { return std::get<0>(cell.first) == field.name; });
  Value& old = scenario.values[std::string(field.name)];
  const auto* number = std::get_if<double>(&*value);
  auto* list = std::get_if<Numbers>(&old);
  if (field.shape == Shape::list && number != nullptr && list != nullptr) {
    std::fill(list->begin(), list->end(), *number);  // its length may be what sizes the model
  } else if (auto* rows = std::get_if<Rows>(&old);
             number != nullptr && rows != nullptr && rows->size() <= most_matrix_rows) {
    *rows = diagonal_rows(*number, rows->size());
  } else {
    old = std::move(*value);
  }
  return {};
}

// Takes "[3]" off the front of `text`.
std::optional<std::size_t> take_index(std::string_view& text) {
  if (!text.starts_with('[')) return {};
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), index);
  text.remove_prefix(end - text.data());
  if (error != std::errc{} || !text.starts_with(']')) return {};
  text.remove_prefix(1);
  return index;
}

Fault set_entry(Scenario& scenario, const Field& field, std::string_view key,
                std::string_view text) {
  const bool is_matrix = field.shape == Shape::matrix;
  if (field.shape != Shape::list && !is_matrix) {
    return Error{fmt::format("{} is not a list, so there is no {}", field.name, in_quotes(key))};
  }
  std::string_view rest = key.substr(key.find('['));
  const auto row = take_index(rest);
  const auto column = is_matrix ? take_index(rest) : row;
  if (!row || !column || !rest.empty()) {
    return Error{fmt::format("{} index in {} must be a whole number from 0, as in {}[0]{}",
                             is_matrix ? "each" : "the", in_quotes(key), field.name,
                             is_matrix ? "[1]" : "")};
  }
  const auto number = read_number(key, text);
  if (!number) return number.error();
  if (is_matrix) {
    scenario.cells[{std::string(field.name), *row, *column}] = *number;
  } else {
    scenario.entries[{std::string(field.name), *row}] = *number;
  }
  return {};
}

Fault set_setting(Scenario& scenario, const Setting& setting, std::string_view text) {
  if (setting.method.empty()) {
    return Error{
        fmt::format("{} is no parameter or initial value: use {}", setting.key, setting.flag)};
  }
  const auto number = read_number(setting.key, text);
  if (!number) return number.error();
  scenario.settings.*setting.member = *number;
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
  // Names such as beta and gamma are the user's first.
  const auto own = scenario.typed ? scenario.typed->field(key) : Error{};
  if (own) return set_whole(scenario, **own, text);
  for (const Setting& setting : setting_table) {
    if (key == setting.key) return set_setting(scenario, setting, text);
  }
  if (scenario.typed) return own.error();

  const auto model = find_named("model", scenario.model, models());
  if (!model) return model.error();
  const std::vector<Field> fields = (*model)->fields();
  const auto field = find_named(scenario.model + " parameter", name, fields);
  if (!field) return field.error();
  return name == key ? set_whole(scenario, **field, text) : set_entry(scenario, **field, key, text);
}

}  // namespace scenario
