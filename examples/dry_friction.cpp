// A block on a spring, with dry friction. At each standstill it either slides back or sticks.
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;

struct Block {
  double friction = 0.12;  // as an acceleration
  double sliding = -1;     // 1 or -1; 0 once it has stuck

  auto acceleration(double, const auto& q, const auto&) const {
    return ode::vec(sliding == 0 ? 0 : -q[0] - friction * sliding);
  }
};

int main() {
  // Switching at the event keeps the model smooth within every step.
  const auto standstill =
      ode::event([](double, const auto& y) { return y[1]; }, ode::Crossing::either,
                 [](double, auto& y, Block& block) {
                   y[1] = 0;
                   block.sliding = std::abs(y[0]) > block.friction ? -block.sliding : 0;
                 });

  const auto run = ode::solve(Block{}, {0, 20}, ode::vec(1, 0), ode::Tsit5{}, {}, standstill);
  for (const auto& stop : run.events)
    std::cout << "t = " << stop.t << " s: stands at " << stop.y[0] << " m\n";
  std::cout << run.message() << ", at " << run.y[0] << " m\n";
  return run.ok() ? 0 : 1;
}
