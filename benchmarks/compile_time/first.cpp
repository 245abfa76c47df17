// The tutorial's first example. The test of packaging builds it too.
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;
using namespace ode::math;

int main() {
  // A pendulum as y' = f(t, y), with y = (angle, rate).
  auto f = [](auto /*t*/, const auto& y) { return ode::vec(y[1], -9.81 * sin(y[0])); };

  auto run = ode::solve(f, {0, 10}, ode::vec(1.0, 0.0));
  if (!run.ok()) {
    std::cerr << run.message() << '\n';
    return 1;
  }
  std::cout << "The angle after 10 s is " << run.y[0] << " rad\n";  // -0.463253
}
