// What members in lanes share with `solve`: its forms, options, events and failures.
#include <atomic>
#include <memory>

#include "ensemble/members.hpp"

namespace test {
namespace {

template <class T>
constexpr bool is_pack = !std::is_arithmetic_v<T>;

/// y' = -k (y - cos t) - sin t, whose solution is cos t + (y0 - 1) exp(-k t).
template <class P>
struct Relaxation {
  static constexpr bool generic = true;
  P k;
  std::atomic<int>* single_calls;

  template <class T, int N>
  void operator()(const T& t, const ode::Vec<T, N>& y, ode::Vec<T, N>& dydt) const {
    using ode::math::sincos;
    if (!is_pack<T>) ++*single_calls;
    for (ode::Index i = 0; i < y.size(); ++i) dydt[i] = -k * (y[i] - sincos(t).cos) - sincos(t).sin;
  }
};

auto relaxation(std::atomic<int>& single_calls) {
  return ode::generic(ode::parametric([&single_calls]<class P>(const ode::Vec<P, 1>& p) {
    return Relaxation<P>{p[0], &single_calls};
  }));
}

double relaxed(double y0, double k, double t) { return std::cos(t) + (y0 - 1) * std::exp(-k * t); }

TEST_CASE("with no method named, members run in lanes, and only the stiff ones leave them") {
  std::atomic<int> single_calls = 0;
  const auto run_with = [&](double stiff_rate) {
    const auto rate = [=](std::size_t i) { return i == 4 ? stiff_rate : 0.1 * double(i); };
    const auto members = ode::members(11, [&](std::size_t i) {
      return ode::Member{ode::vec(3), ode::vec(rate(i))};
    });
    const auto runs = ode::solve_ensemble(relaxation(single_calls), {0, 10}, members);
    REQUIRE(runs.size() == members.size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
      CHECK(std::abs(runs[i].y[0] - relaxed(3, rate(i), 10)) < 1e-7);
      CHECK((runs[i].stats.jacobians > 0) == (rate(i) > 100));
      CHECK(runs[i].stats.steps < 2000);
    }
  };
  run_with(1);
  CHECK(single_calls < 6 * 11);  // the start and the reviews, of a thousand calls for each member
  run_with(1e8);
}

TEST_CASE("members in lanes obey the options, in either direction and at any size") {
  std::atomic<int> single_calls = 0;
  const auto members = ode::members(9, [](std::size_t i) {
    return ode::Member{Vector::Constant(i % 4 == 3 ? 2 : 1, double(i)), ode::vec(0.5)};
  });
  const auto run = [&](ode::Span span, const ode::Options& options) {
    return ode::solve_ensemble(relaxation(single_calls), span, members, ode::Dopri5{}, options);
  };

  const auto backward = run({0, -2}, {.rtol = 1e-10, .max_step = 0.01});
  REQUIRE(backward.size() == members.size());
  for (std::size_t i = 0; i < backward.size(); ++i) {
    CHECK(backward[i].t == -2);
    CHECK(backward[i].stats.steps >= 200);
    CHECK(distance(backward[i].y,
                   Vector::Constant(members[i].start.size(), relaxed(double(i), 0.5, -2))) < 1e-8);
  }
  for (const auto& limited : run({0, 100}, {.max_steps = 300})) {
    CHECK(limited.status == ode::Status::step_limit);
    CHECK(limited.stats.steps + limited.stats.rejected == 300);
  }
  CHECK(run({3, 3}, {})[5].y[0] == 5);
  CHECK(mentions(run({0, 1}, {.rtol = -1})[8].message(), "rtol"));
  CHECK(run({1e9, 1e9 + 1}, {.max_step = 1e-9})[0].status == ode::Status::step_too_small);
}

TEST_CASE("lanes land on declared jumps, and see only their own side of each") {
  const auto pulsed = ode::generic([](const auto& t, const auto& y) {
    using T = std::remove_cvref_t<decltype(t)>;
    using ode::math::select;
    return ode::vec(select(t >= 5 && t < 5.01, T(100), T(0)) - y[0]);
  });
  const auto starts = ode::members(7, [](std::size_t i) { return ode::vec(double(i)); });
  const auto runs =
      ode::solve_ensemble(pulsed, {0, 10}, starts, ode::Tsit5{}, {.discontinuities = {5, 5.01}});
  REQUIRE(runs.size() == starts.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    CHECK(std::abs(runs[i].y[0] - (0.0067717493145077702 + double(i) * std::exp(-10))) < 1e-9);
    CHECK(runs[i].stats.rejected < 5);
  }
}

TEST_CASE("float members of a Nystrom pair find their own events") {
  const auto spring = ode::generic(ode::separable([](const auto&, const auto& q) { return -q; }));
  const auto level = ode::generic(ode::parametric([](const auto& p) {
    return ode::event([p](const auto&, const auto& y) { return y[0] - p[0]; },
                      ode::Crossing::falling, ode::Action::stop);
  }));
  const auto members = ode::members(19, [](std::size_t i) {
    return ode::Member{ode::vec(1.0F, 0.0F), ode::vec(0.9F - 0.1F * float(i))};
  });
  const auto runs = ode::solve_ensemble(spring, {0, 9}, members, ode::Rkn6{}, {}, {}, level);
  REQUIRE(runs.size() == members.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    CHECK(runs[i].stopped_by(0));
    CHECK(std::abs(runs[i].t - std::acos(members[i].parameters[0])) < 1e-4);
  }
}

struct Fall {
  static constexpr bool generic = true;
  double g = 9.81;
  auto acceleration(const auto&, const auto& q, const auto&) const {
    return ode::vec(0 * q[0] - g);
  }
};

TEST_CASE("events in lanes keep the rules of a single run") {
  const auto heights = ode::members(11, [](std::size_t i) { return ode::vec(1 + double(i), 0); });
  const auto drop_time = [](std::size_t i) { return std::sqrt(2 * (1 + double(i)) / 9.81); };
  const auto run = [&](const auto& event) {
    return ode::solve_ensemble(Fall{}, {0, 9}, heights, ode::Tsit5{}, {}, {}, event);
  };
  const auto height = ode::generic([](const auto&, const auto& y) { return y[0]; });

  const auto bouncing = run(
      ode::event(height, ode::Crossing::falling, [](double, Eigen::Vector2d& y) { y[1] /= -2; }));
  // A plain function, with two roots in one step.
  const auto passing =
      run(ode::event([](double, const Eigen::Vector2d& y) { return y[0] * (y[0] + 0.01); }));
  // An action that changes the model, which the other lanes must not see.
  const auto coasting = run(ode::event(height, ode::Crossing::falling,
                                       [](double, Eigen::Vector2d&, Fall& fall) { fall.g = 0; }));
  for (std::size_t i = 0; i < heights.size(); ++i) {
    CHECK(bouncing[i].status == ode::Status::events_accumulate);
    CHECK(std::abs(bouncing[i].t - 3 * drop_time(i)) < 1e-4);
    REQUIRE(passing[i].events.size() == 2);
    CHECK(std::abs(passing[i].events[0].t - drop_time(i)) < 1e-9);
    CHECK(std::abs(coasting[i].y[1] + 9.81 * drop_time(i)) < 1e-8);
  }
}

TEST_CASE("lanes see what an action has done to the memory of its own event") {
  const auto strobe = ode::generic(ode::parametric([](const auto& p) {
    const auto next = std::make_shared<std::decay_t<decltype(p[0])>>(p[0]);
    return ode::event(ode::generic([next](const auto& t, const auto&) { return t - *next; }),
                      ode::Crossing::rising, [next, p](auto, auto&) { *next += p[0]; });
  }));
  const auto members = ode::members(5, [](std::size_t i) {
    return ode::Member{ode::vec(0, 0), ode::vec(1 / double(i + 1))};
  });
  const auto runs = ode::solve_ensemble(Fall{}, {0, 3.1}, members, ode::Tsit5{}, {}, {}, strobe);
  REQUIRE(runs.size() == members.size());
  for (std::size_t i = 0; i < runs.size(); ++i) CHECK(runs[i].events.size() == 3 * (i + 1));
}

TEST_CASE("a model in lanes sees only what members show it") {
  std::atomic<bool> all_valid = true;
  const auto decay = ode::generic([&](const auto&, const auto& y) {
    using ode::math::all;
    if (!all(y[0] > 0)) all_valid = false;
    return ode::vec(-y[0]);
  });
  const std::vector starts{ode::vec(1), ode::vec(not_a_number), ode::vec(2)};
  CHECK(ode::solve_ensemble(decay, {0, 1}, starts, ode::Tsit5{})[2].ok());
  CHECK(ode::solve_ensemble(decay, {0, 1}, starts, ode::Euler{}, {.step = 0.1})[2].ok());
  CHECK(all_valid);

  const auto ignore = [](std::size_t, const auto&) {};
  const auto refused =
      ode::reduce_ensemble(decay, {0, 1}, starts, ode::Tsit5{}, {.rtol = -1}, {}, ignore);
  CHECK((!refused.ok() && mentions(refused.message(), "rtol")));
}

TEST_CASE("a member that overflows in its lane keeps its last finite state") {
  // The step's error is then zero, beside an infinite tolerance.
  const auto steep =
      ode::generic([](auto, const auto& y) { return ode::vec(0 * y[1] + 1e300, y[1] * 0); });
  const auto runs =
      ode::solve_ensemble(steep, {0, 1e9}, std::vector{ode::vec(1e300, 1)}, ode::Tsit5{},
                          {.step = 1e6, .max_steps = 1e3}, {.threads = 1});
  CHECK_FALSE(runs[0].ok());
  CHECK(std::abs(runs[0].y[0] / 1e300 / (1 + runs[0].t) - 1) < 1e-12);
}

TEST_CASE("a model may hold its parameters by reference") {
  const auto decay = ode::generic(ode::parametric([](const auto& p) {
    return [&p](const auto&, const auto& y) { return ode::vec(-p[0] * y[0]); };
  }));
  const auto members = ode::members(9, [](std::size_t i) {
    return ode::Member{ode::vec(1), ode::vec(double(i))};
  });
  const auto runs =
      ode::solve_ensemble(decay, {0, 1}, members, ode::Tsit5{}, {.discontinuities = {0.5}});
  REQUIRE(runs.size() == members.size());
  for (std::size_t i = 0; i < runs.size(); ++i)
    CHECK(std::abs(runs[i].y[0] - std::exp(-double(i))) < 1e-9);
}

TEST_CASE("a bare make gets plain numbers, also for a generic model") {
  const auto spring = ode::parametric([](const auto& p) { return ode::Oscillator<>{p[0]}; });
  const std::vector members{ode::Member{ode::vec(1, 0), ode::vec(3)}};
  CHECK(std::abs(ode::solve_ensemble(spring, {0, 1}, members, ode::Tsit5{})[0].y[0] -
                 std::cos(3.0)) < 1e-8);
}

TEST_CASE("parameters keep their precision beside a float state") {
  const auto drift = ode::generic(ode::parametric([](const auto& p) {
    return [rate = p[0] - 1e9](const auto&, const auto& y) { return ode::vec(0 * y[0] + rate); };
  }));
  const std::vector members{ode::Member{ode::vec(0.0F), ode::vec(1e9 + 2)}};
  CHECK(std::abs(ode::solve_ensemble(drift, {0, 1}, members, ode::Tsit5{})[0].y[0] - 2) < 1e-5);
}

TEST_CASE("at a fixed step, a member whose parameters are refused touches no other") {
  const auto members = swing_members(40);
  const auto run = [](const std::vector<SwingMember>& some) {
    return ode::solve_ensemble(ode::generic(ode::parametric(DrivenSwing{})), {0, 1}, some,
                               ode::Rk4{}, {.step = 0.01});
  };
  const auto runs = run(members);
  for (std::size_t i = 0; i < members.size(); ++i) {
    CHECK(runs[i].ok() != is_failing_swing(i));
    CHECK(are_identical(runs[i], run({members[i]})[0]));
  }
}

}  // namespace
}  // namespace test
