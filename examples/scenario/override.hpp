#pragma once

#include <string_view>

#include "scenario/expected.hpp"
#include "scenario/scenario.hpp"

namespace scenario {

// Changes a parameter or an initial value: "g=1.62", "m[1]=2", "q=0.1,0.2", "q=[0.1, 0.2]",
// "l=0.5" (every entry), "K=[[2,-1],[-1,2]]", "K[0][1]=3" or "ends=fixed_free". A method's
// parameter, as in "beta=0", will do too.
Fault apply_override(Scenario& scenario, std::string_view assignment);

}  // namespace scenario
