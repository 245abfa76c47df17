// Which loads of a linear structure limit its steps.
#include <numbers>

#include "structures.hpp"

namespace test::structures {
namespace {

TEST_CASE("a load function's pulse is seen, and no other load shortens the steps") {
  const Matrix one = Matrix::Ones(1, 1);
  const Matrix zero = Matrix::Zero(1, 1);
  const Vector shape = Vector::Ones(1);
  const Vector rest = Vector::Zero(2);
  const auto run = [&](auto... load) {
    return ode::solve(ode::linear(one, zero, zero, load...), {0, 10}, rest, ode::Tsit5{});
  };

  // A free mass of 1 ends with the pulse's area as its velocity.
  const auto pulse = [](double t) { return std::exp(-std::pow((t - 6) / 0.02, 2)); };
  const auto by_function = run(ode::load(shape, pulse));
  CHECK(std::abs(by_function.y[1] - 0.02 * std::sqrt(std::numbers::pi)) < 1e-8);

  const ode::Record spike(std::vector{6.0, 6.001, 6.002}, std::vector{0.0, 1.0, 0.0});
  const auto by_record = run(ode::load(shape, spike));
  CHECK(std::abs(by_record.y[1] - 0.001) < 1e-11);
  CHECK(by_record.stats.steps < 80);
  CHECK(run().stats.steps < 80);
}

}  // namespace
}  // namespace test::structures
