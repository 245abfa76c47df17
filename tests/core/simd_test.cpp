// Packs, sine and cosine. This file is built once for each instruction set.
#include <algorithm>

#include "support/common.hpp"

namespace test {
namespace {

using namespace ode::math;

template <class T>
double ulps(T got, long double exact) {
  const T size = std::abs(static_cast<T>(exact));
  const T unit = std::nextafter(size, std::numeric_limits<T>::infinity()) - size;
  return std::isnan(got) ? infinity : static_cast<double>(std::abs(got - exact) / unit);
}

/// The worst error of the scalar and the vector functions, against `long double`.
template <class T>
double worst_ulps(const ode::Vec<T>& angles) {
  const auto together = sincos(angles);
  double worst = 0;
  for (ode::Index i = 0; i < angles.size(); ++i) {
    const long double sine = std::sin(static_cast<long double>(angles[i]));
    const long double cosine = std::cos(static_cast<long double>(angles[i]));
    const auto alone = sincos(angles[i]);
    worst = std::max({worst, ulps(together.sin[i], sine), ulps(together.cos[i], cosine),
                      ulps(alone.sin, sine), ulps(alone.cos, cosine)});
  }
  return worst;
}

TEST_CASE("sine and cosine are accurate at every magnitude") {
  Random random(5);
  for (const double reach : {1.0, 10.0, 1e3, 1e5, 2e5}) {
    CHECK(worst_ulps(random.vector(100003, -reach, reach)) < 2.5);
  }
  const Vector any_size = random.vector(20001, -310, 308).unaryExpr([](double e) {
    return std::pow(-1, std::floor(9 * e)) * std::pow(10, e);
  });
  CHECK(worst_ulps(any_size) < 2.5);
  CHECK(worst_ulps<float>(random.vector(20001, -2e5, 2e5).cast<float>()) < 0.51);
}

TEST_CASE("sine and cosine are accurate next to every multiple of pi/2 that is reduced") {
  const Vector near_zeros = Vector::NullaryExpr(64000, [](ode::Index k) {
    return static_cast<double>(static_cast<long double>(k) * std::numbers::pi_v<long double> / 2);
  });
  CHECK(worst_ulps(near_zeros) < 2.5);
}

TEST_CASE("a huge or non-finite angle does not touch its neighbours") {
  const auto alone = sincos(ode::vec(1, 1, 1, 1, 1));
  const auto mixed = sincos(ode::vec(not_a_number, 1, 1e22, infinity, 1));
  CHECK(std::isnan(mixed.sin[0]));
  CHECK(mixed.sin[1] == alone.sin[1]);
  CHECK(std::abs(mixed.sin[2] + 0.8522008497671888) < 1e-15);
  CHECK(std::isnan(mixed.cos[3]));
  CHECK(mixed.cos[4] == alone.cos[4]);
}

template <class T, int Lanes>
void check_lanes_act_as_scalars() {
  const auto formula = [](const auto& x, const auto& y) {
    const auto branch = select(x < y && !(x <= -1), sqrt(abs(x)), -y / 4);
    auto sum = branch + min(x, y) * max(x, y) + select(x > 1 || y >= 1, x, 2);
    sum -= exp(x) * sin(y) + atan2(y, x) * cos(x);
    return sum;
  };
  using Packed = ode::Pack<T, Lanes>;
  Random random(6);
  for (int round = 0; round < 100; ++round) {
    const ode::Vec<T> x = random.vector(Lanes, -2, 2).cast<T>();
    const ode::Vec<T> y = random.vector(Lanes, -2, 2).cast<T>();
    ode::Vec<T> got(Lanes);
    formula(Packed::load(x.data()), Packed::load(y.data())).store(got.data());
    CHECK(distance(got, x.binaryExpr(y, formula)) < 50 * std::numeric_limits<T>::epsilon());
    CHECK(any(Packed::load(x.data()) > 1) == (x.maxCoeff() > 1));
    CHECK(all(Packed::load(x.data()) < 1.5) == (x.maxCoeff() < 1.5));
  }
  CHECK_FALSE(any(Packed(0) > 0));
  for (int lane = 0; lane < Lanes; ++lane) {
    const ode::Vec<T> one_set = ode::Vec<T>::Unit(Lanes, lane);
    CHECK(any(Packed::load(one_set.data()) > 0));
    CHECK_FALSE(all(Packed::load(one_set.data()) < 1));
  }
}

TEST_CASE("each lane of a pack acts as a scalar") {
  check_lanes_act_as_scalars<double, 1>();
  check_lanes_act_as_scalars<double, 2>();
  check_lanes_act_as_scalars<double, 8>();
  check_lanes_act_as_scalars<float, 16>();
}

TEST_CASE("long states, stepped in packs, are right in every component") {
  for (const ode::Index n : {1, 7, 8, 21}) {
    const Vector rates = Vector::LinSpaced(n, 0.5, 2);
    const auto decay = [&](double, const Vector& y, Vector& dydt) {
      dydt = -rates.cwiseProduct(y);
    };
    const auto run = ode::solve(decay, {0, 1}, Vector::Ones(n), ode::Tsit5{});
    CHECK(distance(run.y, rates.unaryExpr([](double k) { return std::exp(-k); })) < 1e-9);
  }
}

}  // namespace
}  // namespace test
