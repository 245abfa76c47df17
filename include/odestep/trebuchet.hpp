// odestep.hpp, and the trebuchet. It is apart so that other programs need not compile it.
#pragma once

#include "core/hide_macros.inc"

#include "odestep.hpp"
#include "systems/trebuchet/range_gradient.hpp"
#include "systems/trebuchet/shoot.hpp"

#include "core/restore_macros.inc"
