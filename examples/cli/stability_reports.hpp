// What `stability` prints and draws.
#pragma once

#include <string>

#include "plot/figure.hpp"
#include "scenario/stability.hpp"

namespace cli {

std::string stability_text(const scenario::Problem& problem,
                           const scenario::StabilityReport& report);
std::string stability_json(const scenario::Problem& problem,
                           const scenario::StabilityReport& report);
plot::Figure stability_figure(const scenario::Problem& problem,
                              const scenario::StabilityReport& report);

}  // namespace cli
