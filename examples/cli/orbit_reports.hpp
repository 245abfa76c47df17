// What `orbit` prints, writes and draws: of one orbit, or of a branch if the family has a key.
#pragma once

#include <string>

#include "cli/family_runs.hpp"
#include "cli/output_file.hpp"
#include "plot/figure.hpp"

namespace cli {

std::string orbit_text(const Family& family, const OrbitResult& result);
std::string orbit_json(const Family& family, const OrbitResult& result);

// These need at least one orbit.
void write_orbit_table(OutputFile& file, const Family& family, const OrbitResult& result,
                       bool decimal_comma);
plot::Figure orbit_figure(const Family& family, const OrbitResult& result);

}  // namespace cli
