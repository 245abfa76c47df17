#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "plot/figure.hpp"
#include "plot/scale.hpp"
#include "plot/thinning.hpp"
#include "shell.hpp"
#include "support/catch.hpp"

namespace {

using Labels = std::vector<std::string>;

Labels labels_of(const std::vector<plot::Tick>& ticks) {
  Labels labels;
  for (const plot::Tick& tick : ticks) {
    if (!tick.label.empty())
      labels.push_back(tick.label + (tick.exponent.empty() ? "" : "^" + tick.exponent));
  }
  return labels;
}

bool holds(const std::vector<plot::Point>& points, plot::Point wanted) {
  return std::any_of(points.begin(), points.end(),
                     [&](plot::Point p) { return p.x == wanted.x && p.y == wanted.y; });
}

}  // namespace

TEST_CASE("a heat map puts each value at its place, whichever way its axes run", "[plot]") {
  constexpr double missing = std::numeric_limits<double>::quiet_NaN();
  const auto drawn = [](const plot::HeatMap& map) {
    return plot::to_svg({.panels = {{.heat_map = map}}});
  };
  const std::string svg = drawn({{0, 1, 2}, {5, 4, 2}, {0, 1, missing, 0}, "a<b", "lost"});
  CHECK(has(svg, "fill='#1e104a' d='M0 1h1v1h-1zM1 0h1v1h-1z'"));
  CHECK(has(svg, "fill='#fcec5a' d='M0 0h1v1h-1z'"));
  CHECK(has(svg, "fill='#d0d0d0' d='M1 1h1v1h-1z'"));
  CHECK(has(svg, ">a&lt;b<"));
  CHECK(has(svg, ">lost<"));

  plot::HeatMap fine{{0, 1, 2000}, {0, 0, 1}, std::vector<double>(2000, 3)};
  fine.values[1001] = missing;
  CHECK(has(drawn(fine), "fill='#d0d0d0' d='M250 0h1v1h-1z'"));
}

TEST_CASE("ticks stand at round numbers and can be told apart", "[plot]") {
  CHECK(labels_of(plot::linear_ticks({-0.25, 0.65}, 5)) ==
        Labels{"-0.2", "0", "0.2", "0.4", "0.6"});
  CHECK(labels_of(plot::linear_ticks({0.9e-9, 2.6e-9}, 4)) ==
        Labels{"1e-9", "1.5e-9", "2e-9", "2.5e-9"});
  CHECK(labels_of(plot::linear_ticks({99.9995, 100.0025}, 4)) ==
        Labels{"100.000", "100.001", "100.002"});
  CHECK(labels_of(plot::log_ticks({-3.2, 0.1}, 6)) == Labels{"10^-3", "10^-2", "10^-1", "10^0"});
  CHECK(labels_of(plot::log_ticks({-16, 1}, 4)) == Labels{"10^-15", "10^-10", "10^-5", "10^0"});
}

TEST_CASE("a long graph keeps its ends and a spike of one point", "[plot]") {
  plot::Recorder recorder(200);
  for (int i = 0; i <= 100'000; ++i) recorder.add({-1.0 * i, i == 31'415 ? 1.5 : std::sin(i)});
  const auto points = recorder.points();
  CHECK(points.size() <= 200);
  CHECK(holds(points, {0, 0}));
  CHECK(holds(points, {-31'415, 1.5}));
  CHECK(holds(points, {-100'000, std::sin(100'000)}));
}

TEST_CASE("a long curve keeps its farthest point and gains no false segment", "[plot]") {
  plot::Recorder recorder(2000);
  const auto curve = [](int i) {
    const double radius = 1 / (1 + std::abs(i - 40'000) / 1e5);
    return plot::Point{radius * std::cos((i - 40'000) / 20.0),
                       radius * std::sin((i - 40'000) / 20.0)};
  };
  for (int i = 0; i < 100'000; ++i) recorder.add(curve(i));
  const auto points = recorder.points();
  CHECK(points.size() <= 2000);
  CHECK(holds(points, {1, 0}));
  double longest = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    longest = std::fmax(longest,
                        std::hypot(points[i].x - points[i - 1].x, points[i].y - points[i - 1].y));
  }
  CHECK(longest < 0.3);
}

TEST_CASE("text stays text", "[plot]") {
  const std::string text = "<b>&\x01";
  const std::string svg =
      plot::to_svg({.title = text,
                    .subtitle = text,
                    .panels = {{text, {text}, {text}, false, {{text, {{0, 0}, {1, 1}}}}}}});
  CHECK(!has(svg, "<b>"));
  CHECK(!has(svg, "\x01"));
  CHECK(has(svg, "&lt;b&gt;&amp;"));
}

TEST_CASE("any data can be drawn", "[plot]") {
  constexpr double largest = std::numeric_limits<double>::max();
  const std::vector<std::vector<plot::Point>> lines{{},
                                                    {{0, 0}},
                                                    {{1, 5}, {2, 5}},
                                                    {{1, 1}, {NAN, 2}, {3, INFINITY}},
                                                    {{1, -largest}, {largest, largest}},
                                                    {{0, 5e-324}, {1e-320, 0}},
                                                    {{1, 1}, {1 + 1e-15, 1 + 1e-12}}};
  for (const auto& points : lines) {
    const std::vector<plot::Series> series{{.points = points, .style = plot::Style::line_and_dots}};
    const std::string svg =
        plot::to_svg({.panels = {{.series = series},
                                 {.equal_aspect = true, .series = series},
                                 {.x = {.log = true}, .y = {.log = true}, .series = series}}});
    INFO(svg);
    CHECK(!has(svg, "nan"));
    CHECK(!has(svg, "inf"));
  }
}
