// ensemble.hpp, and ensembles over MPI. It needs MPI's own header and library.
#pragma once

#include "core/hide_macros.inc"

#include "ensemble.hpp"
#include "ensemble/over_mpi.hpp"

#include "core/restore_macros.inc"
