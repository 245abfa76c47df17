#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "harness/numbers.hpp"
#include "harness/problem.hpp"
#include "problems/ensemble.hpp"

// The pendulums of ensemble.hpp, to a given error. A solver of this problem takes the states of any
// number of members in a row, and returns their total work.
namespace bench::ensemble {

inline const std::string adaptive_problem = "double pendulums";
inline constexpr std::size_t state_size = 4;
inline constexpr double duration = 5;
inline constexpr std::array<double, 2> target_errors{1e-6, 1e-10};

inline Numbers starts_in_a_row(std::size_t trajectories) {
  Numbers row;
  for (const Numbers& q : start_angles(trajectories)) row.insert(row.end(), {q[0], q[1], 0, 0});
  return row;
}

// The first members with their exact ends. Throws if the reference has not converged.
Trials make_sample(std::size_t trajectories);

// The geometric mean of the errors of those members in the row that are in the sample.
double sample_error(const Numbers& ends, const Trials& sample);

}  // namespace bench::ensemble
