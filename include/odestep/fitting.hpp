// sensitivities.hpp, and least squares in a model's parameters and starts.
#pragma once

#include "core/hide_macros.inc"

#include "analysis/fitting/fit.hpp"
#include "sensitivities.hpp"

#include "core/restore_macros.inc"
