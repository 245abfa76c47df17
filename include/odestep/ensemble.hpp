// odestep.hpp, and ensembles. They are apart because they need threads.
#pragma once

#include "ensemble/map_reduce.hpp"
#include "ensemble/solve_ensemble.hpp"
#include "odestep.hpp"
