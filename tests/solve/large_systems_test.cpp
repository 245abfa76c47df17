// Systems too large to factor without a thought.
#include "support/grids.hpp"
#include "support/steppers.hpp"

namespace test {
namespace {

const ode::LinearSolver unpreconditioned =
    ode::krylov([](double, const Vector&, double) { return [](Vector&) {}; });

TEST_CASE("Bdf and Rock4 follow the Brusselator to its known values", "[long]") {
  const BrusselatorGrid grid{32};
  for (const char* name : {"bdf", "rock4"}) {
    INFO(name);
    const auto run =
        stepper_named(name).solve(as_smooth({grid}), {0, 1.5}, grid.start(),
                                  {.rtol = 1e-8, .atol = 1e-8, .discontinuities = {1.1}});
    CHECK(distance(grid.summary(run.y), ode::vec(1.25205462, 1.96511758, 1.19934753, 1.98030199,
                                                 1.60617372, 1.90806321)) < 1e-6);
  }
}

TEST_CASE("Rock4 damps every decay within reach of its stages") {
  using namespace ode::detail;
  Random random(4);
  for (int stages = 1; stages <= most_rock_stages; ++stages) {
    const RockCoefficients<double> rock(stages);
    for (int sample = 0; sample < 100; ++sample) {
      const double z = -rock_reach(stages) * std::pow(random.between(0, 1), sample % 3 + 1);
      double y = 1;
      double move = 0;
      for (int j = 1; j <= stages; ++j) {
        move = rock.stage_at(j).carry * move + rock.stage_at(j).weight * z * y;
        y += move;
      }
      std::array<double, 4> k{};
      double end = y;
      for (int i = 0; i < 4; ++i) {
        k[i] = z * (y + rock.a[i][0] * k[0] + rock.a[i][1] * k[1] + rock.a[i][2] * k[2]);
        end += rock.b[i] * k[i];
      }
      if (!(std::abs(end) <= 1)) FAIL(stages << " stages amplify at " << z);
    }
    CHECK(std::min(rock.c[0], rock.c[1]) > 0);
    CHECK(std::max({rock.c[0], rock.c[2] - rock.c[0], rock.c[3] - rock.c[2]}) < rock_gap);
  }
}

TEST_CASE("Rock4 keeps its order with many stages") {
  // The last component stays at zero, and only sets the number of stages.
  const auto error = [](int steps) {
    const Problem problem{[steps](double t, const Vector& y, Vector& out) {
      out << std::sin(t) * std::sin(t) + std::cos(t) - y[0] * y[0], -100.0 * steps * y[1];
    }};
    const double h = 1.0 / steps;
    const auto run = stepper_named("rock4").solve(as_smooth(problem), {0, 1}, ode::vec(0, 0),
                                                  {.rtol = 1, .atol = 1, .step = h, .max_step = h});
    CHECK(run.stats.evaluations > std::int64_t{18} * steps);
    return std::abs(run.y[0] - std::sin(1.0));
  };
  CHECK(std::abs(std::log2(error(16) / error(64)) / 2 - 4) < 0.35);
}

TEST_CASE("Rock4 sees a jump wherever in its many stages it falls") {
  Random random(5);
  for (int trial = 0; trial < 20; ++trial) {
    const double when = random.between(0.1, 0.9);
    const Problem switched{
        [when](double t, const Vector& y, Vector& out) { out << (t > when ? 1 : 0), -1e4 * y[1]; }};
    const auto run = stepper_named("rock4").solve(as_smooth(switched), {0, 1}, ode::vec(1, 1),
                                                  {.rtol = 1e-7, .atol = 1e-7});
    CHECK(std::abs(run.y[0] - (2 - when)) < 1e-5);
  }
}

TEST_CASE("a source may switch on in a field of zeros") {
  const int n = 21;
  const Problem rod{[](double t, const Vector& u, Vector& out) {
    for (int i = 0; i < n; ++i)
      out[i] = 400 * ((i > 0 ? u[i - 1] : 0) - 2 * u[i] + (i + 1 < n ? u[i + 1] : 0));
    if (t >= 0.5) out[n / 2] += 1;
  }};
  for (const char* name : {"automatic", "bdf", "radau5", "rock4"}) {
    INFO(name);
    const auto run =
        stepper_named(name).solve(as_smooth(rod), {0, 4}, Vector::Zero(n), {.rtol = 1e-6});
    CHECK(run.ok());
    // At rest, half of the heat flows through each half of the rod.
    CHECK(std::abs(run.y[n / 2] / (11.0 / 800) - 1) < 1e-5);
  }
}

TEST_CASE("every kind of solve gives the cube's answer") {
  const HeatCube cube{5};
  const auto check = [&](const char* name, const ode::LinearSolver& solver, double error) {
    INFO(name);
    const Stepper& stepper = stepper_named(name);
    ode::Options options{.rtol = 1e-6, .atol = 1e-6, .linear_solver = solver};
    if (!stepper.adaptive) options.step = 1e-3;
    const auto run = stepper.solve(as_smooth({cube}), {0, 0.02}, cube.cooled(0), options);
    INFO(run.message());
    CHECK(distance(run.y.tail(125), cube.cooled(0.02)) < error);
    CHECK(run.stats.factorisations == 0);
    return run.stats;
  };
  for (const char* name : {"bdf", "radau5"}) {
    CHECK(check(name, ode::krylov(), 1e-5).jacobians > 0);
    CHECK(check(name, unpreconditioned, 1e-5).jacobians == 0);
  }
  check("rodas4", unpreconditioned, 1e-5);
  for (const char* name : {"trapezoid", "hht"}) check(name, ode::krylov(), 2e-3);
}

TEST_CASE("a wrong preconditioner costs time, or fails, but never the answer") {
  const HeatCube cube{3};
  Random random(6);
  for (int trial = 0; trial < 6; ++trial) {
    const Vector scales = random.vector(27, -3.0 * trial, 0).array().exp();
    const auto wrong = ode::krylov([&](double, const Vector&, double) {
      return [&](Vector& x) { x.array() *= 1e-20 * scales.array(); };
    });
    const auto run = stepper_named("bdf").solve(
        as_smooth({cube}), {0, 0.05}, cube.four_modes(0),
        {.rtol = 1e-5, .atol = 1e-5, .max_steps = 40, .linear_solver = wrong});
    CHECK(distance(run.y, cube.four_modes(run.t)) < 1e-4);
    if (trial == 0) CHECK(run.ok());
  }
  const auto misfit =
      ode::krylov([](double, const Vector&, double) { return [](Vector& x) { x.resize(2); }; });
  const auto run =
      stepper_named("bdf").solve({cube}, {0, 1}, cube.cooled(0), {.linear_solver = misfit});
  CHECK(run.status == ode::Status::invalid_input);
  CHECK(mentions(run.message(), "preconditioner"));
}

TEST_CASE("a preconditioner that zeroes an entry is named, unless that unknown stands still") {
  const auto zeroing =
      ode::krylov([](double, const Vector&, double) { return [](Vector& x) { x[0] = 0; }; });
  for (const char* name : {"bdf", "radau5"}) {
    INFO(name);
    const auto solve = [&](double first_rate) {
      const Problem decays{[=](double, const Vector& y, Vector& out) {
        out << -first_rate * y[0], y[0] - 2 * y[1];
      }};
      return stepper_named(name).solve(decays, {0, 1}, ode::vec(1, 1),
                                       {.max_steps = 1000, .linear_solver = zeroing});
    };
    const auto refused = solve(1);
    CHECK(refused.status == ode::Status::invalid_input);
    CHECK(mentions(refused.message(), "preconditioner sets an entry"));
    CHECK(std::abs(solve(0).y[1] - (1 + std::exp(-2.0)) / 2) < 1e-7);
  }
}

TEST_CASE("a good preconditioner is told the shift, and spares evaluations") {
  const Vector rates = Vector::LinSpaced(40, 0, 16).array().exp();
  const Problem decays{[&](double t, const Vector& y, Vector& out) {
    out = rates.array() * (std::cos(t) - y.array()) - std::sin(t);
  }};
  const auto diagonal = ode::krylov([&](double, const Vector&, double shift) {
    return [&, shift](Vector& x) { x.array() /= shift + rates.array(); };
  });
  const auto run = stepper_named("bdf").solve(as_smooth(decays), {0, 1}, Vector::Ones(40),
                                              {.rtol = 1e-6, .linear_solver = diagonal});
  CHECK(distance(run.y, Vector::Constant(40, std::cos(1.0))) < 1e-5);
  CHECK(run.stats.evaluations < 12 * run.stats.steps);
}

TEST_CASE("a very stiff reaction in a cube is solved without factors", "[long]") {
  const HeatCube cube{14};
  const ode::Index cells = cube.cooled(0).size();
  const Problem exchange{[&](double t, const Vector& y, Vector& out) {
    Vector part(cells);
    for (const ode::Index first : {ode::Index{0}, cells}) {
      cube(t, y.segment(first, cells), part);
      out.segment(first, cells) =
          part + 1e9 * (y.segment(cells - first, cells) - y.segment(first, cells));
    }
  }};
  const Vector start = ode::state(2 * cube.cooled(0), Vector::Zero(cells));
  for (const char* name : {"automatic", "bdf"}) {
    INFO(name);
    const auto run = stepper_named(name).solve(as_smooth(exchange), {0, 0.1}, start,
                                               {.rtol = 1e-4, .atol = 1e-6});
    CHECK(distance(run.y.tail(cells), cube.cooled(0.1)) < 1e-4);
    CHECK(run.stats.factorisations == 0);
    CHECK(run.stats.evaluations < 4000);
  }
}

TEST_CASE("the default factors a full Jacobian only once that pays", "[long]") {
  // Each unknown is drawn to cos t plus the mean of all the errors.
  const auto solve = [](int n, double fastest, double end, const char* name = "automatic") {
    const Vector rates = Vector::LinSpaced(n, 0, std::log(fastest)).array().exp();
    const Problem drawn{[&](double t, const Vector& y, Vector& out) {
      const Vector off = y.array() - std::cos(t);
      out = rates.array() * (off.mean() / 2 - off.array()) - std::sin(t);
    }};
    const auto run =
        stepper_named(name).solve(drawn, {0, end}, Vector::Ones(n), {.rtol = 1e-6, .atol = 1e-6});
    CHECK(distance(run.y, Vector::Constant(n, std::cos(end))) < 1e-5);
    return run.stats;
  };
  CHECK(solve(2000, 3e3, 1).factorisations == 0);
  CHECK(solve(2000, 3e3, 1, "bdf").factorisations == 0);
  const ode::Stats stiff = solve(80, 1e9, 10);
  CHECK(stiff.factorisations > 0);
  CHECK(stiff.evaluations < 30'000);
}

}  // namespace
}  // namespace test
