// A parsed model in the library's runs. Its problems with published answers are in cli/.
#include <odestep/ensemble.hpp>
#include <odestep/sensitivities.hpp>
#include <odestep/text.hpp>
#include <string>
#include <vector>

#include "combinations/methods.hpp"
#include "support/back_ends.hpp"

namespace test {
namespace {

static_assert(combinations::goes_wherever<ode::ParsedModel<>, ode::Circle>());
static_assert(
    combinations::goes_wherever<decltype(ode::parse("").second_order()), ode::Oscillator<>>());

const std::string dropped_ball = "g = 9.81\ne = 0.8\ny'' = -g\ny(0) = 1\nwhen y < 0: y' = -e*y'\n";

// Between its first two bounces.
double height_of_ball(double t, double e) {
  const double since = t - std::sqrt(2 / 9.81);
  return e * std::sqrt(2 * 9.81) * since - 9.81 / 2 * since * since;
}

auto run_to(const ode::ParsedModel<>& model, double end) {
  INFO(model.message());
  REQUIRE(model.ok());
  return ode::solve(model, {0, end}, model.start());
}

double end_value(const std::string& text, const char* name, double end) {
  const auto model = ode::parse(text);
  const auto run = run_to(model, end);
  INFO(text << '\n' << run.message());
  REQUIRE(run.ok());
  return model.value(name, run.t, run.y);
}

TEST_CASE("a text's names are sorted into parameters, unknowns and quantities") {
  const auto model = ode::parse(
      "c = g/100\ng = 10\nw' = v\nv = 2*x' + t\nx'' = -c*x\nw(0) = v\nx(0) = g\nx'(0) = 1\n"
      "gain = w - w(0)");
  using Names = std::vector<std::string>;
  CHECK(model.parameter_names() == Names{"c", "g"});
  CHECK(model.unknown_names() == Names{"x", "x'", "w"});
  CHECK(model.quantity_names() == Names{"v", "gain"});
  CHECK(model.start() == ode::vec(10, 1, 2));
  CHECK(model.values(1.0, Vector(ode::vec(3, 4, 5))) == ode::vec(3, 4, 5, 9, 3));

  const auto c_of = [](const auto& changed) { return changed.value("c", 0.0, changed.start()); };
  CHECK(c_of(model.with("g", 50)) == 0.5);
  CHECK(c_of(model.with("c", 7).with("g", 50)) == 7);
  CHECK(model.with("g", 50).with("x′(0)", 2).start() == ode::vec(50, 2, 4));
  CHECK(mentions(model.with("v", 1).message(), "no parameter or unknown v"));
  CHECK(mentions(model.with("g", infinity).message(), "x(0) is not a finite number"));
  CHECK(std::isnan(model.value("nothing", 0.0, model.start())));
  CHECK(!model.second_order().ok());
  CHECK(ode::solve(model.with("v", 1), {0, 1}, model.start()).status == ode::Status::invalid_input);
}

TEST_CASE("every run of a parsed model has its events") {
  for_each_back_end([](auto) {
    CHECK(std::abs(end_value(dropped_ball, "y", 1) - height_of_ball(1, 0.8)) < 1e-12);
  });
  const auto ball = ode::parse(dropped_ball);

  std::vector<ode::Integrator<ode::ParsedModel<>, Vector>> moved;
  moved.emplace_back(ball, 0, ball.start());
  CHECK(moved[0].advance_to(0.2).ok());
  moved.push_back(moved[0]);
  moved[1].model() = ball.with("e", 0.9);
  CHECK(moved[1].advance_to(1).ok());
  CHECK(std::abs(moved[1].y()[0] - height_of_ball(1, 0.9)) < 1e-12);
  moved[0].model() = ode::parse("y'' = -1\ny(0) = 1");
  CHECK(moved[0].advance_to(1).status == ode::Status::invalid_input);

  const auto family =
      ode::generic(ode::parametric([&](const auto& p) { return ball.with("e", p[0]); }));
  std::vector<ode::Member<Vector, ode::Vec<double, 1>>> members;
  members.reserve(20);
  for (int i = 0; i < 20; ++i) members.push_back({ball.start(), ode::vec(0.7 + 0.01 * i)});
  const auto runs = ode::solve_ensemble(family, {0, 1}, members);
  for (int i = 0; i < 20; ++i)
    CHECK(std::abs(runs[i].y[0] - height_of_ball(1, members[i].parameters[0])) < 1e-12);

  const auto slopes = ode::sensitivities(family, {0, 1}, ball.start(), ode::vec(0.8), ode::Tsit5{});
  CHECK(std::abs(slopes.dy_dp(0, 0) - (height_of_ball(1, 1) - height_of_ball(1, 0))) < 1e-8);
}

TEST_CASE("events act all at once, and set each other off") {
  const std::string carts = "a'' = 0\nb'' = 0\na(0) = 0\nb(0) = 1\na'(0) = 1\n";
  CHECK(std::abs(end_value(carts + "when a > b: a' = b'; b' = a'", "b", 3) - 3) < 1e-12);

  const auto counted =
      ode::parse(dropped_ball + "n(0) = 0\nwhen y < 0: n = n + 1\nwhen n >= 2: stop");
  const auto run = run_to(counted, 10);
  CHECK(run.status == ode::Status::stopped);
  CHECK(std::abs(run.t - 2.6 * std::sqrt(2 / 9.81)) < 1e-12);

  const std::string clock = "x' = 1\nx(0) = 0\n";
  const auto stop_time = [&](const char* condition) {
    return run_to(ode::parse(clock + "z = 0\nwhen t > 9: z = 1\nwhen " + condition + ": stop"), 8)
        .t;
  };
  const std::pair<const char*, double> stops[] = {{"x == 5", 5},
                                                  {"floor(t) > 2", 3},
                                                  {"floor(t) == 2", 2},
                                                  {"x > 6 or t > 4", 4},
                                                  {"x > 6 and t > 4", 6},
                                                  {"not x < 1", 1},
                                                  {"z > 0 and t > 1", 8},
                                                  {"z >= 0 and t > 1", 1},
                                                  {"x > -1", 8},
                                                  {"max(x, 3) > 3", 3},
                                                  {"2 < x < 2.0000001", 2},
                                                  {"mod(t + 0.5, 4) < 0.001", 3.5},
                                                  {"abs(x - 2) < 1e-13", 2},
                                                  {"5 < t < 5 + 1e-13", 5},
                                                  {"mod(x, 3) == 1", 1},
                                                  {"mod(x, 3) == 4", 8}};
  for (const auto& [condition, time] : stops) {
    INFO(condition);
    CHECK(std::abs(stop_time(condition) - time) < 1e-12);
  }
  CHECK(run_to(ode::parse("x' = x\nx(0) = 0\nwhen x > 0 and t > 1: stop"), 2).t == 2);
  const auto endless =
      ode::parse(clock + "a = 0\nwhen t > 1: a = 1\nwhen a > 0: a = -1\nwhen a < 0: a = 1");
  CHECK(run_to(endless, 2).status == ode::Status::events_accumulate);
}

TEST_CASE("no periodic dose is lost") {
  for (const char* condition : {"mod(t, P) == 0", "0 == mod(t, P)", "mod(t, P) <= 0",
                                "mod(t, P) < 1e-9", "mod(t/P, 1) == 0", "mod(2*t, 2*P) == 0"}) {
    for (const double period : {0.1, 2.0, 24.0, 86400.0}) {
      const std::string text =
          "C' = 0\nC(0) = 0\nP = " + std::to_string(period) + "\nwhen " + condition + ": C = C + 1";
      CHECK(end_value(text, "C", 40.5 * period) == 40);
    }
  }
  for (const char* period : {"1", "2", "0.7"}) {
    const std::string text =
        "C' = 0\nC(0) = 0\nwhen mod(t, " + std::string(period) + ") == 0: C = C + 1";
    CHECK(end_value(text, "C", 9.5 * std::stod(period)) == 9);
  }
}

TEST_CASE("an event that puts an unknown back on its bound does not let it through") {
  for (const char* clamp :
       {"x < 0: x = 0", "x <= 0: x = 0", "x < 0: x = -x", "x < 0 and t > 0.5: x = 0"}) {
    const auto run = run_to(ode::parse("x' = -1\nx(0) = 1\nwhen " + std::string(clamp)), 10);
    INFO(clamp);
    CHECK(run.status == ode::Status::events_accumulate);
    CHECK(std::abs(run.y[0]) < 1e-12);
  }
  CHECK(std::abs(end_value("r = -1\nx' = r\nx(0) = 1\nwhen x < 0: x = 0; r = 2", "x", 3) - 4) <
        1e-12);
  CHECK(end_value("x' = if(x > 0, -1, 0)\nx(0) = 1", "x", 3) == 0);
}

TEST_CASE("while a run slides, quantities and events have the force that holds it") {
  const std::string block = "F = -sign(x')\nx'' = 0.1*t + F\nx(0) = 0\nsize = abs(F)\na = x''\n";
  CHECK(std::abs(end_value(block, "F", 4) + 0.4) < 1e-12);
  CHECK(std::abs(end_value(block, "size", 4) - 0.4) < 1e-12);
  CHECK(std::abs(end_value(block, "a", 4)) < 1e-12);
  CHECK(end_value(block, "F", 11) == -1);
  const auto watched = ode::parse(block + "when size > 0.5: stop");
  CHECK(std::abs(run_to(watched, 20).t - 5) < 1e-12);
  CHECK(std::abs(ode::solve(watched, {0, 20}, ode::vec(0.0, 0.0), ode::Tsit5{}).t - 5) < 1e-12);
  CHECK(!mentions(ode::emit_cpp(watched), "y[2]"));

  CHECK(std::abs(end_value("u = if(T < 20, 3, 0)\nT' = u - 0.1*(T - 10)\nT(0) = 15", "u", 100) -
                 1) < 1e-12);
  // On the line x + x' = 0, and on the unit circle.
  const std::string control = "u = -2*sign(x + x')\nx'' = u\nx(0) = 1\nerror = u + x'";
  for (const double end : {3.0, 60.0}) CHECK(std::abs(end_value(control, "error", end)) < 1e-9);
  const std::string circle =
      "u = if(x^2 + y^2 < 1, 1, 0)\nx' = (u - 0.25)*x - y\ny' = (u - 0.25)*y + x\nx(0) = 0.5\ny(0) "
      "= 0";
  CHECK(std::abs(end_value(circle, "u", 50) - 0.25) < 1e-6);
  // One block lies on another, and the floor holds both.
  const std::string stack =
      "f = -sign(a' - b')\ng = -2*sign(b')\na'' = 0.7 + f\nb'' = 0.9 - f + g\na(0) = 0\nb(0) = 0";
  CHECK(std::abs(end_value(stack, "g", 5) + 1.6) < 1e-12);
}

TEST_CASE("a jump whose derivative is needed ends the run, and a kink does not") {
  const std::string free = "x(0) = 0\nx'(0) = 1\nlagrangian: ";
  for (const std::string& text :
       {free + "if(t < 1, 4, 1)*x'^2/2", free + "x'^2/2 - if(x > 1, 10, 0)",
        free + "(x' + s')^2/2\ns = max(t - 1, 0)",
        std::string("u = t > 1\nx' = u' - x\nx(0) = 0")}) {
    const auto run = run_to(ode::parse(text), 3);
    INFO(text << '\n' << run.message());
    CHECK(run.status == ode::Status::non_finite);
    CHECK(std::abs(run.t - 1) < 1e-12);
  }
  const std::string bounce = "x'^2/2 - if(x > 1, 10, 0)\nwhen x > 0.999: x' = -x'";
  CHECK(std::abs(end_value(free + bounce, "x", 1.998)) < 1e-12);
  const auto wall = ode::parse(free + "x'^2/2 - if(x > 1, 10, 0)").second_order();
  CHECK(!ode::solve(wall, {0, 3}, wall.start(), ode::Rkn5{}).ok());

  CHECK(std::abs(end_value(free + "x'^2/2 - if(x > 1, (x - 1)^2/2, 0)", "x", 2) - 1 - std::sin(1)) <
        1e-9);
  CHECK(std::abs(end_value(free + "x'^2/2 - abs(x - 1)", "energy", 20) - 1.5) < 1e-9);
  CHECK(std::abs(end_value(free + "x'^2/2 + if(t > 1, 2*x, 0)", "x", 3) - 7) < 1e-9);
  CHECK(std::abs(end_value("u = min(max(1e6*(t - 1), 0), 1)\nx' = u'\nx(0) = 0", "x", 3) - 1) <
        1e-9);
}

TEST_CASE("no ball falls through its floor, however the bounce is written") {
  Random random(5);
  for (const char* condition :
       {"y < floor", "y <= floor", "y < floor and y' < 0", "y <= floor and y' <= 0",
        "not y > floor", "y < floor or t > 99", "min(y, 9) < floor"}) {
    const auto ball = ode::parse("floor = 0\ne = 0.3\ny'' = -9.81\ny(0) = floor\nwhen " +
                                 std::string(condition) + ": y' = -e*y'");
    for (int trial = 0; trial < 4; ++trial) {
      const double floor = trial % 2 == 0 ? 0 : random.between(-2, 2);
      const double height = trial < 2 ? 0 : random.between(0, 2);
      const auto run = run_to(ball.with("floor", floor).with("y", floor + height), 5);
      INFO(condition << ", from " << height << " above " << floor << ": " << run.message());
      CHECK(run.status == ode::Status::events_accumulate);
      CHECK(std::abs(run.y[0] - floor) < 1e-9);
      CHECK(std::abs(run.t - std::sqrt(2 * height / 9.81) * 1.3 / 0.7) < 1e-5);
    }
  }
}

TEST_CASE("a Lagrangian's text gives the equations derived by hand") {
  const auto typed = ode::parse(
      "g = 9.81\nx1 = sin(a)\ny1 = -cos(a)\nx2 = x1 + sin(b)\ny2 = y1 - cos(b)\na(0) = 0\nb(0) = "
      "0\n"
      "lagrangian: (x1'^2 + y1'^2 + x2'^2 + y2'^2)/2 - g*(y1 + y2)");
  const ode::Pendulum<2> ready(ode::vec(1, 1), ode::vec(1, 1));
  Random random(2);
  for (int trial = 0; trial < 20; ++trial) {
    const ode::Vec<double, 4> y = random.vector(4, -3, 3);
    ode::Vec<double, 4> by_hand;
    ode::Vec<double, 4> from_text;
    ode::System(ready, y)(0, y, by_hand);
    typed(0.0, y, from_text);
    CHECK(distance(from_text, by_hand) < 1e-12);
  }
  // x'' + 2 x' + x = 0, once by a force and once by a factor that grows in time.
  for (const char* motion : {"lagrangian: (x'^2 - x^2)/2\nforce x: -x'\nforce x: -x'",
                             "lagrangian: exp(2*t)*(x'^2 - x^2)"}) {
    CHECK(std::abs(end_value("x(0) = 1\n" + std::string(motion), "x", 2) - 3 * std::exp(-2)) <
          1e-9);
  }
  const std::string spring = "lagrangian: x'^2 - x^2\nx(0) = 3\npull = x''";
  CHECK(std::abs(end_value(spring, "energy", 1) - 9) < 1e-9);
  CHECK(std::abs(end_value(spring, "pull", 1) + 3 * std::cos(1)) < 1e-9);
}

TEST_CASE("algebraic equations are solved, and explicit methods refuse them") {
  const std::string text = "u' = -i\n0 = i^3 - 8*u^3\nu(0) = 1\ni(0) = 5";
  CHECK(std::abs(end_value(text, "i", 1) - 2 * std::exp(-2)) < 1e-9);
  const auto model = ode::parse(text);
  CHECK(ode::solve(model, {0, 1}, model.start(), ode::Taylor{}).status ==
        ode::Status::invalid_input);
}

TEST_CASE("implicit steps by kernels are as accurate as those with pivoting") {
  // Where k is the method's shift, the first pivot is zero. Both unknowns decay as exp(-t).
  const auto model =
      ode::parse("k = 1\nx' = k*x - (k + 1)*y\ny' = (k + 2)*x - (k + 3)*y\nx(0) = 1\ny(0) = 1");
  const auto check = [&](auto method, double shift) {
    for (const double nearness : {0.0, 1e-15, 1e-12, 1e-8, 1e-3}) {
      const auto near_zero = model.with("k", (1 + nearness) * shift / 0.002);
      ode::Integrator run(near_zero, 0, model.start(), method, {.rtol = 1e-10, .step = 0.002});
      REQUIRE(run.step().ok());
      CHECK(run.t() == 0.002);
      CHECK(distance(run.y(), Vector::Constant(2, std::exp(-0.002))) < 1e-12);
    }
  };
  check(ode::Rodas4{}, 1 / ode::Rodas4::rosenbrock.gamma);
  check(ode::Radau5{}, static_cast<double>(ode::detail::RadauConstants::gamma));
}

}  // namespace
}  // namespace test
