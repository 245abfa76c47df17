#pragma once

#include <odestep/urdf.hpp>
#include <stdexcept>
#include <string>

#include "problems/robots.hpp"

namespace bench::robots {

inline odestep::Multibody<> our_robot(const std::string& file) {
  auto robot = odestep::read_urdf(
      path_of(file), {.damping = false, .friction = false, .limits = false, .mimic = false});
  if (!robot.ok()) throw std::runtime_error(robot.message());
  return robot;
}

}  // namespace bench::robots
