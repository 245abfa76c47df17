// compile.hpp, and equations that are written as text.
#pragma once

#include "core/hide_macros.inc"

#include "compile.hpp"
#include "text/parse.hpp"

#include "core/restore_macros.inc"
