#include <nlohmann/json.hpp>

#include "cli/reports.hpp"
#include "scenario/presets.hpp"
#include "scenario/typed.hpp"

namespace cli::json_report {
namespace {

using Json = nlohmann::ordered_json;
using scenario::Shape;

std::string printed(const Json& json) { return json.dump(2) + '\n'; }

Json default_of(const scenario::Field& field, std::size_t coordinates) {
  if (field.derived) return nullptr;
  if (field.shape == Shape::choice) return field.choices.front();
  if (field.shape == Shape::count) return coordinates;
  if (field.shape == Shape::number) return field.usual;
  if (field.shape == Shape::matrix) return scenario::diagonal_rows(field.usual, coordinates);
  return field.default_list(coordinates);
}

Json describe(const std::vector<scenario::Field>& fields, std::size_t coordinates) {
  Json list = Json::array();
  for (const scenario::Field& field : fields) {
    Json& json = list.emplace_back();
    json["name"] = field.name;
    json["unit"] = field.unit;
    json["about"] = field.about;
    json["default"] = default_of(field, coordinates);
    if (field.shape == Shape::choice) json["choices"] = field.choices;
  }
  return list;
}

void add_typed_values(const scenario::Problem& problem, const scenario::Outcome& outcome,
                      Json& json) {
  const scenario::Names unknowns = scenario::names_of(problem.entry->initial);
  const scenario::Numbers quantities = problem.model->quantities(outcome.t, outcome.y);
  // The names differ, and setting each by its key would search all those before it.
  Json::object_t values;
  for (std::size_t i = 0; i < unknowns.size(); ++i) values.emplace_back(unknowns[i], outcome.y[i]);
  for (std::size_t i = 0; i < quantities.size(); ++i)
    values.emplace_back(problem.typed->quantities[i], quantities[i]);
  json["values"] = std::move(values);
  json["unknowns"] = unknowns;
  json["events"] = outcome.events;
  json["stopped"] = outcome.stopped_by_event;
}

Json contact_json(std::string_view contact, const odestep::ContactForce& force) {
  return {{"contact", contact},
          {"mode", name(force.mode)},
          {"normal", force.normal},
          {"friction", force.friction}};
}

void add_contacts(const scenario::Problem& problem, const scenario::Outcome& outcome, Json& json) {
  const scenario::Names& names = problem.typed->contacts;
  const auto forces = problem.model->contact_forces(outcome.t, outcome.y, outcome.mode_changes);
  json["contacts"] = Json::array();
  json["mode_changes"] = Json::array();
  for (std::size_t k = 0; k < forces.size(); ++k)
    json["contacts"].push_back(contact_json(names[k], forces[k]));
  for (const odestep::ModeChange& change : outcome.mode_changes) {
    Json& entry = json["mode_changes"].emplace_back(contact_json(names[change.contact], change));
    entry["t"] = change.t;
    entry["impulse"] = change.impulse;
    entry["unique"] = change.is_unique;
  }
}

}  // namespace

Json fields(const scenario::Problem& problem, const scenario::Outcome& outcome) {
  Json json;
  json["status"] = outcome.status;
  if (outcome.ending != scenario::Ending::reached_end) json["message"] = outcome.cause;
  json["model"] = problem.entry->name;
  json["method"] = problem.method->name;
  if (!problem.method->adaptive) json["step"] = *problem.settings.step;
  json["t"] = outcome.t;
  if (problem.typed) {
    add_typed_values(problem, outcome, json);
  } else {
    for (std::size_t i = 0; i < outcome.y.size(); ++i) {
      json[std::string(problem.entry->initial[i / problem.coordinates()].name)].push_back(
          outcome.y[i]);
    }
  }
  json["energy"] = problem.model->energy(outcome.t, outcome.y);
  json["initial_energy"] = problem.model->energy(0, problem.y0);
  json["steps"] = outcome.steps;
  json["rejected"] = outcome.rejected;
  json["evaluations"] = outcome.evaluations;
  json["jacobians"] = outcome.jacobians;
  json["factorisations"] = outcome.factorisations;
  return json;
}

std::string run(const scenario::Problem& problem, const scenario::Outcome& outcome,
                const std::optional<scenario::RunEstimate>& estimate) {
  Json json = fields(problem, outcome);
  if (problem.typed && !problem.typed->contacts.empty()) add_contacts(problem, outcome, json);
  if (estimate) json["error_estimate"] = estimate->error;
  if (estimate && !estimate->obstacle.empty()) {
    json["error_estimate"] = std::vector<Json>(outcome.y.size());
    json["estimate_message"] = estimate->obstacle;
  }
  return printed(json);
}

std::string list() {
  Json json;
  for (const scenario::ModelEntry& model : scenario::models()) {
    Json& entry = json["models"].emplace_back();
    entry["name"] = model.name;
    entry["about"] = model.about;
    entry["parameters"] = describe(model.parameters, model.default_coordinates());
    entry["initial"] = describe(model.initial, model.default_coordinates());
    if (!model.is_shot()) entry["t"] = model.t;
  }
  for (const scenario::Preset& preset : scenario::presets()) {
    Json& entry = json["presets"].emplace_back();
    entry["name"] = preset.name;
    entry["model"] = preset.scenario.model;
    entry["about"] = preset.about;
  }
  for (const scenario::Method& method : scenario::methods()) {
    Json& entry = json["methods"].emplace_back();
    entry["name"] = method.name;
    entry["about"] = method.about;
    entry["order"] = method.order;
    entry["adaptive"] = method.adaptive;
    entry["implicit"] = method.implicit;
    entry["mechanical_only"] = method.mechanical_only;
    entry["trebuchet"] =
        static_cast<bool>(scenario::find_named("", method.name, scenario::shot_methods()));
  }
  return printed(json);
}

std::string converge(const scenario::Problem& problem, const scenario::Convergence& convergence) {
  Json json;
  json["status"] = convergence.order ? "ok" : "not_measurable";
  if (!convergence.order) json["message"] = convergence.obstacle;
  json["model"] = problem.entry->name;
  json["method"] = problem.method->name;
  json["t"] = convergence.t;
  json["order"] = convergence.order ? Json(*convergence.order) : Json();
  json["stated_order"] = problem.order();
  json["step"] = Json::array();
  json["error"] = Json::array();
  for (const scenario::Trial& trial : convergence.trials) {
    json["step"].push_back(trial.step);
    json["error"].push_back(trial.error);
  }
  return printed(json);
}

std::string source(const std::string& cpp) { return printed({{"source", cpp}}); }

}  // namespace cli::json_report
