#pragma once

#include <vector>

#include "harness/problem.hpp"

namespace bench {

std::vector<Problem> non_stiff_problems();
Problem untuned_non_stiff_problem();

}  // namespace bench
