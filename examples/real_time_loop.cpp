// A 1 kHz control loop: read the state, set a parameter, advance. Nothing in the loop allocates.
#include <algorithm>
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;

/// A rod that stands on a motor. q is its angle from upright.
struct InvertedPendulum {
  double torque = 0;  // per unit of inertia

  auto acceleration(double /*t*/, const auto& q, const auto& /*v*/) const {
    return ode::vec(9.81 * std::sin(q[0]) + torque);
  }
};

int main() {
  ode::Integrator sim(InvertedPendulum{}, 0, ode::vec(0.4, 0), ode::Rk4{}, {.step = 1e-3});
  for (int tick = 1; tick <= 3000; ++tick) {
    sim.model().torque = std::clamp(-40 * sim.y()[0] - 8 * sim.y()[1], -6.0, 6.0);
    if (const auto outcome = sim.step(); !outcome.ok()) {
      std::cerr << outcome.message() << '\n';
      return 1;
    }
    if (tick % 500 == 0) std::cout << "t = " << sim.t() << " s: " << sim.y()[0] << " rad\n";
  }
}
