#include "plot/heat_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "plot/colours.hpp"

namespace plot {
namespace {

constexpr std::size_t most_tiles = 500;  // along each side; more cells share tiles
constexpr int shades = 128;
constexpr const char* missing_colour = "#d0d0d0";

// Tile (i, j) counts from the lower left, and is at [i * rows + j].
struct Tiles {
  std::size_t columns;
  std::size_t rows;
  std::vector<int> shade;  // `shades` stands for a missing value
};

// Each tile takes the mean of its cells, and is missing if any of them is.
Tiles tiles_of(const HeatMap& map, Range range) {
  Tiles tiles{std::min(map.x.count, most_tiles), std::min(map.y.count, most_tiles), {}};
  const auto tile_along = [](HeatMap::Cells cells, std::size_t k, std::size_t count) {
    return (2 * (cells.first <= cells.last ? k : cells.count - 1 - k) + 1) * count /
           (2 * cells.count);
  };
  std::vector<double> sums(tiles.columns * tiles.rows);
  std::vector<double> counts(sums.size());
  for (std::size_t k = 0; k < map.x.count * map.y.count; ++k) {
    const std::size_t tile = tile_along(map.x, k / map.y.count, tiles.columns) * tiles.rows +
                             tile_along(map.y, k % map.y.count, tiles.rows);
    sums[tile] += range.fraction(map.values.at(k));
    ++counts[tile];
  }
  for (std::size_t k = 0; k < sums.size(); ++k) {
    const double share = sums[k] / counts[k];
    tiles.shade.push_back(std::isfinite(share)
                              ? std::clamp(static_cast<int>(share * shades), 0, shades - 1)
                              : shades);
  }
  return tiles;
}

// One path for each shade, with each run of equal tiles in a column as one stroke.
std::string tiles_in(const Tiles& tiles, Box box) {
  std::vector<std::string> paths(shades + 1);
  for (std::size_t i = 0; i < tiles.columns; ++i) {
    const int* column = &tiles.shade[i * tiles.rows];
    for (std::size_t j = 0, end = 0; j < tiles.rows; j = end) {
      while (end < tiles.rows && column[end] == column[j]) ++end;
      paths[column[j]] += fmt::format("M{} {}h1v{}h-1z", i, j, end - j);
    }
  }
  std::string svg =
      fmt::format("<g shape-rendering='crispEdges' transform='translate({} {}) scale({} {})'>\n",
                  box.left, box.bottom, (box.right - box.left) / static_cast<double>(tiles.columns),
                  (box.top - box.bottom) / static_cast<double>(tiles.rows));
  for (int k = 0; k <= shades; ++k) {
    if (paths[k].empty()) continue;
    const Rgb rgb = shade(k / (shades - 1.0));
    const std::string colour =
        k == shades ? missing_colour : fmt::format("#{:02x}{:02x}{:02x}", rgb[0], rgb[1], rgb[2]);
    svg += fmt::format("<path fill='{}' d='{}'/>\n", colour, paths[k]);
  }
  return svg + "</g>\n" + outline_of(box);
}

std::string colour_bar_in(Range range, const std::string& label, Box bar) {
  Tiles ramp{1, shades, {}};
  for (int k = 0; k < shades; ++k) ramp.shade.push_back(k);
  std::string svg = tiles_in(ramp, bar);
  double widest = 0;
  for (const Tick& tick : linear_ticks(range, static_cast<int>((bar.bottom - bar.top) / 38))) {
    const double y = bar.bottom - range.fraction(tick.position) * (bar.bottom - bar.top);
    svg += line_through({{bar.right, y}, {bar.right + 3, y}}, "#888888", 1);
    svg += text_at({bar.right + 6, y + 4}, "", markup_of(tick));
    widest = std::max(widest, width_of(tick.label));
  }
  return svg + text_at({-(bar.top + bar.bottom) / 2, bar.right + std::min(widest, 56.0) + 22},
                       "font-size='13' text-anchor='middle' transform='rotate(-90)'",
                       escaped(label));
}

}  // namespace

Range extent_of(HeatMap::Cells cells) {
  return view_of({std::min(cells.first, cells.last), std::max(cells.first, cells.last)},
                 0.5 / std::max(static_cast<double>(cells.count) - 1, 1.0));
}

std::string heat_map_in(const HeatMap& map, Box frame) {
  if (map.x.count == 0 || map.y.count == 0) return "";
  Range values;
  bool any_missing = false;
  for (const double value : map.values) {
    if (std::isfinite(value)) values.include(value);
    any_missing = any_missing || !std::isfinite(value);
  }
  const Range range = view_of(values, 0);
  const Box bar{frame.right + 14, frame.top, frame.right + 30, frame.bottom};
  std::string svg = tiles_in(tiles_of(map, range), frame) + colour_bar_in(range, map.label, bar);
  if (any_missing) {
    svg += tiles_in({1, 1, {shades}}, {bar.left, bar.bottom + 26, bar.right, bar.bottom + 42});
    svg += text_at({bar.right + 6, bar.bottom + 38}, "", escaped(map.missing));
  }
  return svg;
}

}  // namespace plot
