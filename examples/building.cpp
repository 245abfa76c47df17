// A five-storey building in a made-up earthquake: its periods, and how far its roof sways by
// Newmark's method and exactly.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <odestep/structures.hpp>
#include <vector>

namespace ode = odestep;

int main() {
  constexpr int floors = 5;
  constexpr double storey = 5.5e6;                                               // N/m
  const ode::Mat<double> M = 45e3 * ode::Mat<double>::Identity(floors, floors);  // kg
  ode::Mat<double> K = ode::Mat<double>::Zero(floors, floors);
  K(0, 0) = storey;
  for (int i = 1; i < floors; ++i) {
    K.block<2, 2>(i - 1, i - 1) += storey * ode::Mat<double, 2>{{1, -1}, {-1, 1}};
  }

  // Ten seconds of shaking, in m/s^2, that swells, fades and drops in pitch.
  std::vector<double> shaking;
  for (int i = 0; i <= 500; ++i) {
    const double t = 0.02 * i;
    shaking.push_back(4 * t * std::exp(-t / 2) * std::sin(12 * t - 0.6 * t * t));
  }
  const ode::Record record(0.02, shaking);

  const ode::Modes modes = ode::modes(M, K);
  const ode::Mat<double> C = ode::modal_damping(M, modes, 0.05).matrix;
  std::cout << "Periods (s): " << modes.periods().transpose() << '\n';

  double sway = 0;
  const auto watch_roof = [&](double, const auto& y) {
    sway = std::max(sway, std::abs(y[floors - 1]));
  };
  const ode::Vec<double> rest = ode::Vec<double>::Zero(floors);
  const auto run = ode::solve(ode::linear(M, C, K, ode::ground_motion(M, record)), {0, 10},
                              ode::state(rest, rest), ode::Newmark{}, {.step = 0.02}, watch_roof);
  const auto exact = ode::ground_response(M, 0.05, K, record);
  if (!run.ok() || !exact.ok()) {
    std::cerr << (run.ok() ? exact.message() : run.message()) << '\n';
    return 1;
  }
  std::cout << "The roof sways " << sway << " m by Newmark's method, and " << exact.peak[floors - 1]
            << " m exactly\n";
}
