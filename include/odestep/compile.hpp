// odestep.hpp, and models that are compiled at run time. Machine code needs <xbyak/xbyak.h> on the
// include path; without it they are interpreted.
#pragma once

#include "core/hide_macros.inc"

#include "compile/compile.hpp"
#include "compile/emit_cpp.hpp"
#include "compile/recorded_radau.hpp"
#include "compile/recorded_rosenbrock.hpp"
#include "compile/recorded_step.hpp"
#include "compile/recorded_sweeps.hpp"
#include "compile/switch_handler.hpp"
#include "compile/taylor.hpp"
#include "odestep.hpp"

#include "core/restore_macros.inc"
