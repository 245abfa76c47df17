#pragma once

#include <algorithm>
#include <cstddef>

#include "harness/numbers.hpp"
#include "harness/solver.hpp"
#include "harness/workload.hpp"

// Unit double pendulums from rest, by RK4.
namespace bench::ensemble {

inline constexpr int steps = 500;
inline constexpr double step = 0.01;

// The sides round differently, and the motion is chaotic.
inline constexpr double agreement = 1e-6;

inline Table start_angles(std::size_t trajectories) { return uniform_table(trajectories, 2, 1, 3); }

// A small ensemble can afford more rounds.
inline int rounds_for(std::size_t trajectories, int fewest) {
  return std::clamp(static_cast<int>(16384 / trajectories), fewest, 16);
}

Workload our_side(const Table& angles, int threads);
Workload odeint_side(const Table& angles, Sines sines);

}  // namespace bench::ensemble
