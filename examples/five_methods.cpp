// One chaotic triple pendulum by five methods, with a plot of each one's energy error against time.
#include <fstream>
#include <iostream>
#include <odestep/odestep.hpp>

#include "plot/figure.hpp"

namespace ode = odestep;

int main() {
  const ode::Pendulum pendulum(ode::vec(1, 1, 1), ode::vec(1, 1, 1));
  const auto start = ode::vec(2, 2, 2, 0, 0, 0);
  const double energy = ode::energy(pendulum, start);
  plot::Panel panel{.x = {.label = "time (s)", .log = true},
                    .y = {.label = "worst relative energy error so far", .log = true}};
  bool ok = true;

  const auto add = [&](const char* name, const auto& method, const ode::Options& options) {
    plot::Series series{.label = name};
    double worst = 1e-16;
    const auto measure = [&](double t, const auto& y) {
      worst = std::max(worst, std::abs(ode::energy(pendulum, y) / energy - 1));
      if (t >= 0.1) series.points.push_back({t, worst});
    };
    const auto run = ode::solve(pendulum, {0, 30}, start, method, options, measure);
    std::cout << name << ": " << worst << " after " << run.stats.evaluations << " evaluations\n";
    panel.series.push_back(series);
    ok = ok && run.ok();
  };
  add("Heun, 1 ms", ode::Heun{}, {.step = 1e-3});
  add("Rk4, 1 ms", ode::Rk4{}, {.step = 1e-3});
  add("Rk4m, 1e-7 a frame", ode::Rk4m{}, {.rtol = 1e-15, .atol = 1e-7, .step = 0.05});
  add("Dop853, rtol 1e-12", ode::Dop853{}, {.rtol = 1e-12});
  add("Gauss<8>, 10 ms", ode::Gauss<8>{}, {.step = 0.01});

  std::ofstream file("five_methods.svg");
  file << plot::to_svg({.title = "A triple pendulum's energy", .panels = {panel}}) << std::flush;
  std::cout << (file ? "Wrote" : "Could not write") << " five_methods.svg\n";
  return ok && file ? 0 : 1;
}
