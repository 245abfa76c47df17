// Problems with outside answers: Hairer, Norsett and Wanner, Solving ODEs I (Arenstorf), and the
// Test Set for IVP Solvers of Mazzia and Magherini (Pleiades).
#include "support/steppers.hpp"

namespace test {
namespace {

using WideVector = ode::Vec<long double>;

void pull_of_earth_and_moon(long double, const WideVector& q, const WideVector& v, WideVector& a) {
  const long double moon = 0.012277471L;
  const long double earth = 1 - moon;
  const long double by_earth = earth / std::pow(std::hypot(q[0] + moon, q[1]), 3);
  const long double by_moon = moon / std::pow(std::hypot(q[0] - earth, q[1]), 3);
  a[0] = q[0] + 2 * v[1] - by_earth * (q[0] + moon) - by_moon * (q[0] - earth);
  a[1] = q[1] - 2 * v[0] - by_earth * q[1] - by_moon * q[1];
}

// In long double: the pass by the Moon magnifies a double's rounding to 1e-9, whatever the method.
TEST_CASE("the Arenstorf orbit closes") {
  const WideVector start{{0.994L, 0, 0, -2.00158510637908252240537862224L}};
  const auto gap_with = [&](const auto& method) {
    const auto run = ode::solve(ode::second_order(&pull_of_earth_and_moon),
                                {0, 17.0652165601579625588917206249L}, start, method,
                                {.rtol = 1e-14, .atol = 1e-15});
    CHECK(run.ok());
    return distance(run.y, start);
  };
  CHECK(gap_with(ode::Tsit5{}) < 1e-10);
  CHECK(gap_with(ode::Dopri5{}) < 1e-10);
  CHECK(gap_with(ode::Dop853{}) < 1e-10);
  CHECK(gap_with(ode::Vern9{}) < 1e-10);
}

TEST_CASE("the Pleiades reach their published places") {
  const Problem stars{.acceleration = [](double, const Vector& q, const Vector&, Vector& a) {
    a.setZero();
    for (int i = 0; i < 7; ++i) {
      for (int j = 0; j < 7; ++j) {
        if (i == j) continue;
        const double dx = q[j] - q[i];
        const double dy = q[7 + j] - q[7 + i];
        const double pull = (j + 1) / std::pow(dx * dx + dy * dy, 1.5);
        a[i] += pull * dx;
        a[7 + i] += pull * dy;
      }
    }
  }};
  const Vector start = ode::vec(3, 3, -1, -3, 2, -2, 2, 3, -3, 2, 0, 0, -4, 4,  //
                                0, 0, 0, 0, 0, 1.75, -1.5, 0, 0, 0, -1.25, 1, 0, 0);
  const Vector published =
      ode::vec(0.3706139143970502, 3.237284092057233, -3.222559032418324, 0.6597091455775310,
               0.3425581707156584, 1.562172101400631, -0.7003092922212495, -3.943437585517392,
               -3.271380973972550, 5.225081843456543, -2.590612434977470, 1.198213693392275,
               -0.2429682344935824, 1.091449240428980, 3.417003806314313, 1.354584501625501,
               -2.590065597810775, 2.025053734714242, -1.155815100160448, -0.8072988170223021,
               0.5952396354208710, -3.741244961234010, 0.3773459685750630, 0.9386858869551073,
               0.3667922227200571, -0.3474046353808490, 2.344915448180937, -1.947020434263292);
  for (const char* name : {"tsit5", "dopri5", "dop853", "vern9"}) {
    INFO(name);
    const auto run =
        stepper_named(name).solve(stars, {0, 3}, start, {.rtol = 1e-14, .atol = 1e-15});
    CHECK(run.ok());
    CHECK(distance(run.y, published) < 1e-10);
  }
  // A close encounter is fast, but not stiff.
  for (const double tolerance : {1e-6, 5.6e-9, 1e-10}) {
    const auto run = stepper_named("automatic")
                         .solve(stars, {0, 3}, start, {.rtol = tolerance, .atol = tolerance});
    CHECK(run.stats.jacobians == 0);
  }
}

}  // namespace
}  // namespace test
