// M y' = f with a constant M that may be singular.
#include "support/steppers.hpp"
#include "support/stiff_problems.hpp"

namespace test {
namespace {

using Dae = decltype(ode::dae(ode::Mat<double>(), Derivative()));

Dae diagonal_dae(const Vector& masses, const Derivative& f) {
  return ode::dae(ode::Mat<double>(masses.asDiagonal()), f);
}

using DaeSolver = std::function<Result(const Dae&, ode::Span, const Vector&, const ode::Options&)>;

void for_each_dae_solver(const std::function<void(const DaeSolver&)>& check) {
  const auto check_with = [&](const char* name, auto method) {
    INFO(name);
    check([=](const Dae& model, ode::Span span, const Vector& y0, const ode::Options& options) {
      return ode::solve(model, span, y0, method, options);
    });
  };
  check_with("rodas5p", ode::Rodas5P{});
  check_with("radau5", ode::Radau5{});
  check_with("bdf", ode::Bdf{});
  check_with("automatic", ode::Automatic{});
}

TEST_CASE("a Krylov solver takes equations without mass, and mechanical models") {
  // u' = -z, where z is u's second difference with the sign turned.
  const int n = 6;
  const auto bend = [](const auto& u, int i) {
    return (i > 0 ? u[i - 1] : 0) - 2 * u[i] + (i + 1 < n ? u[i + 1] : 0);
  };
  const Dae split = diagonal_dae(ode::state(Vector::Ones(n), Vector::Zero(n)),
                                 [&](double, const Vector& y, Vector& out) {
                                   for (int i = 0; i < n; ++i) {
                                     out[i] = -y[n + i];
                                     out[n + i] = y[n + i] + bend(y, i);
                                   }
                                 });
  const Vector mode = (Vector::LinSpaced(n, 1, n) * pi / (n + 1)).array().sin();
  const double omega = 2 * std::sin(pi / (n + 1) / 2);
  const Vector start = ode::state(mode, Vector::Zero(n));
  const auto plain = ode::krylov([](double, const Vector&, double) { return [](Vector&) {}; });
  const Acceleration string = [&](double, const Vector& q, const Vector&, Vector& a) {
    for (int i = 0; i < n; ++i) a[i] = bend(q, i);
  };
  for (const ode::LinearSolver& solver : {ode::krylov(), plain}) {
    const ode::Options options{.rtol = 1e-6, .atol = 1e-6, .max_step = 1, .linear_solver = solver};
    for_each_dae_solver([&](const DaeSolver& solve) {
      const auto run = solve(split, {0, 1}, start, options);
      CHECK(distance(run.y.head(n), std::exp(-omega * omega) * mode) < 1e-5);
      CHECK(run.stats.factorisations == 0);
    });
    const auto run = ode::solve(ode::second_order(string), {0, 9}, start, ode::Radau5{}, options);
    CHECK(distance(run.y.head(n), std::cos(9 * omega) * mode) < 1e-6);
    CHECK(run.stats.rejected == 0);
    CHECK(run.stats.factorisations == 0);
  }
}

TEST_CASE("Robertson as a DAE reaches its published values") {
  // Rounding in the sum leaves y3 uncertain by 1e-16, so its atol must be above that.
  const ode::Options options{.rtol = 1e-10, .atol = {1e-18, 1e-22, 1e-14}};
  for_each_dae_solver([&](const DaeSolver& solve) {
    const Dae model = diagonal_dae(ode::vec(1, 1, 0), Robertson{true});
    robertson_case.check(solve(model, {0, 1e11}, robertson_case.start, options));
    const auto run = solve(model, {0, 40}, ode::vec(1, 0, 7), {});
    CHECK(distance(run.y, ode::vec(0.7158270687, 9.185534765e-6, 0.2841637457)) < 1e-9);
  });
  const auto exact = ode::dae(ode::vec(1, 1, 0).asDiagonal(), ode::generic(Robertson{true}));
  robertson_case.check(ode::solve(exact, {0, 1e11}, ode::vec(1, 0, 0), ode::Rodas5P{}, options));
}

/// x' = -z and 0 = z^3 + z - (x^3 + x), so x = z = exp(-t).
void slaved_decay(double, const Vector& y, Vector& out) {
  out << -y[1], std::pow(y[1], 3) + y[1] - std::pow(y[0], 3) - y[0];
}

TEST_CASE("equations and unknowns may be mixed by any regular matrices") {
  Random random(4);
  for_each_dae_solver([&](const DaeSolver& solve) {
    for (const double second_mass : {0.0, 0.0, 1.0}) {
      const auto regular = [&] {
        return ode::Mat<double, 2>{{1, random.between(-0.7, 0.7)}, {random.between(-0.7, 0.7), 1}};
      };
      const ode::Mat<double, 2> rows = regular();
      const ode::Mat<double, 2> unknowns = regular();
      const Derivative mixed = [&](double t, const Vector& u, Vector& out) {
        const Vector y = unknowns * u;
        slaved_decay(t, y, out);
        if (second_mass > 0) out[1] = -y[0];
        out = rows * out;
      };
      const ode::Mat<double> mass = rows * ode::vec(1, second_mass).asDiagonal() * unknowns;
      // The unknown without mass starts far from where it belongs.
      const Vector y0 = ode::vec(1, second_mass > 0 ? 1 : 3);
      const Vector u0 = ode::vec(y0[0] - unknowns(0, 1) * y0[1], y0[1] - unknowns(1, 0) * y0[0]) /
                        (1 - unknowns(0, 1) * unknowns(1, 0));
      const auto run = solve(ode::dae(mass, mixed), {0, 2}, u0, {});
      CHECK(run.ok());
      CHECK(distance(unknowns * run.y, std::exp(-2.0) * ode::vec(1, 1)) < 1e-8);
    }
  });
}

TEST_CASE("an algebraic unknown follows jumps, events and dense output") {
  const Dae model = diagonal_dae(ode::vec(1, 0), [](double t, const Vector& y, Vector& out) {
    out << -y[0], y[0] + (t < 1 ? 0 : 5) - y[1];
  });
  const auto refill = ode::event([](double, const Vector& y) { return y[1] - 0.5; },
                                 ode::Crossing::falling, [](double, Vector& y) { y[0] = 1; });
  ode::Samples<> samples({0, 0.9, 1.5});
  const auto run = ode::solve(model, {0, 2}, Vector(ode::vec(1, 0)), ode::Radau5{},
                              {.discontinuities = {1}}, refill, samples);
  REQUIRE(run.ok());
  REQUIRE(run.events.size() == 1);
  CHECK(std::abs(run.events[0].t - std::numbers::ln2) < 1e-8);
  CHECK(distance(samples[0].y, ode::vec(1, 1)) < 1e-14);
  CHECK(std::abs(samples[1].y[1] - 2 * std::exp(-0.9)) < 1e-8);
  CHECK(std::abs(samples[2].y[1] - 2 * std::exp(-1.5) - 5) < 1e-8);
}

TEST_CASE("a diode's voltage is found from a guess of zero, however far Newton overshoots") {
  const auto current = [](double volts) { return 1e-14 * std::expm1(volts / 0.02585); };
  for (const double source : {3.3, 24.0, 400.0}) {
    const Dae circuit = diagonal_dae(ode::vec(1, 0), [&](double, const Vector& y, Vector& out) {
      out << 0, (source - y[1]) / 100 - current(y[1]);
    });
    const auto run = ode::solve(circuit, {0, 1}, Vector(ode::vec(0, 0)), ode::Radau5{});
    CHECK(run.ok());
    CHECK(std::abs(100 * current(run.y[1]) / (source - run.y[1]) - 1) < 1e-12);
  }
}

TEST_CASE("a DAE that cannot be started says why, and keeps its state") {
  for_each_dae_solver([](const DaeSolver& solve) {
    const Vector y0 = ode::vec(1, 2);
    const auto check = [&](const Vector& masses, const Derivative& f, ode::Status status,
                           const char* words) {
      const auto run = solve(diagonal_dae(masses, f), {0, 1}, y0, {});
      CHECK(run.status == status);
      CHECK(mentions(run.message(), words));
      CHECK(run.y == y0);
    };
    check(
        ode::vec(1, 0),
        [](double t, const Vector& y, Vector& out) { out << y[1], y[0] - std::cos(t); },
        ode::Status::singular, "index");
    check(
        ode::vec(1, 0), [](double, const Vector& y, Vector& out) { out << 0, 1 + y[1] * y[1]; },
        ode::Status::not_converged, "no state");
    check(ode::vec(1, 0, 0), slaved_decay, ode::Status::invalid_input, "size");
    check(ode::vec(1, not_a_number), slaved_decay, ode::Status::non_finite, "mass");
  });
}

TEST_CASE("P26: a guess leads to the root on its own side, and hard starts are solved") {
  const auto model = [](const Derivative& f) { return diagonal_dae(ode::vec(1, 0), f); };
  const Dae square =
      model([](double, const Vector& y, Vector& out) { out << -y[1], y[0] - y[1] * y[1]; });
  const Dae cube =
      model([](double, const Vector& y, Vector& out) { out << -y[1], y[0] - std::pow(y[1], 3); });
  const Dae orifice =
      model([](double, const Vector& y, Vector& out) { out << 1, y[0] - y[1] * std::abs(y[1]); });
  for_each_dae_solver([&](const DaeSolver& solve) {
    const auto check = [&](const Dae& dae, double end, const Vector& guess, const Vector& right) {
      const auto run = solve(dae, {0, end}, guess, {});
      INFO("from " << guess.transpose() << ": " << run.message());
      CHECK(run.ok());
      CHECK(distance(run.y, right) < 1e-6);
    };
    for (const double guess : {1.0, 1e-3, 1e4}) {
      check(square, 2, ode::vec(25, guess), ode::vec(16, 4));
      check(square, 2, ode::vec(25, -guess), ode::vec(36, -6));
    }
    check(cube, 3, ode::vec(8, 0), std::sqrt(2) * ode::vec(2, 1));
    check(orifice, 5, ode::vec(-1, -1), ode::vec(4, 2));
  });
}

TEST_CASE("P26: a titration keeps its positive root past the end point") {
  const Dae model = diagonal_dae(ode::vec(1, 0), [](double, const Vector& y, Vector& out) {
    out << 0.002, y[1] + y[0] - 1e-14 / y[1] - 0.1;
  });
  for_each_dae_solver([&](const DaeSolver& solve) {
    const auto run = solve(model, {0, 100}, ode::vec(0, 0.1), {});
    CHECK(run.ok());
    CHECK(std::abs(run.y[1] / 1e-13 - 1) < 1e-6);
  });
}

TEST_CASE("P26: time drives the flow through an orifice across zero") {
  // z = sign(1 - t) sqrt|1 - t|
  const Dae model = diagonal_dae(ode::vec(1, 0), [](double t, const Vector& y, Vector& out) {
    out << y[1], 1 - t - y[1] * std::abs(y[1]);
  });
  for_each_dae_solver([&](const DaeSolver& solve) {
    const auto run = solve(model, {0, 5}, ode::vec(0, 1), {});
    CHECK(run.ok());
    CHECK(distance(run.y, ode::vec(-14.0 / 3, -2)) < 1e-7);
  });
}

TEST_CASE("P26: a discontinuity keeps the branch") {
  const Dae model = diagonal_dae(ode::vec(1, 0), [](double t, const Vector& y, Vector& out) {
    out << 0, (t < 1 ? 1 : 400) * y[0] - y[1] * y[1];
  });
  for_each_dae_solver([&](const DaeSolver& solve) {
    for (const double side : {-1, 1}) {
      const auto run = solve(model, {0, 2}, ode::vec(1, side), {.discontinuities = {1}});
      CHECK(run.ok());
      CHECK(std::abs(run.y[1] - 20 * side) < 1e-7);
    }
  });
}

TEST_CASE("P27: the transistor amplifier reaches its published values") {
  ode::Mat<double> mass = ode::Mat<double>::Zero(8, 8);
  const ode::Mat<double, 2> coupling{{-1, 1}, {1, -1}};
  mass.block<2, 2>(0, 0) = 1e-6 * coupling;
  mass(2, 2) = -2e-6;
  mass.block<2, 2>(3, 3) = 3e-6 * coupling;
  mass(5, 5) = -4e-6;
  mass.block<2, 2>(6, 6) = 5e-6 * coupling;
  const Derivative currents = [](double t, const Vector& y, Vector& out) {
    constexpr double r = 9000;
    const double g1 = 1e-6 * std::expm1((y[1] - y[2]) / 0.026);
    const double g2 = 1e-6 * std::expm1((y[4] - y[5]) / 0.026);
    out[0] = (y[0] - 0.1 * std::sin(200 * pi * t)) / 1000;
    out[1] = (2 * y[1] - 6) / r + 0.01 * g1;
    out[2] = y[2] / r - g1;
    out[3] = (y[3] - 6) / r + 0.99 * g1;
    out[4] = (2 * y[4] - 6) / r + 0.01 * g2;
    out[5] = y[5] / r - g2;
    out[6] = (y[6] - 6) / r + 0.99 * g2;
    out[7] = y[7] / r;
  };
  const auto run =
      ode::solve(ode::dae(mass, currents), {0, 0.2}, Vector(ode::vec(0, 3, 3, 6, 3, 3, 6, 0)));
  INFO(run.message());
  CHECK(run.ok());
  CHECK(distance(run.y, ode::vec(-5.562145012262709e-3, 3.006522471903042, 2.849958788608128,
                                 2.926422536206241, 2.704617865010554, 2.761837778393145,
                                 4.770927631616772, 1.236995868091548)) < 1e-6);
}

}  // namespace
}  // namespace test
