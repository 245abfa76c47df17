// What `sweep` prints and draws.
#pragma once

#include <string>

#include "cli/sweep.hpp"
#include "plot/figure.hpp"

namespace cli {

std::string sweep_text(const Sweep& sweep, const SweepResult& result);
std::string sweep_json(const Sweep& sweep, const SweepResult& result);

// A line for one key, and a heat map for two.
plot::Figure sweep_figure(const Sweep& sweep, const SweepResult& result);

}  // namespace cli
