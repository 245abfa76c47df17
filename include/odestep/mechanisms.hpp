// odestep.hpp, with contacts and rigid bodies.
#pragma once

#include "core/hide_macros.inc"

#include "mechanisms/contacts.hpp"
#include "mechanisms/multibody.hpp"
#include "odestep.hpp"

#include "core/restore_macros.inc"
