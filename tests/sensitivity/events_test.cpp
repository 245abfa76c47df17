#include <odestep/sensitivities.hpp>

#include "support/common.hpp"

namespace {

using namespace ode::math;
using test::distance;
using test::mentions;

template <class P>
struct Cruise {
  static constexpr bool generic = true;
  P speed;
  auto operator()(auto, const auto& y) const { return ode::vec(speed + 0 * y[0]); }
};

const auto cruise = ode::generic(ode::parametric(
    [](const auto& p) { return Cruise<std::remove_cvref_t<decltype(p[0])>>{p[0]}; }));

const auto free_fall = ode::generic([](auto, const auto& y) { return ode::vec(y[1], -2); });

/// Where a y[0] + b y[1] + c t passes `level`, multiplies y[1] by `factor`.
auto kick_at(double a, double b, double c, double level, double factor,
             ode::Action then = ode::Action::resume) {
  return ode::generic(
      ode::event([=](auto t, const auto& y) { return a * y[0] + b * y[1] + c * t - level; },
                 ode::Crossing::either,
                 [=](auto, auto& y) {
                   y[1] *= factor;
                   return then;
                 }));
}
using Kicks = std::vector<decltype(kick_at(0, 0, 0, 0, 0))>;

auto throw_up(double end, const Kicks& kicks) {
  return ode::sensitivities(free_fall, {0, end}, ode::vec(0.0, 2.0), {}, {}, kicks);
}

}  // namespace

TEST_CASE("an event that stops the run gives the derivatives of its time") {
  // y = y0 + v0 t - t^2 is -3 at t = 3, where v = -4.
  const auto run = throw_up(10, {kick_at(1, 0, 0, -3, 0.5, ode::Action::stop)});
  REQUIRE(run.stopped_by(0));
  CHECK(distance(run.dt_dy0, ode::vec(0.25, 0.75)) < 1e-10);
  CHECK(distance(run.dy_dy0, Eigen::Matrix2d{{0, 0}, {-0.25, -0.25}}) < 1e-10);
}

TEST_CASE("an action that switches the equations, at a level that is a parameter") {
  // y = L + b (T - (L - y0) / a) for p = (a, b, L) = (2, 5, 3), y0 = 1 and T = 4.
  int calls = 0;
  const auto shift = ode::generic(ode::parametric([&](const auto& p) {
    return ode::event([&p](auto, const auto& y) { return y[0] - p[2]; }, ode::Crossing::either,
                      [&p, &calls](auto, auto&, auto& model) {
                        model.speed = p[1];
                        ++calls;
                      });
  }));
  const auto check = [&](const auto& run) {
    REQUIRE(run.ok());
    CHECK(abs(run.dy_dy0(0, 0) - 2.5) < 1e-10);
    CHECK(distance(run.dy_dp, Eigen::RowVector3d(2.5, 3, -1.5)) < 1e-10);
  };
  const auto p = ode::vec(2, 5, 3);
  check(ode::sensitivities(cruise, {0, 4}, ode::vec(1.0), p, {}, {}, shift));
  CHECK(calls == 1);
  check(ode::sensitivities(cruise, {0, 4}, test::Vector::Ones(1), p, {}, {}, shift));

  const auto chatters =
      ode::sensitivities(cruise, {0, 4}, ode::vec(1.0), ode::vec(2, -5, 3), {}, {}, shift);
  CHECK(chatters.status == ode::Status::events_accumulate);
}

TEST_CASE("a model that branches on its state needs an event there") {
  // Slopes 2, then 5, from where y[0] is 3; and y[1] gains 1 per unit of time after t = 2.
  const auto model = ode::generic([](auto t, const auto& y) {
    return ode::vec(select(y[0] < 3, 2.0, 5.0), select(t < 2, 0.0, 1.0) + 0 * y[1]);
  });
  const auto mark = ode::generic(ode::event([](auto, const auto& y) { return y[0] - 3; }));
  const auto run = [&](const ode::Times& jumps,
                       const std::vector<std::decay_t<decltype(mark)>>& marks) {
    return ode::sensitivities(model, {0, 4}, ode::vec(1.0, 0.0), {}, {.discontinuities = jumps},
                              marks);
  };
  // A jump at a fixed time is the same in all runs, and does no harm.
  for (const auto& declared : {run({2}, {mark}), run({}, {mark})}) {
    REQUIRE(declared.ok());
    CHECK(distance(declared.dy_dy0, Eigen::Matrix2d{{2.5, 0}, {0, 1}}) < 1e-9);
  }
  const auto hidden = run({2}, {});
  CHECK(mentions(hidden.message(), "the model jumps"));
  CHECK(!hidden.ok());
  CHECK(hidden.dy_dy0.array().isNaN().all());
}

TEST_CASE("grazing is reported, and a clear touch is not") {
  // The apex is at 1. A ceiling d below it is met at t = 1 - sqrt(d), so dt/dy0 = -1 / (2 sqrt(d)).
  const auto ceiling = [](double d) {
    return throw_up(2, {kick_at(1, 0, 0, 1 - d, 1, ode::Action::stop)});
  };
  CHECK(abs(ceiling(1e-4).dt_dy0[0] + 50) < 1e-6);

  const auto grazed = ceiling(1e-10);
  CHECK(!grazed.ok());
  CHECK(mentions(grazed.message(), "tangent"));
  CHECK(abs(grazed.y[0] - 1) < 1e-9);
  CHECK(std::isnan(grazed.dt_dy0[0]));
}

TEST_CASE("events may coincide only if they stay together") {
  // At t = 3 the height is -3. Twice halved there, v = (v0 - 6) / 4 - 2 at t = 4.
  const auto together = throw_up(4, {kick_at(0, 0, 1, 3, 0.5), kick_at(0, 0, 2, 6, 0.5)});
  REQUIRE(together.ok());
  CHECK(distance(together.dy_dy0, Eigen::Matrix2d{{1, 3.25}, {0, 0.25}}) < 1e-10);

  const auto by_chance = throw_up(4, {kick_at(0, 0, 1, 3, 0.5), kick_at(1, 0, 0, -3, 0.5)});
  CHECK(!by_chance.ok());
  CHECK(mentions(by_chance.message(), "coincide"));
}

TEST_CASE("bounces are followed until they accumulate") {
  // On the floor at -3 the speed 4 is halved each time, and the hops end at t = 3 + 4.
  const auto run = throw_up(10, {kick_at(1, 0, 0, -3, -0.5)});
  CHECK(mentions(run.message(), "bounc"));
  CHECK(!run.ok());
  CHECK(abs(run.t - 7) < 1e-4);
}

TEST_CASE("sensitivities refuse bad input") {
  const auto run = [](double speed, const ode::Options& options, const ode::Times& times) {
    const auto result = ode::sensitivities(cruise, {0, 1}, ode::vec(1.0), ode::vec(speed, 1, 1), {},
                                           options, times);
    CHECK(result.status == ode::Status::invalid_input);
    CHECK(result.y[0] == 1);
    CHECK(std::isnan(result.dy_dp(0, 0)));
    return result.message();
  };
  CHECK(mentions(run(test::not_a_number, {}, {}), "parameter"));
  CHECK(mentions(run(1, {.atol = {1, 1}}, {}), "atol"));
  CHECK(mentions(run(1, {}, {2}), "output time"));
}
