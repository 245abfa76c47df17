// Mistakes and number types that would give a wrong result without a sign.
#include "support/common.hpp"

namespace test {
namespace {

using One = ode::Vec<double, 1>;
using Two = ode::Vec<double, 2>;

TEST_CASE("P25: bounces by hand between runs that an event stops stay above the floor") {
  const auto fall = [](double, const Two& y) { return Two(y[1], -9.81); };
  const auto floor = ode::event([](double, const Two& y) { return y[0]; }, ode::Crossing::falling,
                                ode::Action::stop);
  ode::Result<Two> run{{ode::Status::ok, "", 0}, Two(1, 0), {}};
  for (int bounce = 0; bounce < 1000 && run.ok() && run.t < 9; ++bounce) {
    run = ode::solve(fall, {run.t, 9}, Two(run.y[0], -run.y[1] / 2), ode::Tsit5{}, {}, floor);
    CHECK(run.y[0] > -1e-12);
  }
  CHECK(run.status == ode::Status::events_accumulate);

  ode::Integrator ball(fall, 0, Two(1, 0), ode::Tsit5{}, {}, floor);
  for (int bounce = 0; bounce < 1000 && ball.advance_to(9).ok() && ball.t() < 9; ++bounce)
    ball.set_state(Two(ball.y()[0], -ball.y()[1] / 2));
  CHECK(ball.y()[0] > -1e-12);
  CHECK(std::abs(ball.t() - 3 * std::sqrt(2 / 9.81)) < 1e-6);
}

TEST_CASE("P30: a Jacobian with one sign wrong is named where the order rests on it") {
  const auto swing = [](double, const Two& y) { return Two(y[1], -std::sin(y[0]) - y[1] / 10); };
  for (const int wrong : {-1, 1, 2, 3}) {
    const auto model = ode::with_jacobian(swing, [wrong](double, const Two& y) {
      ode::Mat<double, 2> jacobian{{0, 1}, {-std::cos(y[0]), -0.1}};
      if (wrong >= 0) jacobian(wrong) *= -1;
      return jacobian;
    });
    const auto check = [&](const auto& run) {
      INFO("entry " << wrong << ": " << run.message());
      CHECK((wrong < 0 ? run.ok() : mentions(run.message(), "jacobian does not match")));
    };
    check(ode::solve(model, {0, 20}, Two(1, 0), ode::Rodas5P{}));
    check(ode::solve(model, {0, 20}, Two(1, 0), ode::LinearisedImplicitEuler{}, {.step = 0.01}));
  }
}

TEST_CASE("P21 and P27 hold in float") {
  using Single = ode::Vec<float, 2>;
  const auto solve = [](Single (*f)(float, const Single&), double end, const Single& start) {
    return ode::solve(f, {0, end}, start, ode::Dop853{});
  };
  const auto hunt = [](float, const Single& y) {
    return Single(y[0] * (1 - y[1]), y[1] * (y[0] - 1));
  };
  CHECK(std::abs(solve(hunt, 100, Single(60, 1)).y[0] / 3.372661219e-12 - 1) < 0.05);
  CHECK(mentions(solve(hunt, 150, Single(100, 1)).message(), "below the range"));

  const auto step = [](float t, const Single& y) {
    return Single(100 * (float(t > 50) - y[0]), 0);
  };
  CHECK(std::abs(solve(step, 51, Single(0, 0)).y[0] - 1) < 1e-4);
}

TEST_CASE("P31: small increments in float add up") {
  using Single = ode::Vec<float, 2>;
  const auto decay = [](float, const Single& y) { return Single(-1e-5F * y); };
  const auto run = ode::solve(decay, {0, 2000}, Single(1, 1), ode::Heun{}, {.step = 0.002});
  CHECK(std::abs(double(run.y[0]) - 0.98020) < 1e-5);

  // Here q and v change by a third of their rounding in each step.
  const auto creep = ode::separable([](float, const auto&) { return ode::vec(1e-8F); });
  const auto check = [&](const auto& method) {
    const ode::Options options{.step = 1, .max_step = 1};
    const Single start(1e8, 1);
    ode::Integrator frames(creep, 0, start, method, options);
    for (int frame = 1; frame <= 400; ++frame) REQUIRE(frames.advance_to(frame).ok());
    for (const Single& y : {frames.y(), ode::solve(creep, {0, 400}, start, method, options).y}) {
      CHECK(std::abs(double(y[0]) - (1e8 + 400)) <= 16);
      CHECK(std::abs(double(y[1]) - (1 + 4e-6)) < 3e-7);
    }
  };
  check(ode::SemiImplicitEuler{});
  check(ode::StepDoubling{ode::Rk4{}});
  check(ode::Verlet{});
  check(ode::Gauss<2>{});
  check(ode::Trapezoid{});
  check(ode::Newmark{});
  check(ode::Rodas4{});
  check(ode::Radau5{});
}

}  // namespace
}  // namespace test
