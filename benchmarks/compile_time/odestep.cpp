#include <cmath>
#include <cstdio>
#include <odestep/odestep.hpp>

int main() {
  namespace ode = odestep;
  const auto f = [](double, const auto& y) { return ode::vec(y[1], -9.81 * std::sin(y[0])); };
  const auto run =
      ode::solve(f, {0, 10}, ode::vec(1.0, 0.0), ode::Dopri5{}, {.rtol = 1e-9, .atol = 1e-9});
  std::printf("%.6f\n", run.y[0]);
  return run.ok() ? 0 : 1;
}
