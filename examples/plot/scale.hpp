// The extent of an axis and the ticks along it.
#pragma once

#include <limits>
#include <string>
#include <vector>

namespace plot {

// An interval, empty until it includes a value. On a log axis it holds decimal logarithms.
struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value);

  // Halves are taken first, because the ends may be near the largest double.
  double middle() const { return low / 2 + high / 2; }
  double radius() const { return high / 2 - low / 2; }

  // 0 at `low`, 1 at `high`.
  double fraction(double value) const {
    return radius() > 0 ? (value / 2 - low / 2) / radius() : 0.5;
  }
};

// A range of positive length that shows `data` with `margin` times its length free at each end.
Range view_of(Range data, double margin);

// The least of 1, 2 and 5 times a power of ten that is not below `least`.
double round_step_above(double least);

struct Tick {
  double position;
  std::string label;     // empty for a minor tick
  std::string exponent;  // set above the line, after the label
};

// At most about `most` labelled ticks, at 1, 2 or 5 times a power of ten.
std::vector<Tick> linear_ticks(Range view, int most);
std::vector<Tick> log_ticks(Range view, int most);

}  // namespace plot
