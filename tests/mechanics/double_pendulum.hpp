#pragma once

#include "support/common.hpp"

namespace test {

/// Unit masses and lengths.
inline const auto double_pendulum = ode::lagrangian([](auto, const auto& q, const auto& v) {
  using namespace ode::math;
  return v[0] * v[0] + v[1] * v[1] / 2 + v[0] * v[1] * cos(q[0] - q[1]) +
         9.81 * (2 * cos(q[0]) + cos(q[1]) - 3);
});

}  // namespace test
