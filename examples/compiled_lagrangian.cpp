// One call makes a Lagrangian as fast as equations that were derived by hand.
// The optional argument is the time to simulate.
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <odestep/compile.hpp>

namespace ode = odestep;
using namespace ode::math;

int main(int argc, char** argv) {
  const double end = argc > 1 ? std::strtod(argv[1], nullptr) : 200;

  // Six links of 1 m, with 1 kg at the end of each.
  const auto links = ode::lagrangian([](const auto& q, const auto& v) {
    using T = std::decay_t<decltype(q[0])>;
    T vx = 0;
    T vy = 0;
    T depth = 0;
    T total = 0;
    for (int k = 0; k < 6; ++k) {
      vx += v[k] * cos(q[k]);
      vy += v[k] * sin(q[k]);
      depth += cos(q[k]);
      total += (vx * vx + vy * vy) / 2 + 9.81 * depth;
    }
    return total;
  });
  const ode::Vec<double, 6> ones = ode::Vec<double, 6>::Ones();
  const auto start = ode::state(0.2 * ones, 0 * ones);

  const auto fast = ode::compile(links, start);
  if (!fast.ok()) {
    std::cerr << fast.message() << '\n';
    return 1;
  }

  const auto race = [&](const char* name, const auto& model) {
    const auto began = std::chrono::steady_clock::now();
    const auto run = ode::solve(model, {0, end}, start, ode::Tsit5{}, {.rtol = 1e-9, .atol = 1e-9});
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - began;
    std::cout << name << took.count() << " ms, and the top link ends at " << run.y[0] << " rad\n";
    return run.ok();
  };
  const bool ok = race("mass matrix by hand: ", ode::Pendulum(ones, ones).mass_matrix_form()) &&
                  race("Lagrangian:          ", links) &&
                  race(fast.native() ? "compiled:            " : "interpreted:         ", fast);
  if (!ok) return 1;
}
