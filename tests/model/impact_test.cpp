// The impulse law, and runs that use it or change their model at events.
#include "support/common.hpp"

namespace test {
namespace {

TEST_CASE("an impact conserves energy at e = 1, never adds any, and never pulls") {
  Random random(9);
  for (int round = 0; round < 300; ++round) {
    const ode::Index n = 3 + round % 4;
    const auto model =
        ode::Pendulum(random.vector(n, 0.1, 5), random.vector(n, 0.1, 2)).mass_matrix_form();
    const ode::Index contacts = 1 + round % 3;
    const Eigen::MatrixXd normals = random.vector(n * contacts, -1, 1).reshaped(n, contacts);
    const double e = round % 5 == 0 ? 1 : random.between(0, 1);
    const Vector before = random.vector(2 * n, -3, 3);
    Vector y = before;
    const auto blow = ode::impact(model, y, normals, e);
    REQUIRE(blow.ok());
    const double energy = ode::energy(model, before);
    CHECK(std::abs(ode::energy(model, y) - energy - blow.energy_change) < 1e-11 * energy);
    CHECK((e == 1 ? blow.energy_change == 0 : blow.energy_change <= 0));
    CHECK(y.head(n) == before.head(n));
    const Vector old_rates = normals.transpose().lazyProduct(before.tail(n));
    const Vector surplus = normals.transpose().lazyProduct(y.tail(n)) + e * old_rates;
    CHECK(surplus.minCoeff() > -1e-10);
    CHECK((old_rates.minCoeff() < 0 ? surplus.minCoeff() < 1e-10 : y == before));
  }
}

const auto two_carts = ode::mass_matrix(
    Eigen::Matrix2d{{1, 0}, {0, 3}}, [](auto, const auto&, const auto&) { return ode::vec(0, 0); });

TEST_CASE("two carts collide as the textbook says, and a bad impact fails the run") {
  const auto collide = [](double e, double sense = 1) {
    const auto touch =
        ode::event([](auto, const auto& y) { return y[1] - y[0]; }, ode::Crossing::falling,
                   [=](auto, auto& y, const auto& model) {
                     return ode::impact(model, y, ode::vec(-sense, sense), e);
                   });
    return ode::solve(two_carts, {0, 2}, ode::vec(0, 4, 4, 0), ode::Rk4{}, {.step = 0.3}, touch);
  };
  CHECK(distance(collide(0.5).y, ode::vec(3.5, 5.5, -0.5, 1.5)) < 1e-13);
  CHECK(mentions(collide(0.5, -1).message(), "normal"));
  const auto refused = collide(1.5);
  CHECK(mentions(refused.message(), "restitution"));
  CHECK(distance(refused.y, ode::vec(4, 4, 4, 0)) < 1e-13);
}

TEST_CASE("an impact refuses a bad normal and leaves the state alone") {
  auto y = ode::vec(0, 0, 1, 0);
  for (const Vector& normal :
       {Vector(ode::vec(0, 0)), Vector(ode::vec(not_a_number, 1)), Vector(ode::vec(-1, 1, 0))}) {
    CHECK(mentions(ode::impact(two_carts, y, normal, 0.5).message(), "normal"));
    CHECK(y == ode::vec(0, 0, 1, 0));
  }
}

TEST_CASE("an impact refuses a state that is not finite") {
  for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity()}) {
    for (int k = 0; k < 4; ++k) {
      auto y = ode::vec(0, 0, 4, 0);
      y[k] = bad;
      CHECK(mentions(ode::impact(two_carts, y, ode::vec(-1, 1), 0.5).message(), "finite state"));
    }
  }
}

TEST_CASE("phases chain models of different sizes, and carry a failure forward") {
  // A mass leaves its spring at q = 0 after a quarter period, and then falls one metre as (x, y).
  const auto falling =
      ode::second_order([](auto, const auto&, const auto&) { return ode::vec(0, -2); });
  const auto zero_of = [](int i) {
    return ode::event([=](auto, const auto& y) { return y[i]; }, ode::Crossing::either,
                      ode::Action::stop);
  };
  const auto launch = [&](ode::Phases<ode::Tsit5>& phases, double omega0) {
    const auto pushed =
        phases.run(ode::Oscillator<>{.omega0 = omega0}, ode::vec(-1, 0), zero_of(0));
    return phases.run(falling, ode::vec(0, 1, pushed.y[1], 0), zero_of(1));
  };
  ode::Phases phases({0, 10}, ode::Tsit5{});
  const auto landed = launch(phases, 3);
  CHECK(landed.stopped_by(0));
  CHECK(std::abs(phases.t() - pi / 6 - 1) < 1e-9);
  CHECK(std::abs(landed.y[0] - 3) < 1e-8);
  CHECK(phases.stats().steps > landed.stats.steps);
  CHECK_FALSE(phases.accept_rest());

  ode::Phases broken({0, 10}, ode::Tsit5{});
  CHECK(mentions(launch(broken, not_a_number).message(), "omega0"));
  CHECK(broken.stats().steps == 0);

  ode::Phases short_of_steps({0, 10}, ode::Tsit5{},
                             {.max_steps = phases.stats().steps + phases.stats().rejected - 1});
  CHECK(launch(short_of_steps, 3).status == ode::Status::step_limit);
}

TEST_CASE("a ball in float settles on a raised floor") {
  for (int tenths = 1; tenths < 10; ++tenths) {
    const float e = static_cast<float>(tenths) / 10;
    const auto floor = ode::event([](auto, const auto& y) { return y[0] - 1; },
                                  ode::Crossing::falling, [=](auto, auto& y) { y[1] *= -e; });
    const auto run = ode::solve([](auto, const auto& y) { return ode::vec(y[1], -9.81F); }, {0, 30},
                                ode::vec(2.0F, 0), ode::Tsit5{}, {}, floor);
    CHECK(run.status == ode::Status::events_accumulate);
    CHECK(std::abs(run.y[0] - 1) < 1e-5F);
  }
}

TEST_CASE("events work in float and long double") {
  const auto first_zero = [](auto one, const ode::Options& options) {
    const auto zero = ode::event([](auto, const auto& y) { return y[0]; }, ode::Crossing::falling,
                                 ode::Action::stop);
    return ode::solve(ode::Circle{}, {0, 9}, ode::vec(one, 0), ode::Rk4{}, options, zero).t;
  };
  CHECK(std::abs(first_zero(1.0F, {.step = 0.05}) - pi / 2) < 1e-6);
  CHECK(std::abs(first_zero(1.0L, {.step = 1e-4}) - std::numbers::pi_v<long double> / 2) < 3e-17);
}

}  // namespace
}  // namespace test
