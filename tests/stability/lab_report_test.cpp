// The figures of an unsigned lab report on three oscillators, and of E. Duveau's course slides,
// each as it is when recomputed.
#include "linear_models.hpp"

namespace test::linear_models {
namespace {

constexpr double lab_omega = 2 * pi;
constexpr ode::Newmark lab_explicit{.beta = 0};
constexpr ode::Newmark lab_implicit{};

constexpr ode::LinearDoublePendulum<> lab_pendulum{.m = 2, .l = 0.5, .F0 = 20, .Omega = 2 * pi};
const auto lab_pendulum_start = ode::vec(0, 0, -1.31519275, -1.85996342);

template <class Model, class State, class Method>
State after_steps(const Model& model, const State& y0, const Method& method, double h, int steps) {
  const auto run =
      ode::solve(model, {0, h * steps}, y0, method, {.step = h, .allow_instability = true});
  REQUIRE(run.ok());
  REQUIRE(run.stats.steps == steps);
  return run.y;
}

/// The envelope of the oscillation after 10 s, over the exact one.
double amplitude_ratio(const ode::Amplifier& method, double zeta, double h) {
  const double radius = ode::oscillator_error(method, lab_omega * h, zeta).spectral_radius;
  return std::pow(radius, 10 / h) / std::exp(-zeta * lab_omega * 10);
}

struct DuffingRun {
  std::vector<double> q;
  double least_drift = 0;
  double most_drift = 0;
};

DuffingRun lab_duffing(const ode::Newmark& method) {
  const ode::Duffing<> model{.omega0 = lab_omega, .a = 0.1};
  const auto y0 = ode::vec(2, 0);
  DuffingRun run;
  const auto watch = [&](double, const ode::Vec<double, 2>& y) {
    const double drift = ode::energy(model, y) / ode::energy(model, y0) - 1;
    run.q.push_back(y[0]);
    run.least_drift = std::min(run.least_drift, drift);
    run.most_drift = std::max(run.most_drift, drift);
  };
  REQUIRE(ode::solve(model, {0, 6}, y0, method, {.step = 0.02}, watch).ok());
  REQUIRE(run.q.size() == 301);
  return run;
}

}  // namespace

TEST_CASE("lab report: Euler's critical step is 2 zeta / omega0") {
  CHECK(within(limit_on_oscillator(ode::Euler{}, 0.02, lab_omega), 0.006366, 5e-7));
}

TEST_CASE("lab report: Euler at h = 1e-4 leaves the amplitude 2.0% high") {
  CHECK(within(amplitude_ratio(ode::Euler{}, 0.02, 1e-4), 1.020, 5e-4));
}

TEST_CASE("lab report: the accurate 'implicit Euler' is the semi-implicit one") {
  CHECK(within(amplitude_ratio(ode::SemiImplicitEuler{}, 0.03, 0.02), 0.993, 5e-4));
  CHECK(within(amplitude_ratio(ode::ImplicitEuler{}, 0.03, 0.02), 0.021, 5e-4));
}

TEST_CASE("lab report: RK4's critical step is c 2 sqrt 2 / omega0, with c at least 1") {
  const double unit = std::sqrt(8.0) / lab_omega;
  for (const auto& row : {std::pair{0.0, 1.0}, {0.02, 1.0135}, {0.03, 1.0192}}) {
    const auto found = ode::stability(oscillator_jacobian(lab_omega, row.first), ode::Rk4{});
    CHECK(within(found.critical_step() / unit, row.second, 5e-5));
    // The report takes these for unstable.
    for (const double c : {1e-4, 0.01, 0.9883, 0.9890}) CHECK(found.spectral_radius(c * unit) <= 1);
  }
}

TEST_CASE("lab report: Newmark's stability on the double pendulum") {
  const auto analyse = [](const ode::Newmark& method, double g) {
    auto model = lab_pendulum;
    model.g = g;
    return ode::stability(model, 0, lab_pendulum_start, method);
  };
  CHECK(within(analyse(lab_explicit, 9.81).critical_step(), 0.24436, 5e-6));
  CHECK(within(analyse(lab_explicit, 9.8).critical_step(), 0.24449, 5e-6));
  const auto implicit = analyse(lab_implicit, 9.81);
  for (const double h : {0.001, 0.02, 0.5, 10.0}) {
    CHECK(within(implicit.spectral_radius(h), 1, 1e-13));
  }
}

TEST_CASE("lab report: the double pendulum by Newmark at h = 0.02") {
  const auto after = [](const ode::Newmark& method, int steps) {
    return after_steps(lab_pendulum, lab_pendulum_start, method, 0.02, steps);
  };
  CHECK(within(after(lab_explicit, 1)[0], -0.026304, 5e-7));
  CHECK(within(after(lab_explicit, 2)[0], -0.052193, 5e-7));
  CHECK(within(after(lab_explicit, 25)[0], -0.00029882, 5e-9));
  CHECK(within(after(lab_explicit, 2)[2], -1.2739, 5e-5));
  CHECK(within(after(lab_explicit, 2)[3], -1.8016, 5e-5));
  CHECK(within(after(lab_implicit, 1)[0], -0.026200, 5e-7));
  CHECK(within(after(lab_implicit, 2)[0], -0.051988, 5e-7));
  CHECK(within(after(lab_implicit, 25)[0], -0.00092171, 5e-9));
}

TEST_CASE("lab report: Duffing by explicit Newmark, from the true initial acceleration") {
  const DuffingRun run = lab_duffing(lab_explicit);
  CHECK(within(run.q[1], 1.97789, 5e-6));
  CHECK(within(run.q[2], 1.91233, 5e-6));
  CHECK(within(run.q[300], 1.03294, 5e-6));
  CHECK(within(run.least_drift, -0.0048, 5e-5));
  CHECK(within(run.most_drift, 0, 5e-5));
  const ode::Duffing<> model{.omega0 = lab_omega, .a = 0.1};
  CHECK(within(after_steps(model, ode::vec(2, 0), ode::Rk4{}, 1e-3, 6000)[0], 0.972324, 5e-7));
}

TEST_CASE("lab report: Duffing by implicit Newmark, with Newton's iteration converged") {
  const DuffingRun run = lab_duffing(lab_implicit);
  CHECK(within(run.q[1], 1.97808, 5e-6));
  CHECK(within(run.q[2], 1.91306, 5e-6));
  CHECK(within(run.q[300], 0.84850, 5e-6));
  CHECK(within(run.least_drift, 0, 5e-5));
  CHECK(within(run.most_drift, 0.0017, 5e-5));
}

TEST_CASE("course slides: Euler multiplies a decay by 1 - k h, and spirals out of a circle") {
  const ode::Decay<> decay{.k = 10};
  const auto y0 = ode::vec(1, 0);
  for (const double h : {0.05, 0.1, 0.15, 0.25}) {  // monotone twice, alternating, diverging
    CHECK(within(after_steps(decay, y0, ode::Euler{}, h, 5)[0], std::pow(1 - 10 * h, 5), 1e-13));
  }
  CHECK(within(ode::stability(decay, 0, y0, ode::Euler{}).critical_step(), 0.2, 1e-12));

  const auto circle = ode::stability(Matrix{{0, -1}, {1, 0}}, ode::Euler{});
  CHECK(circle.critical_step() == 0);
  CHECK(within(circle.spectral_radius(0.1), std::sqrt(1.01), 1e-15));
  CHECK(within(after_steps(ode::Circle{}, y0, ode::Euler{}, 0.1, 20).norm(), std::pow(1.01, 10),
               1e-13));
}

}  // namespace test::linear_models
