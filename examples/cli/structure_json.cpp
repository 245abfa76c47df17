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

void describe_storeys(nlohmann::ordered_json& json, const Storeys& storeys,
                      const YieldedStoreys& yielded) {
  const Demands& demands = yielded.demands;
  json["end_displacement"] = demands.end_displacement;
  json["law"] = law_in_words(storeys.hardening, storeys.is_bouc_wen);
  json["hardening"] = storeys.hardening;
  json["storey_stiffness"] = storeys.stiffness;
  json["yield_displacement"] = storeys.yield_drift;
  json["peak_drift"] = demands.peak;
  json["peak_drift_time"] = demands.peak_time;
  json["ductility"] = demands.ductility;
  json["residual"] = demands.residual;
  if (!storeys.is_bouc_wen) json["yields"] = demands.yields;
  for (const auto& [name, energy] : yielded.energies) json["energy"][name] = energy;
}

nlohmann::ordered_json spectrum_head(const SpectrumInput& input) {
  nlohmann::ordered_json json;
  json["status"] = "ok";
  describe_record(json, input.ground);
  json["zeta"] = input.zeta;
  json["method"] = spectrum_method;
  json["peak"] = peaks_in_words;
  json["period"] = input.periods;
  return json;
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
  if (input.storeys && result.yielded) describe_storeys(json, *input.storeys, *result.yielded);
  return json.dump(2) + '\n';
}

std::string spectrum(const SpectrumInput& input, const SpectrumResult& result) {
  nlohmann::ordered_json json = spectrum_head(input);
  json["displacement"] = result.displacement;
  json["pseudo_velocity"] = result.pseudo_velocity;
  json["pseudo_acceleration"] = result.pseudo_acceleration;
  json["peak_time"] = result.peak_time;
  return json.dump(2) + '\n';
}

std::string inelastic(const SpectrumInput& input, const InelasticResult& result) {
  nlohmann::ordered_json json = spectrum_head(input);
  json["law"] = law_in_words(input.hardening, false);
  json["hardening"] = input.hardening;
  json["displacement"] = result.displacement;
  json["ductility"] = result.demands.ductility;
  json["residual"] = result.demands.residual;
  json["yield_displacement"] = result.yield_displacement;
  json["yield_acceleration"] = result.yield_acceleration;
  json["signed_peak"] = result.demands.peak;
  json["peak_time"] = result.demands.peak_time;
  json["end_displacement"] = result.demands.end_displacement;
  json["yields"] = result.demands.yields;
  return json.dump(2) + '\n';
}

std::string failure(const AnalysisFailed& cause) {
  nlohmann::ordered_json json;
  json["status"] = cause.status;
  json["message"] = cause.what();
  return json.dump(2) + '\n';
}

}  // namespace cli::json_report
