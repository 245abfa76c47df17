// What can be run, and whether a scenario can.
#include <algorithm>
#include <array>
#include <variant>

#include "lab/engine/oscillation.hpp"
#include "lab/engine/requests.hpp"
#include "scenario/presets.hpp"
#include "scenario/shot_problem.hpp"
#include "scenario/typed.hpp"
#include "scenario/values.hpp"

namespace lab {
namespace {

Json describe_fields(const std::vector<scenario::Field>& fields) {
  constexpr std::array shapes{"number", "list", "matrix", "count", "choice"};
  Json all = Json::array();
  for (const scenario::Field& field : fields) {
    all.push_back({{"name", field.name},
                   {"unit", field.unit},
                   {"about", field.about},
                   {"shape", shapes.at(static_cast<std::size_t>(field.shape))},
                   {"choices", field.choices},
                   {"derived", field.derived}});
  }
  return all;
}

Json describe_model(const scenario::ModelEntry& model) {
  return {{"name", model.name},
          {"about", model.about},
          {"energyUnit", model.energy_unit},
          {"parameters", describe_fields(model.parameters)},
          {"initial", describe_fields(model.initial)}};
}

// A list of equal entries shrinks to one number wherever a file may give it so.
Json write_section(const scenario::ModelEntry& model, const std::vector<scenario::Field>& fields,
                   const scenario::Values& values) {
  Json section = Json::object();
  for (const scenario::Field& field : fields) {
    const auto found = values.find(field.name);
    if (found == values.end()) continue;
    const auto* list = std::get_if<scenario::Numbers>(&found->second);
    const bool shrinks = list != nullptr && model.coordinates <= 1 &&
                         std::equal(list->begin() + 1, list->end(), list->begin());
    section[found->first] =
        shrinks ? Json(list->front())
                : std::visit([](const auto& value) { return Json(value); }, found->second);
  }
  return section;
}

// Every value is spelt out, so that the file does not depend on any model's defaults. Typed
// equations have only those that override their text.
Json write_scenario(const scenario::ModelEntry& model, const scenario::Values& values,
                    const scenario::Method& method, const scenario::Settings& settings) {
  Json file{{"format", scenario::file_format},
            {"model", model.name},
            {"method", method.name},
            {"parameters", write_section(model, model.parameters, values)},
            {"initial", write_section(model, model.initial, values)}};
  for (const scenario::Setting& setting : scenario::setting_table) {
    if (const auto value = settings.*setting.member) file[std::string(setting.key)] = *value;
  }
  // So that `odestep run` goes on wherever the lab does.
  if (!method.adaptive) file["allow_instability"] = true;
  return file;
}

// The library looks at its options even for a run of no length.
scenario::Fault try_settings(const scenario::Problem& problem) {
  struct Nobody final : scenario::Observer {
    bool see(scenario::Step&) override { return false; }
  } nobody;
  scenario::Settings settings = problem.settings;
  settings.t = 0;
  const auto outcome = problem.method->run(*problem.model, problem.y0, settings, nobody);
  if (outcome.ending == scenario::Ending::refused) return scenario::Error{outcome.cause};
  return {};
}

// The names of typed equations. Each parameter and start has its value in force, and the one that
// the text alone gives it.
Reply describe_typed(const scenario::Problem& problem) {
  const auto text_alone = scenario::build_typed({.typed = problem.typed});
  if (!text_alone) return text_alone.error();
  const scenario::Values written = scenario::typed_values(*text_alone->model);
  const scenario::Values in_force = scenario::typed_values(*problem.model);
  const auto describe_constants = [&](const std::vector<scenario::Field>& fields) {
    Json all = Json::array();
    for (const scenario::Field& field : fields) {
      const std::string name(field.name);
      all.push_back({{"name", name},
                     {"value", std::get<double>(in_force.at(name))},
                     {"written", std::get<double>(written.at(name))}});
    }
    return all;
  };
  std::vector<std::string> columns = problem.column_names();
  columns.erase(columns.begin());
  return Json{{"parameters", describe_constants(problem.entry->parameters)},
              {"initial", describe_constants(problem.entry->initial)},
              {"columns", columns},
              {"isMechanical", problem.entry->is_mechanical()},
              {"hasEnergy", problem.model->energy_kind() != scenario::Energy::undefined},
              {"isPlane", problem.y0.size() == 2 && !problem.typed->has_algebraic_equations}};
}

Reply complete_scenario(const scenario::Scenario& described) {
  const auto model = scenario::entry_of(described);
  if (!model) return model.error();
  if ((*model)->is_shot()) {
    const auto shot = scenario::prepare_shot(described);
    if (!shot) return shot.error();
    scenario::Settings settings = shot->settings;
    settings.max_steps = described.settings.max_steps;
    return Json{{"scenario", write_scenario(**model, shot->machine, *shot->method, settings)},
                {"warnings", shot->warnings},
                {"coordinates", (*model)->coordinates},
                {"conservesEnergy", false},
                {"hasExact", false},
                {"period", nullptr}};
  }
  const auto problem = scenario::prepare(described);
  if (!problem) return problem.error();
  if (auto fault = try_settings(*problem)) return *fault;
  const scenario::Values values = *scenario::complete_values(**model, described);
  const auto period = described.typed ? std::nullopt : stroboscope_period(described.model, values);
  Json checked{{"scenario", write_scenario(**model, values, *problem->method, problem->settings)},
               {"warnings", problem->warnings},
               {"coordinates", problem->coordinates()},
               {"conservesEnergy", problem->model->energy_kind() == scenario::Energy::conserved},
               {"hasExact", static_cast<bool>(exact_position(described.model, values))},
               {"period", period ? Json(*period) : Json()}};
  if (described.typed) {
    const Reply typed = describe_typed(*problem);
    if (!typed) return typed.error();
    checked["typed"] = *typed;
    checked["scenario"]["equations"] = described.typed->source;
  }
  return checked;
}

}  // namespace

Reply list_catalogue(const Json&, Lists&) {
  Json catalogue;
  for (const scenario::ModelEntry& model : scenario::models())
    catalogue["models"].push_back(describe_model(model));
  // Its fields depend on the text.
  catalogue["models"].push_back(describe_model({.name = scenario::typed_model,
                                                .about = "",
                                                .parameters = {},
                                                .initial = {},
                                                .energy_unit = ""}));
  for (const scenario::Method& method : scenario::methods()) {
    const auto for_shots = scenario::find_named("", method.name, scenario::shot_methods());
    catalogue["methods"].push_back({{"name", method.name},
                                    {"about", method.about},
                                    {"order", method.order},
                                    {"adaptive", method.adaptive},
                                    {"implicit", method.implicit},
                                    {"mechanicalOnly", method.mechanical_only},
                                    {"firesShots", static_cast<bool>(for_shots)}});
  }
  for (const scenario::Setting& setting : scenario::setting_table) {
    catalogue["settings"].push_back(
        {{"key", setting.key}, {"about", setting.about}, {"method", setting.method}});
  }
  for (const scenario::Preset& preset : scenario::presets()) {
    const Reply completed = complete_scenario(preset.scenario);
    if (!completed) return completed.error();
    catalogue["presets"][std::string(preset.name)] = completed->at("scenario");
  }
  return catalogue;
}

Reply check_scenario(const Json& request, Lists&) {
  const auto described = scenario_in(request);
  if (!described) return described.error();
  return complete_scenario(*described);
}

}  // namespace lab
