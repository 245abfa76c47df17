#include <odestep/analysis/chaos/lyapunov.hpp>

#include "support/common.hpp"

namespace {

using namespace ode::math;
using test::distance;

/// Of dynamic size, and for Dual<double, 1> alone, as behind a virtual interface.
struct NarrowLorenz {
  static constexpr bool generic = true;
  using Number = ode::Dual<double, 1>;

  template <class T>
  void operator()(const T&, const ode::Vec<T>& y, ode::Vec<T>& dydt) const {
    static_assert(std::is_same_v<T, double> || std::is_same_v<T, Number>);
    dydt[0] = 10 * (y[1] - y[0]);
    dydt[1] = y[0] * (28 - y[2]) - y[1];
    dydt[2] = y[0] * y[1] - 8.0 / 3 * y[2];
  }
};

/// y' = A y, as a plain function.
struct PlainLinear {
  Eigen::MatrixXd a;
  void operator()(double, const test::Vector& y, test::Vector& dydt) const {
    dydt = a.lazyProduct(y);
  }
};

const test::Vector lorenz_start = ode::vec(1.0, 1.0, 20.0);

}  // namespace

TEST_CASE("Lorenz's spectrum, whose sum is the trace") {
  const auto found = ode::lyapunov(NarrowLorenz{}, {0, 550}, lorenz_start, {}, {.rtol = 1e-6});
  REQUIRE(found.ok());
  const auto known = ode::vec(0.9056, 0, -14.5723);
  CHECK(distance(found.exponents, known) < 0.03);
  CHECK(abs(found.exponents.sum() + 41.0 / 3) < 1e-4);
  for (int i = 0; i < 3; ++i) {
    CHECK(abs(found.exponents[i] - known[i]) < found.uncertainties[i]);
    CHECK(found.uncertainties[i] < 0.1);
  }
}

TEST_CASE("a linear system's exponents are the real parts of its eigenvalues") {
  // Triangular by blocks: 0.5, -1 +- 2i, and -60, which contracts by e^800 over the span.
  const PlainLinear model{
      Eigen::MatrixXd{{-60, 1, 2, 3}, {0, -1, 2, 1}, {0, -2, -1, 1}, {0, 0, 0, 0.5}}};
  const test::Vector rest = test::Vector::Zero(4);
  const ode::Span span{0, 11 + test::pi};  // the average is over one turn of the pair
  const auto all = ode::lyapunov(model, span, rest, {}, {}, {.transient = 11});
  REQUIRE(all.ok());
  CHECK(distance(all.exponents, ode::vec(0.5, -1, -1, -60)) < 1e-5);

  const auto first = ode::lyapunov(model, span, rest, {}, {}, {.count = 1, .transient = 11});
  CHECK(distance(first.exponents, ode::vec(0.5)) < 1e-6);
  CHECK(first.stats.steps < all.stats.steps / 2);
}

TEST_CASE("a Hamiltonian system's exponents pair up to zero") {
  const auto henon_heiles = ode::hamiltonian([](const auto& q, const auto& p) {
    return (p.squaredNorm() + q.squaredNorm()) / 2 + q[0] * q[0] * q[1] - q[1] * q[1] * q[1] / 3;
  });
  const auto found = ode::lyapunov(henon_heiles, {0, 1000}, ode::vec(0, -0.15, 0.55, 0.0), {},
                                   {.rtol = 1e-7, .atol = 1e-7});
  REQUIRE(found.ok());
  const test::Vector& rates = found.exponents;
  CHECK(rates[0] > 0.04);
  CHECK(abs(rates[0] + rates[3]) < 0.005);
  CHECK(abs(rates[1] + rates[2]) < 0.005);
  CHECK(abs(rates[1]) < found.uncertainties[1]);
  CHECK(abs(rates.sum()) < 1e-6);
}

TEST_CASE("constraints leave the exponents of the motion that they allow") {
  // A damped pendulum in x and y comes to rest with the rates of s^2 + 5 s + 4 = 0.
  const auto force = [](auto, const auto&, const auto& v) {
    return ode::vec(-5 * v[0], -5 * v[1] - 4);
  };
  const auto bob =
      ode::with_constraints(ode::mass_matrix(Eigen::Matrix2d::Identity(), ode::generic(force)),
                            [](const auto& q) { return q[0] * q[0] + q[1] * q[1] - 1; });
  const auto found =
      ode::lyapunov(bob, {0, 12}, ode::vec(0.1, -1, 0, 0), {}, {.rtol = 1e-7}, {.transient = 8});
  REQUIRE(found.ok());
  CHECK(distance(found.exponents, ode::vec(-1, -4)) < 1e-5);
}

TEST_CASE("exponents across impacts") {
  // Between walls at 0 and 1 the speed is set back to 1 + r (|v| - 1), once in each unit of time.
  // So an error in it shrinks by r, and one in the phase stays.
  const auto coast = ode::generic([](auto, const auto& y) { return ode::vec(y[1], 0); });
  const auto walls = [](double r) {
    return ode::generic(
        ode::event([](auto, const auto& y) { return y[0] * (1 - y[0]); }, ode::Crossing::falling,
                   [r](auto, auto& y) { y[1] = -copysign(1 + r * (abs(y[1]) - 1), y[1]); }));
  };
  const auto run = [&](double r) {
    return ode::lyapunov(coast, {0, 36}, ode::vec(0.3, 1.0), {}, {}, {.transient = 20}, walls(r));
  };
  CHECK(distance(run(0.25).exponents, ode::vec(0, log(0.25))) < 1e-8);

  const auto wiped_out = run(0);
  REQUIRE(wiped_out.ok());
  CHECK(abs(wiped_out.exponents[0]) < 1e-8);
  CHECK(wiped_out.exponents[1] == -test::infinity);
}

TEST_CASE("lyapunov says why it has no exponents") {
  const auto run = [](ode::Span span, const ode::Options& options,
                      const ode::LyapunovOptions& wanted) {
    const auto found = ode::lyapunov(NarrowLorenz{}, span, lorenz_start, {}, options, wanted);
    CHECK(!found.ok());
    CHECK(found.exponents.size() == 0);
    CHECK(found.y.allFinite());
    return found.message();
  };
  CHECK(test::mentions(run({0, 1}, {}, {.count = 4}), "count"));
  CHECK(test::mentions(run({0, 1}, {}, {.count = 0}), "count"));
  CHECK(test::mentions(run({0, 1}, {}, {.transient = 1}), "transient"));
  CHECK(test::mentions(run({1, 1}, {}, {}), "span"));
  CHECK(test::mentions(run({0, 1}, {.rtol = -1}, {}), "rtol"));
  CHECK(test::mentions(run({0, 100}, {.max_steps = 100}, {}), "max_steps"));
}

TEST_CASE("an observer or an event can end the averaging early") {
  const auto enough = [](double t, const auto&) {
    return t < 3 ? ode::Action::resume : ode::Action::stop;
  };
  const auto found =
      ode::lyapunov(NarrowLorenz{}, {0, 100}, lorenz_start, {}, {}, {.transient = 1}, enough);
  CHECK(found.status == ode::Status::stopped);
  CHECK(abs(found.exponents.sum() + 41.0 / 3) < 1e-6);
  CHECK(found.uncertainties[0] == test::infinity);

  const auto other_wing = ode::generic(ode::event([](auto, const auto& y) { return y[0] + 5; },
                                                  ode::Crossing::falling, ode::Action::stop));
  const auto stopped =
      ode::lyapunov(NarrowLorenz{}, {0, 100}, lorenz_start, {}, {}, {.transient = 0}, other_wing);
  CHECK(stopped.status == ode::Status::stopped);
  CHECK(abs(stopped.exponents.sum() + 41.0 / 3) < 1e-6);
}

TEST_CASE("exponents do not depend on the units of time") {
  for (const double omega : {1e-12, 1.0, 1e9, 1e20}) {
    const ode::Oscillator<> ringing{.omega0 = omega, .zeta = 0.01};
    const auto found = ode::lyapunov(ringing, {0, 600 / omega}, ode::vec(1, 0), {}, {.rtol = 1e-7});
    INFO(omega << ": " << found.message() << ' ' << found.exponents.transpose() / omega);
    REQUIRE(found.ok());
    CHECK(abs(found.exponents.sum() / omega + 0.02) < 1e-6);
    CHECK((found.exponents.array() + 0.01 * omega).abs().maxCoeff() < 0.02 * omega);
    CHECK(abs(found.exponents[0] + 0.01 * omega) < found.uncertainties[0]);
  }
}

TEST_CASE("a plain model on a small scale gets differences to match") {
  const std::function small = [](double, const test::Vector& y, test::Vector& dydt) {
    dydt[0] = y[1];
    dydt[1] = -4e-7 * std::sin(1e7 * y[0]) - 5 * y[1];
  };
  const test::Vector start = ode::vec(1e-7, 0);
  const auto found = ode::lyapunov(small, {0, 20}, start, {}, {}, {.transient = 10});
  REQUIRE(found.ok());
  CHECK(distance(found.exponents, ode::vec(-1, -4)) < 1e-5);
}
