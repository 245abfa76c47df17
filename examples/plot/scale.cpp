#include "plot/scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace plot {
namespace {

std::vector<double> multiples_in(Range view, double step) {
  if (!(step > 0 && std::isfinite(step))) return {};
  const double first = std::ceil(view.low / step);
  const int count = static_cast<int>(std::floor(view.high / step) - first) + 1;
  std::vector<double> multiples(count);
  for (int i = 0; i < count; ++i) multiples[i] = (first + i) * step;
  return multiples;
}

// With the digits that tell `value` from its neighbours, `step` away.
std::string label_of(double value, double step, double largest) {
  if (value == 0) return "0";
  const auto decade_of = [](double x) {
    return static_cast<int>(std::floor(std::log10(x) + 1e-9));
  };
  if (largest >= 1e-3 && largest < 1e6) {
    return fmt::format("{:.{}f}", value, std::max(0, -decade_of(step)));
  }
  const int decade = decade_of(std::abs(value));
  const int digits = decade - decade_of(step) + 1;
  return fmt::format("{:.{}g}e{}", value / std::pow(10.0, decade), digits, decade);
}

}  // namespace

double round_step_above(double least) {
  const double decade = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * decade >= least) return factor * decade;
  }
  return 10 * decade;
}

void Range::include(double value) {
  low = std::min(low, value);
  high = std::max(high, value);
}

Range view_of(Range data, double margin) {
  if (data.low > data.high) return {0, 1};
  const double middle = data.middle();
  double radius = data.radius() * (1 + 2 * margin);
  // Variation at the level of rounding is drawn flat: no label could tell its ticks apart.
  if (radius <= 1e-13 * std::abs(middle) + 1e-300) {
    radius = std::abs(middle) > 1e-290 ? std::abs(middle) / 2 : 1;
  }
  constexpr double largest = std::numeric_limits<double>::max();
  return {std::max(middle - radius, -largest), std::min(middle + radius, largest)};
}

std::vector<Tick> linear_ticks(Range view, int most) {
  const double step = round_step_above(view.radius() / std::max(most, 4) * 2);
  const double largest = std::max(std::abs(view.low), std::abs(view.high));
  std::vector<Tick> ticks;
  for (const double value : multiples_in(view, step)) {
    ticks.push_back({value, label_of(value, step, largest), ""});
  }
  return ticks;
}

std::vector<Tick> log_ticks(Range view, int most) {
  const double decades = view.high - view.low;
  if (decades < 1) {
    const double high = std::min(std::pow(10.0, view.high), std::numeric_limits<double>::max());
    auto ticks = linear_ticks({std::pow(10.0, view.low), high}, most);
    for (Tick& tick : ticks) tick.position = std::log10(tick.position);
    return ticks;
  }
  std::vector<Tick> ticks;
  const double stride = std::max(1.0, round_step_above(decades / std::max(most, 4)));
  for (const double power : multiples_in({view.low - 1, view.high}, stride)) {
    const std::string exponent = fmt::format("{}", static_cast<int>(power));
    ticks.push_back({power, "10", exponent});
    if (decades > 8 || stride > 1) continue;
    for (int digit = 2; digit <= 9; ++digit) {
      const bool labelled = decades < 2.2 && (digit == 2 || digit == 5);
      ticks.push_back({power + std::log10(digit), labelled ? fmt::format("{}×10", digit) : "",
                       labelled ? exponent : ""});
    }
  }
  std::erase_if(ticks,
                [&](const Tick& t) { return t.position < view.low || t.position > view.high; });
  return ticks;
}

}  // namespace plot
