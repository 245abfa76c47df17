// A mass on a spring, free to swing. Where it bounces twice as fast as it swings, the energy passes
// from one motion to the other and back.
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;
using namespace ode::math;

int main() {
  const double m = 1;
  const double g = 9.81;
  const double hanging = 1;  // the length under the weight, m
  const double k = 4 * m * g / hanging;
  const double unstretched = hanging - m * g / k;

  // q is the length and the angle.
  const auto kinetic = [=](const auto& q, const auto& v) {
    return m / 2 * (v[0] * v[0] + pow(q[0] * v[1], 2));
  };
  const auto potential = [=](const auto& q) {
    return k / 2 * pow(q[0] - unstretched, 2) - m * g * q[0] * cos(q[1]);
  };
  const auto pendulum = ode::lagrangian(kinetic, potential);

  const auto turn = ode::event([](double, const auto& y) { return y[3]; }, ode::Crossing::falling);
  ode::EnergyMonitor monitor(1e-12);
  const auto run = ode::solve(pendulum, {0, 40}, ode::vec(hanging + 0.1, 0.01, 0, 0),
                              ode::Gauss<8>{}, {.step = 0.1}, turn, monitor);

  for (const auto& peak : run.events)
    std::cout << "t = " << peak.t << " s: swings to " << peak.y[1] << " rad\n";
  std::cout << run.message() << ", with the energy within " << monitor.worst_drift() << '\n';
  return run.ok() ? 0 : 1;
}
