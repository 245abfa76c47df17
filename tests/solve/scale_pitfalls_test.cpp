// The default tolerance holds each component to its own size, in any unit.
#include "support/steppers.hpp"
#include "support/stiff_problems.hpp"

namespace test {
namespace {

void for_each_usual_method(const std::function<void(const Stepper&)>& check) {
  for (const char* name : {"automatic", "tsit5", "vern9", "radau5", "rodas5p", "rk4_doubling"}) {
    INFO("stepper: " << name);
    check(stepper_named(name));
  }
}

void check_relative(const Result& run, ode::Index i, double right, double tolerance) {
  INFO(run.message());
  CHECK(run.ok());
  CHECK(std::abs(run.y[i] / right - 1) < tolerance);
}

const Problem predator_prey{
    [](double, const Vector& y, Vector& out) { out << y[0] * (1 - y[1]), y[1] * (y[0] - 1); }};

TEST_CASE("P21: a component that is small for a while keeps its digits", "[long]") {
  const Problem dip = scalar_problem([](auto t, auto y) { return 4 * (t - 5) * y; });
  const Problem logistic = scalar_problem([](auto, auto y) { return y * (1 - y); });
  for_each_usual_method([&](const Stepper& stepper) {
    for (const ode::Options& options : {ode::Options{}, ode::Options{.rtol = 1e-8}}) {
      const auto check = [&](const Problem& problem, double end, const Vector& y0, double right) {
        check_relative(stepper.solve(problem, {0, end}, y0, options), 0, right, 1e-3);
      };
      check(predator_prey, 100, ode::vec(45, 1), 44.08053778);
      check(predator_prey, 100, ode::vec(60, 1), 3.372661219e-12);
      check(dip, 10, ode::vec(1), 1);
      check(logistic, 35, ode::vec(1e-15), 0.6133044091);
    }
  });
}

TEST_CASE("P21: so it does in an Integrator, frame by frame") {
  for_each_usual_method([&](const Stepper& stepper) {
    const auto integrator = stepper.integrator(predator_prey, 0, ode::vec(45, 1), {});
    for (int frame = 1; frame <= 400; ++frame)
      REQUIRE(integrator->advance_to(frame / 4.0, {}).ok());
    CHECK(std::abs(integrator->y()[0] / 44.08053778 - 1) < 1e-3);
  });
}

TEST_CASE("P22: small units, from a displacement and from rest") {
  const Problem spring = scalar_motion([](auto, auto q, auto) { return -q; });
  const Problem driven = scalar_motion([](auto t, auto q, auto) { return 1e-15 * sin(2 * t) - q; });
  const double driven_end = 1e-15 * (2 * std::sin(100) - std::sin(200)) / 3;
  for_each_usual_method([&](const Stepper& stepper) {
    check_relative(stepper.solve(spring, {0, 100}, ode::vec(1e-15, 0), {}), 0, 8.623188723e-16,
                   1e-5);
    check_relative(stepper.solve(driven, {0, 100}, ode::vec(0, 0), {}), 0, driven_end, 1e-5);
  });
}

TEST_CASE("P22: what a purely relative tolerance cannot do stays cheap", "[long]") {
  const auto check = [](const Problem& problem, double end, const Vector& y0, ode::Index i,
                        double right, double tolerance) {
    const auto run = stepper_named("automatic").solve(problem, {0, end}, y0, {});
    INFO(run.message());
    CHECK(run.ok());
    CHECK(std::abs(run.y[i] - right) < tolerance);
    CHECK(run.stats.evaluations < 20'000);
  };
  const Problem noise{[](double t, const Vector& y, Vector& out) {
    out << -y[0], (std::sin(t) + 0.1) - 0.1 - std::sin(t);
  }};
  check(noise, 10, ode::vec(1, 0), 1, 0, 1e-12);

  const Problem onset = scalar_problem([](auto t, auto) { return pow(max(0.0, t - 1), 12); });
  check(onset, 2, ode::vec(0), 0, 1.0 / 13, 1e-9);

  constexpr ode::Index n = 1001;
  const Problem chain{.acceleration = [](double, const Vector& q, const Vector&, Vector& a) {
    const double* x = q.data();
    for (ode::Index i = 0; i < n; ++i)
      a.data()[i] = (i > 0 ? x[i - 1] : 0) - 2 * x[i] + (i + 1 < n ? x[i + 1] : 0);
  }};
  check(chain, 100, Vector::Unit(2 * n, n / 2), n / 2, -0.01543743993, 1e-8);

  const Problem fast_decay{
      [](double t, const Vector& y, Vector& out) { out << std::cos(t), -1e6 * y[1]; }};
  check(fast_decay, 10, ode::vec(0, 1), 0, std::sin(10), 1e-8);
}

TEST_CASE("one active component among very many keeps its tolerance", "[long]") {
  const Problem one{[](double, const Vector& y, Vector& out) {
    out.setZero();
    out[0] = y[1];
    out[1] = -y[0];
  }};
  const auto error = [&](ode::Index size) {
    const Vector start = Vector::Ones(size) - Vector::Unit(size, 1);
    const auto run = stepper_named("tsit5").solve(one, {0, 300}, start, {.rtol = 1e-4});
    return distance(run.y.head(2), ode::vec(std::cos(300), -std::sin(300)));
  };
  CHECK(error(10'000) < 8 * error(2));
}

struct Solved {
  const char* name;
  Derivative f;
  Vector start;
  double end;
  Vector answer;
};

std::vector<Solved> solved_problems() {
  const auto published = [](const char* name, const Derivative& f, const Published& problem) {
    return Solved{name, f, problem.start, problem.end, problem.answer};
  };
  return {
      {"oscillator", [](double, const Vector& y, Vector& out) { out << y[1], -y[0]; },
       ode::vec(1, 0), 20, ode::vec(std::cos(20), -std::sin(20))},
      {"driven from rest",
       [](double t, const Vector& y, Vector& out) { out << y[1], 3 * std::sin(2 * t) - y[0]; },
       ode::vec(0, 0), 20,
       ode::vec(2 * std::sin(20) - std::sin(40), 2 * std::cos(20) - 2 * std::cos(40))},
      {"chain of decays",
       [](double, const Vector& y, Vector& out) { out << -y[0], y[0] - y[1], y[1] - y[2]; },
       ode::vec(1, 0, 0), 30, std::exp(-30) * ode::vec(1, 30, 450)},
      {"stiff tracking from rest",
       [](double t, const Vector& y, Vector& out) {
         out << std::cos(t) + 1e6 * (std::sin(t) - y[0]), y[0];
       },
       ode::vec(0, 0), 2, ode::vec(std::sin(2), 1 - std::cos(2))},
      published("Robertson", Robertson{}, robertson_case),
      published("HIRES", Hires{}, hires_case),
      published("Van der Pol", VanDerPol{}, van_der_pol_case),
  };
}

/// The default's worst relative error, with y_i in units of 1 / unit[i] and t of 1 / second.
double error_in_units(const Solved& problem, const Vector& unit, double second) {
  Vector plain = problem.start;
  const Problem scaled{[&](double t, const Vector& y, Vector& out) {
    for (ode::Index i = 0; i < y.size(); ++i) plain[i] = y[i] / unit[i];
    problem.f(t / second, plain, out);
    for (ode::Index i = 0; i < y.size(); ++i) out[i] *= unit[i] / second;
  }};
  const auto run =
      stepper_named("automatic")
          .solve(scaled, {0, problem.end * second}, problem.start.cwiseProduct(unit), {});
  INFO(run.message());
  CHECK(run.ok());
  CHECK(run.stats.evaluations < 500'000);
  const Vector ratio = run.y.cwiseQuotient(unit).cwiseQuotient(problem.answer);
  return distance(ratio, Vector::Ones(ratio.size()));
}

TEST_CASE("rescaling each component and time by up to 1e30 leaves the relative error alone",
          "[long]") {
  Random random(14);
  for (const Solved& problem : solved_problems()) {
    INFO(problem.name);
    const ode::Index size = problem.start.size();
    const double unscaled = error_in_units(problem, Vector::Ones(size), 1);
    CHECK(unscaled < 1e-6);
    for (int trial = 0; trial < 8; ++trial) {
      Vector unit(size);
      for (double& each : unit) each = std::pow(10, random.between(-30, 30));
      const double second = std::pow(10, random.between(-30, 30));
      INFO("units " << unit.transpose() << ", second " << second);
      CHECK(error_in_units(problem, unit, second) < 100 * unscaled);
    }
  }
}

TEST_CASE("a driven model is followed as far as a large clock allows") {
  const double start = 1.7e9;
  const Problem driven = scalar_motion([](auto t, auto q, auto v) { return sin(t) - q - v; });
  const auto run =
      stepper_named("automatic").solve(driven, {start, start + 60}, ode::vec(0, 0), {});
  CHECK(run.ok());
  CHECK(std::abs(run.y[0] + std::cos(start + 60)) < 1e-6);
}

TEST_CASE("terms that are all rounding near rest do not hold a run up") {
  struct Case {
    double (*term)(double x);
    double integral;
  };
  // x = t^2 / 2 runs from 0 to 2, and the term is integrated over x.
  const std::vector<Case> cases{
      {[](double x) { return (x + 0.1) - 0.1 - x; }, 0},
      {[](double x) { return (x * 3.1) / 3.1 - x; }, 0},
      {[](double x) { return 1 - std::cos(x); }, 2 - std::sin(2.0)},
      {[](double x) { return std::hypot(1, x) - 1; }, std::sqrt(5.0) + std::asinh(2.0) / 2 - 2}};
  for (const Case& each : cases) {
    const Problem from_rest{[&](double, const Vector& y, Vector& dydt) {
      dydt = ode::vec(y[1], 1, each.term(y[0]) * y[1]);
    }};
    const auto run = stepper_named("automatic").solve(from_rest, {0, 2}, ode::vec(0, 0, 0), {});
    CHECK(run.ok());
    CHECK(std::abs(run.y[2] - each.integral) < 1e-9);
    CHECK(run.stats.evaluations < 30'000);
  }
}

TEST_CASE("a table's steps are not taken for rounding, in any unit") {
  const Problem table{[](double, const Vector& y, Vector& dydt) {
    dydt = ode::vec(1, 1e-20 * std::floor(100 * std::min(y[0], 1.0)));
  }};
  const auto run = stepper_named("automatic").solve(table, {0, 1}, ode::vec(0, 0), {});
  CHECK(std::abs(run.y[1] / 49.5e-20 - 1) < 1e-6);
}

TEST_CASE("a decay is followed however long the span is") {
  const Stepper& automatic = stepper_named("automatic");
  const Problem decay = scalar_problem([](auto, auto y) { return -y; });
  const auto stop_at = [](double level) {
    return acting([=](double, const Vector& y) { return y[0] - level; }, ode::Crossing::falling,
                  [](double, Vector&) { return ode::Action::stop; });
  };
  const auto last_atom = automatic.solve_with(stop_at(1), decay, {0, 1e4}, ode::vec(6e23), {});
  CHECK(std::abs(last_atom.t - std::log(6e23)) < 1e-7);
  const auto never = automatic.solve_with(stop_at(0), decay, {0, 2000}, ode::vec(1), {});
  CHECK(never.status == ode::Status::ok);
}

TEST_CASE("a population comes back from any depth, or the run says that it has underflowed") {
  const Problem hunt{[](double, const Vector& y, Vector& dydt) {
    dydt = ode::vec(y[0] * (1 - y[1]), y[1] * (y[0] - 1));
  }};
  const auto invariant = [](const Vector& y) { return y.sum() - std::log(y[0]) - std::log(y[1]); };
  const Stepper& automatic = stepper_named("automatic");
  for (const ode::Options& options : {ode::Options{}, ode::Options{.rtol = 1e-15}}) {
    const auto run = automatic.solve(hunt, {0, 700}, ode::vec(50, 1), options);
    CHECK(std::abs(invariant(run.y) - invariant(ode::vec(50, 1))) < 1e-6);
  }
  const Problem dip = scalar_problem([](auto t, auto y) { return 56 * (t - 5) * y; });
  const auto lost = automatic.solve(dip, {0, 10}, ode::vec(1), {});
  CHECK(mentions(lost.message(), "below the range"));
}

TEST_CASE("what has decayed can be driven again through a kink") {
  for (const double rate : {1e2, 1e3, 1e4}) {
    const Problem filter =
        scalar_problem([=](auto t, auto y) { return rate * (max(0.0, t - 1) - y); });
    const auto run = stepper_named("automatic").solve(filter, {0, 2}, ode::vec(1), {});
    CHECK(run.ok());
    CHECK(std::abs(run.y[0] - (1 - 1 / rate)) < 1e-8);
    CHECK(run.stats.evaluations < 20'000);
  }
}

TEST_CASE("a short-lived species comes back at each sunrise, however coarse the clock") {
  for (const double rate : {1e3, 1e5}) {
    for (const double power : {0.5, 1.0}) {
      const Problem daylight = scalar_problem(
          [=](auto t, auto y) { return pow(max(0.0, sin(2 * pi * t / 86400)), power) - rate * y; });
      const auto run =
          stepper_named("automatic").solve(daylight, {0, 3.25 * 86400}, ode::vec(0), {});
      CHECK(run.ok());
      CHECK(std::abs(run.y[0] * rate - 1) < 1e-8);
    }
  }
}

TEST_CASE("a load may rise from zero at a discontinuity, however late") {
  Random random(8);
  for_each_usual_method([&](const Stepper& stepper) {
    for (const double start : {0.0, 1.0, random.between(2, 2000)}) {
      const double rise = std::pow(10, random.between(-5, 8));
      const Problem ramp =
          scalar_motion([=](double t, double q, double) { return rise * (t - start) - q; });
      check_relative(stepper.solve(as_smooth(ramp), {start, start + 1}, ode::vec(0, 0),
                                   {.rtol = 1e-7, .discontinuities = {start}}),
                     0, rise * (1 - std::sin(1.0)), 1e-5);
    }
  });
}

TEST_CASE("the rounding beside a pole lets no step across it") {
  const Problem pole = scalar_problem([](auto t, auto) { return 1 / (t - 1); });
  const auto run = stepper_named("automatic").solve(pole, {0, 2}, ode::vec(0), {});
  CHECK(run.status == ode::Status::step_too_small);
  CHECK(run.t < 1);
  Random random(7);
  for (const char* name : {"radau5", "rodas4", "bdf", "rock4"}) {
    for (const double rtol : {1e-4, 1e-4, 1e-5, 1e-6}) {
      INFO(name << " at " << rtol);
      const double place = random.between(0.5, 1.5);
      const Problem moved = scalar_problem([=](double t, double) { return 1 / (t - place); });
      const auto other = stepper_named(name).solve(moved, {0, 2}, ode::vec(0), {.rtol = rtol});
      CHECK_FALSE(other.ok());
      CHECK(other.t < place);
    }
  }
}

TEST_CASE("a body leaves a contact, where its force is all rounding") {
  // The force on the second body passes through zero as the first one passes 1.
  const Problem lift{[](double, const Vector& y, Vector& dydt) {
    dydt = ode::vec(1, y[2], 100 * std::sin(y[0]) - 100 * std::sin(1.0));
  }};
  const double right = 100 * (std::sin(1.0) / 2 + std::cos(1.0) - std::sin(2.0));
  for (const double left_over : {0.0, -4e-33, 1e-20}) {
    const auto run =
        stepper_named("automatic").solve(lift, {1, 2}, ode::vec(1, left_over, 6 * left_over), {});
    CHECK(run.ok());
    CHECK(std::abs(run.y[1] / right - 1) < 1e-7);
    CHECK(run.stats.evaluations < 20'000);
  }
}

TEST_CASE("a step deep into a stiff wall leaves no loose floor behind") {
  // After the wall, an implicit method must also let go of its Jacobian.
  for (const double k : {1e10, 1e11, 1e13, 1e16}) {
    const Problem linear =
        scalar_motion([k](double, double x, double) { return -k * std::max(x, 0.0); });
    const Problem exponential = scalar_motion([rate = std::sqrt(k)](double, double x, double) {
      return -rate * std::exp(std::min(rate * x, 600.0));
    });
    // The body that is hit takes over all the speed.
    const Problem collision{.acceleration = [k](double, const Vector& q, const Vector&, Vector& a) {
      const double force = k * std::pow(std::max(q[0] - q[1], 0.0), 1.5);
      a << -force, force;
    }};
    for (const char* name : {"automatic", "vern9", "radau5"}) {
      CAPTURE(k, name);
      const Stepper& stepper = stepper_named(name);
      for (const Problem& wall : {linear, exponential})
        CHECK(std::abs(stepper.solve(wall, {0, 3}, ode::vec(-1, 1), {}).y[1] + 1) < 1e-6);
      const auto run = stepper.solve(collision, {0, 3}, ode::vec(0, 1, 1, 0), {});
      CHECK(distance(run.y.tail(2), ode::vec(0, 1)) < 1e-6);
    }
  }
}

TEST_CASE("a step that only enters a wall does not pass because its estimate vanishes by chance") {
  for (int n = 0; n < 100; ++n) {
    const double k = std::pow(10, 8 + 0.04 * n);
    const Problem collision{.acceleration = [k](double, const Vector& q, const Vector&, Vector& a) {
      a[1] = k * std::max(q[0] - q[1], 0.0);
      a[0] = -a[1];
    }};
    const auto run = stepper_named("dop853").solve(collision, {0, 3}, ode::vec(0, 1, 1, 0), {});
    CAPTURE(k);
    CHECK((!run.ok() || distance(run.y.tail(2), ode::vec(0, 1)) < 1e-6));
    CHECK((run.ok() || k > 1e11));
  }
}

TEST_CASE("a wall too stiff for the clock ends the run") {
  for (int power = 18; power <= 30; ++power) {
    const double k = std::pow(10, power);
    const Problem wall =
        scalar_motion([k](double, double x, double) { return -k * std::max(x - 1, 0.0); });
    for (const char* name : {"automatic", "dop853"}) {
      const auto run = stepper_named(name).solve(wall, {0, 3}, ode::vec(0, 1), {});
      CAPTURE(k, name, run.y[1]);
      CHECK((!run.ok() || std::abs(run.y[1] + 1) < 1e-4));
    }
  }
}

TEST_CASE("Newton's iteration has not converged when it only takes a wild correction back") {
  for (const double k : {5.3e9, 6.3e9, 7e13, 2.5e14}) {
    const Problem wall = scalar_motion([rate = std::sqrt(k)](double, double x, double) {
      return -rate * std::exp(std::min(rate * x, 600.0));
    });
    const auto run = stepper_named("bdf").solve(wall, {0, 3}, ode::vec(-1, 1), {});
    CAPTURE(k, run.message());
    CHECK(std::abs(run.y[1] + 1) < 1e-5);
  }
}

TEST_CASE("a first step that is far too long leaves no loose floor behind") {
  const Problem wall = scalar_motion([](double, double x, double) { return -1e13 * (x - 50); });
  for (const char* name : {"dop853", "tsit5", "rodas5p"}) {
    const auto run = stepper_named(name).integrator(wall, 50, ode::vec(50, 1), {.step = 1});
    for (int k = 0; k < 20; ++k) REQUIRE(run->step({}).ok());
    const Vector& y = run->y();
    CHECK(std::abs(y[1] * y[1] + 1e13 * (y[0] - 50) * (y[0] - 50) - 1) < 1e-4);
  }
}

}  // namespace
}  // namespace test
