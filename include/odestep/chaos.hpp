// ensemble.hpp, and the tools for long motions: periods, beats, Poincare sections, bifurcation
// diagrams and Lyapunov exponents.
#pragma once

#include "analysis/beats.hpp"
#include "analysis/bifurcation.hpp"
#include "analysis/lyapunov.hpp"
#include "analysis/period.hpp"
#include "analysis/poincare.hpp"
#include "ensemble.hpp"
