#include "cli/digits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace cli {
namespace {

// These are powers of ten, and infinite for 0.
double first_place(double value) { return std::floor(std::log10(std::abs(value))); }
double last_confirmed_place(double error) { return std::ceil(std::log10(2 * error)); }

}  // namespace

bool has_confirmed_digit(double value, double error) {
  return first_place(value) >= last_confirmed_place(error);
}

std::string confirmed_digits(double value, double error, int most) {
  if (!std::isfinite(error)) return "?";
  if (value == 0 && error < std::numeric_limits<double>::min()) return "0";
  if (!std::isfinite(value) || (error == 0 && most == all_digits)) {
    return fmt::format("{}", value);
  }
  const double first = first_place(value);
  const auto last = static_cast<int>(std::max(last_confirmed_place(error), first - most + 1));
  if (first < last) {
    if (last >= 0) return "?";
    const double units = std::round(value / std::pow(10.0, last)) + 0.0;  // the sum is never -0
    if (last < -5) return fmt::format("{:.0f}e{}", units, last);
    return fmt::format("{:.{}f}", units * std::pow(10.0, last), -last);
  }
  if (last <= 0 && first >= -5) return fmt::format("{:.{}f}", value, -last);
  return fmt::format("{:.{}e}", value, static_cast<int>(first) - last);
}

}  // namespace cli
