// A URDF file as a scenario. It becomes what typed equations do, with its joints as the unknowns.
#pragma once

#include <string_view>

#include "scenario/expected.hpp"
#include "scenario/scenario.hpp"

namespace cli {

scenario::Expected<scenario::Scenario> read_robot(std::string_view text);

}  // namespace cli
