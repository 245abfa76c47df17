// The two things for which the lab needs Eigen, behind plain lists.
#pragma once

#include "scenario/problem.hpp"

namespace lab {

inline constexpr std::size_t most_coordinates_for_modes = 300;

struct NormalModes {
  scenario::Numbers omega;   // ascending
  scenario::Numbers shapes;  // one after another, each with 1 as its largest entry
};

// About q = 0, for a model whose mass matrix is diagonal.
scenario::Expected<NormalModes> normal_modes(const scenario::Problem& problem);

// y' at time t for each of the states, which stand one after another.
scenario::Numbers slopes_at(const scenario::Problem& problem, double t,
                            const scenario::Numbers& states);

}  // namespace lab
