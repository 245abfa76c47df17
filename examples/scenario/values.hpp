// Checks a scenario's parameters and initial values, and fills in those that it leaves out.
#pragma once

#include "scenario/expected.hpp"
#include "scenario/models.hpp"
#include "scenario/scenario.hpp"

namespace scenario {

// A value of the right shape, within its bound, for every field of `model` but the derived ones
// that are left out.
Expected<Values> complete_values(const ModelEntry& model, const Scenario& scenario);

// Says what `field` must be: "g must be a number".
std::string requirement(const Field& field);

}  // namespace scenario
