// The drawing of a HeatMap.
#pragma once

#include <string>

#include "plot/figure.hpp"
#include "plot/markup.hpp"
#include "plot/scale.hpp"

namespace plot {

inline constexpr double colour_bar_room = 90;  // pixels, to the right of the frame

// From the outer edge of the lowest cell to that of the highest.
Range extent_of(HeatMap::Cells cells);

// The cells, which fill the frame, and their colour bar.
std::string heat_map_in(const HeatMap& map, Box frame);

}  // namespace plot
