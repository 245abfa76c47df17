// ensemble.hpp, and ensembles over MPI. It needs MPI's own header and library.
#pragma once

#include "ensemble.hpp"
#include "ensemble/over_mpi.hpp"
