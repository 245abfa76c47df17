// Robots from the URDF files in $ODESTEP_DATA/urdf, without damping, friction, limits or mimics.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "harness/problem.hpp"

namespace bench::robots {

inline const std::string fall_name = "ur5";
inline const std::string fall_file = "ur5_robot.urdf";
inline constexpr double fall_time = 2;

// A link with all that is fixed to it. It moves about, or along, the z axis of its own frame.
struct Link {
  int parent;  // -1 for the ground
  bool slides;
  std::array<double, 9> rotation;  // in the parent, row by row
  std::array<double, 3> origin;
  double mass;
  std::array<double, 3> centre;
  std::array<double, 9> inertia;  // about the centre
};

bool has_files();
std::string path_of(const std::string& file);
std::vector<Link> links_of(const std::string& file);

// Seeded states (q, v).
Table states_of(std::size_t joints);

Problem fall_problem();

}  // namespace bench::robots
