#include "cli/structure_results.hpp"

#include <odestep/files/assembled.hpp>
#include <odestep/structures.hpp>
#include <utility>

#include "cli/errors.hpp"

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

}  // namespace

StructureResult analyse(const StructureInput& input) {
  const SparseMatrix M = files::assembled(input.mass);
  const SparseMatrix K = files::assembled(input.stiffness);
  const odestep::Modes modes = odestep::modes(M, K, static_cast<odestep::Index>(input.modes));
  require_success(modes);
  StructureResult result;
  for (odestep::Index j = 0; j < modes.size(); ++j) {
    result.modes.push_back(
        {modes.omega_squared[j], modes.resolution[j], listed(modes.shapes.col(j))});
  }
  if (input.ground) result.response = shake(input, M, K);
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

}  // namespace cli
