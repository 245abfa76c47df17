#pragma once

#include <vector>

#include "harness/problem.hpp"

namespace bench {

std::vector<Problem> stiff_problems();
Problem untuned_stiff_problem();

}  // namespace bench
