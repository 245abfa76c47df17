// compile.hpp, with gradients by the adjoint method.
#pragma once

#include "core/hide_macros.inc"

#include "analysis/adjoint/gradient.hpp"
#include "compile.hpp"

#include "core/restore_macros.inc"
