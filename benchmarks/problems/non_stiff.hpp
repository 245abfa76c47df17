#pragma once

#include <vector>

#include "harness/problem.hpp"

namespace bench {

std::vector<Problem> non_stiff_problems();

}  // namespace bench
