#include <complex>

#include "support/common.hpp"

namespace test {
namespace {

TEST_CASE("Crout recovers planted factors and solutions at every size") {
  Random random(4);
  ode::Ldlt<double> ldlt;
  for (ode::Index n = 1; n <= 45; ++n) {
    const Eigen::MatrixXd noise = random.vector(n * n, -0.3, 0.3).reshaped(n, n);
    const Eigen::MatrixXd lower = noise.triangularView<Eigen::UnitLower>();
    const Vector pivots = random.vector(n, 0.5, 2);
    const Eigen::MatrixXd matrix = (lower * pivots.asDiagonal()).lazyProduct(lower.transpose());
    REQUIRE(ldlt.factor(matrix));
    CHECK(distance(ldlt.lower(), lower) < 1e-12);
    CHECK(distance(ldlt.pivots(), pivots) < 1e-12);
    const Vector planted = random.vector(n, -1, 1);
    Vector x = matrix.lazyProduct(planted);
    ldlt.solve_in_place(x);
    CHECK(distance(x, planted) < 1e-11);
  }
}

TEST_CASE("Crout reports a matrix that is not positive definite") {
  using Matrix = Eigen::Matrix2d;
  for (const Matrix& matrix : {Matrix{{0, 1}, {1, 0}}, Matrix{{1, 2}, {2, 1}},
                               Matrix{{-1, 0}, {0, -1}}, Matrix{{0.1, 0.3}, {0.3, 0.9}},
                               Matrix{{1, 0}, {not_a_number, 1}}, Matrix{{infinity, 0}, {0, 1}}}) {
    ode::Ldlt<double, 2> ldlt;
    CHECK_FALSE(ldlt.factor(matrix));
    auto x = ode::vec(1, 1);
    ldlt.solve_in_place(x);
    CHECK(x.array().isNaN().all());
  }
  CHECK_FALSE(ode::Ldlt<double>().factor(Eigen::MatrixXd::Identity(2, 3)));
  CHECK_FALSE(ode::Ldlt<double, 2>().factor(Eigen::MatrixXd::Identity(3, 3)));
}

TEST_CASE("Crout judges each lane of a pack apart") {
  using Lanes = ode::Pack<double, 4>;
  const Lanes off = Lanes::generate([](int lane) { return lane; });
  ode::Mat<Lanes, 2> matrix;
  matrix << Lanes(2), off, off, Lanes(2);
  ode::Ldlt<Lanes, 2> ldlt;
  const auto positive = ldlt.factor(matrix);
  auto x = ode::vec(Lanes(3), 3);
  ldlt.solve_in_place(x);
  for (int lane = 0; lane < 4; ++lane) {
    CHECK(positive[lane] == (lane < 2));
    CHECK((lane < 2 ? std::abs(x[0][lane] - 3.0 / (2 + lane)) < 1e-15 : std::isnan(x[0][lane])));
  }
}

TEST_CASE("Crout solves a Hermitian system") {
  const std::complex<double> i(0, 1);
  ode::Ldlt<std::complex<double>, 2> ldlt;
  REQUIRE(ldlt.factor(Eigen::Matrix2cd{{2, i}, {-i, 2}}));
  auto x = ode::vec(1, i);
  ldlt.solve_in_place(x);
  CHECK(distance(x, ode::vec(1, i)) < 1e-15);
}

}  // namespace
}  // namespace test
