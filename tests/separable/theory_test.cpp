// The steppers for separable models against theory: order, stability, energy and Kepler's orbits.
#include <algorithm>
#include <complex>

#include "steppers.hpp"

namespace test::velocity_free {
namespace {

using Long = long double;

WideProblem wide_motion(const std::function<Long(Long t, Long q)>& a) {
  return {[](Long) { return 1.0L; }, [a](Long t, Long q, Long) { return a(t, q); }};
}

/// Nonlinear, with explicit time, and solved by q = sin t.
const WideProblem driven_sine = wide_motion([](Long t, Long q) {
  const Long s = std::sin(t);
  return -s - (q * q * q - s * s * s);
});

WideState on_sine(Long t) { return ode::vec(std::sin(t), std::cos(t)); }

WideState end_of(const Stepper& stepper, const WideProblem& problem, ode::Span span,
                 const WideState& y0, int steps) {
  ode::Solution<Long> unused;
  return stepper.march(problem, span, y0, steps, unused);
}

/// The slope of log(error) over the last two doublings of n before the error nears rounding. Order
/// 12 gets there so soon that n grows by half doublings.
double order_in(const std::function<double(int n)>& error) {
  std::vector<double> errors;
  for (const int n : {2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128}) {
    const double next = error(n);
    if (next < 2e-17) break;
    errors.push_back(next);
  }
  REQUIRE(errors.size() >= 5);
  return std::log2(errors[errors.size() - 5] / errors.back()) / 2;
}

TEST_CASE("P19: each separable stepper has its order on a nonlinear, time-dependent problem") {
  for_each_separable([](const Stepper& stepper) {
    CHECK(stepper.stated_order == stepper.theory.order);
    const auto error = [&](int n) {
      return distance(end_of(stepper, driven_sine, {0.25, 6.25}, on_sine(0.25), n), on_sine(6.25));
    };
    // The higher orders have tiny leading terms, so the next one can show through.
    const double excess = order_in(error) - stepper.theory.order;
    CHECK(excess > -0.35);
    CHECK(excess < (stepper.theory.order < 5 ? 0.35 : 1.35));
  });
}

TEST_CASE("each separable stepper's interpolant has its order") {
  for_each_separable([](const Stepper& stepper) {
    const auto local_error = [&](int n) {
      return interpolation_error(stepper, driven_sine, 4.0L / n);
    };
    // No upper bound: the leading term is the step's own error, which for Rkn12 is too small to
    // show.
    CHECK(order_in(local_error) > stepper.theory.dense_order + 1 - 0.35);
  });
}

TEST_CASE("each separable stepper is stable up to its limit and not just past it") {
  for_each_separable([](const Stepper& stepper) {
    const auto is_stable = [&](Long omega) {
      const WideProblem spring = wide_motion([=](Long, Long q) { return -omega * omega * q; });
      const WideState first = end_of(stepper, spring, {0, 1}, ode::vec(1.0L, 0), 1);
      const WideState second = end_of(stepper, spring, {0, 1}, ode::vec(0.0L, 1), 1);
      const Long determinant = first[0] * second[1] - first[1] * second[0];
      return determinant <= 1 + 1e-15L && std::abs(first[0] + second[1]) <= 1 + determinant;
    };
    const double limit = stepper.theory.undamped_limit;
    if (limit == 0) {
      for (const Long omega : {0.25L, 0.5L, 1.0L}) CHECK_FALSE(is_stable(omega));
      return;
    }
    for (int i = 1; i <= 40; ++i) CHECK(is_stable((limit - 2e-4) * i / 40));
    CHECK_FALSE(is_stable(limit + 2e-4));
  });
}

TEST_CASE("Verlet keeps an oscillator's nearby energy exactly") {
  const double h = 0.5;
  const Vector y = separable_named("verlet")
                       .solve(motion([](double, double q) { return -q; }), {0, 400 * h},
                              ode::vec(1, 0), {.step = h})
                       .y;
  const double stiffness = 1 - h * h / 4;
  CHECK(std::abs(y[1] * y[1] + stiffness * y[0] * y[0] - stiffness) < 1e-14);
}

TEST_CASE("a pendulum's energy error falls at least at a separable stepper's order") {
  const WideProblem pendulum = wide_motion([](Long, Long q) { return -std::sin(q); });
  const auto energy = [](const WideState& y) { return y[1] * y[1] / 2 - std::cos(y[0]); };
  const WideState start = ode::vec(2.0L, 0);
  for_each_separable([&](const Stepper& stepper) {
    const auto error = [&](int n) {
      const WideState y = end_of(stepper, pendulum, {0, 7}, start, n);
      return static_cast<double>(std::abs(energy(y) - energy(start)));
    };
    CHECK(order_in(error) > stepper.theory.order - 0.35);
  });
}

/// How far three long steps are from J^T W J = W. A tiny imaginary part gives J to rounding.
double symplectic_defect(const auto& method) {
  using Complex = std::complex<double>;
  const auto coupled = ode::separable([](double t, const ode::Vec<Complex, 2>& q) {
    const Complex spring = std::sin(q[1] - q[0]);
    return ode::vec(spring - (1 + t) * std::sin(q[0]), -spring - q[1] * q[1] * q[1]);
  });
  Random random(5);
  double worst = 0;
  for (int trial = 0; trial < 5; ++trial) {
    const Vector start = random.vector(4, -1, 1);
    ode::Mat<double, 4> J;
    for (int j = 0; j < 4; ++j) {
      ode::Vec<Complex, 4> y;
      for (int i = 0; i < 4; ++i) y[i] = {start[i], i == j ? 1e-30 : 0};
      const auto run = ode::solve(coupled, {0, 1.5}, y, method, {.step = 0.5});
      REQUIRE(run.ok());
      for (int i = 0; i < 4; ++i) J(i, j) = run.y[i].imag() / 1e-30;
    }
    for (int i = 0; i < 4; ++i) {
      for (int j = i + 1; j < 4; ++j) {
        double form = j == i + 2 ? -1 : 0;
        for (int k = 0; k < 2; ++k) form += J(k, i) * J(k + 2, j) - J(k + 2, i) * J(k, j);
        worst = worse(worst, std::abs(form));
      }
    }
  }
  return worst;
}

TEST_CASE("Verlet's methods preserve the symplectic form to rounding, unlike a Nystrom pair") {
  CHECK(symplectic_defect(ode::Verlet{}) < 1e-14);
  CHECK(symplectic_defect(ode::Verlet4{}) < 1e-14);
  CHECK(symplectic_defect(ode::Verlet6{}) < 1e-14);
  CHECK(symplectic_defect(ode::Verlet8{}) < 1e-14);
  CHECK(symplectic_defect(ode::FixedStep{ode::Rkn6{}}) > 1e-7);
}

TEST_CASE("Verlet's methods gather changes that are each below rounding") {
  const Problem faint{
      .acceleration = [](double, const Vector&, const Vector&, Vector& a) { a << 0, 1e-17; }};
  for_each_separable([&](const Stepper& stepper) {
    if (!mentions(stepper.name, "verlet")) return;
    const auto run =
        stepper.solve(faint, {0, 300}, ode::vec(1, 0, 1e-17, 1), {.step = 1, .max_step = 1});
    CHECK(std::abs(run.y[0] - 1 - 3e-15) < 2.3e-16);
    CHECK(std::abs(run.y[3] - 1 - 3e-15) < 2.3e-16);
  });
}

TEST_CASE("a step costs its stages and no more, and dense output its own") {
  // Each check that the model is separable calls it twice, once with a velocity.
  int checks = 0;
  const Problem spring = as_smooth(scalar_motion([&](double, double q, double v) {
    checks += std::isnan(v) ? 0 : 1;
    return -q;
  }));
  const ode::Options ten_steps{.rtol = 1, .atol = 1, .step = 0.125, .max_step = 0.125};
  const auto check_cost = [&](const char* name, int plain, int dense) {
    INFO(name);
    const Stepper& stepper = separable_named(name);
    checks = 0;
    const auto bare = stepper.solve(spring, {0, 1.25}, ode::vec(1, 0), ten_steps);
    CHECK(bare.stats.evaluations == plain + 2 * checks);
    CHECK(checks <= 2 + plain / 50);

    checks = 0;
    ode::Solution<> solution;
    const auto kept =
        stepper.solve(spring, {0, 1.25}, ode::vec(1, 0), ten_steps, {.solution = &solution});
    CHECK(kept.stats.evaluations == plain + dense + 2 * checks);
    CHECK(kept.y == bare.y);
  };
  check_cost("verlet", 1 + 10, 0);
  check_cost("verlet4", 1 + 50, 0);
  check_cost("verlet6", 1 + 90, 20);
  check_cost("verlet8", 1 + 170, 60);
  check_cost("verlet_doubling", 1 + 30, 0);
  check_cost("rkn6", 1 + 50, 0);
  check_cost("rkn12", 170, 1 + 200);
}

const Problem kepler{.acceleration = [](double, const Vector& q, const Vector&, Vector& a) {
  const double pull = -std::pow(q[0] * q[0] + q[1] * q[1], -1.5);
  a[0] = pull * q[0];
  a[1] = pull * q[1];
}};

/// By Kepler's equation, E - e sin E = t.
Vector on_orbit(double e, double t) {
  double E = t;
  for (int i = 0; i < 12; ++i)
    E -= std::clamp((E - e * std::sin(E) - t) / (1 - e * std::cos(E)), -0.5, 0.5);
  const double w = std::sqrt(1 - e * e);
  const double r = 1 - e * std::cos(E);
  return ode::vec(std::cos(E) - e, w * std::sin(E), -std::sin(E) / r, w * std::cos(E) / r);
}

// Class D of DETEST (Hull, Enright, Fellen and Sedgwick, 1972), at t = 20.
TEST_CASE("Kepler's orbits reach their exact values") {
  const auto error = [](const Stepper& stepper, double e, const ode::Options& options) {
    const Vector exact = e == 0.1   ? ode::vec(0.219883535200840, 0.942707684634181,
                                               -0.978765984105818, 0.328797799096204)
                         : e == 0.5 ? ode::vec(-0.578043295303536, 0.863384000919419,
                                               -0.959508373038073, -0.0650491512671209)
                                    : ode::vec(-1.29526625098757, 0.400393896379232,
                                               -0.677539092470757, -0.127083815427869);
    const Vector start = ode::vec(1 - e, 0, 0, std::sqrt((1 + e) / (1 - e)));
    const auto run = stepper.solve(kepler, {0, 20}, start, options);
    CHECK(run.ok());
    return distance(run.y, exact);
  };
  for (const double e : {0.1, 0.5, 0.9}) {
    INFO("e = " << e);
    const ode::Options tight{.rtol = 1e-14, .atol = 1e-14};
    CHECK(error(stepper_named("rkn5"), e, tight) < 1e-10);
    for (const char* name : {"rkn6", "rkn12", "verlet8_doubling"}) {
      INFO(name);
      CHECK(error(separable_named(name), e, tight) < 1e-10);
    }
    // The closest pass takes a time of about (1 - e)^1.5.
    CHECK(error(separable_named("verlet8"), e, {.step = 0.08 * std::pow(1 - e, 1.5)}) < 1e-10);
  }
  CHECK(error(separable_named("verlet6"), 0.1, {.step = 0.02}) < 1e-10);
  CHECK(error(separable_named("verlet4"), 0.1, {.step = 0.004}) < 1e-10);
  CHECK(error(separable_named("verlet"), 0.1, {.step = 0.001}) < 1e-4);
}

TEST_CASE("dense output and events on an orbit are about as accurate as the steps") {
  const Events apsides =
      recorded([](double, const Vector& y) { return y[0] * y[2] + y[1] * y[3]; });
  for_each_separable([&](const Stepper& stepper) {
    for (const double e : {0.1, 0.6}) {
      INFO("e = " << e);
      const double tolerance = stepper.theory.order == 2 ? 1e-6 : 1e-9;
      const ode::Options options{.rtol = tolerance, .atol = tolerance, .step = 0.1};
      ode::Samples<> steps;
      ode::Solution<> solution;
      // Without a span, so that the tolerance alone sets the steps.
      const auto run = stepper.create(kepler, 1, on_orbit(e, 1), options, apsides);
      REQUIRE(run->advance_to(7, {&steps, &solution}).ok());
      double at_ends = 0;
      for (const auto& step : steps)
        at_ends = worse(at_ends, distance(step.y, on_orbit(e, step.t)));
      double inside = 0;
      for (int i = 0; i < 100; ++i) {
        const double t = 1.007 + 0.06 * i;
        inside = worse(inside, distance(solution.at(t).value(), on_orbit(e, t)));
      }
      CHECK(inside < 5 * at_ends);
      // At an apsis q . v changes at the rate e / r, and |q| + |v| is under 3.
      REQUIRE(run->events().size() == 2);
      CHECK(std::abs(run->events()[0].t - pi) < 5 * at_ends * 3 * (1 + e) / e);
      CHECK(std::abs(run->events()[1].t - 2 * pi) < 5 * at_ends * 3 * (1 - e) / e);
    }
  });
}

TEST_CASE("dense velocities do not suffer from the rounding of large positions") {
  const Problem shaken = motion([](double t, double) { return std::cos(t); });
  for_each_separable([&](const Stepper& stepper) {
    ode::Samples<> samples({0.1234, 0.5678, 0.9012});
    REQUIRE(stepper.solve(shaken, {0, 1}, ode::vec(1e13, 0), resolving(stepper), {&samples}).ok());
    for (const auto& sample : samples)
      CHECK(std::abs(sample.y[1] - std::sin(sample.t)) < stepper.accuracy());
  });
}

}  // namespace
}  // namespace test::velocity_free
