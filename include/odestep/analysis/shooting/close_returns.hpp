// Chaotic motion passes near unstable periodic orbits, and then nearly comes back to itself. Such
// close returns are good guesses for Newton's method (Lathrop and Kostelich, 1989).
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "multiple_shooting.hpp"

namespace odestep::detail {

struct CloseReturn {
  Index start;  ///< Its place among the samples.
  Index lag;    ///< So many samples later the motion is back.
  double miss;
};

/// The closest returns among evenly spaced samples, of which no two overlap. If the lag is free,
/// the miss is relative to the way gone, since slow motion is always close to where it was.
inline std::vector<CloseReturn> close_returns(const Samples<double>& samples, Index least_lag,
                                              Index most_lag, std::size_t count) {
  if (samples.empty()) return {};
  Extent extent(samples[0].y);
  for (const auto& sample : samples) extent.add(sample.y);
  const Vec<double> units = units_for(extent.sizes());

  std::vector<CloseReturn> all;
  for (Index start = 0; start + most_lag < std::ssize(samples); ++start) {
    CloseReturn best{start, 0, HUGE_VAL};
    double furthest = 0;
    for (Index lag = 1; lag <= most_lag; ++lag) {
      const double distance =
          (samples[start + lag].y - samples[start].y).cwiseQuotient(units).norm();
      furthest = max(furthest, distance);
      const double miss = least_lag < most_lag ? distance / furthest : distance;
      if (lag >= least_lag && miss < best.miss) best = {start, lag, miss};
    }
    if (best.lag > 0) all.push_back(best);
  }
  std::sort(all.begin(), all.end(), [](CloseReturn a, CloseReturn b) { return a.miss < b.miss; });

  std::vector<CloseReturn> chosen;
  for (const CloseReturn next : all) {
    const auto overlaps = [&](CloseReturn other) {
      return next.start < other.start + other.lag && other.start < next.start + next.lag;
    };
    if (chosen.size() < count && std::none_of(chosen.begin(), chosen.end(), overlaps))
      chosen.push_back(next);
  }
  return chosen;
}

}  // namespace odestep::detail
