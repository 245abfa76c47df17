// The methods that can fire a trebuchet.
#pragma once

#include <string_view>
#include <vector>

#include "scenario/scenario.hpp"
#include "scenario/shot.hpp"

namespace scenario {

struct ShotMethod {
  std::string_view name;  // as in methods()
  // The observer may be null.
  Shot (*fire)(const Values& machine, const Settings& settings, ShotObserver* observer);
};

const std::vector<ShotMethod>& shot_methods();

}  // namespace scenario
