// Fit a damping ratio and a frequency to a noisy record of free vibration, by Gauss and Newton.
#include <iostream>
#include <odestep/sensitivities.hpp>
#include <random>

namespace ode = odestep;

int main() {
  // The record: zeta = 0.05 and omega0 = 6, let go from 1, with noise of 0.02.
  const Eigen::VectorXd times = Eigen::VectorXd::LinSpaced(100, 0, 5);
  const double ringing = 6 * std::sqrt(1 - 0.05 * 0.05);
  std::mt19937 engine(1);
  std::normal_distribution noise(0.0, 0.02);
  std::vector<double> record;
  for (const double t : times) {
    const double swing = std::cos(ringing * t) + 0.3 / ringing * std::sin(ringing * t);
    record.push_back(std::exp(-0.3 * t) * swing + noise(engine));
  }

  const auto model = ode::generic(ode::parametric([](const auto& p) {
    return ode::Oscillator<std::decay_t<decltype(p[0])>>{.omega0 = p[1], .zeta = p[0]};
  }));
  Eigen::Vector2d p(0.1, 5.7);
  for (int round = 0; round < 20; ++round) {
    const auto run =
        ode::sensitivities(model, {0, 5}, ode::vec(1, 0), p, ode::Dop853{}, {}, ode::Times(times));
    if (!run.ok()) {
      std::cerr << run.message() << '\n';
      return 1;
    }
    Eigen::Matrix2d normal = Eigen::Matrix2d::Zero();
    Eigen::Vector2d step = Eigen::Vector2d::Zero();
    for (std::size_t i = 0; i < record.size(); ++i) {
      const Eigen::Vector2d slope = run.samples[i].dy_dp.row(0);
      normal += slope * slope.transpose();
      step += slope * (record[i] - run.samples[i].y[0]);
    }
    ode::Ldlt<double, 2> ldlt;
    if (!ldlt.factor(normal)) break;
    ldlt.solve_in_place(step);
    p += step;
    std::cout << "zeta " << p[0] << ", omega0 " << p[1] << " rad/s\n";
    if (step.norm() < 1e-6) return std::abs(p[0] - 0.05) < 0.004 ? 0 : 1;
  }
  std::cerr << "The fit has not converged\n";
  return 1;
}
