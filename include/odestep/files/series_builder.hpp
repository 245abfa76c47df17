// Gathers a record's samples, with the checks that every format needs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "numbers.hpp"
#include "time_series.hpp"

namespace odestep::detail::files {

/// A run of nines such as -9999 or 999.9, an end of the range of an integer, or a huge fill value.
inline bool is_missing_value_code(double value) {
  const double whole = std::floor(std::abs(value));
  if (whole < (value < 0 ? 99 : 999)) return false;
  if (whole >= 1e20 || whole == 32767 || whole == 32768 || whole == 2147483647.0 ||
      whole == 2147483648.0) {
    return true;
  }
  return whole + 1 == std::pow(10, std::round(std::log10(whole)));
}

/// Its errors name the line on which `lines` stands.
class SeriesBuilder {
 public:
  explicit SeriesBuilder(const Lines& lines) : lines_(lines) {}

  std::size_t size() const { return record_.values.size(); }

  // `dt_name` is what the user calls the option.
  void add_time(double t, std::string_view dt_name);
  void add(std::string_view word, double value);

  // With `dt`, the times are 0, dt, 2 dt, and so on.
  TimeSeries finish(std::optional<double> dt);

 private:
  // The largest value that looks like a code for a missing one.
  struct Suspect {
    double magnitude = 0;
    std::string_view word{};
    std::size_t line = 0;
  };

  const Lines& lines_;
  TimeSeries record_;
  CutDetector cut_;
  Suspect suspect_;
  double largest_other_ = 0;
};

inline void SeriesBuilder::add_time(double t, std::string_view dt_name) {
  std::vector<double>& times = record_.times;
  if (!times.empty() && t <= times.back()) {
    lines_.fail(concatenate("the times must rise, but ", t, " follows ", times.back(),
                            "; if these are no times, give the step with ", dt_name));
  }
  if (!times.empty() && !std::isfinite(t - times.front())) {
    lines_.fail("the time since the first row is too large for a double");
  }
  times.push_back(t);
}

inline void SeriesBuilder::add(std::string_view word, double value) {
  if (size() == most_samples) {
    lines_.fail(concatenate("more samples than the limit of ", most_samples));
  }
  record_.values.push_back(value);
  cut_.see(word);
  if (!is_missing_value_code(value)) {
    largest_other_ = std::max(largest_other_, std::abs(value));
  } else if (std::abs(value) > suspect_.magnitude) {
    suspect_ = {std::abs(value), word, lines_.number()};
  }
}

inline TimeSeries SeriesBuilder::finish(std::optional<double> dt) {
  if (size() < 2) lines_.fail("a record needs at least two samples");
  cut_.check_end(lines_);
  // A record in mm/s^2 can pass through 999, but then it has other values nearly as large.
  if (suspect_.magnitude > 1.25 * largest_other_) {
    lines_.fail_at(suspect_.line, shown(suspect_.word) +
                                      " seems to mark a missing value; fill it in or remove it");
  }
  if (dt) {
    if (!std::isfinite(*dt * static_cast<double>(size()))) {
      lines_.fail("the record's length is too large for a double");
    }
    // Dividing by a whole rate gives the 0.07 that a table would hold, where 7 * 0.01 does not.
    const double rate = 1 / *dt;
    for (std::size_t i = 0; i < size(); ++i) {
      const auto index = static_cast<double>(i);
      record_.times.push_back(rate == std::floor(rate) ? index / rate : index * *dt);
    }
  }
  return std::move(record_);
}

}  // namespace odestep::detail::files
