// Fit a damping ratio and a frequency to a noisy record of free vibration.
#include <iostream>
#include <odestep/fitting.hpp>
#include <random>

namespace ode = odestep;

int main() {
  // The record of q alone: zeta = 0.05 and omega0 = 6, let go from 1, with noise of 0.02.
  ode::Data record{.t = Eigen::VectorXd::LinSpaced(100, 0, 5), .components = {0}};
  const double ringing = 6 * std::sqrt(1 - 0.05 * 0.05);
  std::mt19937 engine(1);
  std::normal_distribution noise(0.0, 0.02);
  record.y = record.t.unaryExpr([&](double t) {
    const double swing = std::cos(ringing * t) + 0.3 / ringing * std::sin(ringing * t);
    return std::exp(-0.3 * t) * swing + noise(engine);
  });

  const auto model = ode::generic(ode::parametric([](const auto& p) {
    return ode::Oscillator<std::decay_t<decltype(p[0])>>{.omega0 = p[1], .zeta = p[0]};
  }));
  const auto found = ode::fit(model, record, ode::vec(1, 0), ode::vec(0.1, 3.5), ode::Dop853{});
  if (!found.ok()) {
    std::cerr << found.message() << '\n';
    return 1;
  }
  std::cout << "zeta " << found.p[0] << " +- " << found.standard_errors[0] << '\n'
            << "omega0 " << found.p[1] << " +- " << found.standard_errors[1] << " rad/s\n";
  return std::abs(found.p[0] - 0.05) < 0.004 ? 0 : 1;
}
