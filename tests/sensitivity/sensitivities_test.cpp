#include <odestep/sensitivities.hpp>

#include "central_differences.hpp"

namespace {

using namespace ode::math;
using test::distance;

template <class P>
using ScalarIn = typename std::remove_cvref_t<P>::Scalar;

struct PushedPair {
  static constexpr bool generic = true;
  ode::Record push{std::vector{1.0, 2.0}, std::vector{1.0, 1.0}};
  Eigen::Matrix2d mass = Eigen::Matrix2d::Identity();

  auto force(auto t, const auto&, const auto&) const { return ode::vec(push(t), 0); }
  const std::vector<double>& knots() const { return push.times(); }
};

}  // namespace

TEST_CASE("an oscillator's derivatives in its start, frequency and forcing") {
  // q = q0 cos wt + v0 sin(wt) / w + f (1 - cos wt) / w^2, at f = 0.
  const auto model = ode::generic(ode::parametric([](const auto& p) {
    return ode::Oscillator<ScalarIn<decltype(p)>>{.omega0 = p[0], .f = p[1]};
  }));
  for (const double end : {3.0, -3.0}) {
    const auto run = ode::sensitivities(model, {0, end}, ode::vec(1.0, 0.0), ode::vec(2.0, 0.0), {},
                                        {}, ode::Times{0, end / 3, end});
    REQUIRE(run.ok());
    REQUIRE(run.samples.size() == 3);
    for (const auto& [t, y, dy_dy0, dy_dp] : run.samples) {
      const double c = cos(2 * t);
      const double s = sin(2 * t);
      CHECK(distance(y, ode::vec(c, -2 * s)) < 1e-8);
      CHECK(distance(dy_dy0, Eigen::Matrix2d{{c, s / 2}, {-2 * s, c}}) < 1e-8);
      CHECK(distance(dy_dp, Eigen::Matrix2d{{-t * s, (1 - c) / 4}, {-s - 2 * t * c, s / 2}}) <
            1e-7);
    }
    CHECK(run.dy_dp == run.samples.back().dy_dp);
    CHECK(run.dt_dp == ode::vec(0, 0));
  }

  // The state stays at zero, so only the tangents' own errors can keep the steps short.
  const auto still = ode::sensitivities(model, {0, 30}, ode::vec(0.0, 0.0), ode::vec(2.0, 0.0));
  CHECK(abs(still.dy_dp(0, 1) - (1 - cos(60.0)) / 4) < 1e-7);
}

TEST_CASE("stiff kinetics, by the default method and an implicit one") {
  // After its first instants, y1 = k0 y0 / (k1 - k0) with y0 = exp(-k0 t).
  const auto chain = ode::generic(ode::parametric([](const auto& k) {
    return [k](auto, const auto& y) { return ode::vec(-k[0] * y[0], k[0] * y[0] - k[1] * y[1]); };
  }));
  // The event reads the fast component, whose slope the model knows worst.
  const auto dwindles = ode::generic(ode::event([](auto, const auto& y) { return y[1] - 1e-9; },
                                                ode::Crossing::falling, ode::Action::stop));
  const auto k = ode::vec(2, 1e8);
  const Eigen::MatrixXd expected = test::central_differences(k, [](const test::Vector& x) {
    const double y0 = 1e-9 * (x[1] - x[0]) / x[0];
    return test::Vector(ode::vec(-log(y0) / x[0], y0));
  });
  const auto check = [&](const auto& method) {
    const auto run = ode::sensitivities(chain, {0, 10}, ode::vec(1.0, 0.0), k, method,
                                        {.rtol = 1e-8, .atol = {1e-11, 1e-18}}, dwindles);
    REQUIRE(run.stopped_by(0));
    CHECK(run.stats.steps < 1000);
    for (int j = 0; j < 2; ++j) {
      CHECK(abs(run.dt_dp[j] / expected(0, j) - 1) < 1e-5);
      CHECK(abs(run.dy_dp(0, j) / expected(1, j) - 1) < 1e-5);
    }
  };
  check(ode::Automatic{});
  check(ode::Radau5{});
}

TEST_CASE("a Lagrangian with parameters, whose start depends on them, through an impact") {
  // A bead of mass m falls from the height h, and has bounced with restitution e at t1 = 1:
  // q = e g t1 (t - t1) - g (t - t1)^2 / 2, with g = F / m and t1 = sqrt(2 h / g).
  const auto bead = ode::generic(ode::parametric([](const auto& p) {
    return ode::lagrangian([p](const auto& q, const auto& v) {
      return p.template head<1>().cwiseProduct(v).dot(v) / 2 - 6 * q[0];
    });
  }));
  const auto start = ode::generic(ode::parametric([](const auto& p) { return ode::vec(p[1], 0); }));
  const auto floor = ode::generic(ode::parametric([](const auto& p) {
    return ode::event([](auto, const auto& y) { return y[0]; }, ode::Crossing::falling,
                      [e = p[2]](auto, auto& y, const auto& model) {
                        return ode::impact(model, y, ode::vec(1), e);
                      });
  }));
  const test::Vector p = ode::vec(3, 1, 0.5);
  const auto expected = test::central_differences(p, [](const test::Vector& x) {
    const double g = 6 / x[0];
    const double t1 = sqrt(2 * x[1] / g);
    const double since = 1.7 - t1;
    return test::Vector(ode::vec(g * since * (x[2] * t1 - since / 2), g * (x[2] * t1 - since)));
  });
  const auto run = ode::sensitivities(bead, {0, 1.7}, start, ode::Vec<double, 3>(p), {}, {}, floor);
  REQUIRE(run.ok());
  CHECK(run.events.size() == 1);
  CHECK(run.dy_dy0.cols() == 0);
  CHECK(distance(run.dy_dp, expected) < 1e-8);
}

TEST_CASE("a constrained model keeps its force's knots, and its tangents on the constraint") {
  // Tied to q1 = q0, two unit masses share a force that is 1 from t = 1 to 2.
  const auto tied = ode::with_constraints(PushedPair{}, [](const auto& q) { return q[1] - q[0]; });
  const auto run = ode::sensitivities(tied, {0, 100}, ode::vec(0, 0, 0, 0.0));
  REQUIRE(run.ok());
  CHECK(distance(run.y, ode::vec(49.25, 49.25, 0.5, 0.5)) < 1e-9);
  CHECK(distance(run.dy_dy0.col(2), ode::vec(50, 50, 0.5, 0.5)) < 1e-9);
}

TEST_CASE("a diagonal mass is divided out of the tangents") {
  // 4 q'' = p from rest, so q = p t^2 / 8.
  const auto pushed = ode::generic(ode::parametric([](const auto& p) {
    return ode::mass_matrix(ode::vec(4).asDiagonal(),
                            ode::generic([p](auto, const auto&, const auto&) { return p; }));
  }));
  const auto run = ode::sensitivities(pushed, {0, 2}, ode::vec(0, 0), ode::vec(3));
  CHECK(distance(run.y, ode::vec(1.5, 1.5)) < 1e-12);
  CHECK(distance(run.dy_dp, ode::vec(0.5, 0.5)) < 1e-12);
  CHECK(distance(run.dy_dy0, Eigen::Matrix2d{{1, 2}, {0, 1}}) < 1e-12);
}
