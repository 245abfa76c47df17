// What a picture shows, as plain data, and its translation to SVG.
//
//   plot::Panel panel{.title = "Work against precision",
//                     .x = {.label = "error", .log = true},
//                     .y = {.label = "time (s)", .log = true}};
//   panel.series.push_back({.label = "dop853", .points = {{1e-6, 0.1}, {1e-9, 0.2}}});
//   std::string svg = plot::to_svg({.panels = {panel}});
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace plot {

struct Point {
  double x = 0;
  double y = 0;
};

inline bool is_finite(Point p) { return std::isfinite(p.x) && std::isfinite(p.y); }

enum class Style {
  line,
  dashed,
  dots,
  specks,  // tiny dots, for a cloud of any number of points
  line_and_dots,
  trace,  // thin and pale, for a path that crosses itself many times
  rods,   // thick and dark, for the frame of a pose
  bodies  // large discs, for the masses of a pose
};

struct Series {
  std::string label{};  // an empty label stays out of the legend
  // A point that its axes cannot show (not finite, or not positive on a log axis) breaks the line.
  std::vector<Point> points{};
  Style style = Style::line;
  std::optional<int> colour{};  // a place in the palette; by default the series' place in its panel
  double size = 1;              // scales the lines' width and the discs
  double opacity = 1;
  std::string note{};  // written beside the last point
};

struct Axis {
  std::string label{};
  bool log = false;
};

// Values on a grid, as colours. It fills its panel, whose axes must be linear.
struct HeatMap {
  // The cells' centres along one axis, evenly spaced.
  struct Cells {
    double first = 0;
    double last = 0;
    std::size_t count = 0;
  };

  Cells x{};
  Cells y{};
  std::vector<double> values{};  // y varies fastest; one that is not finite is drawn as missing
  std::string label{};           // of the colour bar
  std::string missing{};         // what a missing value means
};

struct Panel {
  std::string title{};
  Axis x{};
  Axis y{};
  bool equal_aspect = false;  // one unit has the same length on both (linear) axes
  std::vector<Series> series{};
  bool ground = false;  // shades all below y = 0
  std::optional<HeatMap> heat_map{};
};

struct Figure {
  std::string title{};
  std::string subtitle{};
  std::vector<std::string> warnings{};  // a line for each, under the subtitle
  std::vector<Panel> panels{};          // row by row
  int columns = 1;
  double panel_width = 560;  // pixels, with the panel's labels
  double panel_height = 420;
};

// A whole SVG document. Axes fit the data, text is escaped, and long series are thinned.
std::string to_svg(const Figure& figure);

}  // namespace plot
