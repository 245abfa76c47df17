#include <odestep/gradient.hpp>
#include <odestep/sensitivities.hpp>

#include "central_differences.hpp"
#include "support/common.hpp"

namespace {

using namespace ode::math;
using test::distance;
using test::mentions;
using test::Vector;

// One type serves the small cases, since each type is compiled anew.
enum class Law { decay, fall, random, wall, pulse, threshold, root, branch, robertson };

template <class P>
struct Lawful {
  static constexpr bool generic = true;
  Law law;
  P p;

  template <class Y>
  Y operator()(auto t, const Y& y) const {
    Y f = y;
    f[0] = y[1];
    switch (law) {
      case Law::decay:
        f << -p[0] * y[0], p[1] * y[0];
        break;
      case Law::fall:
        f[1] = -p[0];
        break;
      case Law::random:
        f[1] = -p[2] * (y[1] - p[3] * cos(p[4] * t + y[0])) - p[5] * sin(y[0]);
        break;
      case Law::wall:
        f[1] = -p[0] * max(y[0] - (p.size() > 1 ? p[1] : 0), 0);
        break;
      case Law::pulse:
        f[1] = select(t > 0.5 && t < 0.5001, p[0], 0);
        break;
      case Law::threshold:
        f[1] = select(t < p[0], p[1], 0);
        break;
      case Law::root:
        f << p[0] - sqrt(y[0]), 0;
        break;
      case Law::branch:
        f[1] = y[0] > 0 ? p[0] : p[1];
        break;
      case Law::robertson: {
        const auto slow = p[0] * y[0] - p[1] * y[1] * (1 - y[0] - y[1]);
        f << -slow, slow - p[2] * y[1] * y[1];
      }
    }
    return f;
  }
};

auto model_with(Law law) {
  return ode::generic(ode::parametric([law](const auto& p) {
    return Lawful<std::decay_t<decltype(p)>>{law, p};
  }));
}

/// Where a y[0] + c t passes p[level], multiplies y[1] by `factor` p[1].
struct Kick {
  double a;
  double c;
  int level;
  double factor;
  ode::Action then = ode::Action::resume;
  ode::Crossing crossing = ode::Crossing::either;
};

auto kicks_of(const std::vector<Kick>& kicks) {
  return ode::generic(ode::parametric([kicks](const auto& p) {
    const auto make = [&p](Kick kick) {
      return ode::event(
          [p, kick](auto t, const auto& y) { return kick.a * y[0] + kick.c * t - p[kick.level]; },
          kick.crossing,
          [p, kick](auto, auto& y) {
            if (kick.factor != 0) y[1] *= kick.factor * p[1];
            return kick.then;
          });
    };
    std::vector<decltype(make({}))> events;
    events.reserve(kicks.size());
    for (const Kick& kick : kicks) events.push_back(make(kick));
    return events;
  }));
}

/// The loss is a t + b y[0] + c y[1], for the weights (a, b, c).
auto gradient_of(Law law, ode::Span span, const Vector& y0, const Vector& p, const Vector& weights,
                 const std::vector<Kick>& kicks = {}, const ode::Options& options = {}) {
  const auto loss = [&](auto t, const auto& y) {
    return weights[0] * t + weights[1] * y[0] + weights[2] * y[1];
  };
  return ode::gradient(model_with(law), span, y0, p, loss, {}, options, kicks_of(kicks));
}

double relative_gap(const Vector& found, const Vector& exact) {
  return distance(found.cwiseQuotient(exact), Vector::Ones(exact.size()));
}

}  // namespace

TEST_CASE("a chain of 50 masses has its reference gradient") {
  constexpr int n = 50;
  const auto chain = ode::parametric([](const auto& k) {
    return ode::second_order([k](auto, const auto& q, const auto& v, auto& a) {
      a = -0.05 * v;
      for (int i = 0; i < n; ++i) {
        const auto d = i == 0 ? q[0] : q[i] - q[i - 1];
        const auto pull = k[i] * d + d * d * d;
        a[i] -= pull;
        if (i > 0) a[i - 1] += pull;
      }
    });
  });
  Vector k(n);
  Vector y0 = Vector::Zero(n + n);
  for (int i = 0; i < n; ++i) {
    k[i] = 1 + 0.5 * std::sin(i + 1);
    y0[i] = std::sin(0.3 * (i + 1));
  }
  const auto loss = [](auto, const auto& y) { return y.head(n).squaredNorm() / 2; };
  const auto run = ode::gradient(chain, {0, 10}, y0, k, loss, {}, {}, kicks_of({}));
  REQUIRE(run.ok());
  const Vector& slopes = run.dloss_dp;
  CHECK(abs(run.loss - 5.86317542527) < 1e-8);
  CHECK(abs(slopes.norm() - 1.41262603454) < 1e-8);
  CHECK(distance(ode::vec(slopes[0], slopes[1], slopes[24], slopes[49]),
                 ode::vec(0.087819991365, 0.066613744062, 0.074700863150, 0.002839524230)) < 1e-8);
}

TEST_CASE("a gradient is right in any units, and in either direction") {
  // y[1] = b x0 (1 - exp(-a t)) / a, with a t = 2 or -2.
  for (const double unit : {1.0, 1e-15, -1e12}) {
    const double a = 2 / abs(unit);
    const double x0 = unit * unit;
    const double left = exp(-a * unit);
    const auto run =
        gradient_of(Law::decay, {0, unit}, ode::vec(x0, 0), ode::vec(a, 3), ode::vec(0, 0, 1));
    REQUIRE(run.ok());
    const double y = 3 * x0 * (1 - left) / a;
    CHECK(relative_gap(run.dloss_dp, ode::vec((3 * x0 * unit * left - y) / a, y / 3)) < 1e-8);
    CHECK(relative_gap(run.dloss_dy0, ode::vec(y / x0, 1)) < 1e-8);
  }
}

TEST_CASE("a loss on samples, a start and a loss may all be parametric, and the model compiled") {
  // y[0] = b^2 exp(-a t), and the term k is (k + 1) a y[0].
  const Vector p = ode::vec(2, 3);
  const auto start = ode::parametric([](const auto& x) {
    auto y = x;
    y << x[1] * x[1], 0;
    return y;
  });
  const auto loss = ode::parametric([](const auto& x) {
    return [&x](std::size_t k, auto, const auto& y) { return (k + 1) * x[0] * y[0]; };
  });
  const auto family = ode::compile(model_with(Law::decay), p, p);
  const auto run = [&](const ode::Times& times) {
    return ode::gradient(family, {0, 1}, start, p, loss, {}, {}, times, kicks_of({}));
  };
  const Vector times = ode::vec(0, 0.25, 0.25, 1);
  const Eigen::ArrayXd terms = 18 * ode::vec(1, 2, 3, 4).array() * (-2 * times).array().exp();
  const auto found = run(times);
  REQUIRE(found.ok());
  CHECK(abs(found.loss - terms.sum()) < 1e-8);
  CHECK(distance(found.dloss_dp,
                 ode::vec((terms * (0.5 - times.array())).sum(), terms.sum() * 2 / 3)) < 1e-8);
  CHECK(found.dloss_dy0.size() == 0);
  CHECK(mentions(run({2}).message(), "output time"));
}

TEST_CASE("the adjoint, tangents and differences agree on random models with impacts") {
  test::Random random(20);
  const Vector weights = ode::vec(0.3, 1, -0.7);
  for (const double damping : {0.3, 1.0, 1e5}) {
    Vector x = random.vector(8, 0.8, 1.2);  // y0, then p
    x.segment(2, 4) = x.segment(2, 4).cwiseProduct(ode::vec(1.2, 0.5, 1, 4));
    x[0] /= 4;
    x[4] *= damping;
    x[6] /= 8;
    const std::vector<Kick> kicks{{1, 0, 0, 1}, {0.1, 0.4, 5, 1, ode::Action::stop}};
    const auto forward = [&](const Vector& at, const ode::Columns& columns) {
      return ode::sensitivities(model_with(Law::random), {0, 5}, Vector(at.head(2)),
                                Vector(at.tail(6)), {}, {.rtol = 1e-8, .atol = 1e-8},
                                kicks_of(kicks), columns);
    };
    const auto run =
        gradient_of(Law::random, {0, 5}, x.head(2), x.tail(6), weights, kicks, {.rtol = 1e-8});
    REQUIRE(run.stopped_by(1));
    CHECK(run.events.size() > 1);
    CHECK((run.stats.jacobians > 0) == (damping > 1));

    const Vector by_y = weights.tail(2);
    const auto tangents = forward(x, {});
    const Vector by_y0 = weights[0] * tangents.dt_dy0 + tangents.dy_dy0.transpose() * by_y;
    const Vector by_p = weights[0] * tangents.dt_dp + tangents.dy_dp.transpose() * by_y;
    CHECK(distance(run.dloss_dy0, by_y0) < 1e-6);
    CHECK(distance(run.dloss_dp.cwiseProduct(x.tail(6)), by_p.cwiseProduct(x.tail(6))) < 1e-6);

    const Vector direction = random.vector(8, -1, 1).cwiseProduct(x);
    const auto loss_at = [&](const Vector& s) {
      const auto end = forward(x + (s[0] - 1) * direction, {.y0 = {}, .p = {}});
      return Vector(ode::vec(weights[0] * end.t + by_y.dot(end.y)));
    };
    const double along = run.dloss_dy0.dot(direction.head(2)) + run.dloss_dp.dot(direction.tail(6));
    CHECK(abs(test::central_differences(ode::vec(1), loss_at)(0, 0) - along) < 1e-4);
  }
}

TEST_CASE("a stiff gradient is followed through transients at both ends of a long run") {
  // Late on, y[1] = a y[0] / b and y[0]' = -c y[1]^2, so y[0] nears b^2 / (a^2 c t).
  const Vector p = ode::vec(0.04, 1e4, 3e7);
  const auto run = gradient_of(Law::robertson, {0, 1e11}, ode::vec(1, 0), p, ode::vec(0, 1, 0), {},
                               {.rtol = 1e-6});
  REQUIRE(run.ok());
  CHECK(relative_gap(run.dloss_dp.cwiseProduct(p) / run.loss, ode::vec(-2, 2, -1)) < 1e-4);
}

TEST_CASE("a gradient is the same from checkpoints") {
  // From rest at 1 under g = 2, with e = 1/2, the first bounce is at t = 1. After it
  // v = (1 + e) sqrt(2 g h) - g t, where h is the height over the floor p[2].
  const auto limits = std::exchange(ode::detail::trajectory_limits,
                                    {.least_steps = 4, .most_steps = 4, .checkpoints = 2});
  const auto run = gradient_of(Law::fall, {0, 1.9}, ode::vec(1, 0), ode::vec(2, 0.5, 0),
                               ode::vec(0, 0, 1), {{1, 0, 2, -1}}, {.max_step = 0.02});
  ode::detail::trajectory_limits = limits;
  REQUIRE(run.ok());
  CHECK(distance(run.dloss_dp, ode::vec(0.75 - 1.9, 2, -1.5)) < 1e-9);
  CHECK(distance(run.dloss_dy0, ode::vec(1.5, 1)) < 1e-9);
}

TEST_CASE("the backward run passes over no short contact, and no declared pulse") {
  // The wall takes pi / sqrt(k) to turn the mass, so y = -(3 - 1 - pi / sqrt(k)).
  const auto bounced = gradient_of(Law::wall, {0, 3}, ode::vec(-1, 1), ode::vec(1e8),
                                   ode::vec(0, 1, 0), {}, {.rtol = 1e-11});
  REQUIRE(bounced.ok());
  CHECK(relative_gap(bounced.dloss_dp, ode::vec(-test::pi / 2e12)) < 1e-4);
  CHECK(distance(bounced.dloss_dy0, ode::vec(-1, test::pi / 1e4 - 3)) < 1e-6);
  // Within the wall the adjoint is 2e4, and its errors there must not swamp the result.
  const auto roughly = gradient_of(Law::wall, {0, 3}, ode::vec(-1, 1), ode::vec(1e8),
                                   ode::vec(0, 1, 0), {}, {.rtol = 1e-6});
  CHECK(relative_gap(roughly.dloss_dp, ode::vec(-test::pi / 2e12)) < 1e-3);
  CHECK(distance(roughly.dloss_dy0, ode::vec(-1, test::pi / 1e4 - 3)) < 1e-3);
  const auto at_once =
      gradient_of(Law::wall, {0, 3}, ode::vec(0, 1), ode::vec(1e10), ode::vec(0, 1, 0));
  CHECK(distance(at_once.dloss_dy0, ode::vec(-1, test::pi / 1e5 - 3)) < 1e-5);
  // In this one's 3e-10 s, rounding alone would leave it no digit.
  CHECK(!gradient_of(Law::wall, {0, 3}, ode::vec(-1, 1), ode::vec(1e20), ode::vec(0, 1, 0)).ok());
  // So it would where the wall is entered by less than the position's tolerance.
  CHECK(!gradient_of(Law::wall, {0, 3}, ode::vec(0, 1), ode::vec(1e20, 1), ode::vec(0, 1, 0)).ok());

  const auto pushed = gradient_of(Law::pulse, {0, 1}, ode::vec(0, 1), ode::vec(0),
                                  ode::vec(0, 0, 1), {}, {.discontinuities = {0.5, 0.5001}});
  CHECK(relative_gap(pushed.dloss_dp, ode::vec(1e-4)) < 1e-9);
  // Events at its edges serve as well.
  const auto marked = gradient_of(Law::pulse, {0, 1}, ode::vec(0, 1), ode::vec(3, 0.5, 0.5001),
                                  ode::vec(0, 0, 1), {{0, 1, 1, 0}, {0, 1, 2, 0}});
  CHECK(abs(marked.loss - 1.0003) < 1e-8);
}

TEST_CASE("a gradient is refined also where the adjoint reads only the positions") {
  // A start nearer the wall, at the same speed, ends further from it by as much.
  const double rate = 3e4;
  const auto wall =
      ode::smooth([=](auto, const auto& y) { return ode::vec(y[1], -rate * exp(rate * y[0])); });
  const auto height = [](auto, const auto& y) { return y[0]; };
  const auto found = ode::gradient(wall, {0, 0.3}, ode::vec(-0.1, 1), ode::vec(0), height, {},
                                   {.rtol = 1e-5, .max_step = 1e-3});
  REQUIRE(found.ok());
  CHECK(abs(found.dloss_dy0[0] + 1) < 1e-4);
}

TEST_CASE("a ball that starts on its floor, moving into it, bounces as in a plain run") {
  // With the bounce after s = (floor - y0) / v0, y = floor - e (v0 - g s) (t - s) - g (t - s)^2
  // / 2.
  const double g = 2;
  const double e = 0.75;
  const std::vector<Kick> floor{{1, 0, 2, -1, ode::Action::resume, ode::Crossing::falling}};
  for (const auto& [t0, t, level] :
       {std::array{0.0, 0.5, 0.0}, {0, 0.5, 7}, {100, 0.5, 1}, {0, -0.5, 1}}) {
    CAPTURE(t0, t, level);
    const double v0 = -6 * t;
    const double by_delay = e * v0 + (1 + e) * g * t;
    const Vector y0 = ode::vec(level, v0);
    const Vector p = ode::vec(g, e, level);
    const Vector by_p = ode::vec(-t * t / 2, -v0 * t, 1 + by_delay / v0);
    const auto back = gradient_of(Law::fall, {t0, t0 + t}, y0, p, ode::vec(0, 1, 0), floor);
    INFO(back.message());
    CHECK(abs(back.loss - (level - e * v0 * t - g * t * t / 2)) < 1e-9);
    CHECK(distance(back.dloss_dp, by_p) < 1e-8);
    CHECK(distance(back.dloss_dy0, ode::vec(-by_delay / v0, -e * t)) < 1e-8);
    const auto forth = ode::sensitivities(model_with(Law::fall), {t0, t0 + t}, y0, p, {}, {},
                                          kicks_of(floor), ode::Columns{});
    REQUIRE(forth.ok());
    CHECK(distance(forth.dy_dp.row(0).transpose(), by_p) < 1e-8);
  }
}

TEST_CASE("a switch at a time that is a parameter needs an event") {
  // v = p[0] p[1].
  const auto run = [](const std::vector<Kick>& kicks) {
    return gradient_of(Law::threshold, {0, 3}, ode::vec(0, 0), ode::vec(2, 5), ode::vec(0, 0, 1),
                       kicks);
  };
  CHECK(distance(run({{0, 1, 0, 0}}).dloss_dp, ode::vec(5, 2)) < 1e-9);
  const auto hidden = run({});
  CHECK(hidden.status == ode::Status::not_differentiable);
  CHECK(mentions(hidden.message(), "the model jumps"));
  CHECK((std::isnan(hidden.loss) && hidden.dloss_dp.array().isNaN().all()));
}

TEST_CASE("a gradient that does not exist, or cannot be recorded, is refused") {
  const auto thrown = [](const Vector& p, const std::vector<Kick>& kicks) {
    return gradient_of(Law::fall, {0, 4}, ode::vec(0, 2), p, ode::vec(0, 0, 1), kicks);
  };
  // The apex is at 1, and the height at t = 3 is -3.
  CHECK(mentions(thrown(ode::vec(2, 1, 1 - 1e-10), {{1, 0, 2, 1}}).message(), "tangent"));
  CHECK(mentions(thrown(ode::vec(2, 0.5, -3, 3), {{1, 0, 2, 1}, {0, 1, 3, 1}}).message(),
                 "coincide"));
  // Twice multiplied by e at the time s, v = e^2 (2 - g s) - g (4 - s).
  CHECK(distance(thrown(ode::vec(2, 0.5, 3), {{0, 1, 2, 1}, {0, 1, 2, 1}}).dloss_dp,
                 ode::vec(-1.75, -4, 1.5)) < 1e-9);
  CHECK(mentions(thrown(ode::vec(test::not_a_number), {}).message(), "parameter"));

  const auto from_zero = [](Law law, const Vector& p) {
    return gradient_of(law, {0, 2 * log(2.0) - 1}, ode::vec(0, 0), p, ode::vec(0, 1, 0));
  };
  CHECK(mentions(from_zero(Law::branch, ode::vec(1, 2)).message(), "branches"));
  CHECK(from_zero(Law::root, ode::vec(0)).status == ode::Status::not_differentiable);
  // With u = sqrt(y), t = -2 u - 2 p log(1 - u / p). Here u = 1/2.
  const auto rising = from_zero(Law::root, ode::vec(1));
  CHECK(abs(rising.dloss_dp[0] - (1 - log(2.0))) < 1e-7);
  CHECK(std::isnan(rising.dloss_dy0[0]));
}

TEST_CASE("an action may read the model, as an impact does, but not change it") {
  // After the bounce v = 2 (1 + e) - 2 t, whatever the mass.
  double gravity = 2;
  double later = 2;
  const auto ball = ode::parametric([&](const auto& p) {
    return ode::lagrangian([&gravity, m = p[1]](const auto& q, const auto& v) {
      return m * (v[0] * v[0] / 2 - gravity * q[0]);
    });
  });
  const auto floor = ode::parametric([&](const auto& p) {
    return ode::event([](auto, const auto& y) { return y[0]; }, ode::Crossing::falling,
                      [&, e = p[0]](auto, auto& y, const auto& model) {
                        gravity = later;
                        return ode::impact(model, y, ode::vec(1), e);
                      });
  });
  const auto run = [&] {
    const auto speed = [](auto, const auto& y) { return y[1]; };
    return ode::gradient(ball, {0, 1.9}, ode::vec(1, 0), ode::vec(0.5, 7), speed, {}, {}, floor);
  };
  CHECK(distance(run().dloss_dp, ode::vec(2, 0)) < 1e-9);
  later = 3;
  CHECK(mentions(run().message(), "changed the model"));
}
