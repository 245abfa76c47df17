#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>
#include <utility>

#include "plot/figure.hpp"
#include "plot/heat_map.hpp"
#include "plot/markup.hpp"
#include "plot/scale.hpp"
#include "plot/thinning.hpp"

namespace plot {
namespace {

// After Okabe and Ito's colours, which readers with colour blindness can tell apart.
constexpr std::array palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                             "#56b4e9", "#6a3d9a", "#555555", "#8c510a", "#a6a600"};
constexpr const char* ink = "#222222";
constexpr std::size_t most_points = 40000;  // in one series

std::string discs_at(const std::vector<Point>& pixels, std::string_view colour, double radius) {
  std::string discs;
  for (const Point p : pixels) {
    if (!is_finite(p)) continue;
    discs += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{:.1f}'/>", p.x, p.y, radius);
  }
  return fmt::format("<g fill='{}'>{}</g>\n", colour, discs);
}

// One for each half pixel that is hit, however many points there are.
std::string specks_at(const std::vector<Point>& pixels, std::string_view colour, double width) {
  std::vector<std::pair<long, long>> hit;
  for (const Point p : pixels) {
    if (is_finite(p)) hit.emplace_back(std::lround(2 * p.x), std::lround(2 * p.y));
  }
  std::sort(hit.begin(), hit.end());
  hit.erase(std::unique(hit.begin(), hit.end()), hit.end());
  std::string path;
  for (const auto& place : hit) path += fmt::format("M{} {}h0", place.first, place.second);
  return fmt::format("<path transform='scale(0.5)' stroke='{}' stroke-width='{:g}' d='{}'/>\n",
                     colour, 2 * width, path);
}

std::string marks(const std::vector<Point>& pixels, const Series& series, std::string_view colour) {
  const double size = series.size;
  switch (series.style) {
    case Style::line:
      return line_through(pixels, colour, 1.5 * size);
    case Style::dashed:
      return line_through(pixels, colour, 1.3 * size, "stroke-dasharray='6 5'");
    case Style::dots:
      return discs_at(pixels, colour, 3 * size);
    case Style::specks:
      return specks_at(pixels, colour, size);
    case Style::line_and_dots:
      return line_through(pixels, colour, 1.5 * size) + discs_at(pixels, colour, 3 * size);
    case Style::trace:
      return line_through(pixels, colour, size, "stroke-opacity='0.7'");
    case Style::rods:
      return line_through(pixels, ink, 2.2 * size);
    case Style::bodies:
      return discs_at(pixels, colour,
                      size * std::clamp(120 / static_cast<double>(pixels.size() + 1), 1.5, 7.0));
  }
  return "";
}

const char* colour_of(const Panel& panel, std::size_t series) {
  const auto place = panel.series[series].colour.value_or(static_cast<int>(series));
  return palette[static_cast<std::size_t>(place) % palette.size()];
}

// One panel, with the origin at its top left corner. The legend stands above the frame, where it
// hides no data.
class PanelDrawing {
 public:
  PanelDrawing(const Panel& panel, double width, double height)
      : panel_(panel), right_(width - 22), bottom_(height - 50) {
    if (!panel.title.empty()) {
      top_ += line_height;
      svg_ += text_at({left_, top_ - 6}, "font-size='14' font-weight='bold'", escaped(panel.title));
    }
    draw_legend();
    fit_views();
    if (panel.heat_map) right_ -= colour_bar_room;
    if (panel.ground) draw_ground();
    draw_axes();
    if (panel.heat_map) svg_ += heat_map_in(*panel.heat_map, {left_, top_, right_, bottom_});
    if (panel.ground)
      svg_ += line_through({{left_, pixel_y(0)}, {right_, pixel_y(0)}}, "#7a6a45", 1.5);
    for (std::size_t i = 0; i < panel.series.size(); ++i) draw_series(i);
    for (const Series& series : panel.series) draw_note(series);
  }

  const std::string& svg() const { return svg_; }

 private:
  Point on_axes(Point p) const {
    return {panel_.x.log ? std::log10(p.x) : p.x, panel_.y.log ? std::log10(p.y) : p.y};
  }
  double pixel_x(double x) const { return left_ + x_.fraction(x) * (right_ - left_); }
  double pixel_y(double y) const { return bottom_ - y_.fraction(y) * (bottom_ - top_); }

  void draw_legend() {
    constexpr double sample = 22;
    double x = right_;
    for (std::size_t i = 0; i < panel_.series.size(); ++i) {
      const Series& series = panel_.series[i];
      if (series.label.empty()) continue;
      const double width = sample + 6 + width_of(series.label);
      if (x + width > right_) {
        x = left_;
        top_ += line_height;
      }
      const double y = top_ - 11;
      const bool discs_only = series.style == Style::dots || series.style == Style::specks ||
                              series.style == Style::bodies;
      svg_ += discs_only ? discs_at({{x + sample - 5, y}}, colour_of(panel_, i), 4)
                         : marks({{x, y}, {x + sample, y}}, series, colour_of(panel_, i));
      svg_ += text_at({x + sample + 6, y + 4}, "", escaped(series.label));
      x += width + 14;
    }
  }

  void fit_views() {
    if (panel_.heat_map) {
      x_ = extent_of(panel_.heat_map->x);
      y_ = extent_of(panel_.heat_map->y);
      return;
    }
    Range x;
    Range y;
    for (const Series& series : panel_.series) {
      for (const Point point : series.points) {
        const Point p = on_axes(point);
        if (!is_finite(p)) continue;
        x.include(p.x);
        y.include(p.y);
      }
    }
    if (panel_.ground) y.include(0);
    x_ = view_of(x, 0.03);
    y_ = view_of(y, 0.05);
    if (!panel_.equal_aspect || x.low > x.high) return;
    const double shape = (right_ - left_) / (bottom_ - top_);
    const double radius = std::max(x.radius() / shape, y.radius());
    if (radius <= 0) return;
    const Range wide{x.middle() - radius * shape, x.middle() + radius * shape};
    const double lowest =
        panel_.ground ? y.low : y.middle() - radius;  // spare room goes to the sky
    const Range tall{lowest, lowest + 2 * radius};
    if (!std::isfinite(wide.radius()) || !std::isfinite(tall.radius())) return;
    x_ = view_of(wide, 0.05);
    y_ = view_of(tall, 0.05);
  }

  void draw_axes() {
    const auto ticks = [](const Axis& axis, Range view, double room) {
      return (axis.log ? log_ticks : linear_ticks)(view, static_cast<int>(room));
    };
    const auto grid_line = [](const Tick& tick, Point from, Point to) {
      return line_through({from, to}, tick.label.empty() ? "#f2f2f2" : "#dfdfdf", 1);
    };
    const double y_spacing = 38;
    const double x_spacing = panel_.equal_aspect ? y_spacing : 56;
    for (const Tick& tick : ticks(panel_.x, x_, (right_ - left_) / x_spacing)) {
      const double x = pixel_x(tick.position);
      svg_ += grid_line(tick, {x, top_}, {x, bottom_});
      if (tick.label.empty()) continue;
      svg_ += text_at({x, bottom_ + line_height}, "text-anchor='middle'", markup_of(tick));
    }
    for (const Tick& tick : ticks(panel_.y, y_, (bottom_ - top_) / y_spacing)) {
      const double y = pixel_y(tick.position);
      svg_ += grid_line(tick, {left_, y}, {right_, y});
      if (tick.label.empty()) continue;
      svg_ += text_at({left_ - 6, y + 4}, "text-anchor='end'", markup_of(tick));
    }
    svg_ += outline_of({left_, top_, right_, bottom_});
    svg_ += text_at({(left_ + right_) / 2, bottom_ + 38}, "font-size='13' text-anchor='middle'",
                    escaped(panel_.x.label));
    svg_ += text_at({-(top_ + bottom_) / 2, 20},
                    "font-size='13' text-anchor='middle' transform='rotate(-90)'",
                    escaped(panel_.y.label));
  }

  void draw_series(std::size_t i) {
    std::vector<Point> pixels = panel_.series[i].points;
    for (Point& p : pixels) p = {pixel_x(on_axes(p).x), pixel_y(on_axes(p).y)};
    const Series& series = panel_.series[i];
    if (series.style != Style::specks) pixels = thinned(std::move(pixels), most_points);
    const std::string drawn = marks(pixels, series, colour_of(panel_, i));
    svg_ +=
        series.opacity < 1 ? fmt::format("<g opacity='{}'>{}</g>\n", series.opacity, drawn) : drawn;
  }

  void draw_ground() {
    const double level = pixel_y(0);
    svg_ += fmt::format("<path fill='#e4ddcb' d='M{0:.1f} {1:.1f}H{2:.1f}V{3:.1f}H{0:.1f}Z'/>\n",
                        left_, level, right_, bottom_);
  }

  // Above the point, and within the frame. A white rim keeps it legible on top of lines.
  void draw_note(const Series& series) {
    if (series.note.empty() || series.points.empty()) return;
    const Point p = on_axes(series.points.back());
    if (!is_finite(p)) return;
    const double half = width_of(series.note) / 2;
    const Point at{std::max(left_ + half, std::min(pixel_x(p.x), right_ - half)),
                   std::max(pixel_y(p.y) - 9, top_ + 12)};
    svg_ +=
        text_at(at, "text-anchor='middle' stroke='white' stroke-width='4'", escaped(series.note));
    svg_ += text_at(at, "text-anchor='middle'", escaped(series.note));
  }

  const Panel& panel_;
  double left_ = 82;
  double top_ = 14;
  double right_;
  double bottom_;
  Range x_;
  Range y_;
  std::string svg_;
};

}  // namespace

std::string to_svg(const Figure& figure) {
  const int columns = std::max(figure.columns, 1);
  const int panels = static_cast<int>(figure.panels.size());
  const int rows = (panels + columns - 1) / columns;
  const double width = columns * figure.panel_width;

  std::string body;
  double top = 0;
  if (!figure.title.empty()) {
    top += 30;
    body += text_at({width / 2, top - 2}, "font-size='18' font-weight='bold' text-anchor='middle'",
                    escaped(figure.title));
  }
  if (!figure.subtitle.empty()) {
    top += 22;
    body += text_at({width / 2, top - 3}, "font-size='13' fill='#555555' text-anchor='middle'",
                    escaped(figure.subtitle));
  }
  for (const std::string& warning : figure.warnings) {
    top += line_height;
    body += text_at({width / 2, top - 3}, "font-size='13' fill='#b00020' text-anchor='middle'",
                    escaped(warning));
  }
  for (int i = 0; i < panels; ++i) {
    const int row = i / columns;
    const PanelDrawing drawing(figure.panels[i], figure.panel_width, figure.panel_height);
    body += fmt::format("<g transform='translate({} {})'>\n{}</g>\n",
                        (i % columns) * figure.panel_width, top + row * figure.panel_height,
                        drawing.svg());
  }
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='Helvetica, Arial, sans-serif' font-size='12' fill='{2}' "
      "stroke-linejoin='round' stroke-linecap='round'>\n"
      "<title>{3}</title>\n<rect width='100%' height='100%' fill='white'/>\n{4}</svg>\n",
      width, top + rows * figure.panel_height, ink, escaped(figure.title), body);
}

}  // namespace plot
