// A pole on a cart, from where its two masses are. A feedback force on the cart balances it.
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;
using namespace ode::math;

int main() {
  const double cart = 1;    // kg
  const double bob = 0.2;   // kg
  const double pole = 0.5;  // m

  // q is the cart's place and the pole's angle from upright.
  const auto positions = [=](const auto& q) {
    return ode::vec(q[0], 0, q[0] + pole * sin(q[1]), pole * cos(q[1]));
  };
  const auto weight = [=](const auto& q) { return bob * 9.81 * pole * cos(q[1]); };
  const auto feedback = [](auto /*t*/, const auto& q, const auto& v) {
    return ode::vec(3 * q[0] + 5 * v[0] + 45 * q[1] + 9 * v[1], 0);
  };
  const auto friction = [](const auto& /*q*/, const auto& v) { return 0.05 * v[0] * v[0]; };
  const auto free = ode::point_masses(ode::vec(cart, bob), positions, weight);
  const auto balanced = ode::with_dissipation(ode::with_forces(free, feedback), friction);

  ode::Samples<> samples({0, 0.5, 1, 2, 4, 8});
  const auto run = ode::solve(balanced, {0, 8}, ode::vec(0, 0.4, 0, 0), ode::Tsit5{}, {}, samples);
  for (const auto& [t, y] : samples) {
    std::cout << "t = " << t << " s: cart at " << y[0] << " m, pole at " << y[1] << " rad\n";
  }
  return run.ok() && abs(run.y[1]) < 0.01 ? 0 : 1;
}
