// Scenario files, which are JSON.
#pragma once

#include <cstddef>
#include <string_view>

#include "scenario/expected.hpp"
#include "scenario/scenario.hpp"

namespace scenario {

inline constexpr int file_format = 1;
inline constexpr std::size_t most_file_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t most_file_nesting = 8;

// Checks keys and types. Values are checked by prepare(), after any overrides.
Expected<Scenario> read_scenario(std::string_view text);

}  // namespace scenario
