// ensemble.hpp, and the tools for long motions: periods, beats, Poincare sections, bifurcation
// diagrams and Lyapunov exponents.
#pragma once

#include "core/hide_macros.inc"

#include "analysis/beats.hpp"
#include "analysis/bifurcation.hpp"
#include "analysis/lyapunov.hpp"
#include "analysis/period.hpp"
#include "analysis/poincare.hpp"
#include "ensemble.hpp"

#include "core/restore_macros.inc"
