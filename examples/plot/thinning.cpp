#include "plot/thinning.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <unordered_set>
#include <utility>

#include "plot/scale.hpp"

namespace plot {
namespace {

using Points = std::vector<Point>;

constexpr Point gap{std::numeric_limits<double>::quiet_NaN(), 0};

bool is_graph(const Points& points) {
  const auto by_x = [](Point a, Point b) { return a.x < b.x; };
  return std::all_of(points.begin(), points.end(), is_finite) &&
         points.front().x != points.back().x &&
         (std::is_sorted(points.begin(), points.end(), by_x) ||
          std::is_sorted(points.rbegin(), points.rend(), by_x));
}

Points strip_extremes(const Points& points, std::size_t budget) {
  // Strips are a power of two wide, so that thinning a longer graph later merges whole strips.
  const double half_span = std::abs(points.back().x / 2 - points.front().x / 2);
  const double narrowest = half_span / (static_cast<double>(budget) / 4 - 2);
  const double width = std::exp2(std::ceil(std::log2(std::max(narrowest, 1e-300))));
  const auto strip_of = [&](Point p) { return std::floor(p.x / width); };

  Points kept{points.front()};
  const auto last = points.end() - 1;
  for (auto begin = points.begin() + 1; begin != last;) {
    const double strip = strip_of(*begin);
    const auto end = std::find_if(begin, last, [&](Point p) { return strip_of(p) != strip; });
    const auto [low, high] =
        std::minmax_element(begin, end, [](Point a, Point b) { return a.y < b.y; });
    kept.push_back(*std::min(low, high));
    if (low != high) kept.push_back(*std::max(low, high));
    begin = end;
  }
  kept.push_back(*last);
  return kept;
}

// Lays a square grid over the curve and keeps the first segment between any two of its cells.
// Gives up once it has more than `budget` points.
Points first_visits(const Points& points, std::uint64_t cells_across, std::size_t budget) {
  Range x;
  Range y;
  for (const Point p : points) {
    if (!is_finite(p)) continue;
    x.include(p.x);
    y.include(p.y);
  }
  const auto cell_of = [&](Point p) {
    const auto index = [&](double fraction) {
      return static_cast<std::uint64_t>(std::round(fraction * static_cast<double>(cells_across)));
    };
    return index(x.fraction(p.x)) << 16U | index(y.fraction(p.y));
  };

  std::unordered_set<std::uint64_t> moves;
  Range kept_x;
  Range kept_y;
  const auto is_new_peak = [](double value, const Range& all, const Range& kept) {
    return (value == all.low && value < kept.low) || (value == all.high && value > kept.high);
  };
  Points kept;
  Point from = gap;
  bool from_is_kept = false;
  for (const Point& to : points) {
    if (!is_finite(to)) {
      from = gap;
      continue;
    }
    const bool needed =
        &to == &points.back() || is_new_peak(to.x, x, kept_x) || is_new_peak(to.y, y, kept_y);
    const bool joined = is_finite(from);
    if (joined && !needed && cell_of(from) == cell_of(to)) continue;
    const bool keep = (joined && moves.insert(cell_of(from) << 32U | cell_of(to)).second) || needed;
    if (keep) {
      if (!kept.empty() && !(joined && from_is_kept)) kept.push_back(gap);
      if (joined && !from_is_kept) kept.push_back(from);
      kept.push_back(to);
      kept_x.include(to.x);
      kept_y.include(to.y);
    }
    if (kept.size() > budget) break;
    from = to;
    from_is_kept = keep;
  }
  return kept;
}

}  // namespace

Points thinned(Points points, std::size_t budget) {
  if (points.size() <= budget) return points;
  if (is_graph(points)) return strip_extremes(points, budget);
  for (std::uint64_t cells_across = 512;; cells_across = cells_across * 2 / 3) {
    Points kept = first_visits(points, cells_across, budget);
    if (kept.size() <= budget || cells_across == 0) return kept;
  }
}

void Recorder::add(Point point) {
  points_.push_back(point);
  if (points_.size() >= 8 * budget_) points_ = thinned(std::move(points_), 2 * budget_);
}

}  // namespace plot
