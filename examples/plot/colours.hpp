// Colours for quantities.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace plot {

using Rgb = std::array<std::uint8_t, 3>;

// From dark blue at 0 through teal to yellow at 1. It grows steadily lighter, so that it also reads
// in grey and with colour blindness.
inline Rgb shade(double share) {
  constexpr std::array<Rgb, 6> stops{{{30, 16, 74},
                                      {52, 66, 140},
                                      {36, 122, 150},
                                      {44, 170, 130},
                                      {146, 210, 80},
                                      {252, 236, 90}}};
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t i = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  const auto mixed = [&](std::size_t c) {
    return static_cast<std::uint8_t>(
        std::lround(std::lerp(stops[i][c], stops[i + 1][c], place - static_cast<double>(i))));
  };
  return {mixed(0), mixed(1), mixed(2)};
}

}  // namespace plot
