// Every form of model compiles, and gives the answers of closed forms and of the reference.
#include <odestep/sensitivities.hpp>

#include "combinations/compile_alike.hpp"
#include "support/back_ends.hpp"
#include "support/reference.hpp"

namespace test {
namespace {

using namespace ode::math;
using combinations::compile_alike;

/// Of unit links under unit gravity.
const auto links_lagrangian = []<class T>(const T&, const ode::Vec<T>& q, const ode::Vec<T>& v) {
  T vx = 0;
  T vy = 0;
  T depth = 0;
  T total = 0;
  for (ode::Index k = 0; k < q.size(); ++k) {
    vx += v[k] * cos(q[k]);
    vy += v[k] * sin(q[k]);
    depth += cos(q[k]);
    total += (vx * vx + vy * vy) / 2 + depth;
  }
  return total;
};

Vector derivative_at(const auto& model, const Vector& y) {
  Vector dydt = y;
  ode::System(model, y)(0.3, y, dydt);
  return dydt;
}

/// Calls check(model) for the case's ready model, compiled, by each of its routes.
bool with_compiled_models(const Json& reference, const auto& check) {
  const Json& p = reference["parameters"];
  const Json& name = reference["model"];
  const auto with = [&](const auto& model) {
    check(compile_alike(model, state_of(reference["initial"])));
  };
  if (name == "pendulum") {
    const ode::Pendulum<> pendulum(vector_of(p["m"]), vector_of(p["l"]), p["g"]);
    with(pendulum);
    with(pendulum.mass_matrix_form());
  } else if (name == "coupled_pendulums") {
    with(ode::CoupledPendulums<>{vector_of(p["m"]), vector_of(p["l"]), p["g"], p["k"], p["b"],
                                 p["d"]});
  } else if (name == "chain") {
    with(ode::Chain<>{p["m"], p["k"],
                      p["ends"] == "fixed_fixed"  ? ode::ChainEnds::fixed_fixed
                      : p["ends"] == "fixed_free" ? ode::ChainEnds::fixed_free
                                                  : ode::ChainEnds::free_free});
  } else if (name == "oscillator") {
    with(ode::Oscillator<>{p["omega0"], p["zeta"], p["f"], p["Omega"]});
  } else if (name == "duffing") {
    with(ode::Duffing<>{p["omega0"], p["a"]});
  } else if (name == "duffing_forced") {
    with(ode::ForcedDuffing<>{p["delta"], p["k1"], p["k3"], p["f"], p["Omega"]});
  } else if (name == "circle") {
    with(ode::Circle{});
  } else if (name == "decay") {
    with(ode::Decay<>{p["k"]});
  } else {
    return false;
  }
  return true;
}

TEST_CASE("compiled ready models give the reference's accelerations, energies and trajectories") {
  for_each_back_end([](InstructionSet) {
    const auto check_energy = [](const Json& reference, const auto& model, const Vector& y) {
      if constexpr (requires { model.energy(y, y); }) {
        if (reference["expected"].contains("energy"))
          check_value(reference, ode::energy(model, y), reference["expected"]["energy"]);
      }
    };
    CHECK(for_each_case("acceleration", [&](const Json& reference) {
            return with_compiled_models(reference, [&](const auto& model) {
              const Vector y = state_of(reference["initial"]);
              Vector dydt = y;
              ode::System(model, y)(0, y, dydt);
              check_values(reference, dydt.tail(y.size() / 2),
                           vector_of(reference["expected"]["a"]));
              check_energy(reference, model, y);
            });
          }) == 11);
    CHECK(for_each_case("trajectory", [&](const Json& reference) {
            return with_compiled_models(reference, [&](const auto& model) {
              const auto check = [&](auto method) {
                const auto run = ode::solve(model, {0, reference["t"].get<double>()},
                                            state_of(reference["initial"]), method,
                                            {.rtol = 1e-12, .atol = 1e-13});
                check_values(reference, run.y, state_of(reference["expected"]));
                check_energy(reference, model, run.y);
              };
              check(ode::Taylor{});
              check(ode::Vern9{});
            });
          }) == 30);
  });
}

TEST_CASE("a compiled Lagrangian gives the pendulum's accelerations at any size") {
  Random random(2);
  for_each_back_end([&](InstructionSet) {
    for (const ode::Index n : {1, 2, 7, 24}) {
      const Vector y = random.vector(2 * n, -3, 3);
      const Vector right = derivative_at(ode::Pendulum<>(Vector::Ones(n), Vector::Ones(n), 1), y);
      CHECK(distance(derivative_at(ode::compile(ode::lagrangian(links_lagrangian), y), y), right) <
            1e-11 * right.norm());
    }
  });
}

TEST_CASE("Gauss keeps a compiled Lagrangian's energy, in its canonical variables") {
  const Vector start = ode::vec(2, 2, 0, 0);
  const double energy = -3 * cos(2);
  const auto plain =
      ode::solve(ode::lagrangian(links_lagrangian), {0, 2}, start, ode::Gauss<3>{}, {.step = 0.2});
  for_each_back_end([&](InstructionSet) {
    const auto fast = compile_alike(ode::lagrangian(links_lagrangian), start);
    // So coarse a step in other variables would differ by 1e-7.
    CHECK(distance(ode::solve(fast, {0, 2}, start, ode::Gauss<3>{}, {.step = 0.2}).y, plain.y) <
          1e-12);
    const auto run = ode::solve(fast, {0, 30}, start, ode::Gauss<12>{}, {.step = 0.1});
    CHECK((run.ok() && abs(ode::energy(fast, run.y) - energy) < 1e-12));
  });
}

TEST_CASE("energies with forces, dissipation and point masses compile") {
  // All are q'' = cos t - q - 0.5 v.
  const Vector y = ode::vec(0.7, 0.2);
  const Vector right = ode::vec(0.2, cos(0.3) - 0.7 - 0.1);
  const auto spring = [](const auto& q) { return q[0] * q[0] / 2; };
  const auto finish = [&](const auto& model) {
    const auto driven =
        ode::with_forces(model, [](auto t, const auto&, const auto&) { return cos(t); });
    return compile_alike(
        ode::with_dissipation(driven, [](const auto&, const auto& v) { return v[0] * v[0] / 4; }),
        y);
  };
  const auto masses = finish(ode::point_masses(
      ode::vec(1.0), [](const auto& q) { return ode::vec(cos(q[0]), sin(q[0])); }, spring));
  CHECK(distance(derivative_at(masses, y), right) < 1e-15);
  const auto hamilton =
      finish(ode::hamiltonian([&](const auto& q, const auto& p) { return spring(p) + spring(q); }));
  CHECK(distance(derivative_at(hamilton, y), right) < 1e-15);
  CHECK(abs(ode::energy(hamilton, y) - 0.265) < 1e-15);

  const auto check_impact = [&](const auto& model) {
    Vector after = y;
    CHECK((ode::impact(model, after, ode::vec(-1.0), 0.5).ok() && abs(after[1] + 0.1) < 1e-15));
  };
  check_impact(masses);
  check_impact(hamilton);
}

TEST_CASE("a branch of a potential that is not taken may be NaN") {
  const auto hertz = ode::lagrangian([](const auto& q, const auto& v) {
    return v[0] * v[0] / 2 - select(q[0] > 0, 0.4 * pow(q[0], 2.5), 0);
  });
  const auto fast = ode::compile(hertz, ode::vec(1.0, 0.0));
  CHECK(derivative_at(fast, ode::vec(-1, 0))[1] == 0);
  CHECK(abs(derivative_at(fast, ode::vec(4, 0))[1] + 8) < 1e-14);
}

TEST_CASE("constant masses compile, and friction sticks on them") {
  const auto force = [](auto, const auto& q, const auto& v, auto& out) {
    out << -2 * q[0], 1 - 4 * copysign(1, v[1]);
  };
  const Vector start = ode::vec(1, 0, 0, 1);
  const Vector right = ode::vec(cos(3), 0.5, -sin(3), 0);
  const auto fast = compile_alike(ode::mass_matrix(ode::vec(2.0, 3.0).asDiagonal(), force), start);
  CHECK(distance(ode::solve(fast, {0, 3}, start, ode::Taylor{}).y, right) < 1e-8);
  CHECK(distance(ode::solve(fast, {0, 3}, start, ode::Newmark{}, {.step = 1e-3}).y, right) < 1e-5);
}

TEST_CASE("a compiled DAE has its exact Jacobian, and finds a pulse") {
  const auto circuit = [](auto t, const auto& y, auto& out) {
    out << y[1], y[0] + y[1] - select(t >= 5 && t < 5.01, 100, 0);
  };
  const Vector start = ode::vec(0, 7);
  const auto fast = compile_alike(ode::dae(ode::vec(1.0, 0.0).asDiagonal(), circuit), start);
  const auto run = ode::solve(fast, {0, 10}, start, ode::Rodas5P{});
  CHECK(distance(run.y, ode::vec(0.0067717493145077702, -0.0067717493145077702)) < 1e-10);
}

TEST_CASE("a compiled chain's Jacobian has only its own entries") {
  constexpr ode::Index n = 3000;
  const auto heat = [](auto, const auto& u, auto& out) {
    for (ode::Index i = 0; i < n; ++i)
      out[i] = 1e6 * (u[(i + n - 1) % n] - 2 * u[i] + u[(i + 1) % n]);
  };
  const Vector start = Vector::NullaryExpr(
      n, [](ode::Index i) { return 2 + cos(2 * pi * static_cast<double>(i) / n); });
  const auto fast = compile_alike(heat, start);
  CHECK(fast.compiled()->jacobian(false).places.size() == 3 * n);
  const auto run =
      ode::solve(ode::smooth(fast), {0, 0.1}, start, ode::Rodas5P{}, {.rtol = 1e-6, .atol = 1e-6});
  CHECK(abs(run.y[0] - 2 - exp(-4e5 * pow(sin(pi / n), 2))) < 1e-5);
  CHECK(run.stats.evaluations < 200);
}

TEST_CASE("a row that sums all unknowns has its derivatives, with their signs") {
  constexpr int n = 20'000;  // a time in proportion to its square would show
  const auto f = [](auto, const auto& y, auto& out) {
    out.setZero();
    for (int i = 0; i < n; ++i) out[0] = y[i] - out[0];
  };
  const Vector y = Vector::Ones(n);
  const auto fast = ode::compile(f, y);
  const auto& jacobian = fast.compiled()->jacobian(false);
  Vector entries(jacobian.places.size());
  Vector in_time(n);
  const std::array<const double*, 3> in{nullptr, nullptr, y.data()};
  jacobian.kernel(in.data(), std::array{entries.data(), in_time.data()}.data());
  CHECK(distance(entries,
                 Vector::NullaryExpr(n, [](ode::Index i) { return i % 2 == 0 ? -1 : 1; })) == 0);
}

TEST_CASE("compiled constraints and invariants hold") {
  // A bead on a circle, at unit speed.
  const auto free = ode::lagrangian([](const auto&, const auto& v) { return v.squaredNorm(); });
  const auto bead = ode::with_constraints(free, [](const auto& q) { return q.norm() - 2; });
  const Vector start = ode::vec(2, 0, 0, 1);
  const auto fast = compile_alike(ode::with_invariant(bead), start);
  const auto run = ode::solve(fast, {0, 20}, start, ode::Vern9{}, {.rtol = 1e-6});
  CHECK(distance(run.y, ode::vec(2 * cos(10), 2 * sin(10), -sin(10), cos(10))) < 1e-6);
  CHECK(abs(run.y.head(2).norm() - 2) < 1e-14);
  CHECK(abs(ode::energy(fast, run.y) - 1) < 1e-12);
  CHECK(abs(fast.reactions(0, start).multipliers[0] + 1) < 1e-14);
  CHECK(distance(derivative_at(fast, start), ode::vec(0, 1, -0.5, 0)) < 1e-15);

  const Vector east = ode::vec(1, 0);
  const auto circle = compile_alike(
      ode::with_invariant(ode::Circle{}, [](const auto& y) { return y.squaredNorm(); }), east);
  CHECK(abs(ode::solve(circle, {0, 9}, east, ode::Rk4{}, {.step = 0.3}).y.norm() - 1) < 1e-14);
}

TEST_CASE("a separable model compiles for its own methods, and is checked") {
  const Vector start = ode::vec(1, 0);
  const auto fast =
      compile_alike(ode::separable([](auto, const auto& q, auto& a) { a = -q; }), start);
  CHECK(abs(ode::solve(fast, {0, 5}, start, ode::Rkn12{}).y[0] - cos(5)) < 1e-9);
  CHECK(abs(ode::solve(fast, {0, 5}, start, ode::Verlet8{}, {.step = 0.05}).y[0] - cos(5)) < 1e-9);
}

TEST_CASE("a model on arrays compiles, and runs on them") {
  const std::array start{1.0, 0.0};
  const auto fast = ode::compile(
      [](auto, const auto& y) {
        return std::array{y[1], -y[0]};
      },
      start);
  CHECK(abs(ode::solve(fast, {0, 5}, start, ode::Taylor{}).y.at(0) - cos(5)) < 1e-8);
}

struct Dragged {
  static constexpr bool separable = true;
  static auto acceleration(auto, const auto& q, const auto& v) {
    return ode::vec(-q[0] - max(v[0], 9));
  }
};

TEST_CASE("a compiled family has sensitivities, exponents and its model's own checks") {
  const auto make = [](const auto& p) {
    return ode::Decay<typename std::decay_t<decltype(p)>::Scalar>{p[0]};
  };
  const Vector start = ode::vec(3, 0);
  for_each_back_end([&](InstructionSet) {
    const auto family = ode::compile(ode::generic(ode::parametric(make)), start, ode::vec(1.0));
    const auto found = ode::sensitivities(family, {0, 2}, start, ode::vec(0.5));
    CHECK(abs(found.dy_dy0(0, 0) - exp(-1)) < 1e-8);
    CHECK(abs(found.dy_dp(0, 0) + 6 * exp(-1)) < 1e-8);
    CHECK(abs(ode::lyapunov(family(ode::vec(0.25)), {0, 10}, start).exponents.sum() + 0.25) < 1e-8);

    ode::Integrator run(family(ode::vec(1.0)), 0, start, ode::Vern9{});
    REQUIRE(run.advance_to(1).ok());
    run.model() = family(ode::vec(2.0));
    CHECK((run.advance_to(2).ok() && abs(run.y()[0] - 3 * exp(-3)) < 1e-8));
    CHECK(mentions(ode::solve(family(ode::vec(infinity)), {0, 1}, start, ode::Vern9{}).message(),
                   "finite"));
    CHECK(mentions(ode::solve(family(ode::vec(1, 2)), {0, 1}, start, ode::Vern9{}).message(),
                   "parameters"));
  });
}

TEST_CASE("what cannot be compiled says why, and no run takes it") {
  const Vector start = ode::vec(1, 2);
  const auto check = [&](const auto& model, const char* words) {
    const auto fast = ode::compile(model, start);
    CHECK((!fast.ok() && !fast.native()));
    CHECK(mentions(fast.message(), words));
    CHECK(mentions(ode::emit_cpp(fast), "#error"));
    const auto run = ode::solve(fast, {0, 1}, start, ode::Vern9{});
    CHECK((mentions(run.message(), words) && run.y == start));
  };
  check([](auto, const auto& y, auto& out) { out = y[0] > 0 ? y : (-y).eval(); }, "branches");
  check(
      [](auto, const auto& y, auto& out) {
        out = y;
        while (any(out[0] < 5)) out[0] += 1;
      },
      "branches");
  check(
      [](auto, const auto& y, auto& out) {
        out = y;
        for (int i = 0; i < 1'000'000; ++i) out[0] += y[1];
      },
      "million");
  check([](auto, const auto& y) { return y.head(1).eval(); }, "size");
  check(Dragged{}, "depends on the velocity");

  const auto fast = ode::compile(ode::Circle{}, start);
  CHECK(mentions(ode::solve(fast, {0, 1}, Vector(ode::vec(1, 2, 3)), ode::Vern9{}).message(),
                 "size"));
  CHECK(mentions(ode::emit_cpp(fast, "f() {} void g"), "#error"));
}

TEST_CASE("a compiled mass that is not definite is named as the cause") {
  const Vector start = ode::vec(1, -1);
  const auto model =
      ode::lagrangian([](const auto& q, const auto& v) { return (q[0] - 2) * v[0] * v[0]; });
  CHECK(ode::solve(ode::compile(model, start), {0, 1}, start, ode::Vern9{}).status ==
        ode::Status::not_positive_definite);
}

}  // namespace
}  // namespace test
