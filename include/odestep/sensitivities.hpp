// odestep.hpp, with sensitivities and Lyapunov exponents.
#pragma once

#include "analysis/lyapunov.hpp"
#include "analysis/sensitivities.hpp"
#include "odestep.hpp"
