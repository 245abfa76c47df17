// odestep.hpp, with sensitivities and Lyapunov exponents.
#pragma once

#include "core/hide_macros.inc"

#include "analysis/lyapunov.hpp"
#include "analysis/sensitivities.hpp"
#include "odestep.hpp"

#include "core/restore_macros.inc"
