#pragma once

#include <string>
#include <vector>

#include "harness/ladder.hpp"
#include "harness/problem.hpp"
#include "plot/figure.hpp"

namespace bench {

// Time against achieved error, a little beyond the problem's targets on both sides.
plot::Panel work_precision_panel(const Problem& problem, std::vector<Ladder>& ladders,
                                 const Trials& trials);

void write_work_precision(const std::vector<plot::Panel>& panels, const std::string& path);

}  // namespace bench
