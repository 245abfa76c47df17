// Members in lanes are as safe by default as single runs.
#include "ensemble/members.hpp"

namespace test {
namespace {

using One = ode::Vec<double, 1>;
using Two = ode::Vec<double, 2>;

/// The pitfalls of single runs as one model, whose parameter picks among them.
template <class P>
struct Pitfalls {
  static constexpr bool generic = true;
  enum { predator_prey, spring, noise, onset, fast_decay, wall, pulse, sticking, jump };
  P which;

  template <class T>
  void operator()(const T& t, const ode::Vec<T, 2>& y, ode::Vec<T, 2>& dydt) const {
    using namespace ode::math;
    const auto set = [&](int row, const T& first, const T& second) {
      dydt[0] = select(which == row, first, dydt[0]);
      dydt[1] = select(which == row, second, dydt[1]);
    };
    dydt << y[0] * (1 - y[1]), y[1] * (y[0] - 1);
    set(spring, y[1], -y[0]);
    set(noise, -y[0], (sin(t) + 0.1) - 0.1 - sin(t));
    set(onset, pow(max(T(0), t / 50 - 1), T(12)) / 50, T(0));
    set(fast_decay, cos(t), -1e6 * y[1]);
    set(wall, y[1], select(y[0] > 50 && y[0] < 51, -1000 * (y[0] - 50), T(0)));
    set(pulse, select(t > 41 && t < 41.34, T(1), T(0)), T(0));
    set(sticking, 0.5 - select(y[0] > 0, T(1), T(-1)), T(0));
    set(jump, 1e6 * (select(t >= 1, T(1), T(0)) - y[0]), T(0));
  }
};

TEST_CASE("P21 to P23, P27 and P28 hold in lanes") {
  struct Case {
    Two start;
    double right;
  };
  const std::vector<Case> cases{{{45, 1}, 44.08053778},
                                {{1e-15, 0}, 8.623188723e-16},
                                {{1, 0}, std::exp(-100)},
                                {{0, 0}, 1.0 / 13},
                                {{0, 1}, std::sin(100)},
                                {{0, 1}, pi / std::sqrt(1000)},
                                {{0, 0}, 0.34},
                                {{1, 0}, 0},
                                {{0, 0}, 1}};
  const auto members = ode::members(cases.size(), [&](std::size_t i) {
    return ode::Member{cases[i].start, ode::vec(double(i))};
  });
  const auto model = ode::generic(
      ode::parametric([]<class P>(const ode::Vec<P, 1>& p) { return Pitfalls<P>{p[0]}; }));
  const auto runs = ode::solve_ensemble(model, {0, 100}, members);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    INFO("row " << i << ": " << runs[i].message());
    CHECK(runs[i].stats.evaluations < 100'000);
    if (i == Pitfalls<double>::sticking) {
      CHECK(mentions(runs[i].message(), "chatters"));
    } else {
      CHECK(std::abs(runs[i].y[0] / cases[i].right - 1) < 1e-4);
    }
  }
}

TEST_CASE("P23: lanes see a wide feature of an event's function") {
  const auto rise =
      ode::smooth(ode::generic([](auto t, const auto&) { return ode::vec(1 + 0 * t); }));
  const auto dip = ode::generic(ode::event(
      [](auto, const auto& y) {
        using std::exp;
        return 1 - 2 * exp(-(y[0] - 50) * (y[0] - 50));
      },
      ode::Crossing::falling, ode::Action::stop));
  const std::vector<One> starts{One(0), One(7), One(-13)};
  const auto runs = ode::solve_ensemble(rise, {0, 100}, starts, ode::Tsit5{}, {}, {}, dip);
  for (std::size_t i = 0; i < starts.size(); ++i)
    CHECK(std::abs(runs[i].t + starts[i][0] - 49.16744539) < 1e-7);
}

TEST_CASE("P24: only the members whose step is unstable fail") {
  const auto model = ode::generic(ode::parametric([](const auto& p) {
    return ode::second_order(
        [k = p[0]](auto, const auto& q, const auto&) { return ode::vec(-k * q[0]); });
  }));
  const std::vector<double> stiffness{1, 1e4, -1, 100};
  const auto members = ode::members(4, [&](std::size_t i) {
    return ode::Member{Two(1, 0), One(stiffness[i])};
  });
  const auto runs = ode::solve_ensemble(model, {0, 10}, members, ode::Rk4{}, {.step = 0.03});
  for (std::size_t i = 0; i < 4; ++i)
    CHECK(runs[i].status == (i == 1 ? ode::Status::unstable : ode::Status::ok));
  CHECK(std::abs(runs[2].y[0] / std::cosh(10) - 1) < 1e-6);
}

const auto apart = ode::generic([](auto t, const auto& y) {
  using ode::math::any;
  return ode::vec(0 * t + (any(y[0] > 0) ? 1 : -1));
});

TEST_CASE("P30: members do not steer each other through any") {
  const std::vector<One> starts{One(1), One(-1), One(1), One(-1)};
  const auto check = [&](const auto& runs) {
    for (std::size_t i = 0; i < starts.size(); ++i)
      CHECK(std::abs(runs[i].y[0] - 4 * starts[i][0]) < 1e-9);
  };
  check(ode::solve_ensemble(apart, {0, 3}, starts, ode::Tsit5{}));
  check(ode::solve_ensemble(apart, {0, 3}, starts, ode::Rk4{}, {.step = 0.1}));
}

TEST_CASE("P30: nor do the stages of a step, or the samples of an event") {
  using ode::math::any;
  const auto ramp =
      ode::generic([](auto t, const auto&) { return ode::vec(any(t > 0.5) ? 1 + 0 * t : 0 * t); });
  CHECK(std::abs(ode::solve(ramp, {0, 1}, One(0), ode::Gauss<2>{}, {.step = 1}).y[0] - 0.5) <
        1e-15);

  const auto window = ode::generic(ode::event(
      [](auto t, const auto&) { return any(t < 0.3 || t > 0.7) ? 1 + 0 * t : -1 + 0 * t; }));
  ode::Integrator run(ramp, 0, One(0), ode::Euler{}, {.step = 1}, window);
  CHECK(run.advance_to(1).ok());
  CHECK(run.events().size() == 2);
}

TEST_CASE("P31: small increments in float add up in lanes") {
  const auto decay = ode::generic([](auto, const auto& y) { return ode::vec(-1e-5F * y[0]); });
  const std::vector<ode::Vec<float, 1>> starts(3, ode::Vec<float, 1>(1));
  const auto check = [&](const auto& runs) {
    for (const auto& run : runs) CHECK(std::abs(double(run.y[0]) - std::exp(-2e-5)) < 2e-7);
  };
  check(ode::solve_ensemble(decay, {0, 2}, starts, ode::Heun{}, {.step = 0.002}));
  check(ode::solve_ensemble(decay, {0, 2}, starts, ode::Tsit5{}, {.max_step = 0.002}));
}

}  // namespace
}  // namespace test
