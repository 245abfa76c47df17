#pragma once

#include <string_view>

#include "scenario/expected.hpp"
#include "scenario/scenario.hpp"

namespace scenario {

// Changes a parameter or an initial value: "g=1.62", "m[1]=2", "q=0.1,0.2", "q=[0.1, 0.2]",
// "l=0.5" (every entry) or "ends=fixed_free".
Fault apply_override(Scenario& scenario, std::string_view assignment);

}  // namespace scenario
