// A sweep of typed equations as one of the library's ensembles, in SIMD lanes.
#pragma once

#include <cstddef>
#include <functional>
#include <odestep/core/status.hpp>

#include "cli/sweep_grid.hpp"
#include "scenario/problem.hpp"

namespace odestep {
struct EnsembleOptions;
}  // namespace odestep

namespace cli {

// Each more method would lengthen the build. `problem` is one member's.
bool runs_in_lanes(const scenario::Problem& problem);

// Is told of the members in order. The value is that of the column at the run's end.
using MemberSink = std::function<void(std::size_t member, odestep::Status status,
                                      std::string_view cause, double value)>;

// `column` is one of the problem's.
void run_in_lanes(const SweepGrid& grid, const scenario::Problem& problem, std::size_t column,
                  const odestep::EnsembleOptions& where, const MemberSink& sink);

}  // namespace cli
