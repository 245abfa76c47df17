// Poincare sections and bifurcation sweeps.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "motions.hpp"

namespace chaos_test {
namespace {

using Section = ode::Section<Vector>;
using Members = std::vector<ode::Member<Vector, ode::Vec<double, 1>>>;

const Flow rotation = plane([](double, double x, double y) { return ode::vec(-y, x); });

auto surface(const Reading& g, ode::Crossing crossing, ode::Action action = ode::Action::resume) {
  return ode::event(g, crossing, action);
}

double height(double /*t*/, const Vector& y) { return y[1]; }

Section strobed(const Flow& flow, ode::Span span, ode::Strobe strobe, double transient = 0) {
  return ode::poincare(flow, span, Vector(ode::vec(1, 0)), ode::Dop853{}, {}, strobe, {transient});
}

void check_circle(const Section& section, const std::vector<double>& times) {
  REQUIRE(section.points.size() == times.size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    CHECK(std::abs(section.points[i].t - times[i]) < 1e-8);
    CHECK(std::abs(section.points[i].y[0] - std::cos(times[i])) < 1e-7);
    CHECK(std::abs(section.points[i].y[1] - std::sin(times[i])) < 1e-7);
  }
}

/// Each member's only parameter is one of the values.
std::vector<Section> sweep(const std::function<Flow(double)>& flow, const Vector& start,
                           const std::vector<double>& values, ode::Span span,
                           const std::function<ode::Strobe(double)>& strobe,
                           const ode::BifurcationOptions& options,
                           const ode::EnsembleOptions& where = {}) {
  Members members;
  for (const double value : values) members.push_back({start, ode::vec(value)});
  return ode::bifurcation(
      ode::parametric([&](const auto& p) { return flow(p[0]); }), span, members, ode::Dop853{},
      {.rtol = 1e-8}, ode::parametric([&](const auto& p) { return strobe(p[0]); }), options, where);
}

std::ptrdiff_t distinct_points(const Section& section) {
  std::vector<double> q;
  q.reserve(section.points.size());
  for (const auto& point : section.points) q.push_back(point.y[0]);
  std::sort(q.begin(), q.end());
  return std::unique(q.begin(), q.end(), [](double a, double b) { return b - a < 1e-4; }) -
         q.begin();
}

ode::Strobe each_second(double /*parameter*/) { return {1}; }

}  // namespace

TEST_CASE("a surface keeps the crossings in its direction, after the transient") {
  const auto cut = [](ode::Span span, ode::Crossing crossing, double transient) {
    const Reading past_twenty = [](double t, const Vector&) { return t - 20; };
    return ode::poincare(rotation, span, Vector(ode::vec(1, 0)), ode::Dop853{}, {},
                         surface(height, crossing), {transient},
                         surface(past_twenty, ode::Crossing::rising, ode::Action::stop));
  };
  check_circle(cut({0, 16}, ode::Crossing::falling, 0), {pi, 3 * pi, 5 * pi});
  check_circle(cut({0, 16}, ode::Crossing::either, 7), {3 * pi, 4 * pi, 5 * pi});
  check_circle(cut({0, -16}, ode::Crossing::rising, 4), {-3 * pi, -5 * pi});

  const Section stopped = cut({0, 100}, ode::Crossing::rising, 0);
  check_circle(stopped, {2 * pi, 4 * pi, 6 * pi});
  CHECK(stopped.events.size() == 1);
  CHECK(stopped.stopped_by(0));
}

TEST_CASE("a strobe flashes at its phase, and at ends that it meets within rounding") {
  check_circle(strobed(rotation, {0, 5}, {.period = 2, .phase = -7.5}), {0.5, 2.5, 4.5});
  check_circle(strobed(rotation, {0, -5}, {2}, 1), {-2, -4});
  check_circle(strobed(rotation, {0, 0.7}, {0.1}, 6 * 0.1), {0.6, 0.7});
  check_circle(strobed(rotation, {0, 1}, {.period = 5, .phase = 2}), {});
}

TEST_CASE("a section that fails keeps its points, and bad input is refused") {
  const Flow blow_up = plane([](double, double x, double) { return ode::vec(x * x, 0); });
  const Section failed = strobed(blow_up, {0, 2}, {0.4});
  CHECK(!failed.ok());
  REQUIRE(failed.points.size() == 3);
  CHECK(std::abs(failed.points[2].y[0] - 5) < 1e-6);

  const auto refused = [](const Section& section, const char* cause) {
    CHECK(section.status == ode::Status::invalid_input);
    CHECK(test::mentions(section.message(), cause));
  };
  refused(strobed(rotation, {0, 1}, {0}), "period");
  refused(strobed(rotation, {0, 1}, {1, test::not_a_number}), "phase");
  refused(strobed(rotation, {0, 1}, {1e-300}), "ten million");
  refused(strobed(rotation, {0, 1}, {0.1}, 2), "transient");
  refused(strobed(rotation, {0, 1}, {0.1}, -1), "transient");
  refused(strobed(rotation, {0, test::infinity}, {0.1}), "not finite");
}

TEST_CASE("a sweep shows the double well's road to chaos, the same on any number of threads") {
  constexpr double T = forcing_period;
  const auto on = [&](int threads) {
    return sweep(double_well, ode::vec(1, 0), {0.2, 0.28, test::not_a_number, 0.29, 0.5},
                 {0, 71 * T}, [](double) { return ode::Strobe{forcing_period}; }, {60 * T},
                 {threads});
  };
  const auto sections = on(3);
  const auto alone = on(1);
  const std::vector<std::ptrdiff_t> expected{1, 2, 0, 4, 12};
  REQUIRE(sections.size() == expected.size());
  for (std::size_t i = 0; i < sections.size(); ++i) {
    CHECK(sections[i].ok() == (i != 2));
    CHECK(distinct_points(sections[i]) == expected[i]);
    CHECK(sections[i].y == alone[i].y);
  }
}

TEST_CASE("continuation stays on a branch until it folds") {
  // x' = p + x - x^3 has two stable branches while |p| < 2 / sqrt(27) = 0.385.
  const auto bistable = [](double p) {
    return plane([p](double, double x, double) { return ode::vec(p + x - x * x * x, 0); });
  };
  const auto upper = [&](bool continuation) {
    std::vector<bool> sides;
    for (const Section& section :
         sweep(bistable, ode::vec(1, 0), {0, -0.37, -0.4, 0, 0.37, 0.4, 0, -1, test::infinity, 0},
               {0, 60}, each_second, {.transient = 60, .continuation = continuation})) {
      if (section.ok()) sides.push_back(section.points.at(0).y[0] > 0);
    }
    return sides;
  };
  CHECK(upper(true) == std::vector{true, true, false, false, false, true, true, false, true});
  CHECK(upper(false) == std::vector{true, true, false, true, true, true, true, false, true});
}

TEST_CASE("continuation takes a forced motion up at the phase where it was left") {
  // x = cos(omega t) for as long as the phase is kept, since nothing damps an error.
  const auto driven = [](double omega) {
    return plane(
        [omega](double t, double, double) { return ode::vec(-omega * std::sin(omega * t), 0); });
  };
  const auto strobe = [](double omega) { return ode::Strobe{2 * pi / omega, 1 / omega}; };
  for (const Section& section :
       sweep(driven, ode::vec(1, 0), {2, 3, 5}, {0, 10}, strobe, {.continuation = true})) {
    REQUIRE(section.points.size() >= 3);
    for (const auto& point : section.points) CHECK(std::abs(point.y[0] - std::cos(1)) < 1e-6);
  }
}

TEST_CASE("a sweep that is cancelled says so for each member that it did not finish") {
  std::atomic<bool> cancel = false;
  const auto cancelling = [&](double p) {
    cancel = p > 1;
    return rotation;
  };
  const auto sections = sweep(cancelling, ode::vec(1, 0), {1, 2, 3}, {0, 2}, each_second, {},
                              {.threads = 1, .cancel = &cancel});
  REQUIRE(sections.size() == 3);
  check_circle(sections[0], {0, 1, 2});
  CHECK(sections[1].status == ode::Status::cancelled);
  CHECK(sections[2].status == ode::Status::cancelled);
}

}  // namespace chaos_test
