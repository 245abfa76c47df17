// Chaos: two double pendulums, started a billionth of a radian apart, soon have nothing in common.
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;

int main() {
  const ode::Pendulum pendulum(ode::vec(1, 1), ode::vec(1, 1));
  const ode::Options tight{.rtol = 1e-13};
  ode::Integrator one(pendulum, 0, ode::vec(2, 2, 0, 0), ode::Dop853{}, tight);
  ode::Integrator twin(pendulum, 0, ode::vec(2, 2 + 1e-9, 0, 0), ode::Dop853{}, tight);
  const auto tip = [&](const Eigen::Vector4d& y) -> Eigen::Vector2d {
    return pendulum.positions(y.head<2>()).col(1);
  };

  for (int t = 0; t <= 24; t += 2) {
    for (const auto& outcome : {one.advance_to(t), twin.advance_to(t)}) {
      if (outcome.ok()) continue;
      std::cerr << outcome.message() << '\n';
      return 1;
    }
    const double gap = (tip(one.y()) - tip(twin.y())).norm();
    std::cout << "t = " << t << " s: the tips are " << gap << " m apart\n";
  }
}
