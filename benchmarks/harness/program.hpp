#pragma once

#include <string>

#include "harness/numbers.hpp"

namespace bench {

// Runs a shell command and returns the numbers that it prints. Throws if it fails.
Numbers numbers_from(const std::string& command);

}  // namespace bench
