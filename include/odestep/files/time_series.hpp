// A sampled ground acceleration, in whatever units its file has.
#pragma once

#include <cstddef>
#include <vector>

namespace odestep::detail::files {

inline constexpr std::size_t most_samples = 2'000'000;

/// At least two samples, with rising times.
struct TimeSeries {
  std::vector<double> times;
  std::vector<double> values;
};

}  // namespace odestep::detail::files
