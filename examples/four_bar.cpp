// A four-bar linkage falling under gravity: two free joints, held by three bars.
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;
using namespace ode::math;

int main() {
  const double crank = 1;  // lengths in m
  const double coupler = 3;
  const double rocker = 2.5;
  const double base = 3;

  // q holds x and y of the crank's tip, 2 kg, and of the rocker's, 1 kg.
  const auto joints = ode::point_masses(
      ode::vec(2, 1), [](const auto& q) { return q; },
      [](const auto& q) { return 9.81 * (2 * q[1] + q[3]); });
  const auto linkage = ode::with_constraints(joints, [=](const auto& q) {
    return ode::vec(hypot(q[0], q[1]) - crank, hypot(q[2] - q[0], q[3] - q[1]) - coupler,
                    hypot(q[2] - base, q[3]) - rocker);
  });

  // A rough pose will do, since the run starts from the nearest true one.
  const auto start = ode::state(ode::vec(0, 1, 3, 2.5), ode::vec(0, 0, 0, 0));
  ode::Samples<> samples({0, 0.5, 1, 1.5, 2, 2.5, 3});
  ode::EnergyMonitor monitor(1e-7);
  const auto run = ode::solve(linkage, {0, 3}, start, ode::Tsit5{}, {}, samples, monitor);

  for (const auto& [t, y] : samples) {
    std::cout << "t = " << t << " s: crank at " << atan2(y[1], y[0]) << " rad; the bars push with "
              << linkage.reactions(t, y).multipliers.transpose() << " N\n";
  }
  std::cout << run.message() << '\n';
  return run.ok() ? 0 : 1;
}
