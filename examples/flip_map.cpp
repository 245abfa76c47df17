// How long does a double pendulum, let go at rest, take to flip a link over? One run for each
// pixel, in SIMD lanes on all cores. The first angle goes across and the second up, from -pi to pi.
// Early flips are light, and black is none within half a minute.
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#include <cstdlib>
#include <iostream>
#include <numbers>
#include <odestep/ensemble.hpp>
#include <vector>

#include "plot/colours.hpp"

namespace ode = odestep;

int main(int argc, char** argv) {
  const int size = argc > 1 ? std::atoi(argv[1]) : 500;
  if (size < 1 || size > 10'000) {
    std::cerr << "usage: example_flip_map [pixels along a side, from 1 to 10000]\n";
    return 2;
  }
  constexpr double pi = std::numbers::pi;
  constexpr double end = 30;

  const ode::Pendulum pendulum(ode::vec(1, 1), ode::vec(1, 1));
  const auto side = static_cast<std::size_t>(size);
  const auto angle = [&](std::size_t k) {
    return pi * (static_cast<double>(2 * k + 1) / size - 1);
  };
  const auto starts = ode::members(side * side, [&](std::size_t i) {
    return ode::vec(angle(i % side), -angle(i / side), 0, 0);
  });
  const auto upright = ode::generic(
      [](auto /*t*/, const auto& y) { return (pi * pi - y[0] * y[0]) * (pi * pi - y[1] * y[1]); });

  std::vector<plot::Rgb> pixels(starts.size());
  const auto paint = [&](std::size_t i, const auto& run) {
    if (run.stopped_by(0)) pixels[i] = plot::shade(std::log(end / run.t) / std::log(end / 0.3));
  };
  const auto outcome =
      ode::reduce_ensemble(pendulum, {0, end}, starts, ode::Dop853{}, {.rtol = 1e-8, .atol = 1e-8},
                           ode::EnsembleOptions{}, paint,
                           ode::event(upright, ode::Crossing::falling, ode::Action::stop));
  if (!outcome.ok() || outcome.failed > 0) {
    std::cerr << outcome.message() << '\n';
    return 1;
  }

  const bool written = stbi_write_png("flip_map.png", size, size, 3, pixels.data(), 0) != 0;
  std::cout << (written ? "Wrote" : "Could not write") << " flip_map.png\n";
  return written ? 0 : 1;
}
