// sensitivities.hpp, with boundary value problems, periodic orbits and their continuation.
#pragma once

#include "core/hide_macros.inc"

#include "analysis/shooting/boundary_value.hpp"
#include "analysis/shooting/continuation.hpp"
#include "analysis/shooting/periodic_orbit.hpp"
#include "sensitivities.hpp"

#include "core/restore_macros.inc"
