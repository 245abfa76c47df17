#include <array>
#include <nlohmann/json.hpp>

#include "cli/reports.hpp"

namespace cli::json_report {

nlohmann::ordered_json fields(const scenario::ShotProblem& problem, const scenario::Shot& result) {
  nlohmann::ordered_json json;
  json["status"] = result.status;
  if (!result.landing) json["message"] = result.cause;
  json["model"] = "trebuchet";
  json["method"] = problem.method->name;
  if (!problem.method->adaptive) json["step"] = *problem.settings.step;
  json["t"] = result.t;
  json["initial_q"] = result.start.q;
  json["initial_energy"] = result.start.energy;
  if (result.liftoff_time) json["liftoff_time"] = *result.liftoff_time;
  if (const auto& release = result.release) {
    json["release_time"] = release->t;
    json["release_q"] = release->q;
    json["release_v"] = release->v;
    json["release_position"] = std::array{release->position.x, release->position.y};
    json["release_speed"] = release->speed;
    json["launch_angle"] = release->angle;
    json["energy_efficiency"] = release->efficiency;
  }
  if (const auto& landing = result.landing) {
    json["apex_height"] = landing->apex_height;
    json["flight_time"] = landing->flight_time;
    json["range"] = landing->range;
    json["impact_velocity"] = std::array{landing->velocity.x, landing->velocity.y};
    json["range_bound"] = result.range_bound;
    json["range_efficiency"] = landing->efficiency;
  }
  if (result.has_moved()) {
    json["energy_error"] = result.energy_error;
    json["peak_sling_tension"] = result.peak_sling_tension;
    json["peak_axle_load"] = result.peak_axle_load;
  }
  json["strikes"] = result.strikes;
  json["warnings"] = nlohmann::ordered_json::array();
  for (const auto& warning : result.warnings) json["warnings"].push_back(warning.name);
  json["steps"] = result.steps;
  json["rejected"] = result.rejected;
  json["evaluations"] = result.evaluations;
  return json;
}

std::string shot(const scenario::ShotProblem& problem, const scenario::Shot& result,
                 const std::optional<scenario::ShotEstimate>& estimate) {
  nlohmann::ordered_json json = fields(problem, result);
  if (estimate && estimate->obstacle.empty()) {
    const auto& first = *result.landing;
    const auto& second = *estimate->second.landing;
    const int order = problem.method->order;
    json["error_estimate"] = {scenario::error_between(first.range, second.range, order),
                              scenario::error_between(first.velocity.x, second.velocity.x, order),
                              scenario::error_between(first.velocity.y, second.velocity.y, order)};
  } else if (estimate) {
    json["error_estimate"] = {nullptr, nullptr, nullptr};
    json["estimate_message"] = estimate->obstacle;
  }
  return json.dump(2) + '\n';
}

}  // namespace cli::json_report
