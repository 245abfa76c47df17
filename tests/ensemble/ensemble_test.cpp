#include <odestep/ensemble.hpp>
#include <stdexcept>
#include <vector>

#include "support/common.hpp"

namespace test {
namespace {

using namespace ode::math;

template <class State>
std::vector<State> random_starts(std::size_t count, ode::Index size) {
  Random random(7);
  std::vector<State> starts(count);
  for (State& start : starts) start = random.vector(size, -1, 1).cast<typename State::Scalar>();
  return starts;
}

template <class Model, class State, class Method>
void check_against_single_runs(const Model& model, const std::vector<State>& starts,
                               const Method& method, double tolerance = 1e-12) {
  const ode::Options options{.step = 0.01};
  const auto runs = ode::solve_ensemble(model, {0, 1}, starts, method, options, {.threads = 3});
  const auto on_one_thread =
      ode::solve_ensemble(model, {0, 1}, starts, method, options, {.threads = 1});
  REQUIRE(runs.size() == starts.size());
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const auto alone = ode::solve(model, {0, 1}, starts[i], method, options);
    CHECK(runs[i].status == alone.status);
    CHECK(runs[i].t == alone.t);
    CHECK(runs[i].stats.steps == alone.stats.steps);
    if (!starts[i].allFinite()) continue;
    CHECK(distance(runs[i].y, alone.y) < tolerance * (1 + alone.y.cwiseAbs().maxCoeff()));
    CHECK(runs[i].y == on_one_thread[i].y);
  }
}

TEST_CASE("members in lanes follow the closed form, for any count") {
  const auto rotation = ode::generic([](auto, const auto& y) {
    return Eigen::Matrix2d{{0, -1}, {1, 0}}.lazyProduct(y).eval();
  });
  for (const std::size_t count : {0U, 1U, 16U, 37U}) {
    const auto starts = random_starts<Eigen::Vector2d>(count, 2);
    const auto runs =
        ode::solve_ensemble(rotation, {0, pi / 2}, starts, ode::Rk4{}, {.step = 1e-3});
    REQUIRE(runs.size() == count);
    for (std::size_t i = 0; i < count; ++i)
      CHECK(distance(runs[i].y, ode::vec(-starts[i][1], starts[i][0])) < 1e-13);
  }
}

TEST_CASE("every ready model runs in lanes as it does alone") {
  const auto ones = random_starts<Eigen::Vector2d>(11, 2);
  const auto twos = random_starts<Eigen::Vector4d>(11, 4);
  const ode::Pendulum pendulum(ode::vec(1, 2), ode::vec(0.5, 1));
  check_against_single_runs(pendulum, twos, ode::Rk4{});
  check_against_single_runs(pendulum, random_starts<Eigen::Vector4f>(19, 4), ode::Euler{}, 1e-4);
  check_against_single_runs(pendulum.mass_matrix_form(), twos, ode::NystromEuler{});
  check_against_single_runs(ode::CoupledPendulums<2>{}, twos, ode::Euler{});
  check_against_single_runs(ode::ForcedDuffing<>{.f = 1, .Omega = 2}, ones, ode::Heun{});
}

TEST_CASE("a member that fails keeps its last good state and touches no other") {
  auto starts = random_starts<Vector>(21, 1);
  starts[2][0] = 5;  // blows up at t = 0.2
  starts[9][0] = not_a_number;
  starts[12] = Vector::Zero(2);
  const auto square =
      ode::generic([](auto, const auto& y, auto& dydt) { dydt = y.cwiseProduct(y); });
  check_against_single_runs(square, starts, ode::Midpoint{});
  const auto runs = ode::solve_ensemble(square, {0, 1}, starts, ode::Midpoint{}, {.step = 0.01});
  CHECK(runs[2].status == ode::Status::non_finite);
  CHECK(runs[9].status == ode::Status::invalid_input);
  CHECK(std::count_if(runs.begin(), runs.end(), [](const auto& run) { return run.ok(); }) == 19);
}

TEST_CASE("a plain model and an adaptive method run on threads, and exceptions pass through") {
  bool armed = false;
  const auto plain = [&](double, const Eigen::Vector2d& y) {
    if (armed && y[0] > 0.5) throw std::runtime_error("from the model");
    return ode::vec(y[1], -std::sin(y[0]));
  };
  const auto starts = random_starts<Eigen::Vector2d>(9, 2);
  check_against_single_runs(plain, starts, ode::Tsit5{});
  CHECK(mentions(
      ode::solve_ensemble(plain, {0, 1}, starts, ode::Tsit5{}, {}, {.threads = -1})[8].message(),
      "threads"));
  armed = true;
  CHECK_THROWS_AS(ode::solve_ensemble(plain, {0, 1}, starts, ode::Tsit5{}), std::runtime_error);
}

TEST_CASE("a parameter can differ from lane to lane") {
  using Lanes = ode::Pack<double, 4>;
  const Lanes rates = Lanes::generate([](int lane) { return lane + 1; });
  const auto check_lanes = [&](const auto& model, const auto& start, const auto& exact) {
    const auto run = ode::solve(model, {0, 1}, start, ode::Rk4{}, {.step = 1e-3});
    for (int lane = 0; lane < 4; ++lane)
      CHECK(std::abs(run.y[0][lane] - exact(rates[lane])) < 1e-10);
  };
  const auto start = ode::vec(Lanes(1), 0);
  check_lanes(ode::Decay<Lanes>{rates}, start, [](double k) { return std::exp(-k); });
  check_lanes(ode::Oscillator<Lanes>{.omega0 = rates}, start, [](double w) { return std::cos(w); });
  check_lanes(ode::Duffing<Lanes>{.omega0 = rates}, start, [](double w) { return std::cos(w); });
  check_lanes(ode::Chain<Lanes>{.k = rates}, start,
              [](double k) { return std::cos(std::sqrt(2 * k)); });
  check_lanes(ode::Pendulum(ode::vec(rates), ode::vec(rates)), ode::vec(Lanes(1e-4), 0),
              [](double l) { return 1e-4 * std::cos(std::sqrt(9.81 / l)); });
}

}  // namespace
}  // namespace test
