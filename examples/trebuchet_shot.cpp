// Fire a siege engine into a headwind, with backspin.
#include <iostream>
#include <odestep/trebuchet.hpp>

namespace ode = odestep;

int main() {
  const ode::Shot shot =
      ode::shoot({.m2 = 20, .release_angle = 0.7, .wind_speed = -5, .spin = -30});
  if (!shot.ok()) {
    std::cerr << shot.message() << '\n';
    return 1;
  }
  std::cout << "Released at " << shot.release->speed << " m/s after " << shot.release->t << " s\n"
            << "Range " << shot.landing->range << " m, apex " << shot.landing->apex_height << " m\n"
            << "Peak axle load " << shot.peak_axle_load / 1000 << " kN\n";
  if (shot.warnings.slack_sling) std::cout << "A real sling would have gone slack\n";
}
