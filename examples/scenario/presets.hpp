// Ready scenarios, known by name.
#pragma once

#include <string_view>
#include <vector>

#include "scenario/expected.hpp"
#include "scenario/scenario.hpp"

namespace scenario {

struct Preset {
  std::string_view name;
  std::string_view about;
  Scenario scenario;
};

const std::vector<Preset>& presets();

// The preset of that name, or the model of that name with all its defaults.
Expected<Scenario> named_scenario(std::string_view name);

}  // namespace scenario
