// odestep.hpp, and modes, damping, spectra and the response to a ground motion. They are apart so
// that other programs need not compile Eigen's eigenvalue and sparse solvers.
#pragma once

#include "core/hide_macros.inc"

#include "analysis/structures/damping.hpp"
#include "analysis/structures/ground_response.hpp"
#include "analysis/structures/modes.hpp"
#include "analysis/structures/modes_of_model.hpp"
#include "analysis/structures/spectrum.hpp"
#include "odestep.hpp"

#include "core/restore_macros.inc"
