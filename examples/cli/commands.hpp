#pragma once

#include "cli/arguments.hpp"
#include "cli/errors.hpp"

namespace cli {

ExitStatus run_command(const Arguments& arguments);
ExitStatus list_command(const Arguments& arguments);
ExitStatus emit_command(const Arguments& arguments);
ExitStatus converge_command(const Arguments& arguments);
ExitStatus stability_command(const Arguments& arguments);
ExitStatus structure_command(const Arguments& arguments);
ExitStatus spectrum_command(const Arguments& arguments);
ExitStatus sweep_command(const Arguments& arguments);
ExitStatus lyapunov_command(const Arguments& arguments);
ExitStatus fit_command(const Arguments& arguments);
ExitStatus orbit_command(const Arguments& arguments);

}  // namespace cli
