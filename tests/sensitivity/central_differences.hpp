#pragma once

#include <functional>

#include "support/common.hpp"

namespace test {

/// The Jacobian of f at x, none of whose components may be zero, to fourth order in `share`.
inline Eigen::MatrixXd central_differences(const Vector& x,
                                           const std::function<Vector(const Vector&)>& f,
                                           double share = 1e-3) {
  Eigen::MatrixXd jacobian;
  for (ode::Index j = 0; j < x.size(); ++j) {
    const double h = share * x[j];
    const auto change = [&](double by) {
      Vector moved = x;
      moved[j] = x[j] + by;
      const Vector ahead = f(moved);
      moved[j] = x[j] - by;
      return Vector(ahead - f(moved));
    };
    const Vector slope = (8 * change(h) - change(2 * h)) / (12 * h);
    if (j == 0) jacobian.resize(slope.size(), x.size());
    jacobian.col(j) = slope;
  }
  return jacobian;
}

}  // namespace test
