// Every stepper against theory: order, stability and energy.
#include <algorithm>
#include <complex>

#include "support/steppers.hpp"

namespace test {
namespace {

using Wide = long double;

/// Nonlinear in q and v, with a varying mass and explicit time, and solved by q = sin t.
const WideProblem planted_sine{[](Wide q) { return 1 + q * q; },
                               [](Wide t, Wide q, Wide v) {
                                 const Wide s = std::sin(t);
                                 const Wide c = std::cos(t);
                                 return -(1 + s * s) * s - 3 * (q * q * q - s * s * s) -
                                        (v * v - c * c);
                               }};

WideState on_planted_sine(Wide t) { return ode::vec(std::sin(t), std::cos(t)); }

const auto unit_mass = [](Wide) { return 1.0L; };

WideState march(const Stepper& stepper, const WideProblem& problem, ode::Span span,
                const WideState& y0, int steps) {
  ode::Solution<Wide> unused;
  return stepper.march(problem, span, y0, steps, unused);
}

void for_each_marching(const std::function<void(const Stepper&)>& check) {
  for_each_stepper([&](const Stepper& stepper) {
    if (stepper.march) check(stepper);
  });
}

/// Halves the step until the error nears rounding. The order is taken over the last two halvings,
/// since an error that changes sign spoils a single ratio.
double measured_order(const Stepper& stepper, const std::function<double(int steps)>& error) {
  std::vector<double> errors;
  for (int steps = 1; steps <= 2048; steps *= 2) {
    const double next = error(steps);
    if (next < stepper.theory.rounding) break;
    // Newton's iteration may fail on the longest steps.
    if (std::isnan(next))
      errors.clear();
    else
      errors.push_back(next);
  }
  REQUIRE(errors.size() >= 3);
  return std::log2(errors[errors.size() - 3] / errors.back()) / 2;
}

/// The best pairs are built to have a tiny leading term, so the next one can show through.
void check_order(double measured, int expected) {
  CHECK(measured > expected - 0.35);
  CHECK(measured < expected + (expected < 5 ? 0.35 : 1.35));
}

/// Gives k and c of q'' = -k q - c v, from the x whose limit is sought.
using LinearFamily = std::function<WideState(Wide x)>;

WideProblem linear_motion(const WideState& kc) {
  return {unit_mass, [kc](Wide, Wide q, Wide v) { return -kc[0] * q - kc[1] * v; }};
}

/// The spectral radius of one step of size 1, or NaN if the step is refused.
Wide step_radius(const Stepper& stepper, const WideState& kc) {
  const WideState first = march(stepper, linear_motion(kc), {0, 1}, ode::vec(1.0L, 0), 1);
  const WideState second = march(stepper, linear_motion(kc), {0, 1}, ode::vec(0.0L, 1), 1);
  const Wide mean = (first[0] + second[1]) / 2;
  const auto spread =
      std::sqrt(std::complex(mean * mean - first[0] * second[1] + first[1] * second[0]));
  return std::max(std::abs(mean + spread), std::abs(mean - spread));
}

/// One step says little of a method with a memory. Its velocities must obey the three-step
/// recurrence of its theory, and no root of that may lie outside the unit circle.
bool follows_stable_recurrence(const Stepper& stepper, const WideState& kc) {
  const auto [am, af] = stepper.theory.memory.value();
  const Wide gamma = 0.5L - am + af;
  const Wide beta = (1 - am + af) * (1 - am + af) / 4;
  // Coefficients of 1, z and z^2. A mode z^n has a, v and q in the ratios of the first three.
  using Quadratic = ode::Vec<Wide, 3>;
  const Quadratic a(1, -2, 1);
  const Quadratic v(gamma - 1, 1 - 2 * gamma, gamma);
  const Quadratic q(0.5L - gamma + beta, 0.5L + gamma - 2 * beta, beta);
  const Quadratic force = kc[0] * q + kc[1] * v;
  ode::Vec<Wide, 4> p = ode::Vec<Wide, 4>::Zero();
  p.head<3>() += am * a + af * force;
  p.tail<3>() += (1 - am) * a + (1 - af) * force;
  p /= p[3];

  const WideState start = ode::vec(1.0L, 1);
  ode::Vec<Wide, 4> speeds = ode::Vec<Wide, 4>::Constant(start[1]);
  for (int n = 1; n < 4; ++n) speeds[n] = march(stepper, linear_motion(kc), {0, n}, start, n)[1];
  const bool follows = std::abs(p.dot(speeds)) < 1e-11L * speeds.norm();

  // Jury's conditions for a cubic.
  const Wide slack = 1e-15L;
  return follows && p.sum() > -slack && 1 - p[2] + p[1] - p[0] > -slack && std::abs(p[0]) < 1 &&
         std::abs(p[0] * p[2] - p[1]) < 1 - p[0] * p[0] + slack;
}

/// The first x at which steps of size 1 amplify some state.
double stability_limit(const Stepper& stepper, const LinearFamily& k_and_c) {
  const auto is_stable = [&](Wide x) {
    if (stepper.theory.memory) return follows_stable_recurrence(stepper, k_and_c(x));
    const Wide radius = step_radius(stepper, k_and_c(x));
    return std::isnan(radius) ? x > stepper.theory.converges_to : radius <= 1 + 1e-12L;
  };
  Wide x = 0.01L;
  while (x < 1e3L && is_stable(x)) x *= 1.1L;
  if (x >= 1e3L) return infinity;
  x /= 1.1L;
  for (const Wide stride : {1e-2L, 1e-3L, 1e-4L, 1e-5L}) {
    while (is_stable(x + stride)) x += stride;
  }
  return static_cast<double>(x);
}

TEST_CASE("each stepper converges at its order on a nonlinear, time-dependent problem") {
  for_each_marching([](const Stepper& stepper) {
    CHECK(stepper.stated_order == stepper.theory.order);
    check_order(measured_order(stepper,
                               [&](int steps) {
                                 const auto y = march(stepper, planted_sine, {0.25, 3.25},
                                                      on_planted_sine(0.25), steps);
                                 return distance(y, on_planted_sine(3.25));
                               }),
                stepper.theory.order);
  });
}

TEST_CASE("P19: stage times are right, so explicit time keeps the order") {
  const WideProblem riccati{unit_mass, [](Wide t, Wide, Wide y) {
                              return -y * y + std::sin(t) * std::sin(t) + std::cos(t);
                            }};
  for_each_marching([&](const Stepper& stepper) {
    check_order(
        measured_order(stepper,
                       [&](int steps) {
                         const auto y = march(stepper, riccati, {0, 1}, ode::vec(0.0L, 0), steps);
                         return static_cast<double>(std::abs(y[1] - std::sin(1.0L)));
                       }),
        stepper.theory.order);
  });
}

TEST_CASE("each interpolant has its order") {
  for_each_marching([](const Stepper& stepper) {
    const auto local_error = [&](int n) {
      return interpolation_error(stepper, planted_sine, 1.0L / n);
    };
    check_order(measured_order(stepper, local_error), stepper.theory.dense_order + 1);
  });
}

TEST_CASE("each stepper is stable up to its theoretical limit and no further") {
  for_each_marching([](const Stepper& stepper) {
    const auto check_limit = [&](double expected, const LinearFamily& k_and_c) {
      INFO("expected limit " << expected);
      if (expected == 0) {
        // Below these, the growth of a high order is lost in rounding.
        for (const Wide x : {0.125L, 0.25L, 0.5L})
          CHECK(step_radius(stepper, k_and_c(x)) > 1 + 1e-15L);
        return;
      }
      const double limit = stability_limit(stepper, k_and_c);
      INFO("found " << limit);
      CHECK((limit == expected || std::abs(limit - expected) < 2e-4));
    };
    check_limit(stepper.theory.decay_limit, [](Wide x) { return ode::vec(0, x); });
    check_limit(stepper.theory.undamped_limit, [](Wide x) { return ode::vec(x * x, 0); });
    check_limit(stepper.theory.damped_limit, [](Wide x) { return ode::vec(x * x, 0.04L * x); });
  });
}

TEST_CASE("an oscillator's energy changes by the factor that theory gives") {
  const Problem oscillator = scalar_motion([](double, double q, double) { return -q; });
  const double h = 0.125;
  const auto after_400_steps = [&](const char* name) {
    return stepper_named(name)
        .solve(oscillator, {0, 400 * h}, ode::vec(1, 0), {.step = h, .allow_instability = true})
        .y;
  };
  const auto check_factor = [&](const char* name, double factor) {
    INFO(name);
    CHECK(std::abs(after_400_steps(name).squaredNorm() / std::pow(factor, 400) - 1) < 1e-12);
  };
  check_factor("euler", 1 + h * h);
  check_factor("heun", 1 + std::pow(h, 4) / 4);
  check_factor("midpoint", 1 + std::pow(h, 4) / 4);
  check_factor("rk4", 1 - std::pow(h, 6) / 72 + std::pow(h, 8) / 576);

  // Being symplectic, this one keeps a nearby energy exactly.
  const Vector y = after_400_steps("semi_implicit_euler");
  CHECK(std::abs(y.squaredNorm() - h * y[0] * y[1] - 1) < 1e-13);
}

TEST_CASE("a pendulum's energy drift falls at least at the stepper's order") {
  const WideProblem pendulum{unit_mass, [](Wide, Wide q, Wide) { return -std::sin(q); }};
  const auto energy = [](const WideState& y) { return y[1] * y[1] / 2 - std::cos(y[0]); };
  const WideState start = ode::vec(2.0L, 0);
  for_each_marching([&](const Stepper& stepper) {
    const auto drift = [&](int steps) {
      return static_cast<double>(
          std::abs(energy(march(stepper, pendulum, {0, 7}, start, steps)) - energy(start)));
    };
    CHECK(measured_order(stepper, drift) > stepper.theory.order - 0.35);
  });
}

TEST_CASE("an adaptive stepper's energy drift stays within its tolerance per step") {
  const Problem pendulum = scalar_motion([](double, double q, double) { return -std::sin(q); });
  for_each_stepper([&](const Stepper& stepper) {
    if (!stepper.adaptive) return;
    for (const double tolerance : {1e-5, 1e-7}) {
      const auto run =
          stepper.solve(pendulum, {0, 50}, ode::vec(2, 0), {.rtol = tolerance, .atol = tolerance});
      REQUIRE(run.ok());
      const double drift = run.y[1] * run.y[1] / 2 - std::cos(run.y[0]) + std::cos(2.0);
      // |y_i| <= 2, so a step's error is at most 3 sqrt(2) tolerances long; and |grad E| <= 2.
      const double per_step = 6 * std::sqrt(2.0) * tolerance;
      CHECK(std::abs(drift) < per_step * static_cast<double>(run.stats.steps));
    }
  });
}

}  // namespace
}  // namespace test
