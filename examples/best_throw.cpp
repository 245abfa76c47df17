// The sling length and release angle that throw furthest, by Newton's method on the range's
// gradient.
#include <iostream>
#include <odestep/trebuchet.hpp>

namespace ode = odestep;
using Machine = ode::Trebuchet<>;

int main() {
  const auto throw_with = [](const Eigen::Vector2d& x) {
    return ode::range_gradient({.l5 = x[0], .release_angle = x[1]},
                               {&Machine::l5, &Machine::release_angle});
  };

  Eigen::Vector2d x(5, 0.785);  // m, rad
  for (int round = 0; round < 10; ++round) {
    const auto shot = throw_with(x);
    if (!shot.ok()) {
      std::cerr << shot.message() << '\n';
      return 1;
    }
    std::cout << "sling " << x[0] << " m, angle " << x[1] << " rad: range " << shot.range << " m\n";
    if (shot.gradient.norm() < 1e-3) return 0;

    // The gradient is exact, so its differences give the curvature well.
    Eigen::Matrix2d curvature;
    for (int j = 0; j < 2; ++j)
      curvature.col(j) =
          (shot.gradient - throw_with(x + 1e-4 * Eigen::Vector2d::Unit(j)).gradient) / 1e-4;
    ode::Ldlt<double, 2> summit;
    if (!summit.factor(curvature)) break;
    Eigen::Vector2d step = shot.gradient;
    summit.solve_in_place(step);
    x += step;
  }
  std::cerr << "There is no summit near this start\n";
  return 1;
}
