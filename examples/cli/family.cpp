#include "cli/family.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <odestep/files/words.hpp>
#include <utility>

#include "cli/errors.hpp"
#include "scenario/override.hpp"
#include "scenario/typed.hpp"
#include "scenario/values.hpp"
#include "scenario/words.hpp"

namespace cli {

Family::Family(scenario::Scenario loaded) : scenario_(std::move(loaded)) {
  if (scenario_.typed && scenario_.typed->has_algebraic_equations)
    throw BadInput("fit and orbit take no algebraic equations; write their unknowns as quantities");
  scenario_.method.reset();
  for (const scenario::Setting& setting : scenario::setting_table) {
    if (!tangents_take(setting)) (scenario_.settings.*setting.member).reset();
  }
  scenario_.is_one_of_many = true;
  problem_ = value_or_throw(prepare(scenario_));
}

void Family::add_key(std::string_view flag, std::string_view name) {
  const std::string context = std::string(flag) + ": ";
  const Key key = find_key(context, scenario::trimmed(name));
  for (const Key& earlier : keys_) {
    if (earlier.name == key.name) throw BadInput(context + key.name + " is given twice");
  }
  keys_.push_back(key);
}

void Family::resolve_pulses(double end) {
  if (!scenario_.typed || !scenario_.typed->has_switches) return;
  struct Gaps final : scenario::Observer {
    bool see(scenario::Step& step) override {
      if (!step.is_interrupted) return true;
      // Closer than this, two switches coincide.
      if (step.t1 - last > 1e-10 * step.t1) shortest = std::min(shortest, step.t1 - last);
      last = step.t1;
      return true;
    }
    double last = 0;
    double shortest = HUGE_VAL;
  } gaps;
  problem_.settings.t = end;
  problem_.run(gaps);
  if (gaps.shortest > end / 250 || scenario_.settings.max_step) return;
  // The method's stages are at most a third of a step apart.
  const double step = 2 * gaps.shortest;
  if (step < end / 1e5) {
    throw BadInput(
        fmt::format("two switches are only {:.3g} apart, in a run of {:.3g}; write a short pulse "
                    "as events, or give --max-step",
                    gaps.shortest, end));
  }
  scenario_.settings.max_step = step;
  problem_ = value_or_throw(prepare(scenario_));
}

Family::Key Family::find_key(const std::string& context, std::string_view name) const {
  const std::vector<scenario::Field> fields = problem_.entry->fields();
  const scenario::Field& field = *value_or_throw(
      scenario_.typed ? scenario_.typed->field(name)
                      : scenario::find_named(scenario_.model + " parameter",
                                             name.substr(0, name.find('[')), fields),
      context);
  const scenario::Names starts = scenario::names_of(problem_.entry->initial);
  Key key{std::string(scenario_.typed ? field.name : name), 0,
          std::find(starts.begin(), starts.end(), field.name) != starts.end(), field.bound};
  if (scenario_.typed) {
    key.value = std::get<double>(typed_values(*problem_.model).at(key.name));
    return key;
  }
  if (field.shape == scenario::Shape::count || field.shape == scenario::Shape::choice)
    throw BadInput(context + std::string(field.name) + " cannot change smoothly");

  // Setting the key in an empty scenario tells which entry it means.
  scenario::Scenario marked{.model = scenario_.model};
  if (const auto fault = apply_override(marked, key.name + "=1"))
    throw BadInput(context + fault->message);
  scenario::Scenario trial = scenario_;
  trial.entries.insert(marked.entries.begin(), marked.entries.end());
  trial.cells.insert(marked.cells.begin(), marked.cells.end());
  value_or_throw(complete_values(*problem_.entry, trial), context);

  const scenario::Values values = value_or_throw(complete_values(*problem_.entry, scenario_));
  const scenario::Value& value = values.find(field.name)->second;
  bool is_one_number = true;
  if (const auto* list = std::get_if<scenario::Numbers>(&value)) {
    key.value = (*list)[marked.entries.empty() ? 0 : marked.entries.begin()->first.second];
    is_one_number = !marked.entries.empty() || *list == scenario::Numbers(list->size(), key.value);
  } else if (const auto* rows = std::get_if<scenario::Rows>(&value)) {
    key.value = rows->front().front();
    for (const auto& [place, one] : marked.cells)
      key.value = (*rows)[std::get<1>(place)][std::get<2>(place)];
    is_one_number =
        !marked.cells.empty() || *rows == scenario::diagonal_rows(key.value, rows->size());
  } else {
    key.value = std::get<double>(value);
  }
  if (is_one_number) return key;
  throw BadInput(fmt::format("{0}the entries of {1} differ; name each, as in {1}[0]{2}", context,
                             key.name, field.shape == scenario::Shape::matrix ? "[0]" : ""));
}

scenario::Expected<scenario::Scenario> Family::scenario_at(const scenario::Numbers& p) const {
  scenario::Scenario changed = scenario_;
  for (std::size_t j = 0; j < keys_.size(); ++j) {
    if (auto fault = apply_override(changed, fmt::format("{}={}", keys_[j].name, p[j])))
      return *fault;
  }
  return changed;
}

scenario::Expected<scenario::Problem> Family::at(const scenario::Numbers& p) const {
  const auto changed = scenario_at(p);
  if (!changed) return changed.error();
  return prepare(*changed);
}

scenario::Expected<scenario::Values> Family::parameters_at(const scenario::Numbers& p) const {
  const auto changed = scenario_at(p);
  if (!changed) return changed.error();
  scenario::Values all;
  if (changed->typed) {
    const auto built = build_typed(*changed);
    if (!built) return built.error();
    all = typed_values(*built->model);
  } else {
    const auto completed = complete_values(*problem_.entry, *changed);
    if (!completed) return completed.error();
    all = *completed;
  }
  scenario::Values numbers;
  for (const scenario::Field& field : problem_.entry->parameters) {
    const auto found = all.find(field.name);
    if (std::holds_alternative<double>(found->second)) numbers.insert(*found);
  }
  return numbers;
}

std::vector<std::string_view> items_of(const std::vector<std::string>& lists) {
  std::vector<std::string_view> items;
  for (const std::string& list : lists) {
    for (const std::string_view item : odestep::detail::files::words_of(list, ","))
      items.push_back(scenario::trimmed(item));
  }
  return items;
}

KeyRange read_key_range(std::string_view flag, std::string_view form, std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::size_t colon = text.find(':');
  if (std::count(text.begin(), text.end(), ':') != 1 || equals > colon)
    throw BadInput(fmt::format("{} takes {}, not {}", flag, form, scenario::in_quotes(text)));
  const auto end = [&](std::string_view number, double none) {
    if (scenario::trimmed(number).empty()) return none;
    return value_or_throw(scenario::read_number(fmt::format("each end of {}", flag), number));
  };
  return {std::string(scenario::trimmed(text.substr(0, equals))),
          end(text.substr(equals + 1, colon - equals - 1), -HUGE_VAL),
          end(text.substr(colon + 1), HUGE_VAL)};
}

}  // namespace cli
