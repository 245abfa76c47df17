// One generic model, a thousand starts: each core runs several at a time in its SIMD lanes.
#include <iostream>
#include <numbers>
#include <odestep/ensemble.hpp>
#include <vector>

namespace ode = odestep;
using namespace ode::math;

int main() {
  const auto pendulum = ode::generic([](auto /*t*/, const auto& y) {
    return ode::vec(y[1], -9.81 * sincos(y[0]).sin - 0.3 * y[1]);
  });

  std::vector<Eigen::Vector2d> starts(1000);
  for (int i = 0; auto& start : starts) start = ode::vec(0, 0.01 * i++);

  const auto runs = ode::solve_ensemble(pendulum, {0, 5}, starts, ode::Rk4{}, {.step = 0.01});
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (!runs[i].ok()) {
      std::cerr << runs[i].message() << '\n';
      return 1;
    }
    if (runs[i].y[0] > std::numbers::pi) {
      std::cout << "The gentlest push that goes over the top is " << starts[i][1] << " rad/s\n";
      break;
    }
  }
}
