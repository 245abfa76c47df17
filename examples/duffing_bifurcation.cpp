// A driven double well doubles its period again and again on the way to chaos. For each strength
// of the force, the picture shows where the mass is once in each period, after it has settled.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <numbers>
#include <odestep/chaos.hpp>

#include "plot/figure.hpp"

namespace ode = odestep;

int main(int argc, char** argv) {
  const int count = argc > 1 ? std::atoi(argv[1]) : 1600;
  if (count < 2 || count > 5000) {
    std::cerr << "usage: example_duffing_bifurcation [forces, from 2 to 5000]\n";
    return 2;
  }
  constexpr double Omega = 1.2;
  constexpr double period = 2 * std::numbers::pi / Omega;

  const auto well = ode::parametric([&](const auto& p) {
    return ode::ForcedDuffing<>{.delta = 0.3, .k1 = -1, .k3 = 1, .f = p[0], .Omega = Omega};
  });
  const auto forces = ode::members(count, [&](std::size_t i) {
    const double share = static_cast<double>(i) / (count - 1);
    return ode::Member{ode::vec(1, 0), ode::vec(std::lerp(0.24, 0.54, share))};
  });
  // Continuation keeps to one of the two wells, where fresh starts would hop between them.
  const auto sections =
      ode::bifurcation(well, {0, 400 * period}, forces, ode::Tsit5{}, {.rtol = 1e-6},
                       ode::Strobe{period}, {.transient = 200 * period, .continuation = true});

  plot::Series cloud{.style = plot::Style::specks, .size = 0.9};
  for (std::size_t i = 0; i < sections.size(); ++i) {
    if (!sections[i].ok()) {
      std::cerr << sections[i].message() << '\n';
      return 1;
    }
    for (const auto& point : sections[i].points)
      cloud.points.push_back({forces[i].parameters[0], point.y[0]});
  }

  std::ofstream file("duffing_bifurcation.svg");
  file << plot::to_svg(
              {.title = "The Duffing oscillator's road to chaos",
               .subtitle = "q″ + 0.3 q′ − q + q³ = f cos 1.2t",
               .panels = {{.x = {"force f"}, .y = {"q, once a period"}, .series = {cloud}}},
               .panel_width = 960,
               .panel_height = 560})
       << std::flush;
  std::cout << (file ? "Wrote" : "Could not write") << " duffing_bifurcation.svg\n";
  return file ? 0 : 1;
}
