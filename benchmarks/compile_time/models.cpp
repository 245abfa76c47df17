// Ten small models of three sizes, with no method named; or with ONE_MODEL only the first.
#include <cstdio>
#include <odestep/odestep.hpp>

int main() {
  namespace ode = odestep;
  using namespace ode::math;
  const auto run = [](auto f, const auto& y0) {
    std::printf("%.6f\n", ode::solve(f, {0, 10}, y0).y[0]);
  };
  // A pendulum
  run([](auto /*t*/, const auto& y) { return ode::vec(y[1], -9.81 * sin(y[0])); },
      ode::vec(0.1, 0.1));
#ifndef ONE_MODEL
  // Van der Pol
  run([](auto /*t*/, const auto& y) { return ode::vec(y[1], 5 * (1 - y[0] * y[0]) * y[1] - y[0]); },
      ode::vec(0.1, 0.1));
  // Lorenz
  run(
      [](auto /*t*/, const auto& y) {
        return ode::vec(10 * (y[1] - y[0]), y[0] * (28 - y[2]) - y[1], y[0] * y[1] - 8 * y[2] / 3);
      },
      ode::vec(0.1, 0.1, 0.1));
  // Lotka and Volterra
  run([](auto /*t*/, const auto& y) { return ode::vec(y[0] * (1.5 - y[1]), y[1] * (y[0] - 3)); },
      ode::vec(0.1, 0.1));
  // SIR
  run(
      [](auto /*t*/, const auto& y) {
        return ode::vec(-0.3 * y[0] * y[1], 0.3 * y[0] * y[1] - 0.1 * y[1], 0.1 * y[1]);
      },
      ode::vec(0.1, 0.1, 0.1));
  // Duffing
  run(
      [](auto t, const auto& y) {
        return ode::vec(y[1], y[0] - y[0] * y[0] * y[0] - 0.3 * y[1] + 0.5 * cos(1.2 * t));
      },
      ode::vec(0.1, 0.1));
  // The Brusselator
  run(
      [](auto /*t*/, const auto& y) {
        return ode::vec(1 + y[0] * y[0] * y[1] - 4 * y[0], 3 * y[0] - y[0] * y[0] * y[1]);
      },
      ode::vec(0.1, 0.1));
  // Roessler
  run(
      [](auto /*t*/, const auto& y) {
        return ode::vec(-y[1] - y[2], y[0] + 0.2 * y[1], 0.2 + y[2] * (y[0] - 5.7));
      },
      ode::vec(0.1, 0.1, 0.1));
  // Henon and Heiles
  run(
      [](auto /*t*/, const auto& y) {
        return ode::vec(y[2], y[3], -y[0] - 2 * y[0] * y[1], -y[1] - y[0] * y[0] + y[1] * y[1]);
      },
      ode::vec(0.1, 0.1, 0.1, 0.1));
  // FitzHugh and Nagumo
  run(
      [](auto /*t*/, const auto& y) {
        return ode::vec(y[0] - y[0] * y[0] * y[0] / 3 - y[1] + 0.5,
                        0.08 * (y[0] + 0.7 - 0.8 * y[1]));
      },
      ode::vec(0.1, 0.1));
#endif
}
