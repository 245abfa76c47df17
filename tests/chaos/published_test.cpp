// The reference periods, and the figures for the coupled pair of N. and I. Balmus's RK4m paper.
#include <cmath>
#include <vector>

#include "motions.hpp"
#include "support/reference.hpp"

namespace chaos_test {
namespace {

Flow coupled_pair(double k, double d) {
  return flow_of(ode::CoupledPendulums<>{.m = Vector::Ones(2), .k = k, .b = 1, .d = d}, 4);
}

/// The times at which the second pendulum has clearly taken over the energy.
std::vector<double> handovers(const ode::Solution<>& solution, double end) {
  std::vector<double> times;
  bool first_has_it = true;
  for (int i = 0; i <= 20 * end; ++i) {
    const Vector y = *solution.at(i / 20.0);
    const double lead = (y[2] * y[2] - y[3] * y[3]) / 2 + 9.81 * (std::cos(y[1]) - std::cos(y[0]));
    if (first_has_it && lead < -4) times.push_back(i / 20.0);
    if (std::abs(lead) > 4) first_has_it = lead > 0;
  }
  return times;
}

/// The slope of the best line through the times, against their number.
double mean_spacing(const std::vector<double>& times) {
  const auto n = static_cast<double>(times.size());
  double moment = 0;
  for (double k = (1 - n) / 2; const double t : times) moment += t * k++;
  return 12 * moment / (n * (n * n - 1));
}

}  // namespace

TEST_CASE("the reference periods") {
  const int taken = test::for_each_case("period", [](const test::Json& reference) {
    const test::Json& p = reference["parameters"];
    const Flow flow =
        reference["model"] == "duffing"
            ? flow_of(ode::Duffing<>{p["omega0"].get<double>(), p["a"].get<double>()}, 2)
            : flow_of(ode::Pendulum<>(test::vector_of(p["m"]), test::vector_of(p["l"]),
                                      p["g"].get<double>()),
                      2);
    const auto solution = kept(flow, {0, 18}, test::state_of(reference["initial"]), 1e-13);
    test::check_value(reference, ode::period(solution, {0, 18}, 0).period,
                      reference["expected"]["period"].get<double>());
    return true;
  });
  CHECK(taken == 3);
}

TEST_CASE("the coupled pair's modes have periods of 2.00607 s and 1.15080 s") {
  const auto solution = kept(coupled_pair(10, 2), {0, 10}, ode::vec(1e-3, 0, 0, 0));
  const auto mode = [&](double sign) {
    const Reading shape = [sign](double, const Vector& y) { return y[0] + sign * y[1]; };
    return ode::period(solution, {0, 10}, shape);
  };
  check_period(mode(1), 2.00607, 5e-6);
  check_period(mode(-1), 1.15080, 5e-6);
  check_no_period(ode::period(solution, {0, 10}, 0), Status::irregular);
}

TEST_CASE("with a weak spring the pair beats every 10.7572 s") {
  const auto solution = kept(coupled_pair(2, 2), {0, 50}, ode::vec(1e-3, 0, 0, 0));
  for (const int pendulum : {0, 1})
    check_period(ode::beats(solution, {0, 50}, pendulum), 10.7572, 5e-5);
  check_no_period(ode::beats(solution, {0, 22}, 0), Status::too_short);
}

// Single beats differ by up to half a swing, so figures from a few of them are rough. Those for
// d = 1.8 and 5 hold to their last digit. Those for d = 1 and 2 are 0.07 s and 0.2 s from the mean
// over many beats, which a count of the energy's handovers gives independently.
TEST_CASE("from 90 degrees the pair beats about every 25.8, 16.9, 15.9 or 14.8 s") {
  const auto check = [](double d, double figure, double within) {
    INFO("d = " << d);
    const auto solution = kept(coupled_pair(2, d), {0, 300}, ode::vec(pi / 2, 0, 0, 0), 1e-6);
    const ode::Period found = ode::beats(solution, {0, 300}, 0);
    check_period(found, mean_spacing(handovers(solution, 300)), 0.03);
    check_period(found, figure, within);
  };
  check(1, 25.8, 0.1);
  check(1.8, 16.9, 0.05);
  check(2, 15.9, 0.25);
  check(5, 14.8, 0.05);
}

}  // namespace chaos_test
