#include "cli/structure_results.hpp"

#include <odestep/files/assembled.hpp>
#include <odestep/structures.hpp>
#include <utility>

#include "cli/errors.hpp"
#include "cli/yielding_building.hpp"

namespace cli {
namespace {

using SparseMatrix = Eigen::SparseMatrix<double>;

std::vector<double> listed(const odestep::Vec<double>& x) {
  return {x.data(), x.data() + x.size()};
}

void require_success(const odestep::Finding& finding) {
  if (finding.ok()) return;
  if (finding.status == odestep::Status::not_converged) {
    throw AnalysisFailed(name(finding.status), finding.reason);
  }
  throw BadInput(finding.reason);
}

ShakenResult shake(const StructureInput& input, const SparseMatrix& M, const SparseMatrix& K) {
  const odestep::Record record(input.ground->record.times, input.ground->record.values);
  const auto direction = odestep::Vec<double>::Map(input.direction.data(), M.rows());
  odestep::GroundResponse response =
      input.damping
          ? odestep::ground_response(M, files::assembled(*input.damping), K, record, direction)
          : odestep::ground_response(M, input.zeta, K, record, direction);
  require_success(response);
  odestep::Index worst = 0;
  response.peak.maxCoeff(&worst);
  ShakenResult result{.peak = listed(response.peak),
                      .peak_time = listed(response.peak_time),
                      .worst = static_cast<std::size_t>(worst),
                      .ritz_vectors = static_cast<std::size_t>(response.ritz_vectors),
                      .error = response.error,
                      .worst_history = listed(response.history(worst)),
                      .at_sample = {}};
  result.at_sample = [kept = std::move(response)](std::size_t k) {
    return listed(kept.at_sample(static_cast<odestep::Index>(k)));
  };
  return result;
}

// It is that of the elastic building, and stays so.
SparseMatrix constant_damping(const StructureInput& input, const SparseMatrix& M,
                              const SparseMatrix& K) {
  if (input.damping) {
    const SparseMatrix C = files::assembled(*input.damping);
    // The response to no motion at all refuses the matrices that any elastic response would.
    require_success(odestep::ground_response(M, C, K, {1, std::vector<double>{0, 0}}));
    return C;
  }
  if (input.zeta == 0) return {M.rows(), M.rows()};
  const auto damping = odestep::modal_damping(M, odestep::modes(M, K), input.zeta);
  require_success(damping);
  return damping.matrix.sparseView();
}

}  // namespace

StructureResult analyse(const StructureInput& input, const OutputArguments& wanted) {
  const SparseMatrix M = files::assembled(input.mass);
  const SparseMatrix K = files::assembled(input.stiffness);
  const odestep::Modes modes = odestep::modes(M, K, static_cast<odestep::Index>(input.modes));
  require_success(modes);
  StructureResult result;
  for (odestep::Index j = 0; j < modes.size(); ++j) {
    result.modes.push_back(
        {modes.omega_squared[j], modes.resolution[j], listed(modes.shapes.col(j))});
  }
  if (input.storeys) {
    shake_yielding_building(input, M, constant_damping(input, M, K), wanted, result);
  } else if (input.ground) {
    result.response = shake(input, M, K);
  }
  return result;
}

SpectrumResult analyse(const SpectrumInput& input) {
  const odestep::Record record(input.ground.record.times, input.ground.record.values);
  const odestep::Spectrum spectrum =
      odestep::response_spectrum(record, input.zeta, input.periods, input.subdivisions);
  require_success(spectrum);
  return {listed(spectrum.displacement), listed(spectrum.pseudo_velocity),
          listed(spectrum.pseudo_acceleration), listed(spectrum.peak_time)};
}

InelasticResult analyse_inelastic(const SpectrumInput& input) {
  const odestep::Record record(input.ground.record.times, input.ground.record.values);
  const odestep::InelasticSpectrum spectrum =
      input.ductility
          ? odestep::constant_ductility_spectrum(record, input.zeta, input.periods,
                                                 *input.ductility, input.hardening)
          : odestep::inelastic_spectrum(record, input.zeta, input.periods,
                                        input.yield_displacement.value_or(0), input.hardening);
  require_success(spectrum);
  InelasticResult result;
  for (const odestep::InelasticResponse& response : spectrum.responses) {
    append_demand(result.demands, response, response.end_displacement);
    result.displacement.push_back(std::abs(response.peak.value));
    result.yield_displacement.push_back(response.yield_displacement);
    result.yield_acceleration.push_back(response.yield_acceleration);
  }
  return result;
}

}  // namespace cli
