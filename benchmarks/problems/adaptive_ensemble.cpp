#include "problems/adaptive_ensemble.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "problems/extrapolation.hpp"
#include "problems/first_order.hpp"
#include "problems/pendulum.hpp"

namespace bench::ensemble {
namespace {

// The members' errors spread over decades, so their mean needs more than the usual 16.
constexpr std::size_t sample_size = 256;
constexpr std::size_t checked_references = 16;

Exact exact_end(const Numbers& start, long double tolerance) {
  return extrapolate(FirstOrder<PendulumFormula<2>>{}, Exact(start.begin(), start.end()), duration,
                     tolerance);
}

Numbers member_of(const Numbers& row, std::size_t i) {
  const double* const first = &row.at(i * state_size);
  return {first, first + state_size};
}

}  // namespace

Trials make_sample(std::size_t trajectories) {
  Trials sample{Errors::absolute, {.trials = std::min(trajectories, sample_size)}};
  const long double tolerance = sample.effort.reference_tolerance;
  const Numbers starts = starts_in_a_row(sample.effort.trials);
  for (std::size_t i = 0; i < sample.effort.trials; ++i) {
    sample.starts.push_back(member_of(starts, i));
    sample.ends.push_back(exact_end(sample.starts[i], tolerance));
    if (i >= checked_references) continue;
    const double moved = distance(sample.ends[i], exact_end(sample.starts[i], tolerance / 30));
    if (moved > target_errors.back() / 100) {
      throw std::runtime_error(
          fmt::format("member {}: the reference moves by {:.1e} at a tighter tolerance", i, moved));
    }
  }
  return sample;
}

double sample_error(const Numbers& ends, const Trials& sample) {
  Numbers errors(sample.ends.size());
  for (std::size_t i = 0; i < errors.size(); ++i)
    errors[i] = distance(member_of(ends, i), sample.ends[i]);
  return geometric_mean(errors);
}

}  // namespace bench::ensemble
