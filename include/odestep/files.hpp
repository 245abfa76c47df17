// odestep.hpp, and files: records and Matrix Market in, CSV out. It needs exceptions, and iconv,
// which on Linux is part of the C library.
#pragma once

#include "core/hide_macros.inc"

#include "files/read.hpp"
#include "files/write_csv.hpp"
#include "odestep.hpp"

#include "core/restore_macros.inc"
