// A comet on an orbit of eccentricity 0.9, with period 2 pi and energy -1/2. Gravity does not
// depend on velocity, so the model is separable, and the methods made for that apply.
#include <iostream>
#include <numbers>
#include <odestep/odestep.hpp>

namespace ode = odestep;

int main() {
  const auto gravity = ode::separable([](double /*t*/, const auto& q) {
    const double r = q.norm();
    return q / -(r * r * r);
  });
  const double e = 0.9;
  const auto start = ode::state(ode::vec(1 - e, 0), ode::vec(0, std::sqrt((1 + e) / (1 - e))));
  const double end = 100 * 2 * std::numbers::pi;

  const auto report = [&](const char* name, const auto& run) {
    const double energy = run.y.tail(2).squaredNorm() / 2 - 1 / run.y.head(2).norm();
    std::cout << name << ": " << run.stats.evaluations << " evaluations, energy off by "
              << std::abs(energy + 0.5) << ", position by " << (run.y - start).head(2).norm()
              << '\n';
    return run.ok();
  };

  // An adaptive pair takes short steps only near the Sun, but its energy error grows with time.
  const auto adaptive =
      ode::solve(gravity, {0, end}, start, ode::Rkn12{}, {.rtol = 1e-11, .atol = 1e-11});
  // A symplectic method's does not. The price is that every step must suit the closest pass.
  const auto symplectic = ode::solve(gravity, {0, end}, start, ode::Verlet8{}, {.step = 0.005});

  std::cout << "After 100 orbits\n";
  return report("Rkn12", adaptive) && report("Verlet8", symplectic) ? 0 : 1;
}
