// The pieces of SVG that every kind of panel is made of. Points are in pixels.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "plot/figure.hpp"
#include "plot/scale.hpp"

namespace plot {

inline constexpr double letter_width = 6.8;  // generous for the 12 px font
inline constexpr double line_height = 18;

struct Box {
  double left, top, right, bottom;
};

inline std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    switch (c) {
      case '&':
        out += "&amp;";
        break;
      case '<':
        out += "&lt;";
        break;
      case '>':
        out += "&gt;";
        break;
      default:
        out += static_cast<unsigned char>(c) < ' ' ? ' ' : c;  // XML has no control codes
    }
  }
  return out;
}

inline double width_of(std::string_view text) {
  const auto starts_letter = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; };
  return letter_width * static_cast<double>(std::count_if(text.begin(), text.end(), starts_letter));
}

inline std::string text_at(Point at, std::string_view attributes, std::string_view markup) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", at.x, at.y, attributes, markup);
}

inline std::string markup_of(const Tick& tick) {
  const auto with_minus = [](const std::string& number) {
    return number.starts_with('-') ? "−" + number.substr(1) : number;
  };
  if (tick.exponent.empty()) return with_minus(tick.label);
  return fmt::format("{}<tspan dy='-5' font-size='9'>{}</tspan>", tick.label,
                     with_minus(tick.exponent));
}

inline std::string line_through(const std::vector<Point>& pixels, std::string_view colour,
                                double width, std::string_view attributes = "") {
  std::string path;
  bool pen_down = false;
  for (const Point p : pixels) {
    if (is_finite(p)) path += fmt::format("{}{:.1f} {:.1f}", pen_down ? 'L' : 'M', p.x, p.y);
    pen_down = is_finite(p);
  }
  if (path.empty()) return "";
  return fmt::format("<path fill='none' stroke='{}' stroke-width='{:g}' {} d='{}'/>\n", colour,
                     width, attributes, path);
}

inline std::string outline_of(Box b) {
  return line_through(
      {{b.left, b.top}, {b.right, b.top}, {b.right, b.bottom}, {b.left, b.bottom}, {b.left, b.top}},
      "#888888", 1);
}

}  // namespace plot
