// odestep.hpp, with sensitivities and Lyapunov exponents.
#pragma once

#include "core/hide_macros.inc"

#include "analysis/chaos/lyapunov.hpp"
#include "analysis/sensitivity/sensitivities.hpp"
#include "odestep.hpp"

#include "core/restore_macros.inc"
