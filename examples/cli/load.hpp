#pragma once

#include <cstddef>
#include <string_view>

#include "cli/arguments.hpp"
#include "scenario/problem.hpp"

namespace cli {

// The scenario that the arguments name, with their flags laid over it. Throws BadInput.
scenario::Scenario load_scenario(const ScenarioArguments& arguments);

// Refuses a step so short that the run would grind on, and fill the disk, until its limit.
scenario::Fault check_step_count(const scenario::Problem& problem);

// A whole number from 1 to `most`. `what` names it in the error. Throws BadInput.
std::size_t read_count(std::string_view what, std::string_view text, std::size_t most);

}  // namespace cli
