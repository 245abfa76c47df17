// Robertson's three reactions, whose rates are nine orders of magnitude apart. An explicit method
// crawls and says why; the default notices, and goes on implicitly with an exact Jacobian.
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;

int main() {
  const auto reactions = ode::generic([](auto /*t*/, const auto& y) {
    const auto slow = 0.04 * y[0] - 1e4 * y[1] * y[2];
    const auto fast = 3e7 * y[1] * y[1];
    return ode::vec(-slow, slow - fast, fast);
  });
  const auto start = ode::vec(1.0, 0.0, 0.0);

  const auto crawl = ode::solve(reactions, {0, 1e11}, start, ode::Tsit5{}, {.max_steps = 1e4});
  std::cout << "Tsit5: " << crawl.message() << '\n';

  const auto run = ode::solve(reactions, {0, 1e11}, start);
  std::cout << "Default: " << run.y.transpose() << " after " << run.stats.steps << " steps\n";
  return run.ok() ? 0 : 1;
}
