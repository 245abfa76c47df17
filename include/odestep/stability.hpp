// odestep.hpp, and the stability analysis of any method. It is apart so that other programs need
// not compile Eigen's eigenvalue solver.
#pragma once

#include "core/hide_macros.inc"

#include "analysis/stability/stability.hpp"
#include "analysis/stability/stability_of_method.hpp"
#include "odestep.hpp"

#include "core/restore_macros.inc"
