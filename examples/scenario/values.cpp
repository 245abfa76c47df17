#include "scenario/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace scenario {
namespace {

template <class T>
const T* given(const Scenario& scenario, const Field& field) {
  const auto found = scenario.values.find(field.name);
  return found == scenario.values.end() ? nullptr : std::get_if<T>(&found->second);
}

std::string count_of_entries(std::size_t count) {
  return fmt::format("{} {}", count, count == 1 ? "entry" : "entries");
}

// The length that n and all the given lists agree on.
Expected<std::size_t> count_coordinates(const ModelEntry& model, const Scenario& scenario) {
  std::size_t count = model.coordinates;
  std::string witness = fmt::format("{} takes {}", model.name, count);
  for (const Field& field : model.fields()) {
    std::size_t claim = 0;
    std::string claimant;
    if (const auto* n = given<double>(scenario, field);
        field.shape == Shape::count && n != nullptr) {
      if (!(*n >= 1 && *n <= most_coordinates) || *n != std::floor(*n)) {
        return Error{fmt::format("{}, not {}", requirement(field), *n)};
      }
      claim = static_cast<std::size_t>(*n);
      claimant = fmt::format("{} is {}", field.name, claim);
    } else if (const auto* list = given<Numbers>(scenario, field);
               field.shape == Shape::list && list != nullptr) {
      claim = list->size();
      claimant = fmt::format("{} has {}", field.name, count_of_entries(claim));
      if (claim < 1 || claim > most_coordinates) {
        return Error{fmt::format("{}; a list takes 1 to {}", claimant, most_coordinates)};
      }
    } else if (const auto* rows = given<Rows>(scenario, field);
               field.shape == Shape::matrix && rows != nullptr) {
      claim = rows->size();
      claimant = fmt::format("{} has {} {}", field.name, claim, claim == 1 ? "row" : "rows");
      if (claim < 1) return Error{claimant};
    } else {
      continue;
    }
    if (count != 0 && claim != count) {
      return Error{fmt::format("sizes do not match: {}, but {}", claimant, witness)};
    }
    if (count == 0) witness = claimant;
    count = claim;
  }
  return count != 0 ? count : model.default_coordinates();
}

Fault check_bound(const Field& field, std::optional<std::size_t> index, double value) {
  const char* rule = nullptr;
  if (field.bound == Bound::not_negative && value < 0) rule = "zero or positive";
  if (field.bound == Bound::positive && value <= 0) rule = "positive";
  if (!std::isfinite(value)) rule = "finite";
  if (rule == nullptr) return {};
  return Error{fmt::format("{}{} ({}) must be {}, not {}", field.name,
                           index ? fmt::format("[{}]", *index) : "", field.about, rule, value)};
}

Expected<Value> complete_list(const Field& field, const Scenario& scenario, std::size_t count) {
  Numbers list = field.default_list(count);
  if (const auto* number = given<double>(scenario, field)) list.assign(count, *number);
  if (const auto* whole = given<Numbers>(scenario, field)) list = *whole;
  for (const auto& [place, value] : scenario.entries) {
    if (place.first != field.name) continue;
    if (place.second >= count) {
      return Error{fmt::format("there is no {0}[{1}]: {0} has {2}, counted from 0", field.name,
                               place.second, count_of_entries(count))};
    }
    list[place.second] = value;
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (auto fault = check_bound(field, i, list[i])) return *fault;
  }
  return Value(std::move(list));
}

Expected<Value> complete_matrix(const Field& field, const Scenario& scenario, std::size_t count) {
  if (count > most_matrix_rows) {
    return Error{
        fmt::format("{} may have at most {} rows, not {}", field.name, most_matrix_rows, count)};
  }
  const auto* number = given<double>(scenario, field);
  Rows rows = diagonal_rows(number != nullptr ? *number : field.usual, count);
  if (const auto* whole = given<Rows>(scenario, field)) rows = *whole;
  for (std::size_t i = 0; i < count; ++i) {
    if (rows[i].size() == count) continue;
    return Error{fmt::format("{0} must be square, but {0}[{1}] has {2}, not {3}", field.name, i,
                             count_of_entries(rows[i].size()), count)};
  }
  for (const auto& [place, value] : scenario.cells) {
    const auto& [name, row, column] = place;
    if (name != field.name) continue;
    if (row >= count || column >= count) {
      return Error{fmt::format("there is no {0}[{1}][{2}]: {0} is {3} by {3}, counted from 0", name,
                               row, column, count)};
    }
    rows[row][column] = value;
  }
  return Value(std::move(rows));
}

Expected<Value> complete(const Field& field, const Scenario& scenario, std::size_t count) {
  const auto* word = given<std::string>(scenario, field);
  const auto* number = given<double>(scenario, field);
  const auto* list = given<Numbers>(scenario, field);
  const bool takes_word = field.shape == Shape::choice;
  if ((takes_word ? number != nullptr : word != nullptr) ||
      (list != nullptr && field.shape != Shape::list) ||
      (given<Rows>(scenario, field) != nullptr && field.shape != Shape::matrix)) {
    return Error{requirement(field)};
  }
  if (field.shape == Shape::list) return complete_list(field, scenario, count);
  if (field.shape == Shape::matrix) return complete_matrix(field, scenario, count);
  if (field.shape == Shape::count) return Value(static_cast<double>(count));
  if (takes_word) {
    if (word == nullptr) return Value(std::string(field.choices.front()));
    if (std::count(field.choices.begin(), field.choices.end(), *word) > 0) return Value(*word);
    return unknown(fmt::format("value of {}", field.name), *word, field.choices);
  }
  const double value = number != nullptr ? *number : field.usual;
  if (auto fault = check_bound(field, {}, value)) return *fault;
  return Value(value);
}

}  // namespace

std::string requirement(const Field& field) {
  switch (field.shape) {
    case Shape::number:
      return fmt::format("{} must be a number", field.name);
    case Shape::list:
      return fmt::format("{} must be a list of numbers", field.name);
    case Shape::matrix:
      return fmt::format("{} must be a list of rows, such as [[2, -1], [-1, 2]]", field.name);
    case Shape::count:
      return fmt::format("{} must be a whole number from 1 to {}", field.name, most_coordinates);
    case Shape::choice:
      return fmt::format("{} must be a word such as \"{}\"", field.name, field.choices.front());
  }
  return "";
}

Expected<Values> complete_values(const ModelEntry& model, const Scenario& scenario) {
  const auto count = count_coordinates(model, scenario);
  if (!count) return count.error();
  Values values;
  for (const Field& field : model.fields()) {
    if (field.derived && !scenario.values.contains(field.name)) continue;
    auto value = complete(field, scenario, *count);
    if (!value) return value.error();
    values.emplace(field.name, std::move(*value));
  }
  return values;
}

}  // namespace scenario
