// Typed equations as the analyses need them: smooth, and with no algebraic equation.
#pragma once

#include <optional>

#include "scenario/problem.hpp"

namespace scenario {

// Solves the algebraic equations for the start, if there are any and that can be done. A run says
// why if it cannot.
void make_start_consistent(Problem& problem);

// When the first event or switch comes, if one does before the end.
std::optional<double> first_interruption(const Problem& problem);

// The problem in its other unknowns alone: each evaluation solves for the algebraic ones. It has no
// events, and the entry's names no longer fit its state.
Expected<Problem> without_algebraic_equations(Problem problem);

}  // namespace scenario
