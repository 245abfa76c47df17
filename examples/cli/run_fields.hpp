// Single numbers of what `run --json` prints, by names such as "range" or "q[0]".
#pragma once

#include <string>

#include "scenario/problem.hpp"
#include "scenario/shot_problem.hpp"

namespace cli {

// Whether a run of the problem can have this field. It is not run.
scenario::Fault check_field(const scenario::Problem& problem, const std::string& field);
scenario::Fault check_field(const scenario::ShotProblem& problem, const std::string& field);

// NaN if this run does not have it.
double field_value(const scenario::Problem& problem, const scenario::Outcome& outcome,
                   const std::string& field);
double field_value(const scenario::ShotProblem& problem, const scenario::Shot& shot,
                   const std::string& field);

}  // namespace cli
