// Where do a trebuchet's shots land in a gusty wind? The throw is the same each time, and each
// flight draws its gusts from its own seed, so the picture does not depend on the threads.
#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <odestep/ensemble.hpp>
#include <odestep/trebuchet.hpp>
#include <random>

#include "plot/figure.hpp"

namespace ode = odestep;

// In m/s: along the throw, up, and to the left. The gusts are waves of four frequencies.
class GustyWind {
 public:
  explicit GustyWind(std::size_t seed) {
    std::mt19937_64 random(seed);
    std::normal_distribution<double> normal;
    for (auto& wave : waves_) wave = {1.5 * normal(random), 0.5 * normal(random), normal(random)};
  }

  Eigen::Vector3d operator()(double t) const {
    Eigen::Vector3d wind(-6, 0, 4);
    for (std::size_t k = 0; k < 4; ++k) {
      const double phase = 0.1 * std::pow(3, k) * t;
      wind += waves_[2 * k] * std::cos(phase) + waves_[2 * k + 1] * std::sin(phase);
    }
    return wind;
  }

 private:
  std::array<Eigen::Vector3d, 8> waves_;
};

int main(int argc, char** argv) {
  const int shots = argc > 1 ? std::atoi(argv[1]) : 2000;
  if (shots < 1 || shots > 30'000) {
    std::cerr << "usage: example_trebuchet_scatter [shots, from 1 to 30000]\n";
    return 2;
  }
  const ode::Trebuchet<> machine;
  const ode::Shot calm = ode::shoot(machine, ode::Tsit5{}, {}, {.swing_on = false});
  if (!calm.ok()) {
    std::cerr << calm.message() << '\n';
    return 1;
  }
  const ode::Shot::Release& release = *calm.release;
  const auto start =
      ode::vec(release.position[0], release.position[1], 0, release.speed * std::cos(release.angle),
               release.speed * std::sin(release.angle), 0);

  const auto fly = [&, drag = machine.flight().drag](std::size_t seed) {
    const auto flight = ode::second_order([&, wind = GustyWind(seed)](double t, auto, auto v) {
      const Eigen::Vector3d felt = wind(t) - v;
      return Eigen::Vector3d(drag * felt.norm() * felt - ode::vec(0, machine.g, 0));
    });
    const auto height = [](double /*t*/, const auto& y) { return y[1]; };
    return ode::solve(flight, {0, 100}, start, ode::Tsit5{}, {.rtol = 1e-7},
                      ode::event(height, ode::Crossing::falling, ode::Action::stop));
  };
  plot::Series landings{
      .label = "in gusts", .style = plot::Style::dots, .size = 0.6, .opacity = 0.6};
  const auto outcome = ode::map_reduce(shots, fly, [&](std::size_t, const auto& run) {
    if (run.stopped_by(0)) landings.points.push_back({run.y[0], run.y[2]});
  });
  if (!outcome.ok() || std::ssize(landings.points) != shots) {
    std::cerr << "Not every shot landed: " << outcome.message() << '\n';
    return 1;
  }

  const plot::Series aim{"in still air", {{calm.landing->range, 0}}, plot::Style::bodies};
  std::ofstream file("trebuchet_scatter.svg");
  file << plot::to_svg({.title = "Where a siege engine's shots land",
                        .subtitle = "a gusty wind of 6 m/s from ahead and 4 m/s from the right",
                        .panels = {{.x = {"range (m)"},
                                    .y = {"drift to the left (m)"},
                                    .equal_aspect = true,
                                    .series = {landings, aim}}},
                        .panel_width = 800})
       << std::flush;
  std::cout << (file ? "Wrote" : "Could not write") << " trebuchet_scatter.svg\n";
  return file ? 0 : 1;
}
