// Dual numbers against derivatives in closed form.
#include "support/common.hpp"

namespace test {
namespace {

using namespace ode::math;

template <class D>
void check_derivatives() {
  Random random(11);
  for (int trial = 0; trial < 50; ++trial) {
    const double a = random.between(0.1, 0.9);
    const double b = random.between(1.1, 3);
    const D x = D::variable(a, 0);
    const D y = D::variable(b, 1);
    const auto check = [&](const D& got, double value, double by_x, double by_y = 0) {
      const auto found =
          ode::vec(got.value, got.slopes[0], got.slopes[1]).template cast<double>().eval();
      const Vector exact = ode::vec(value, by_x, by_y);
      CHECK(distance(found, exact) < 1e-14 * (1 + exact.norm()));
    };
    check(x + y - 2 * x + (3 - y) / 2, a + b - 2 * a + (3 - b) / 2, -1, 0.5);
    check(x * y, a * b, b, a);
    check(x / y, a / b, 1 / b, -a / (b * b));
    check(2 / -y, -2 / b, 0, 2 / (b * b));
    check(sin(x) + cos(y), std::sin(a) + std::cos(b), std::cos(a), -std::sin(b));
    check(ode::math::sincos(x).sin, std::sin(a), std::cos(a));
    check(tan(x), std::tan(a), std::pow(std::cos(a), -2));
    check(asin(x), std::asin(a), 1 / std::cos(std::asin(a)));
    check(acos(x), std::acos(a), -1 / std::sin(std::acos(a)));
    check(atan(x), std::atan(a), std::pow(std::cos(std::atan(a)), 2));
    check(atan2(x, -y), std::atan2(a, -b), -b / (a * a + b * b), a / (a * a + b * b));
    check(sinh(x) + cosh(y), std::sinh(a) + std::cosh(b), std::cosh(a), std::sinh(b));
    check(tanh(x), std::tanh(a), std::pow(std::cosh(a), -2));
    check(exp(x) + expm1(y), std::exp(a) + std::expm1(b), std::exp(a), std::exp(b));
    check(log(x) + log1p(y), std::log(a) + std::log1p(b), 1 / a, 1 / (1 + b));
    check(sqrt(x) + cbrt(y), std::sqrt(a) + std::cbrt(b), std::pow(a, -0.5) / 2,
          std::pow(b, -2.0 / 3) / 3);
    check(hypot(x, y), std::hypot(a, b), a / std::hypot(a, b), b / std::hypot(a, b));
    check(pow(-x, 3), -a * a * a, -3 * a * a);
    check(pow(0 * x, 0), 1, 0);
    check(pow(2, x), std::exp2(a), std::exp2(a) * std::numbers::ln2);
    check(pow(x, y), std::pow(a, b), b * std::pow(a, b - 1), std::pow(a, b) * std::log(a));
    check(abs(-x) + copysign(y, -x), a - b, 1, -1);
    check(floor(x) + ceil(x), 1, 0);
    check(min(x, y) + 2 * max(x, y) + max(x, 5.0), a + 2 * b + 5, 1, 2);
    check(max(x, 0) + max(a, 0) + min(1, -b), 2 * a - b, 1, 0);
    check(select(x > y, x, y) + select(x < y, x, 0.0), a + b, 1, 1);
    D z = x;
    check(((z *= y) += 1) /= 2, (a * b + 1) / 2, b / 2, a / 2);
  }
}

TEST_CASE("dual numbers give each function's derivative") {
  check_derivatives<ode::Dual<double, 2>>();
  check_derivatives<ode::Dual<long double, 3>>();
}

TEST_CASE("dual numbers nest, ride in packs, and mix with plain matrices") {
  using Inner = ode::Dual<double, 1>;
  const auto x = ode::Dual<Inner, 1>::variable(Inner::variable(0.7, 0), 0);
  CHECK(std::abs((x * sin(x)).slopes[0].slopes[0] - (2 * std::cos(0.7) - 0.7 * std::sin(0.7))) <
        1e-15);

  using Lanes = ode::Pack<double, 2>;
  const auto lanes =
      ode::Dual<Lanes, 1>::variable(Lanes::generate([](int i) { return 3 * i - 1; }), 0);
  const Lanes slope = (Lanes(2) * max(lanes * lanes * lanes, 0)).slopes[0];
  CHECK(ode::vec(slope[0], slope[1]) == ode::vec(0, 24));

  const ode::Mat<double, 2> matrix{{1, 2}, {3, 4}};
  const ode::Vec<Inner, 2> product = matrix * ode::vec(Inner::variable(5, 0), 1.0) * 2.0;
  CHECK(ode::vec(product[1].value, product[1].slopes[0]) == ode::vec(38, 6));
}

}  // namespace
}  // namespace test
