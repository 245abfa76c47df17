// Judges every case that is linked against the closed form.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "cases.hpp"
#include "support/catch.hpp"

namespace combinations {
namespace {

long double bounce_time(Number amplitude) { return std::acos(0.5L / amplitude.real()); }

/// The largest error of a component, where the bounce has been or has yet to come.
long double error_at(const Point& point, Number amplitude, bool bounced) {
  const long double phase = bounced ? point.t - 2 * bounce_time(amplitude) : point.t;
  const Number x = point.t + amplitude * std::cos(phase);
  const Number v = 1.0L - amplitude * std::sin(phase);
  const std::array<Number, 4> exact{x, 2.0L * x, v, 2.0L * v};
  long double worst = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const long double error = std::abs(point.y[i] - exact[i]);
    worst = std::isfinite(error) ? std::max(worst, error)
                                 : std::numeric_limits<long double>::infinity();
  }
  return worst;
}

void check_trace(const Trace& trace, const Case& given, std::size_t points, double bound) {
  CHECK(trace.failure == "");  // NOLINT(readability-container-size-empty): a failure prints it
  if (!trace.failure.empty()) return;
  CHECK(trace.points.size() == points);
  CHECK(trace.points.back().t == end_time);
  CHECK(trace.events.size() == (has_event(given.use) ? 1 : 0));
  const long double bounce = bounce_time(trace.amplitude);
  long double error = 0;
  for (const Point& point : trace.points) {
    const bool bounced = has_event(given.use) && point.t > bounce;
    error = std::max(error, error_at(point, trace.amplitude, bounced));
  }
  for (const Point& event : trace.events)
    error = std::max({error, std::abs(event.t - bounce), error_at(event, trace.amplitude, false)});
  CHECK(error < bound);
}

// A method of order p that errs by the tolerance in a step has steps of h = tolerance^(1/(p+1)),
// and errs by a few h^p in all. Dense output may be no better than order 4.
void check_case(const Case& given) {
  const int p = std::min(given.order, 4);
  const double tolerance = given.single_precision || p < 4 ? 1e-6 : 1e-10;
  const double h = std::pow(tolerance, 1.0 / (p + 1));
  Task task{{}, tolerance, given.adaptive ? 0 : h, {0.123, 0.777, 1.432}};
  const std::size_t members = is_ensemble(given.use) ? 3 : 1;
  for (std::size_t i = 0; i < members; ++i)
    task.amplitudes.emplace_back(1 + 0.125L * i, given.complex ? 0.5L : 0);
  const std::vector<Trace> traces = given.run(task);
  CHECK(traces.size() == members);
  const std::size_t points = is_ensemble(given.use) ? 1 : task.times.size() + 1;
  for (const Trace& trace : traces) check_trace(trace, given, points, 10 * std::pow(h, p));
}

TEST_CASE("Each combination follows the closed form") {
  REQUIRE(!cases().empty());
  for (const Case& given : cases()) {
    INFO(given.name);
    check_case(given);
  }
}

}  // namespace
}  // namespace combinations
