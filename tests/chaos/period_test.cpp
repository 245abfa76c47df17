#include <cmath>
#include <numbers>

#include "motions.hpp"

namespace chaos_test {
namespace {

ode::Period period_of(const std::function<double(double)>& x, ode::Span span,
                      const ode::PeriodOptions& options = {}) {
  return ode::period(clock_run(), span, of_time(x), options);
}

}  // namespace

TEST_CASE("a period's status has a name") {
  CHECK(std::string(name(period_of([](double) { return 1.0; }, {0, 9}).status)) == "at_rest");
}

TEST_CASE("a period is found whatever the shape of its cycle") {
  const auto check = [](const char* name, const std::function<double(double)>& x, double expected) {
    INFO(name);
    check_period(period_of(x, {1, 1 + 3.05 * expected}), expected, 1e-9);
    check_period(period_of(x, {10 * expected, 0}), expected, 1e-9);
  };
  using std::cos, std::sin;
  check(
      "an offset", [](double t) { return 1e4 + sin(t); }, 2 * pi);
  check(
      "a tiny size", [](double t) { return 1e-200 * sin(t); }, 2 * pi);
  check(
      "a stronger harmonic", [](double t) { return 0.2 * sin(t) + sin(5 * t); }, 2 * pi);
  check(
      "no fundamental", [](double t) { return sin(2 * t) + cos(3 * t); }, 2 * pi);
  check(
      "evenly spaced rises", [](double t) { return sin(t) * (1 + 0.01 * cos(t / 2)); }, 4 * pi);
  check(
      "a touch of the middle", [](double t) { return sin(t) + sin(3 * t); }, 2 * pi);
  check(
      "kinks", [](double t) { return std::abs(sin(t)); }, pi);
  check(
      "jumps", [](double t) { return std::fmod(t, 0.75); }, 0.75);
  check(
      "spikes", [](double t) { return std::exp(300 * (cos(t) - 1)); }, 2 * pi);
}

TEST_CASE("a frequency that the first grid aliases is seen") {
  // 1024 intervals see 1028 cycles as 4.
  check_period(period_of([](double t) { return std::sin(2 * pi * 1028 * t); }, {0, 1}), 1.0 / 1028,
               1e-15);
}

TEST_CASE("a doubled period is not taken for the force's") {
  constexpr double T = forcing_period;
  const auto after_settling = [&](double force) {
    return ode::period(kept(double_well(force), {0, 90 * T}, ode::vec(1, 0)), {70 * T, 90 * T}, 0);
  };
  check_period(after_settling(0.2), T, 1e-6);
  check_period(after_settling(0.28), 2 * T, 1e-6);
  check_period(after_settling(0.29), 4 * T, 1e-5);
  check_no_period(after_settling(0.5), Status::irregular);
}

TEST_CASE("a transient that alternates is not taken for a doubled period") {
  const auto x = [](double t) { return std::sin(t) + 3e-4 * std::exp(-t / 400) * std::cos(t / 2); };
  check_no_period(period_of(x, {0, 60}), Status::unsteady);
  check_period(period_of(x, {0, 60}, {.tolerance = 1e-2}), 2 * pi, 1e-4);
}

TEST_CASE("the spread covers the periods of a motion that drifts") {
  const auto found =
      period_of([](double t) { return std::sin(t + 1e-5 * t * t); }, {0, 200}, {.tolerance = 0.05});
  // The frequency goes from 1 to 1.004, and the period falls by 0.025.
  check_period(found, 2 * pi / 1.002, 1e-3);
  CHECK(found.spread > 0.011);
  CHECK(found.spread < 0.0126);
}

TEST_CASE("a motion without a period says why") {
  using std::exp, std::sin;
  for (const double rate : {-0.01, 1e-5, 0.003, 0.3}) {
    INFO(rate);
    check_no_period(period_of([&](double t) { return exp(-rate * t) * sin(t); }, {0, 60}),
                    Status::unsteady);
  }
  check_no_period(period_of([](double t) { return sin(t) + sin(std::numbers::phi * t); }, {0, 300}),
                  Status::irregular);
  check_no_period(period_of([](double t) { return sin(t); }, {0, 11}), Status::too_short);
  check_no_period(period_of([](double t) { return t; }, {0, 100}), Status::too_short);
  check_no_period(period_of([](double t) { return t; }, {5, 5}), Status::too_short);
  check_no_period(period_of([](double) { return 0; }, {0, 100}), Status::at_rest);
  check_no_period(period_of([](double t) { return (t + 1) - t; }, {0, 3}), Status::at_rest);
}

TEST_CASE("a narrow spike in every other swing doubles the period") {
  constexpr double width = 2e-4;
  ode::Options options;
  for (int k = 0; k < 4; ++k) {
    for (const double side : {-6, 0, 6})
      options.discontinuities.values.push_back(1 + 4 * pi * k + side * width);
  }
  for (const double height : {1.0, 0.01, 0.0}) {
    const Flow spiked = [height](double t, const Vector&, Vector& dydt) {
      const double x = std::remainder(t - 1, 4 * pi) / width;
      dydt[0] = std::cos(t) - 2 * height * x / width * std::exp(-x * x);
    };
    ode::Solution<> solution;
    REQUIRE(
        ode::solve(spiked, {0, 50}, Vector(ode::vec(0)), ode::Dop853{}, options, solution).ok());
    check_period(ode::period(solution, {0, 50}, 0), height > 0 ? 4 * pi : 2 * pi, 1e-6);
  }
}

TEST_CASE("a period refuses bad input") {
  const auto refused = [](const ode::Period& found, const char* cause) {
    check_no_period(found, Status::invalid_input);
    CHECK(test::mentions(found.message(), cause));
  };
  refused(ode::period(clock_run(), {0, 1001}, 0), "span");
  refused(ode::period(clock_run(), {0, test::not_a_number}, 0), "span");
  refused(ode::period(ode::Solution<>{}, {0, 1}, 0), "span");
  refused(ode::period(clock_run(), {0, 10}, 1), "index");
  refused(ode::beats(clock_run(), {0, 10}, -1), "index");
  refused(ode::period(clock_run(), {0, 10}, 0, {.tolerance = 0}), "tolerance");
  refused(period_of([](double t) { return std::log(std::sin(t)); }, {1, 20}), "NaN");
}

TEST_CASE("what is left of a motion that has died away is not called chaos") {
  for (const double rest : {0.0, 1.0}) {
    const Flow damped =
        plane([rest](double, double q, double v) { return ode::vec(v, rest - q - 0.6 * v); });
    const auto solution = kept(damped, {0, 400}, ode::vec(2, 0));
    CHECK(ode::period(solution, {100, 400}, 0).status != Status::irregular);
    CHECK(ode::beats(solution, {100, 400}, 0).status != Status::irregular);
    CHECK(!ode::period(solution, {100, 400}, 0).ok());
  }
}

}  // namespace chaos_test
