// A ball makes infinitely many bounces in a finite time. The run says so, and goes on at rest.
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;

int main() {
  const auto falling = [](double, const auto& y) { return ode::vec(y[1], -9.81); };
  const auto resting = [](double, const auto&) { return ode::vec(0, 0); };
  const auto floor = ode::event([](double, const auto& y) { return y[0]; }, ode::Crossing::falling,
                                [](double, auto& y) { y[1] *= -0.8; });

  ode::Phases phases({0, 10}, ode::Tsit5{});
  auto run = phases.run(falling, ode::vec(1, 0), floor);
  std::cout << run.events.size() << " bounces, the first at " << run.events.at(0).t << " s\n";
  if (phases.accept_rest()) {
    std::cout << "At rest from " << run.t << " s\n";
    run = phases.run(resting, ode::vec(0, 0));
  }
  std::cout << run.message() << '\n';
  return run.ok() ? 0 : 1;
}
