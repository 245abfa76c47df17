// ensemble.hpp, and the tools for long motions: periods, beats, Poincare sections, bifurcation
// diagrams and Lyapunov exponents.
#pragma once

#include "core/hide_macros.inc"

#include "analysis/chaos/beats.hpp"
#include "analysis/chaos/bifurcation.hpp"
#include "analysis/chaos/lyapunov.hpp"
#include "analysis/chaos/period.hpp"
#include "analysis/chaos/poincare.hpp"
#include "ensemble.hpp"

#include "core/restore_macros.inc"
