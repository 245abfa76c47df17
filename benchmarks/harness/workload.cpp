#include "harness/workload.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "harness/numbers.hpp"

namespace bench {

Numbers race(const std::vector<Workload>& sides, double tolerance, int rounds, Clock clock) {
  std::vector<Job> jobs;
  jobs.reserve(sides.size());
  for (const Workload& side : sides) jobs.emplace_back(std::cref(side.run));
  Numbers times = time_interleaved(jobs, rounds, clock);

  const Numbers first = sides.front().answers();
  for (const Workload& side : sides) {
    const double gap = distance(first, side.answers());
    if (gap > tolerance) {
      throw std::runtime_error(fmt::format(
          "the sides' answers differ by {:.1e}, more than the {:.1e} allowed", gap, tolerance));
    }
  }
  return times;
}

}  // namespace bench
