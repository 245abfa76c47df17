// Lasting contact and friction, at default settings, against closed forms.
#include "combinations/compile_alike.hpp"
#include "mechanisms/support.hpp"

namespace test {
namespace {

/// x and y are level and upright, and s is measured up a slope of 30 degrees.
const char* const incline = R"(
    mu = 0.3; u = 0; c = cos(pi/6)
    x'' = 0; y'' = -9.81; x(0) = 0; y(0) = 0; x'(0) = u*c; y'(0) = u/2
    s = c*x + y/2
    contact: c*y - x/2 >= 0, friction mu along s')";

TEST_CASE("a block on a slope holds, slides, stops and turns back") {
  const auto slope = typed(incline);
  const auto check = [&](double mu, double speed, double expected) {
    Ending run = to_end(slope.with("mu", mu).with("u", speed), 2);
    CHECK(std::abs(slope.value("s", 2.0, run.y) - expected) < 1e-10);
    return run;
  };
  CHECK(check(0.3, 0, -4.7125744733).mode_changes.size() == 1);
  CHECK(times_of(check(0.3, 4, -1.4495943084), ContactMode::sticking).empty());
  const Ending stops = check(0.7, 4, 0.7371915424);
  CHECK(begins_with(times_of(stops, ContactMode::sticking), ode::vec(0.3685957712), 1e-10));

  const auto rough = slope.with("mu", 0.7);
  const Ending holds = to_end(rough, 10);
  CHECK(holds.y.head(2).norm() < 1e-12);
  REQUIRE(holds.mode_changes.size() == 1);
  const ode::ContactForce force = rough.reactions(10, holds.y, holds.mode_changes).contacts.at(0);
  CHECK(force.mode == ContactMode::sticking);
  CHECK(distance(ode::vec(force.normal, force.friction[0]), gravity * ode::vec(cos(pi / 6), 0.5)) <
        1e-13);
}

TEST_CASE("a point bounces with friction, by the spelling in C++") {
  const auto point = ode::lagrangian([](const auto& q, const auto& v) {
    return (v[0] * v[0] + v[1] * v[1]) / 2 - gravity * q[1];
  });
  const auto gap = [](const auto& q) { return q[1]; };
  const auto slip = [](const auto&, const auto& v) { return v[0]; };
  const auto wall = [](auto t, const auto& q) { return 100 + t - q[0]; };
  const auto ball =
      ode::with_contacts(point, ode::contact(gap, slip, {.restitution = 0.6, .friction = 0.2}),
                         ode::contact(wall, {.restitution = 1}));
  for (const auto& [before, after] : {std::pair(6.0, 3.9954611503), {1.5, 0.0}}) {
    const Ending run = to_end(ball, 1, ode::vec(0, 2, before, 0));
    CHECK(begins_with(impact_times(run), ode::vec(0.6385508568), 1e-10));
    CHECK(std::abs(run.y[2] - after) < 1e-10);
    CHECK(std::abs(run.y[3] - (0.6 * 6.2641839053 - gravity * (1 - 0.6385508568))) < 1e-9);
    CHECK(run.events.empty());
  }

  // Friction has the whole weight to work with, bounce or not.
  const Vector start = ode::vec(0, 2, 6, 0);
  const Ending rest = to_end(ball, 10, start);
  CHECK(std::abs(times_of(rest, ContactMode::sliding).at(0) - 0.6385508568 * 1.6 / 0.4) < 1e-6);
  CHECK(std::abs(times_of(rest, ContactMode::sticking).at(0) - 6 / (0.2 * gravity)) < 1e-6);
  CHECK(rest.y.tail(3).norm() < 1e-15);
  CHECK(distance(to_end(combinations::compile_alike(ball, start), 10, start).y, rest.y) < 1e-9);

  CHECK(mentions(ode::solve(ball, {0, -1}, start).message(), "only forward"));
  CHECK(mentions(ode::solve(ball, {0, 1}, Vector(-start)).message(), "overlap"));
}

TEST_CASE("a sphere starts to roll") {
  ode::Multibody<> ball;
  ball.add_sphere(ball.add(ode::ground, {JointType::free}, Body::sphere(1, 0.1)), {0, 0, 0}, 0.1,
                  {}, {.friction = 0.2});
  for (const double heading : {0.0, 0.7}) {
    Vector start = ball.start();
    start[2] = 0.1;
    start.segment(7, 2) = 2 * ode::vec(cos(heading), sin(heading));
    const Ending run = to_end(ball, 1, start);
    CHECK(begins_with(times_of(run, ContactMode::sticking), ode::vec(0.2912479977), 1e-8));
    CHECK(distance(run.y.head(2), 1.5117851422 * ode::vec(cos(heading), sin(heading))) < 1e-8);
    CHECK(std::abs(ball.reactions(1, run.y).contacts.at(0).friction[0]) < 1e-8);
  }
}

TEST_CASE("a block on a belt sticks and slips") {
  const auto belt = typed(R"(
    most = 0.5
    x'' = -10*x; y'' = -9.81; x(0) = 0; y(0) = 0; x'(0) = 0.5
    contact: y >= 0, friction 0.3 static most along x' - 0.5)");
  const Ending run = to_end(belt, 6);
  const double period = 1.4224640012 + 0.7848;
  CHECK(begins_with(times_of(run, ContactMode::sliding), ode::vec(0.981, 0.981 + period), 1e-8));
  CHECK(begins_with(times_of(run, ContactMode::sticking),
                    ode::vec(0, period + 0.1962, 2 * period + 0.1962), 1e-8));

  const double w = sqrt(10.0);
  CHECK(std::abs(to_end(belt.with("most", 0.3), 10).y[0] - 0.2943 -
                 0.5 / w * sin(w * (10 - 0.5886))) < 1e-8);
}

TEST_CASE("a bead leaves a sphere") {
  const Ending run = to_end(typed(R"(
    x'' = 0; y'' = -9.81; x(0) = sin(0.1); y(0) = cos(0.1)
    contact: sqrt(x^2 + y^2) >= 1)"),
                            1.5);
  CHECK(run.mode_changes.size() == 2);
  CHECK(begins_with(times_of(run, ContactMode::open), ode::vec(0.9071101110), 1e-9));
  CHECK(distance(run.y, ode::vec(1.7515712198, -2.1926459869, 1.6921348239, -7.7251780383)) < 1e-8);
}

TEST_CASE("Housner's block rocks until it stands") {
  const auto block = typed(R"(
    lagrangian: (x'^2 + y'^2 + a'^2*(0.25 + 4)/12)/2 - 9.81*y
    contact: y - cos(a) - sin(a)/4 >= 0, friction 2 along x' + a'*(cos(a) + sin(a)/4)
    contact: y - cos(a) + sin(a)/4 >= 0, friction 2 along x' + a'*(cos(a) - sin(a)/4)
    a(0) = 0.2; x(0) = 0; y(0) = cos(0.2) + sin(0.2)/4)");
  const Ending run = to_end(block, 12);
  CHECK(begins_with(impact_times(run),
                    ode::vec(0.8912496270, 1.9819194340, 2.8447309608, 3.5679249312), 1e-8));
  CHECK(std::abs(run.mode_changes.back().t - 9.7754109391) < 1e-5);
  CHECK(distance(run.y.tail(3), Point(0, 0, 0)) < 1e-15);
  CHECK(std::abs(block.value("a", 12.0, run.y)) < 1e-14);
  CHECK(std::abs(block.reactions(12, run.y).contacts.at(1).normal - gravity / 2) < 1e-12);
}

TEST_CASE("a joint comes to rest on its stop") {
  ode::Multibody<> arm;
  arm.add(ode::ground, {.axis = {0, 1, 0}, .lower = 0.3, .restitution = 0.5}, {1, {0, 0, -1}});
  const Ending run = to_end(arm, 4, ode::vec(1.2, 0));
  CHECK(begins_with(impact_times(run),
                    ode::vec(0.4649277239, 1.1717600310, 1.6518195671, 1.9282593426), 1e-9));
  CHECK(begins_with(times_of(run, ContactMode::closed), ode::vec(2.2196369292), 1e-6));
  CHECK(distance(run.y, ode::vec(0.3, 0)) < 1e-15);
  CHECK(std::abs(arm.reactions(4, run.y).contacts.at(0).normal - gravity * sin(0.3)) < 1e-12);
}

TEST_CASE("Newton's cradle passes the blow on") {
  const auto cradle = typed(R"(
    e = 1
    lagrangian: (a'^2 + b'^2 + c'^2)/2
    contact: b - a >= 0.1, restitution e
    contact: c - b >= 0.1, restitution e
    a(0) = -0.3; b(0) = 0.1; c(0) = 0.2; a'(0) = 1)");
  CHECK(distance(to_end(cradle, 1).y.tail(3), Point(0, 0, 1)) < 1e-14);
  CHECK(distance(to_end(cradle.with("e", 0), 1).y.tail(3), Point(1, 1, 1) / 3) < 1e-14);
  // Below 7 - 4 sqrt(3) the blows never end, and the balls go on together.
  CHECK(distance(to_end(cradle.with("e", 0.05), 1).y.tail(3), Point(1, 1, 1) / 3) < 1e-12);
}

TEST_CASE("Painleve's rod has one answer, none or two") {
  const auto rod = typed(R"(
    mu = 0.5; w = 0
    lagrangian: (x'^2 + y'^2 + a'^2/3)/2 - 9.81*y
    contact: y >= sin(a), friction mu along x' + a'*sin(a)
    a(0) = pi/3; x(0) = 0; y(0) = sin(pi/3)
    a'(0) = w; x'(0) = -1 - w*sin(pi/3); y'(0) = w/2)");
  CHECK(std::abs(to_end(rod, 0.01).mode_changes.at(0).normal - 8.9142842730) < 1e-10);

  const Ending none = ode::solve(rod.with("mu", 2), {0, 1}, rod.start());
  CHECK((none.status == ode::Status::jammed && none.t == 0 && none.y == rod.start()));
  CHECK(none.mode_changes.at(0).mode == ContactMode::jammed);

  const Ending two = to_end(rod.with("mu", 2).with("w", 4), 0.01);
  CHECK(mentions(two.message(), "not unique"));
  CHECK((!two.mode_changes.at(0).is_unique && two.mode_changes[0].mode == ContactMode::open));
}

TEST_CASE("a contact notices an edge, a jerk, and a force that lifts it") {
  const std::string point = "x'' = 0; y'' = -10; x(0) = 0; y(0) = 0\n";
  const Ending falls = to_end(typed(point + "x'(0) = 1; contact: y >= if(x < 1, 0, -100)"), 2);
  CHECK(distance(falls.y, ode::vec(2, -5, 1, -10)) < 1e-8);
  const Ending flies = to_end(typed(point + "x'(0) = 4; contact: y >= min(0, 4 - x)"), 1.5);
  CHECK(distance(flies.y, ode::vec(6, -1.25, 4, -5)) < 1e-7);
  const Ending dragged =
      to_end(typed(point + "contact: y >= 0, friction 0.1 along x' - if(t < 1, 0, 2)"), 4);
  CHECK(distance(dragged.y, ode::vec(4, 0, 2, 0)) < 1e-8);
  const Ending lifted = to_end(typed("y'' = if(t < 1, -1, 2); y(0) = 0; contact: y >= 0"), 2);
  CHECK(distance(lifted.y, ode::vec(1, 2)) < 1e-8);
  const auto vice = typed(point + "contact: y >= 0; contact: y <= 1 - t");
  const Ending crushed = ode::solve(vice, {0, 2}, vice.start());
  CHECK((crushed.status == ode::Status::jammed && std::abs(crushed.t - 1) < 1e-9));
}

/// A cube of 0.2 m on the floor, under a gravity that leans.
ode::Multibody<> crate(const Point& weight, ode::ContactLaw<> law) {
  ode::Multibody<> model(weight);
  const Point size(0.2, 0.2, 0.2);
  const int body =
      model.add(ode::ground, {.type = JointType::free, .origin = {0, 0, 0.1}}, Body::box(2, size));
  model.add_box(body, {0, 0, 0}, size, {}, law);
  return model;
}

TEST_CASE("a box holds up to the whole of its friction, in any direction") {
  for (const double heading : {0.0, 0.4}) {
    const Point down(cos(heading), sin(heading), 0);
    const auto holds = crate(4.99 * down - Point(0, 0, 10), {.friction = 0.5});
    CHECK(distance(to_end(holds, 10).y, holds.start()) < 1e-12);
    const auto slides = crate(5.01 * down - Point(0, 0, 10), {.friction = 0.5});
    CHECK(distance(to_end(slides, 2).y.head(3), 0.02 * down) < 1e-8);
  }
}

TEST_CASE("a box breaks away under a rising force, and sticks again", "[long]") {
  for (const double most : {0.4, 0.5}) {
    const auto pushed =
        ode::with_forces(crate({0, 0, -10}, {.friction = 0.4, .static_friction = most}),
                         [](auto t, const auto&, const auto&) {
                           const auto force = select(t < 1.5, 10 * t, 0 * t);
                           return ode::vec(0.6 * force, 0.8 * force, 0, 0, 0, 0);
                         });
    const Vector start = crate({0, 0, 0}, {}).start();
    const Ending run = to_end(ode::compile(pushed, start), 3, start);
    const double t0 = 2 * most;
    const double speed = 2.5 * (1.5 * 1.5 - t0 * t0) - 4 * (1.5 - t0);
    const double way =
        2.5 * ((pow(1.5, 3) - pow(t0, 3)) / 3 - t0 * t0 * (1.5 - t0)) - 2 * pow(1.5 - t0, 2);
    CHECK(std::abs(times_of(run, ContactMode::sliding).at(0) - t0) < 1e-6);
    CHECK(distance(run.y.head(3), (way + speed * speed / 8) * Point(0.6, 0.8, 0)) < 1e-6);
    CHECK(run.y.tail(6).norm() < 1e-12);
  }
}

TEST_CASE("a box that lands flat rebounds flat") {
  const auto box = crate({0, 0, -10}, {.restitution = 0.5, .friction = 0.3});
  Vector start = box.start();
  start[2] = 0.2;
  Vector expected = box.start();
  expected[2] = 0.05;
  CHECK(distance(to_end(box, 0.3, start).y, expected) < 1e-9);
  CHECK(distance(to_end(box, 1, start).y, box.start()) < 1e-9);
}

TEST_CASE("a joint's friction holds it, and one with no play stays put") {
  ode::Multibody<> slider;
  slider.add(ode::ground,
             {.type = JointType::prismatic, .axis = {1, 0, 0}, .stiffness = 1, .friction = 0.1},
             {1});
  slider.add(ode::ground, {.axis = {0, 1, 0}, .lower = 0, .upper = 0}, Body::rod(1, {1, 0, 0}));
  // Each half swing loses 0.2.
  const Ending run = to_end(slider, 20, ode::vec(0.65, 0, 0, 0));
  CHECK(distance(run.y, ode::vec(-0.05, 0, 0, 0)) < 1e-8);
  CHECK(begins_with(times_of(run, ContactMode::sticking), ode::vec(3 * pi), 1e-7));
}

TEST_CASE("contacts go on through frames, events and a state that is set") {
  const auto slope = typed(incline).with("mu", 0.7).with("u", 4);
  ode::Integrator sim(slope, 0, slope.start());
  for (int frame = 1; frame <= 50; ++frame) REQUIRE(sim.advance_to(frame / 50.0).ok());
  CHECK(std::abs(slope.value("s", 1.0, sim.y()) - 0.7371915424) < 1e-10);
  sim.set_state(ode::vec(0, 1, 0, 0));
  REQUIRE(sim.advance_to(1.2).ok());
  CHECK(std::abs(sim.y()[1] - (1 - gravity * 0.02)) < 1e-12);

  const auto kicked = typed("y'' = -10; y(0) = 0; contact: y >= 0\nwhen t > 1: y' = 5");
  const Ending run = to_end(kicked, 3);
  CHECK(run.events.size() == 1);
  CHECK(begins_with(times_of(run, ContactMode::closed), ode::vec(0, 2), 1e-10));
}

TEST_CASE("a text's constraints and contacts are checked") {
  const auto refuses = [](const std::string& line, const char* words) {
    const auto model = ode::parse("x'' = 0; y'' = -1; x(0) = 0; y(0) = 1\n" + line);
    INFO(line << ": " << model.message());
    CHECK((!model.ok() && model.line() == 2 && mentions(model.message(), words)));
  };
  refuses("contact: y = 0", "a bound");
  refuses("constraint: y >= 0", "an equation");
  refuses("contact: y' >= 0", "no rates");
  refuses("contact: y >= 0, friction 0.3", "along");
  refuses("contact: y >= 0, friction 0,3 along x'", "decimal mark");
  refuses("contact: y >= 0, friction 0.3 along x", "a velocity");
  refuses("contact: y >= 0, restitution 2", "from 0 to 1");
  refuses("contact: y >= 0, friction 0.5 static 0.3 along x'", "at least");
  refuses("contact: y >= 0, bounce 1", "restitution");
  refuses("constraint: x'^2 = 1", "linear");
  refuses("constraint: t = 1", "no coordinate");
  refuses("constraint: x = floor(t)", "must not jump");
  refuses("contact: y >= 0; u'' = 0; u(0) = 0", "lagrangian");
  refuses("contact: y >= u; u' = 1; u(0) = 0", "first order");
  refuses("contact: y >= 0; a = y''", "their modes");
  CHECK(mentions(ode::emit_cpp(typed(incline)), "#error"));
}

}  // namespace
}  // namespace test
