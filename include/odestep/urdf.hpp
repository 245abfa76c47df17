// mechanisms.hpp, and robots from URDF files. It needs TinyXML-2: link with -ltinyxml2.
#pragma once

#include "core/hide_macros.inc"

#include "mechanisms.hpp"
#include "urdf/read_urdf.hpp"

#include "core/restore_macros.inc"
