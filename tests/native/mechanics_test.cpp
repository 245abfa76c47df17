// Gauss and Lagrangians as the benchmarks build them.
#include "mechanics/double_pendulum.hpp"

namespace test {
namespace {

TEST_CASE(
    "native: Gauss reaches Kepler's exact orbit, with its stages in whole or part registers") {
  const auto kepler = ode::generic(ode::second_order([](auto, const auto& q, const auto&) {
    using ode::math::sqrt;
    const auto square = q[0] * q[0] + q[1] * q[1];
    const auto cube = square * sqrt(square);
    return ode::vec(-q[0] / cube, -q[1] / cube);
  }));
  const auto error = [&](auto method, double step) {
    const auto run =
        ode::solve(kepler, {0, 20}, ode::vec(0.5, 0, 0, std::sqrt(3.0)), method, {.step = step});
    return distance(run.y, ode::vec(-0.578043295303536, 0.863384000919419, -0.959508373038073,
                                    -0.0650491512671209));
  };
  CHECK(error(ode::Gauss<3>{}, 0.004) < 1e-11);
  CHECK(error(ode::Gauss<12>{}, 0.125) < 1e-11);
}

TEST_CASE("native: a double pendulum's Lagrangian under Gauss keeps its energy and its path") {
  const ode::Pendulum written(ode::vec(1, 1), ode::vec(1, 1));
  const auto start = ode::vec(1, 2, 0.5, -1);
  const auto run = ode::solve(double_pendulum, {0, 2}, start, ode::Gauss<8>{}, {.step = 0.01});
  const auto exact = ode::solve(written, {0, 2}, start, ode::Rk4{}, {.step = 1e-4});
  CHECK(distance(run.y, exact.y) < 1e-10);
  CHECK(std::abs(ode::energy(written, run.y) / ode::energy(written, start) - 1) < 1e-13);
}

template <int N>
void check_native_lagrangian() {
  Random random(N);
  const ode::Vec<double, N> m = random.vector(N, 0.5, 2);
  const ode::Vec<double, N> l = random.vector(N, 0.5, 2);
  const auto model = ode::lagrangian([&](auto t, const auto& q, const auto& v) {
    decltype(t) vx = 0;
    decltype(t) vy = 0;
    decltype(t) height = 0;
    decltype(t) total = 0;
    for (int i = 0; i < N; ++i) {
      const auto angle = ode::math::sincos(q[i]);
      vx += l[i] * v[i] * angle.cos;
      vy += l[i] * v[i] * angle.sin;
      height += l[i] * (1 - angle.cos);
      total += m[i] * ((vx * vx + vy * vy) / 2 - 9.81 * height);
    }
    return total;
  });
  for (int trial = 0; trial < 20; ++trial) {
    const ode::Vec<double, 2 * N> y = random.vector(2 * ode::Index{N}, -3, 3);
    auto found = y;
    auto exact = y;
    ode::System(model, y)(0, y, found);
    ode::System(ode::Pendulum<N>(m, l), y)(0, y, exact);
    CHECK(distance(found, exact) < 1e-12 * exact.cwiseAbs().maxCoeff());
  }
}

TEST_CASE("native: the n-pendulum's Lagrangian gives the hand-written model") {
  check_native_lagrangian<3>();
  check_native_lagrangian<5>();
}

}  // namespace
}  // namespace test
