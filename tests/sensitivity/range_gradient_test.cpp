#include <array>
#include <odestep/trebuchet.hpp>

#include "central_differences.hpp"

namespace {

using Siege = ode::Trebuchet<>;

/// Compares with central differences of plain shots.
template <class... Members>
void check_range_gradient(const Siege& machine, std::size_t strikes, Members... members) {
  const ode::Options tight{.rtol = 1e-12, .atol = 1e-13};
  const ode::Shot shot = ode::shoot(machine, {}, tight, {.swing_on = false});
  const auto found = ode::range_gradient(machine, {members...});
  REQUIRE(found.ok());
  CHECK(shot.strikes.size() == strikes);
  CHECK(std::abs(found.range / shot.landing->range - 1) < 1e-7);

  const auto value = [](const std::optional<double>& x) { return *x; };
  const test::Vector p = ode::vec(value(machine.*members)...);
  const auto range = [&](const test::Vector& x) {
    Siege moved = machine;
    ode::Index j = 0;
    ((moved.*members = x[j++]), ...);
    const ode::Shot other = ode::shoot(moved, {}, tight, {.swing_on = false});
    return test::Vector::Constant(1, other.landing.value().range);
  };
  const Eigen::MatrixXd expected = test::central_differences(p, range, 2e-4);
  for (ode::Index j = 0; j < p.size(); ++j) {
    CAPTURE(j, p[j]);
    CHECK(std::abs(found.gradient[j] / expected(0, j) - 1) < 1e-6);
  }
}

}  // namespace

TEST_CASE("the range's gradient matches central differences") {
  using S = Siege;
  const S scale = S::scale_model();
  check_range_gradient(S{}, 0, &S::l5, &S::release_angle, &S::m1, &S::m2);
  check_range_gradient(scale, 0, &S::l1, &S::l2, &S::l3, &S::l4);
  check_range_gradient(scale.with_report_conventions(), 0, &S::release_angle, &S::l5, &S::ms,
                       &S::Cd);
  check_range_gradient(
      S{.release_rule = ode::ReleaseRule::sling, .wind_speed = 8, .wind_angle = 2.5, .spin = -30},
      0, &S::wind_speed, &S::wind_angle, &S::spin, &S::g);
  check_range_gradient(S{.lb = 2, .Ib = 900, .r = 0.2}, 0, &S::lb, &S::Ib, &S::r, &S::mb);
}

TEST_CASE("the range's gradient through strikes on the beam") {
  using S = Siege;
  const S long_sling{
      .m1 = 5900, .m2 = 35, .l1 = 2.2, .l4 = 0.4, .l5 = 11.9, .e = 0.78, .release_angle = 1.1};
  check_range_gradient(long_sling, 2, &S::e, &S::l5, &S::l4, &S::release_angle);
}

TEST_CASE("tangents that cancel at the start from rest do not hold up the steps") {
  for (const int k : {171, 258, 259}) {
    const auto found = ode::range_gradient({.l5 = 4.7 + k * 0.002, .release_angle = 0.7},
                                           {&Siege::l5, &Siege::m1, &Siege::m2, &Siege::l1}, {},
                                           {.max_steps = 250});
    CHECK(found.ok());
  }
}

TEST_CASE("a machine that cannot throw has no gradient") {
  const auto attempt = [](const Siege& machine) {
    const auto found =
        ode::range_gradient(machine, {&Siege::l1, &Siege::l2, &Siege::l4, &Siege::l5});
    CHECK(std::isnan(found.range));
    CHECK(found.gradient.size() == 4);
    CHECK(found.gradient.array().isNaN().all());
    return found.status;
  };
  CHECK(attempt({.m1 = 100}) == ode::ShotStatus::too_light);
  CHECK(attempt({.l5 = -1}) == ode::ShotStatus::invalid_input);
}
