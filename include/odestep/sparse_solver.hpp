// odestep.hpp, and a way to solve implicit steps with any sparse solver that has Eigen's interface.
// It is apart so that other programs need not compile Eigen's sparse matrices.
#pragma once

#include "core/hide_macros.inc"

#include "linalg/eigen_solver.hpp"
#include "odestep.hpp"

#include "core/restore_macros.inc"
