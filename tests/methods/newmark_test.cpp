// Newmark's family, linear structures, and loads from records.
#include <Eigen/SparseCore>

#include "support/reference.hpp"
#include "support/steppers.hpp"

namespace test {
namespace {

using Dense = ode::Mat<double>;
using Load = std::function<void(double, Vector&)>;

Dense matrix_of(const Json& rows) {
  Dense matrix(rows.size(), rows.size());
  for (ode::Index i = 0; i < matrix.rows(); ++i) matrix.row(i) = vector_of(rows[i]);
  return matrix;
}

auto linear_of(const Json& p) {
  const Load load = [shape = vector_of(p["F"]), omega = p["Omega"].get<double>()](
                        double t, Vector& out) { out = shape * std::cos(omega * t); };
  return ode::linear(matrix_of(p["M"]), matrix_of(p["C"]), matrix_of(p["K"]), load);
}

template <class Model>
Acceleration acceleration_of(const Model& model, const Vector& like) {
  return [f = ode::System(model, like), slope = like](double t, const Vector& q, const Vector& v,
                                                      Vector& a) mutable {
    f(t, ode::state(q, v), slope);
    a = slope.tail(q.size());
  };
}

Acceleration acceleration_of(const Json& reference) {
  const Json& p = reference["parameters"];
  const Vector y = state_of(reference["initial"]);
  if (reference["model"] == "linear") return acceleration_of(linear_of(p), y);
  if (reference["model"] == "duffing")
    return acceleration_of(ode::Duffing<>{p["omega0"], p["a"]}, y);
  if (reference["model"] == "duffing_forced") {
    return acceleration_of(ode::ForcedDuffing<>{p["delta"], p["k1"], p["k3"], p["f"], p["Omega"]},
                           y);
  }
  return acceleration_of(ode::LinearDoublePendulum<>{p["m"], p["l"], p["g"], p["F0"], p["Omega"]},
                         y);
}

TEST_CASE("reference Newmark steps") {
  CHECK(for_each_case("newmark", [](const Json& reference) {
          const Json& initial = reference["initial"];
          const Json& expected = reference["expected"];
          const Acceleration exact = acceleration_of(reference);
          const Acceleration model = [&](double t, const Vector& q, const Vector& v, Vector& a) {
            exact(t, q, v, a);
            if (t == 0 && initial.contains("a")) a = vector_of(initial["a"]);
          };
          const double h = reference["h"];
          for (std::size_t row = 0; row < reference["at_steps"].size(); ++row) {
            const auto check = [&](const auto& form) {
              const auto run = ode::solve(
                  form, {0, h * reference["at_steps"][row].get<int>()}, state_of(initial),
                  ode::Newmark{reference["beta"], reference["gamma"]}, {.step = h});
              Vector a(run.y.size() / 2);
              exact(run.t, run.y.head(a.size()), run.y.tail(a.size()), a);
              check_values(reference, run.y.head(a.size()), vector_of(expected["q"][row]));
              check_values(reference, run.y.tail(a.size()), vector_of(expected["v"][row]));
              check_values(reference, a, vector_of(expected["a"][row]));
            };
            check(ode::second_order(model));
            if (reference["model"] == "linear") check(linear_of(reference["parameters"]));
          }
          return true;
        }) == 8);
}

TEST_CASE("reference trajectories of the linear models") {
  CHECK(
      for_each_case("trajectory", [](const Json& reference) {
        if (!reference["model"].get<std::string>().starts_with("linear")) return false;
        const ode::Span span{0, reference["t"].get<double>()};
        const Vector start = state_of(reference["initial"]);
        const ode::Options tight{.rtol = 1e-12, .atol = 1e-13};
        const auto check = [&](const Result& run) {
          check_values(reference, run.y, state_of(reference["expected"]));
        };
        check(stepper_named("dop853").solve({.acceleration = acceleration_of(reference)}, span,
                                            start, tight));
        if (reference["model"] == "linear") {
          check(ode::solve(linear_of(reference["parameters"]), span, start, ode::Rodas5P{}, tight));
          check(ode::solve(linear_of(reference["parameters"]), span, start, ode::Radau5{}, tight));
        }
        return true;
      }) == 3);
}

TEST_CASE("P18: Newmark starts from the model's acceleration, and keeps a linear energy") {
  const Problem spring = scalar_motion([](double, double q, double) { return -4 * q; });
  for (const char* name : {"newmark", "trapezoid", "implicit_midpoint"}) {
    INFO(name);
    const auto after = [&](double t) {
      return stepper_named(name).solve(spring, {0, t}, ode::vec(1, 0), {.step = 0.1}).y;
    };
    CHECK(distance(after(0.1), ode::vec(99, -40) / 101) < 1e-14);
    CHECK(std::abs(after(1000).cwiseProduct(ode::vec(2, 1)).squaredNorm() - 4) < 1e-10);
  }
  const Vector y =
      stepper_named("implicit_euler").solve(spring, {0, 10}, ode::vec(1, 0), {.step = 0.1}).y;
  CHECK(std::abs(y.cwiseProduct(ode::vec(2, 1)).squaredNorm() * std::pow(1.04, 100) - 4) < 1e-10);
}

TEST_CASE("P17, P18: generalised alpha has order 2, in one call or in one call a step") {
  const Acceleration damped = [](double, const Vector& q, const Vector& v, Vector& a) {
    a = -q - 0.4 * v;
  };
  const Vector start = ode::vec(1, 0);
  for (const bool stepwise : {false, true}) {
    const auto error = [&](int steps) {
      ode::Integrator sim(ode::second_order(damped), 0, start, ode::GeneralisedAlpha{0.5},
                          {.step = 5.0 / steps});
      for (int i = 1; stepwise && i < steps; ++i) static_cast<void>(sim.step());
      REQUIRE(sim.advance_to(5).ok());
      return distance(sim.y(), ode::vec(-0.005544451824089731, 0.36894821932302522));
    };
    CHECK(std::abs(error(2000) / error(4000) - 4) < 0.05);
  }
}

TEST_CASE("bad weights and bad matrices are refused by name") {
  const Dense one = Dense::Identity(2, 2);
  const Load none = [](double, Vector& out) { out.setZero(); };
  const auto check = [](const auto& model, const auto& method, const char* words) {
    const Vector start = ode::vec(1, 0, 1, 0);
    const auto run = ode::solve(model, {0, 1}, start, method, {.step = 0.1});
    INFO(run.message());
    CHECK_FALSE(run.ok());
    CHECK(mentions(run.message(), words));
    CHECK(run.y == start);
  };
  const auto with_mass = [&](const Dense& mass) { return ode::linear(mass, one, one, none); };
  check(with_mass(one), ode::Newmark{-1, 0.5}, "beta");
  check(with_mass(one), ode::GeneralisedAlpha{1.5}, "rho_inf");
  check(with_mass(Dense::Identity(3, 3)), ode::Newmark{}, "one size");
  check(with_mass(not_a_number * one), ode::Newmark{}, "finite");
  check(with_mass(Dense{{1, 2}, {2, 1}}), ode::Newmark{}, "positive definite");
  check(with_mass(Dense{{-1, 0}, {0, 0}}), ode::Newmark{}, "positive definite");
  check(with_mass(Dense{{1, 0.5}, {0, 1}}), ode::Newmark{}, "symmetric");
  check(with_mass(Dense{{1, 0}, {0, 0}}), ode::Newmark{0, 0.5}, "without mass");
  check(ode::linear(one, one, one, Load([](double, Vector& out) { out.setZero(3); })),
        ode::Newmark{}, "size");
  CHECK(mentions(ode::Hht{0.1}.check(), "alpha"));
}

TEST_CASE("coordinates without mass start consistently, static or damped, in any basis") {
  const Load none = [](double, Vector& out) { out.setZero(); };
  for (const double turn : {0.0, 0.6}) {
    const Dense basis{{std::cos(turn), std::sin(turn)}, {-std::sin(turn), std::cos(turn)}};
    const auto turned = [&](const Dense& matrix) {
      return Dense(basis.transpose() * matrix * basis);
    };
    const auto check = [&](const Dense& damping, const Dense& stiffness, const Vector& exact) {
      const auto model =
          ode::linear(turned(Dense{{1, 0}, {0, 0}}), turned(damping), turned(stiffness), none);
      const Vector start =
          ode::state(basis.transpose() * ode::vec(1, 3), basis.transpose() * ode::vec(0, 7));
      const auto error = [&](const auto& method, const ode::Options& options) {
        const auto run = ode::solve(model, {0, 2}, start, method, options);
        CHECK(run.ok());
        return distance(ode::state(basis * run.y.head(2), basis * run.y.tail(2)), exact);
      };
      CHECK(error(ode::Newmark{}, {.step = 1e-3}) < 1e-6);
      CHECK(error(ode::GeneralisedAlpha{}, {.step = 1e-3}) < 1e-6);
      CHECK(error(ode::Radau5{}, {}) < 1e-7);
      CHECK(error(ode::Rodas5P{}, {}) < 1e-7);
    };
    // Two springs of stiffness 2 in series, whose joint stays halfway.
    check(Dense::Zero(2, 2), Dense{{2, -2}, {-2, 4}},
          ode::vec(std::cos(2.0), std::cos(2.0) / 2, -std::sin(2.0), -std::sin(2.0) / 2));
    // An oscillator beside a spring that relaxes against a dashpot.
    check(Dense{{0, 0}, {0, 1}}, Dense::Identity(2, 2),
          ode::vec(std::cos(2.0), 3 * std::exp(-2.0), -std::sin(2.0), -3 * std::exp(-2.0)));
  }
}

TEST_CASE("a sparse structure is factorised once, and again only if it is replaced") {
  const int side = 20;
  const int n = side * side;
  Eigen::SparseMatrix<double> stiffness(n, n);
  Vector shape(n);
  const double wave = pi / (side + 1);
  for (int i = 0; i < n; ++i) {
    const int row = i / side;
    shape[i] = std::sin(wave * (i % side + 1)) * std::sin(wave * (row + 1));
    stiffness.insert(i, i) = 4;
    for (const int j : {i % side > 0 ? i - 1 : -1, i - side}) {
      if (j >= 0) stiffness.insert(i, j) = stiffness.insert(j, i) = -1;
    }
  }
  const Vector masses = Vector::Ones(n);
  const auto membrane = [&](double tension) {
    return ode::linear(masses.asDiagonal(), 0 * stiffness, tension * stiffness,
                       Load([](double, Vector& out) { out.setZero(); }));
  };
  // The trapezoid rule turns a mode by exactly this angle a step.
  const double omega = std::sqrt(8.0) * std::sin(wave / 2);
  const double angle = 2 * std::atan(omega * 0.1 / 2);
  ode::Integrator sim(membrane(1), 0, ode::state(shape, 0 * shape), ode::Newmark{}, {.step = 0.1});
  for (int t = 1; t <= 10; ++t) REQUIRE(sim.advance_to(t).ok());
  CHECK(distance(sim.y().head(n), std::cos(100 * angle) * shape) < 1e-12);
  CHECK(std::abs(2 * ode::energy(sim.model(), sim.y()) / shape.squaredNorm() - omega * omega) <
        1e-13);
  CHECK(sim.stats().factorisations == 1);

  const Vector before = sim.y();
  sim.model() = membrane(0);
  REQUIRE(sim.advance_to(11).ok());
  CHECK(distance(sim.y().head(n), before.head(n) + before.tail(n)) < 1e-12);
  CHECK(sim.stats().factorisations == 2);
}

/// M q'' = M (2 q^3 - k (v + q^2)), where M couples masses `reach` apart. With any k it has the
/// solution q_i = 1 / (t + c_i).
struct SparseCubic {
  static constexpr int n = 21;
  static constexpr double k = 1e6;
  Eigen::SparseMatrix<double> mass{n, n};

  explicit SparseCubic(int reach) {
    for (int i = 0; i < n; ++i) {
      mass.insert(i, i) = 4 + i;
      if (i >= reach) mass.insert(i, i - reach) = mass.insert(i - reach, i) = 1;
    }
  }

  void force(double, const Vector& q, const Vector& v, Vector& out) const {
    Vector a(n);
    for (int i = 0; i < n; ++i) a[i] = 2 * q[i] * q[i] * q[i] - k * (v[i] + q[i] * q[i]);
    out = mass * a;
  }

  static Vector exact(double t) {
    Vector y(2 * n);
    for (int i = 0; i < n; ++i) {
      y[i] = 1 / (t + 1 + 0.1 * i);
      y[n + i] = -y[i] * y[i];
    }
    return y;
  }
};

struct SparseCubicWithJacobian : SparseCubic {
  Eigen::SparseMatrix<double> jacobian(double, const Vector& q, const Vector&) const {
    Eigen::SparseMatrix<double> slopes(n, ode::Index{2} * n);
    for (int j = 0; j < n; ++j) {
      for (Eigen::SparseMatrix<double>::InnerIterator m(mass, j); m; ++m) {
        slopes.insert(m.row(), j) = m.value() * (6 * q[j] - 2 * k) * q[j];
        slopes.insert(m.row(), n + j) = -k * m.value();
      }
    }
    return slopes;
  }
};

TEST_CASE("a sparse mass with a nonlinear force, with and without a sparse Jacobian") {
  const auto check = [](const auto& model, auto method) {
    const auto run =
        ode::solve(model, {0, 2}, model.exact(0), method, {.rtol = 1e-7, .atol = 1e-9});
    CHECK(run.ok());
    CHECK(distance(run.y, model.exact(2)) < 1e-7);
    CHECK(run.stats.steps < 200);  // an explicit method would need 300,000
    return run.stats;
  };
  for (const int reach : {1, 3}) {
    INFO("reach " << reach);
    check(SparseCubic(reach), ode::Radau5{});
    const ode::Stats own = check(SparseCubicWithJacobian{SparseCubic(reach)}, ode::Rodas4{});
    CHECK(own.evaluations <= 9 * (own.steps + own.rejected) + 2);  // none for differences in y
  }
}

TEST_CASE("a record is linear between its samples, zero outside, and checked") {
  const ode::Record record(ode::vec(1, 2, 4), ode::vec(3, 5, -1));
  CHECK(ode::vec(record(0.99), record(1), record(1.5), record(3), record(4), record(4.01)) ==
        ode::vec(0, 3, 4, 2, -1, 0));
  CHECK(record(ode::Dual<double, 1>::variable(3, 0)).slopes[0] == -3);
  CHECK(record(ode::Pack<double, 2>::generate([](int i) { return 3 * i; }))[1] == 2);
  CHECK(mentions(ode::Record(ode::vec(1, 1), ode::vec(0, 0)).check(), "rise"));
  CHECK(mentions(ode::Record(ode::vec(1, 2), ode::vec(0)).check(), "as many"));
  CHECK(mentions(ode::Record(0.1, ode::vec(0, infinity)).check(), "finite"));
  CHECK(std::isnan(ode::Record(-0.1, ode::vec(0, 1))(0)));
}

TEST_CASE("no method steps over a pulse in a record, forward or backward") {
  // A free mass takes a triangle of area 0.5, then a rectangle of area 2 that ends in a jump.
  const ode::Record pulses(ode::vec(0, 5, 5.005, 5.01, 7, 7 + 1e-9, 8),
                           ode::vec(0, 0, 100, 0, 0, 2, 2));
  const Dense one = Dense::Ones(1, 1);
  const auto model = ode::linear(one, 0 * one, 0 * one, ode::load(ode::vec(1), pulses));
  const Vector end = ode::vec(0.5 * (10 - 5.005) + 2 * 2.5, 2.5);
  const auto check = [&](const auto& method, const ode::Options& options, double tolerance) {
    CHECK(distance(ode::solve(model, {0, 10}, Vector(0 * end), method, options).y, end) <
          tolerance);
    CHECK(ode::solve(model, {10, 0}, end, method, options).y.norm() < tolerance);
  };
  check(ode::Tsit5{}, {}, 1e-7);
  check(ode::Rodas5P{}, {}, 1e-7);
  check(ode::Newmark{}, {.step = 0.3}, 1e-7);
}

TEST_CASE("steps divide a record's intervals evenly, and share one factorisation") {
  Random random(6);
  const Dense one = Dense::Ones(1, 1);
  const auto model = ode::linear(
      one, one, one, ode::load(ode::vec(1), ode::Record(0.02, random.vector(1560, -1, 1))));
  for (const auto& [step, steps] : {std::pair{0.02, 1559}, {0.015, 2 * 1559}, {1, 1559}}) {
    const auto run =
        ode::solve(model, {0, 31.18}, Vector(ode::vec(0, 0)), ode::Newmark{}, {.step = step});
    CHECK(run.stats.steps == steps);
    CHECK(run.stats.factorisations == 1);
    CHECK(run.stats.evaluations == steps + 1);
  }
}

}  // namespace
}  // namespace test
