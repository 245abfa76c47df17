// Typed mechanisms whose forces, laws or constraints switch, and their events.
#include "mechanisms/support.hpp"

namespace test {
namespace {

/// A unit mass in a vertical plane.
ode::ParsedModel<> point_mass(const std::string& rest) {
  return typed("lagrangian: (x'^2 + y'^2)/2 - 9.81*y\n" + rest);
}

ode::ParsedModel<> block_with_friction(const std::string& coefficient) {
  return point_mass("x(0) = 0; y(0) = 0; x'(0) = 3; contact: y >= 0, along x', friction " +
                    coefficient);
}

TEST_CASE("friction that starts from zero acts") {
  CHECK(std::abs(to_end(block_with_friction("if(x > 1, 0.5, 0)"), 10).y[0] - 1 - 9 / gravity) <
        1e-6);
  CHECK(std::abs(to_end(block_with_friction("0.1*x"), 10).y[0] - 3 / sqrt(0.1 * gravity)) < 1e-6);
  CHECK(std::abs(to_end(block_with_friction("0.1*t"), 10).y[0] - 2 * sqrt(60 / gravity)) < 1e-6);
}

TEST_CASE("friction that turns negative ends the run before it does") {
  const auto model = block_with_friction("0.1 - 0.1*x");
  const Ending run = ode::solve(model, {0, 2}, model.start());
  CHECK(run.status == ode::Status::invalid_input);
  CHECK((run.y[0] > 0.9 && run.y[0] <= 1));
  CHECK(run.mode_changes.back().mode == ContactMode::jammed);
}

TEST_CASE("an impact sets off the events whose conditions it makes true") {
  const std::string ball = "y'' = -9.81; contact: y >= 0, restitution 0.5; y(0) = 1; n = 0\n";
  const auto stopping = typed(ball + "when y' > 0: stop");
  const Ending run = ode::solve(stopping, {0, 10}, stopping.start());
  CHECK(run.status == ode::Status::stopped);
  CHECK(std::abs(run.t - sqrt(2 / gravity)) < 1e-12);
  CHECK(to_end(typed(ball + "when y' > 0: n = n + 1"), 1).y[2] == 2);
}

TEST_CASE("a mechanism sees a pulse however short it is") {
  const std::string rail = "constraint: y = 0; x(0) = 0; y(0) = 0; x'(0) = 1\n";
  const auto speed_after = [&](const std::string& force) {
    const Ending run = to_end(point_mass(rail + "force x: " + force), 95);
    CHECK(run.events.empty());
    return run.y[2];
  };
  CHECK(std::abs(speed_after("if(1 < t < 1.02, 50, 0)") - 2) < 1e-5);
  CHECK(std::abs(speed_after("if(1 < x < 1.001, 1500, 0)") - 2) < 1e-5);
  CHECK(std::abs(speed_after("if(mod(t, 10) < 0.001, 100, 0)") - 2) < 1e-5);

  const auto window = point_mass(rail + "when 1 < t < 1.001: stop");
  CHECK(std::abs(ode::solve(window, {0, 100}, window.start()).t - 1) < 1e-12);
}

TEST_CASE("a constraint may have a kink in time, or be moved by an event") {
  const auto driven = typed(
      "lagrangian: (x'^2 + y'^2 - (x - y)^2)/2; constraint: y = max(0, t - 1); x(0) = 0; y(0) = 0");
  CHECK(std::abs(to_end(driven, 3).y[0] - 2 + sin(2.0)) < 1e-7);

  // The radius halves at once, and the speed stays.
  const auto circling = typed(R"(
    lagrangian: (x'^2 + y'^2)/2
    r = 1; constraint: x^2 + y^2 = r^2
    x(0) = 1; y(0) = 0; y'(0) = 1
    when t > 0.5: r = 0.5)");
  CHECK(distance(to_end(circling, 1).y.head(2), ode::vec(cos(1.5) / 2, sin(1.5) / 2)) < 1e-7);
}

TEST_CASE("a corner of one gap is passed, or named") {
  const auto ramp = point_mass("contact: y >= max(0, x); x(0) = -1; y(0) = 0; x'(0) = 2");
  CHECK(std::abs(to_end(ramp, 2).y[2] + 1) <
        1e-7);  // each way, it keeps cos(45 degrees) of its speed

  const auto groove = point_mass("contact: y >= abs(x); x(0) = 1; y(0) = 1");
  const Ending run = ode::solve(groove, {0, 1}, groove.start());
  CHECK(std::abs(run.t - 2 / sqrt(gravity)) < 1e-6);
  CHECK(run.status == ode::Status::events_accumulate);

  CHECK_THAT(ode::parse("x'' = 0; contact: 0 <= x <= 1; x(0) = 0").message(),
             Catch::Contains("write a contact for each"));
}

}  // namespace
}  // namespace test
