// Write a model as a function, and keep its solution to look at afterwards.
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;

int main() {
  const auto pendulum = ode::second_order([](double, const auto& q, const auto& v) {
    return ode::vec(-9.81 * std::sin(q[0]) - 0.2 * v[0]);
  });

  ode::Solution<> path;
  const auto run = ode::solve(pendulum, {0, 10}, ode::state(ode::vec(1.0), ode::vec(0.0)),
                              ode::Tsit5{}, {}, path);
  if (!run.ok()) {
    std::cerr << run.message() << '\n';
    return 1;
  }
  for (int t = 0; t <= 10; ++t)
    std::cout << "t = " << t << " s: " << path.at(t).value()[0] << " rad\n";
}
