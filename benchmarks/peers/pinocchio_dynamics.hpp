#pragma once

#include <vector>

#include "harness/workload.hpp"
#include "problems/robots.hpp"

namespace bench::robots {

// The accelerations in these states by `aba`, in each of its two conventions.
std::vector<Workload> pinocchio_sides(const std::vector<Link>& links, const Table& states);

}  // namespace bench::robots
