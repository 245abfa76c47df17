#include <nlohmann/json.hpp>

#include "cli/structure_reports.hpp"

namespace cli::json_report {
namespace {

void describe_record(nlohmann::ordered_json& json, const Ground& ground) {
  json["samples"] = ground.record.times.size();
  json["t"] = ground.record.times.back();
  json["scale"] = ground.scale;
  json["peak_ground_acceleration"] = ground.peak();
}

}  // namespace

std::string structure(const StructureInput& input, const StructureResult& result) {
  nlohmann::ordered_json json;
  json["status"] = "ok";
  json["coordinates"] = input.size();
  for (const Mode& mode : result.modes) {
    json["omega_squared"].push_back(mode.omega_squared);
    json["frequency"].push_back(mode.frequency());
    json["period"].push_back(mode.period());
    json["resolved"].push_back(mode.is_resolved());
    json["resolution"].push_back(mode.resolution);
  }
  if (const auto& response = result.response) {
    describe_record(json, *input.ground);
    if (!input.damping) json["zeta"] = input.zeta;
    json["method"] = method_in_words(input, *response);
    json["peak"] = peaks_in_words;
    if (response->ritz_vectors > 0) {
      json["ritz_vectors"] = response->ritz_vectors;
      json["error_estimate"] = response->error;
    }
    json["peak_displacement"] = response->peak;
    json["peak_time"] = response->peak_time;
  }
  return json.dump(2) + '\n';
}

std::string spectrum(const SpectrumInput& input, const SpectrumResult& result) {
  nlohmann::ordered_json json;
  json["status"] = "ok";
  describe_record(json, input.ground);
  json["zeta"] = input.zeta;
  json["method"] = spectrum_method;
  json["peak"] = peaks_in_words;
  json["period"] = input.periods;
  json["displacement"] = result.displacement;
  json["pseudo_velocity"] = result.pseudo_velocity;
  json["pseudo_acceleration"] = result.pseudo_acceleration;
  json["peak_time"] = result.peak_time;
  return json.dump(2) + '\n';
}

std::string failure(const AnalysisFailed& cause) {
  nlohmann::ordered_json json;
  json["status"] = cause.status;
  json["message"] = cause.what();
  return json.dump(2) + '\n';
}

}  // namespace cli::json_report
