// Energy tells a good method from a bad one: how long does each keep a triple pendulum's within
// 0.1%?
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;

void try_method(const char* name, const auto& method) {
  const ode::Pendulum pendulum(ode::vec(1, 1, 1), ode::vec(1, 1, 1));
  const auto start = ode::state(ode::vec(2, 2, 2), ode::vec(0, 0, 0));
  const auto run =
      ode::solve(pendulum, {0, 30}, start, method, {.step = 1e-3}, ode::EnergyMonitor(1e-3));
  std::cout << name << ": " << run.message() << '\n';
}

int main() {
  try_method("Euler", ode::Euler{});
  try_method("Heun", ode::Heun{});
  try_method("RK4", ode::Rk4{});
}
