// Runs a shear building whose storeys yield.
#pragma once

#include <Eigen/SparseCore>

#include "cli/structure_results.hpp"

namespace cli {

// From the library's SpringDemand or InelasticResponse.
void append_demand(Demands& demands, const auto& demand, double end_displacement) {
  demands.peak.push_back(demand.peak.value);
  demands.peak_time.push_back(demand.peak.time);
  demands.ductility.push_back(demand.ductility);
  demands.residual.push_back(demand.set);
  demands.yields.push_back(demand.yields);
  demands.end_displacement.push_back(end_displacement);
}

// Sets the result's `response` and `yielded`, with samples and loops only if they are wanted.
// Throws AnalysisFailed.
void shake_yielding_building(const StructureInput& input, const Eigen::SparseMatrix<double>& M,
                             const Eigen::SparseMatrix<double>& C, const OutputArguments& wanted,
                             StructureResult& result);

}  // namespace cli
