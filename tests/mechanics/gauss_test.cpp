// What sets Gauss apart from the steppers beside it in the contract tests.
#include "mechanics/double_pendulum.hpp"

namespace test {
namespace {

template <int Stages>
void check_pade_approximant() {
  // On y' = z y a step multiplies by P(z) / P(-z).
  const auto polynomial = [](std::complex<double> z) {
    std::complex<double> sum = 1;
    std::complex<double> term = 1;
    for (int k = 0; k < Stages; ++k)
      sum += term *= z * (Stages - k + 0.0) / ((2.0 * Stages - k) * (k + 1));
    return sum;
  };
  ode::Samples<> inside({0.3});
  const auto run =
      ode::solve(ode::Circle{}, {0, 1}, ode::vec(1, 0), ode::Gauss<Stages>{}, {.step = 1}, inside);
  const auto factor = polynomial({0, 1}) / polynomial({0, -1});
  CHECK(distance(run.y, ode::vec(factor.real(), factor.imag())) < 1e-15);
  CHECK(distance(inside[0].y, ode::vec(std::cos(0.3), std::sin(0.3))) <
        1e-13 + std::pow(0.2, Stages));
}

TEST_CASE("Gauss has its stability function for any number of stages") {
  check_pade_approximant<1>();
  check_pade_approximant<5>();
  check_pade_approximant<20>();
}

TEST_CASE("Gauss keeps the symplectic form where the mass depends on q") {
  using Wide = long double;
  using Point = ode::Vec<Wide, 4>;
  const auto defect = [](const auto& model) {
    const auto step = [&](const Point& z) {
      const Wide c = std::cos(z[0] - z[1]);
      const Point y(z[0], z[1], (z[2] - c * z[3]) / (2 - c * c),
                    (2 * z[3] - c * z[2]) / (2 - c * c));
      const Point end = ode::solve(model, {0, 0.1}, y, ode::Gauss<2>{}, {.step = 0.1}).y;
      const Wide d = std::cos(end[0] - end[1]);
      return Point(end[0], end[1], 2 * end[2] + d * end[3], d * end[2] + end[3]);
    };
    ode::Mat<Wide, 4> map;
    for (int j = 0; j < 4; ++j) {
      const auto across = [&](Wide size) {
        const Point shift = size * Point::Unit(j);
        return Point(step(Point(1, 2, 1, -1) + shift) - step(Point(1, 2, 1, -1) - shift));
      };
      map.col(j) = (8 * across(1e-4L) - across(2e-4L)) / 12e-4L;
    }
    const ode::Mat<Wide, 4> form{{0, 0, 1, 0}, {0, 0, 0, 1}, {-1, 0, 0, 0}, {0, -1, 0, 0}};
    return distance(map.transpose().lazyProduct(form).lazyProduct(map), form);
  };
  const ode::Pendulum written(ode::vec(1, 1), ode::vec(1, 1));
  CHECK(defect(double_pendulum) < 1e-13);
  CHECK(defect(written.mass_matrix_form()) < 1e-13);
  CHECK(defect(written) >
        1e-7);  // as accelerations it has no momenta, and the step is only symmetric
}

TEST_CASE("Gauss reaches Kepler's exact orbits") {
  const auto kepler = ode::second_order(
      [](auto, const auto& q, const auto&) { return -q / std::pow(q.norm(), 3); });
  const auto check = [&](double e, const Vector& exact) {
    const auto start = ode::vec(1 - e, 0, 0, std::sqrt((1 + e) / (1 - e)));
    const auto run =
        ode::solve(kepler, {0, 20}, start, ode::Gauss<8>{}, {.step = std::pow(1 - e, 1.5) / 3});
    CHECK(distance(run.y, exact) < 1e-11);
  };
  check(0.1, ode::vec(0.219883535200840, 0.942707684634181, -0.978765984105818, 0.328797799096204));
  check(0.5,
        ode::vec(-0.578043295303536, 0.863384000919419, -0.959508373038073, -0.0650491512671209));
  check(0.9,
        ode::vec(-1.29526625098757, 0.400393896379232, -0.677539092470757, -0.127083815427869));
}

TEST_CASE("Gauss gives the same result in one call as in many, and says when a step is too long") {
  const auto start = ode::vec(1, 2, 0, 0);
  ode::Integrator sim(double_pendulum, 0, start, ode::Gauss<4>{}, {.step = 0x1p-6});
  for (int i = 0; i < 64; ++i) REQUIRE(sim.step().ok());
  CHECK(sim.y() == ode::solve(double_pendulum, {0, 1}, start, ode::Gauss<4>{}, {.step = 0x1p-6}).y);

  const auto run = ode::solve(double_pendulum, {0, 50}, start, ode::Gauss<4>{}, {.step = 5});
  CHECK(run.status == ode::Status::not_converged);
  CHECK(run.y == start);
}

}  // namespace
}  // namespace test
