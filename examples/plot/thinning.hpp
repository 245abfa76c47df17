// Bounds the number of points in a line while keeping its look and its peaks.
#pragma once

#include <cstddef>
#include <vector>

#include "plot/figure.hpp"

namespace plot {

// At most `budget` (16 or more) of the points; a point that is not finite marks a gap.
// A graph, whose x only rises or only falls, keeps the lowest and highest point of each narrow
// strip. Any other curve drops the segments that run where it has already been.
std::vector<Point> thinned(std::vector<Point> points, std::size_t budget);

// Collects a line of any length in bounded memory.
class Recorder {
 public:
  explicit Recorder(std::size_t budget = 4000) : budget_(budget) {}

  void add(Point point);
  std::vector<Point> points() const { return thinned(points_, budget_); }

 private:
  std::size_t budget_;
  std::vector<Point> points_;
};

}  // namespace plot
