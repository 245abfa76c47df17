#pragma once

#include "cli/arguments.hpp"
#include "scenario/scenario.hpp"

namespace cli {

// The scenario that the arguments name, with their flags laid over it. Throws BadInput.
scenario::Scenario load_scenario(const ScenarioArguments& arguments);

}  // namespace cli
