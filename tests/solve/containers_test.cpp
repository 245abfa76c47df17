// States that are a std::array, a std::vector or an Eigen matrix.
#include <array>
#include <vector>

#include "support/common.hpp"

namespace test {
namespace {

using StdArray = std::array<double, 2>;
using StdVector = std::vector<double>;

Eigen::Matrix2d rotation_by(double angle) {
  return Eigen::Matrix2d{{std::cos(angle), -std::sin(angle)}, {std::sin(angle), std::cos(angle)}};
}

const Eigen::Matrix2d quarter_turn{{0, -1}, {1, 0}};

void swing_in_array(double, const StdArray& y, StdArray& dydt) { dydt = {y[1], -y[0]}; }

TEST_CASE("a standard container gives the digits of an Eigen vector") {
  const auto eigen =
      ode::solve([](double, const Eigen::Vector2d& y) { return ode::vec(y[1], -y[0]); }, {0, 3},
                 ode::vec(1, 0), ode::Tsit5{});
  const ode::Result<StdArray> filled =
      ode::solve(swing_in_array, {0, 3}, StdArray{1, 0}, ode::Tsit5{});
  CHECK(std::abs(filled.y[0] - std::cos(3.0)) < 1e-8);
  CHECK(filled.y == StdArray{eigen.y[0], eigen.y[1]});

  const auto returning = [](double, const StdVector& y) { return StdVector{y[1], -y[0]}; };
  const ode::Result<StdVector> returned =
      ode::solve(returning, {0, 3}, StdVector{1, 0}, ode::Tsit5{});
  CHECK(std::abs(returned.y[1] + std::sin(3.0)) < 1e-8);

  const auto ready =
      ode::solve(ode::Oscillator<>{}, {0, 3}, StdArray{1, 0}, ode::Rk4{}, {.step = 0.01});
  CHECK(std::abs(ready.y[0] - std::cos(3.0)) < 1e-8);
  CHECK(std::abs(ode::energy(ode::Oscillator<>{}, ready.y) - 0.5) < 1e-8);
}

template <class State>
void check_rotation(const State& start) {
  const auto turn = [](double, const State& Y) { return quarter_turn * Y.matrix(); };
  ode::Solution<State> path;
  const ode::Result<State> run = ode::solve(turn, {0, 2}, start, ode::Rk4{}, {.step = 0.01}, path);
  CHECK(distance(run.y.matrix(), rotation_by(2) * start.matrix()) < 1e-8);
  CHECK(distance(path.at(0.777)->matrix(), rotation_by(0.777) * start.matrix()) < 1e-8);
}

TEST_CASE("Y' = A Y gives the matrix exponential, in any kind of matrix") {
  const ode::Mat<double, 2, 3> start{{1, 2, 3}, {-1, 0.5, 0}};
  check_rotation(start);
  check_rotation<Eigen::Matrix<double, ode::Dynamic, ode::Dynamic, Eigen::RowMajor>>(start);
  check_rotation<Eigen::ArrayXXd>(start);
}

TEST_CASE("a matrix may start as an expression, and gets an estimate of its error") {
  const auto turn = [](double, const Eigen::MatrixXd& Y) { return quarter_turn * Y; };
  const auto run = ode::solve_with_error_estimate(turn, {0, 2}, Eigen::MatrixXd::Identity(2, 2),
                                                  ode::Rk4{}, {.step = 0.1});
  const Eigen::MatrixXd error = (run.y - rotation_by(2)).cwiseAbs();
  CHECK(distance(run.error_estimate, error) < 0.1 * error.maxCoeff());
}

TEST_CASE("a model on containers keeps its exact Jacobian") {
  bool saw_duals = false;
  const auto stiff = ode::generic([&]<class T>(auto, const std::array<T, 2>& y) {
    saw_duals = saw_duals || !std::is_same_v<T, double>;
    return std::array<T, 2>{-y[0], 1e6 * (y[0] - y[1])};
  });
  const auto run = ode::solve(stiff, {0, 1}, StdArray{1, 1}, ode::Rodas4{});
  CHECK(saw_duals);
  CHECK(std::abs(run.y[1] - std::exp(-1.0) / (1 - 1e-6)) < 1e-8);

  int jacobians = 0;
  const auto constrained = [](double, const StdArray& y) {
    return StdArray{-y[1], y[1] - 2 * y[0]};
  };
  const auto slopes = [&](double, const StdArray&) {
    ++jacobians;
    return Eigen::Matrix2d{{0, -1}, {-2, 1}};
  };
  const auto model = ode::with_jacobian(ode::dae(ode::vec(1, 0).asDiagonal(), constrained), slopes);
  CHECK(std::abs(ode::solve(model, {0, 1}, StdArray{1, 2}, ode::Rodas4{}).y[0] - std::exp(-2.0)) <
        1e-8);
  CHECK(jacobians > 0);
}

TEST_CASE("mechanical models take q and v as halves of the container") {
  const ode::Options fine{.step = 1e-3};
  using Points = Eigen::Matrix<double, ode::Dynamic, 2, Eigen::RowMajor>;
  const Points q{{1, 2}, {3, 4}, {5, 6}};
  const auto springs = ode::separable([](double, const Points& x) { return -x; });
  const Points end = ode::solve(springs, {0, 1}, ode::state(q, 2 * q), ode::Verlet{}, fine).y;
  CHECK(distance(end.topRows(3), (std::cos(1.0) + 2 * std::sin(1.0)) * q) < 1e-5);
  CHECK(mentions(ode::solve(springs, {0, 1}, q, ode::Verlet{}, fine).message(), "two halves"));

  const auto mass = [](const StdVector&) { return Eigen::MatrixXd::Constant(1, 1, 4); };
  const auto force = [](double, const StdVector& x, const StdVector&, StdVector& f) {
    f[0] = -x[0];
  };
  const StdVector start = ode::state(StdVector{1}, StdVector{0});
  const auto heavy = ode::solve(ode::mass_matrix(mass, force), {0, 1}, start, ode::Rk4{}, fine);
  CHECK(std::abs(heavy.y[0] - std::cos(0.5)) < 1e-12);
  const auto constant =
      ode::solve(ode::mass_matrix(mass({}), force), {0, 1}, start, ode::Rk4{}, fine);
  CHECK(std::abs(constant.y[0] - std::cos(0.5)) < 1e-12);
}

struct FallingBody {
  double g = 2;
  StdVector acceleration(double, const StdVector&, const StdVector&) const { return {-g}; }
  double energy(const StdVector& q, const StdVector& v) const { return v[0] * v[0] / 2 + g * q[0]; }
};

TEST_CASE("events and observers see the container") {
  const auto bounce =
      ode::event([](double, const StdVector& y) { return y[0]; }, ode::Crossing::falling,
                 [](double, StdVector& y, FallingBody& body) {
                   y[1] = -y[1];
                   body.g = 2;
                 });
  ode::Samples<StdVector> samples{0.5, 1.5};
  ode::Samples<> flat{0.5};
  ode::EnergyMonitor own(1e-9);
  ode::EnergyMonitor given(1e-9, [](double, const StdVector& y) { return y[1] * y[1] + 4 * y[0]; });
  double worst = 0;
  const auto inside = [&](const auto& step) {
    const double t = (step.t0 + step.t1) / 2;
    const StdVector y = step.at(t);
    worst = std::max(worst, std::abs(y[0] - 1 + std::pow(t < 1 ? t : 2 - t, 2)));
  };
  const auto until = [](double t, const StdVector&) {
    return t > 1.7 ? ode::Action::stop : ode::Action::resume;
  };
  const auto run = ode::solve(FallingBody{}, {0, 5}, StdVector{1, 0}, ode::Rk4{}, {.step = 0.3},
                              bounce, samples, flat, own, given, inside, until);
  CHECK(run.status == ode::Status::stopped);
  CHECK(worst < 1e-12);
  REQUIRE(run.events.size() == 1);
  CHECK(std::abs(run.events[0].y[1] + 2) < 1e-12);
  REQUIRE(samples.size() == 2);
  CHECK(std::abs(samples[1].y[1] - 1) < 1e-12);
  CHECK(distance(flat[0].y, ode::vec(0.75, -1)) < 1e-12);
}

TEST_CASE("an Integrator holds the container") {
  const auto floor = ode::event([](double, const StdVector& y) { return y[0]; },
                                ode::Crossing::falling, ode::Action::stop);
  ode::Integrator sim(FallingBody{}, 0, StdVector{1, 0}, ode::Rk4{}, {.step = 0.3},
                      std::vector{floor});
  const StdVector& y = sim.y();
  CHECK(sim.advance_to(5).status == ode::Status::stopped);
  CHECK(std::abs(y[1] + 2) < 1e-12);
  CHECK(sim.events()[0].y == y);
  CHECK(sim.mode_changes().empty());

  sim.set_state({1, 2, 3});
  CHECK(sim.step().status == ode::Status::invalid_input);
  sim.set_state({9, 0});
  sim.model().g = 8;
  CHECK(sim.advance_to(2).ok());
  CHECK(std::abs(y[0] - 5) < 1e-12);
  CHECK(sim.events().empty());
}

TEST_CASE("a container of the wrong shape is refused") {
  const ode::Options coarse{.step = 0.5};
  const auto growing = [](double, const StdVector& y, StdVector& dydt) {
    dydt.assign(y.size() + 1, 0);
  };
  CHECK(ode::solve(growing, {0, 1}, StdVector{1}, ode::Euler{}, coarse).status ==
        ode::Status::invalid_input);
  CHECK(ode::solve(growing, {0, 1}, StdVector{}, ode::Euler{}, coarse).status ==
        ode::Status::invalid_input);
  const auto transposing = [](double, const Eigen::MatrixXd& Y) { return Y.transpose(); };
  CHECK(ode::solve(transposing, {0, 1}, Eigen::MatrixXd::Ones(2, 3), ode::Euler{}, coarse).status ==
        ode::Status::invalid_input);
  const auto append = ode::event([](double t, const StdVector&) { return t - 0.2; }, {},
                                 [](double, StdVector& y) { y.push_back(0); });
  CHECK(ode::solve(FallingBody{}, {0, 1}, StdVector{1, 0}, ode::Euler{}, coarse, append).status ==
        ode::Status::invalid_input);
}

}  // namespace
}  // namespace test
