// odestep.hpp, and ensembles. They are apart because they need threads.
#pragma once

#include "core/hide_macros.inc"

#include "ensemble/map_reduce.hpp"
#include "ensemble/solve_ensemble.hpp"
#include "odestep.hpp"

#include "core/restore_macros.inc"
