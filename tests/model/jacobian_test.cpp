// Each source of Jacobians against closed forms, and the implicit methods on generic models.
#include "support/stiff_problems.hpp"

namespace test {
namespace {

using Matrix = ode::Mat<double>;

/// The Jacobian that the implicit methods work with, of a model that has no mass matrix.
template <class Model>
Matrix implicit_jacobian(const Model& model, const Vector& y) {
  ode::detail::ImplicitSystem<Model, Vector> system(model, y);
  auto& f = system.equations();
  Vector g = Vector::Constant(y.size(), ode::detail::difference_share<double>);
  f.set_tolerances({g, g});
  system.right_side(0, y, g);
  REQUIRE(f.linearise(0, y, g));
  const ode::Index n = f.mechanical ? y.size() / 2 : y.size();
  Matrix J = Matrix::Zero(y.size(), y.size());
  for (ode::Index i = 0; i < n; ++i) {
    if (f.mechanical) J(i, n + i) = 1;
    for (int block = 0; block * n < y.size(); ++block) {
      f.jacobian.entries().for_each_in_row(block, i, [&](ode::Index j, double slope) {
        J(y.size() - n + i, block * n + j) = slope;
      });
    }
  }
  return J;
}

using Curve = std::function<double(double)>;

auto model_of(const Curve& a) {
  return [a](double, const Vector& y, Vector& out) { out[0] = a(y[0]); };
}

double slope_of(const Curve& a, double x) {
  return ode::jacobian(model_of(a), 0, Vector(ode::vec(x)))(0, 0);
}

TEST_CASE("Robertson's Jacobian, with a component of 1e-13, from every source") {
  const ode::Vec<double, 3> y = robertson_case.answer;
  const ode::Mat<double, 3> exact{{-0.04, 1e4 * y[2], 1e4 * y[1]},
                                  {0.04, -1e4 * y[2] - 6e7 * y[1], -1e4 * y[1]},
                                  {0, 6e7 * y[1], 0}};
  const auto error = [&](const Matrix& found) {
    return ((found - exact).array() / (exact.array().abs() + 1e-300)).abs().maxCoeff();
  };
  CHECK(error(ode::jacobian(ode::generic(Robertson{}), 0, y)) < 1e-15);
  CHECK(error(ode::jacobian(Robertson{}, 0, y)) < 1e-8);
  const auto doubled = [&](double, const auto&) { return 2 * exact; };
  CHECK(ode::jacobian(ode::with_jacobian(Robertson{}, doubled), 0, y) == 2 * exact);
}

TEST_CASE("a Jacobian passes through a varying mass matrix") {
  // A double pendulum of unit links, at rest: -M^-1 K with M = [2 1; 1 1] and K = g [2 0; 0 1].
  const ode::Pendulum pendulum(ode::vec(1, 1), ode::vec(1, 1), 10);
  const ode::Mat<double, 4> exact{{0, 0, 1, 0}, {0, 0, 0, 1}, {-20, 10, 0, 0}, {20, -20, 0, 0}};
  CHECK(distance(ode::jacobian(pendulum, 0, ode::vec(0, 0, 0, 0)), exact) < 1e-14);
  CHECK(distance(ode::jacobian(pendulum.mass_matrix_form(), 0, ode::vec(0, 0, 0, 0)), exact) <
        1e-14);
}

TEST_CASE("a speed at rest has its derivatives, and an infinite one is replaced by a difference") {
  const auto drag = ode::generic([](auto, const auto& v) {
    using ode::math::sqrt;
    const auto speed = sqrt(v[0] * v[0] + v[1] * v[1]);
    return ode::vec(-speed * v[0], -speed * v[1] - 3 * v[0] + 0 * sqrt(v[1]));
  });
  const ode::Mat<double, 2> at_rest{{0, 0}, {-3, 0}};
  CHECK(distance(ode::jacobian(drag, 0, ode::vec(0, 0)), at_rest) < 1e-9);
  const auto x = ode::Dual<double, 1>::variable(0, 0);
  CHECK((sqrt(x * x) * x + hypot(x, x) * x + pow(x * x, 0.75) + x).slopes[0] == 1);
}

TEST_CASE("finite differences find a model's own scale, and the right side of a kink") {
  const auto check = [](const std::function<double(const Curve&, double)>& slope) {
    for (const double s : {1.0, 1e-3, 1e-6, 3.4e-10}) {
      INFO(s);
      const auto dimer = [=](double q) {
        return 24 * s * (2 * std::pow(s / q, 13) - std::pow(s / q, 7));
      };
      CHECK(std::abs(slope(dimer, s * std::pow(2, 1.0 / 6)) * std::cbrt(2.0) / 72 + 1) < 1e-5);
      CHECK(std::abs(slope([=](double q) { return -q - q * q * q / (s * s); }, 0) + 1) < 1e-3);
    }
    const auto contact = [](double q) { return 1e9 * std::max(0.0, 1 - q); };
    const auto stop = [](double q) { return -1e9 * std::max(0.0, q - 1); };
    CHECK(std::abs(slope(contact, 1 - 1e-8) / 1e9 + 1) < 1e-5);
    CHECK(std::abs(slope(stop, 1 + 1e-8) / 1e9 + 1) < 1e-5);
    CHECK(slope(contact, 1 + 1e-8) == 0);
    CHECK(slope(stop, 1 - 1e-8) == 0);
  };
  check(slope_of);
  check([](const Curve& a, double q) { return implicit_jacobian(model_of(a), ode::vec(q))(0, 0); });
}

TEST_CASE("P29: a plain model's slope does not depend on its unit, nor on how near zero it is") {
  using std::cos, std::exp, std::sin, std::tanh;
  struct Shape {
    const char* name;
    Curve value, slope;  // in the model's own unit
  };
  const auto dead_zone = [](double u) { return u - std::clamp(u, -3.0, 3.0); };
  const std::vector<Shape> shapes{
      {"a bond", [](double u) { return std::pow(1 + u, -3) - std::pow(1 + u, -2); },
       [](double u) { return 2 * std::pow(1 + u, -4) * (u - 0.5); }},
      {"a term that rounding hides", [](double u) { return 3 * (exp(u) - 1) - u; },
       [](double u) { return 3 * exp(u) - 1; }},
      {"a weak one", [](double u) { return 1e-4 * ((1 + u) - 1) - u; },
       [](double) { return 1e-4 - 1; }},
      {"one beside a cube", [](double u) { return (1 - u) - 1 - u * u * u; },
       [](double u) { return -1 - 3 * u * u; }},
      {"a load", [](double u) { return 9.81 - 2 * u; }, [](double) { return -2; }},
      {"saturation", [](double u) { return -u - tanh(u); },
       [](double u) { return tanh(u) * tanh(u) - 2; }},
      {"a ripple", [](double u) { return 2 * u + sin(u); }, [](double u) { return 2 + cos(u); }},
      {"backlash", [=](double u) { return -u - 50 * dead_zone(u); }, [](double) { return -1; }},
      {"a relay", [](double u) { return -tanh(u) - u - (u > 3 ? 1 : 0); },
       [](double u) { return tanh(u) * tanh(u) - 2; }},
      {"a crest", [](double u) { return cos(u); }, [](double u) { return -sin(u); }}};
  Random random(29);
  for (const Shape& shape : shapes) {
    for (int trial = 0; trial < 90; ++trial) {
      const double unit = std::pow(10, trial < 6 ? 30 * (trial % 2) - 15 : random.between(-15, 15));
      const double rate = std::pow(10, random.between(-15, 15));
      const double tiny = std::pow(10, random.between(-30, -1)) * (trial % 2 == 0 ? 1 : -1);
      const double u = trial % 3 == 0 ? 0 : trial % 3 == 1 ? tiny : random.between(-0.5, 2);
      const double found =
          slope_of([&](double x) { return rate * unit * shape.value(x / unit); }, u * unit);
      INFO(shape.name << " with the unit " << unit << ", at " << u);
      CHECK(std::abs(found / rate - shape.slope(u)) < 2e-9 * (1 + std::abs(shape.slope(u))));
    }
  }
}

TEST_CASE("a plain model's slope where it wraps, jumps, ends or is infinite") {
  CHECK(slope_of([](double x) { return -std::remainder(x, 2 * pi); }, 0.3) == -1);
  CHECK(slope_of([](double x) { return std::floor(x); }, 0.5) == 0);
  CHECK(std::abs(slope_of([](double v) { return (v > 0 ? -1 : 0) - 2 * v; }, 0) + 2) < 1e-10);
  CHECK(slope_of([](double x) { return x * x * x; }, 0) == 0);
  CHECK(slope_of([](double x) { return std::sqrt(std::max(0.0, x - 1)); }, 0.5) == 0);
  CHECK(slope_of([](double x) { return 1 - std::sqrt(x); }, 0) == -infinity);
  CHECK(slope_of([](double x) { return std::sqrt(1 - x); }, 1) == -infinity);
  CHECK(slope_of([](double x) { return x > 1 ? not_a_number : 2 * x; }, 1) == 2);
  const std::vector<double> table{1, 3, 4};
  const auto looked_up = [&](double x) { return table.at(static_cast<std::size_t>(x)) * x; };
  CHECK(std::abs(slope_of(looked_up, 1.5) - 3) < 1e-10);
}

template <int N, class Model, class... Method>
void check_published(const Model& model, const Published& known, Method... method) {
  const ode::Vec<double, N> start = known.start;
  (known.check(ode::solve(ode::generic(model), {0, known.end}, start, method, known.options())),
   ...);
}

TEST_CASE("Robertson, Van der Pol and HIRES reach their published values by dual numbers") {
  check_published<3>(Robertson{}, robertson_case, ode::Rodas5P{}, ode::Radau5{}, ode::Automatic{});
  check_published<2>(VanDerPol{}, van_der_pol_case, ode::Rodas5P{}, ode::Radau5{});
  check_published<8>(Hires{}, hires_case, ode::Rodas5P{}, ode::Radau5{});

  const auto run = ode::solve(ode::generic(Robertson{}), {0, 40}, ode::vec(1, 0, 0));
  CHECK(distance(run.y, ode::vec(0.7158270687, 9.185534765e-6, 0.2841637457)) < 1e-9);
}

TEST_CASE("P19: dual numbers give Rodas its derivative in time") {
  const auto riccati = ode::generic([](auto t, const auto& y) {
    using namespace ode::math;
    return ode::vec(-y[0] * y[0] + sin(t) * sin(t) + cos(t));
  });
  const auto error = [&](double step) {
    const auto run =
        ode::solve(riccati, {0, 1}, ode::vec(0), ode::FixedStep{ode::Rodas5P{}}, {.step = step});
    return std::abs(run.y[0] - std::sin(1.0));
  };
  CHECK(std::log2(error(0.05) / error(0.025)) > 4.65);
}

/// Masses between two walls. A link of stiffness 1e6 joins every mass to its `partner`, but only
/// while time is past `closes`.
struct Lattice {
  static constexpr bool generic = true;
  int partner;
  double closes;

  template <class T>
  void acceleration(const T& t, const ode::Vec<T>& q, const ode::Vec<T>& v, ode::Vec<T>& a) const {
    const ode::Index n = q.size();
    for (ode::Index i = 0; i < n; ++i) {
      a[i] = -q[i] - 0.1 * v[i] * v[i] * v[i];
      if (t > closes)
        a[i] += 1e6 * (q[(i + partner) % n] - q[i]) + 1e3 * (v[(i + partner) % n] - v[i]);
    }
  }
};

/// The same equations without the promise, so that they get finite differences.
struct PlainLattice : Lattice {
  static constexpr bool generic = false;
};

TEST_CASE("a sparse Jacobian is exact for any pattern") {
  Random random(2);
  for (const int n : {5, 40, 101}) {
    for (const int partner : {1, 2, 17}) {
      const Vector y = random.vector(ode::Index{2} * n, -1, 1);
      Matrix exact = Matrix::Zero(y.size(), y.size());
      for (int i = 0; i < n; ++i) {
        exact(i, n + i) = 1;
        exact(n + i, i) = -1 - 1e6;
        exact(n + i, n + i) = -0.3 * y[n + i] * y[n + i] - 1e3;
        exact(n + i, (i + partner) % n) += 1e6;
        exact(n + i, n + (i + partner) % n) += 1e3;
      }
      CHECK(distance(ode::jacobian(Lattice{partner, -1}, 0, y), exact) < 1e-9);
      CHECK(distance(implicit_jacobian(Lattice{partner, -1}, y), exact) < 1e-9);
      CHECK(distance(implicit_jacobian(PlainLattice{{partner, -1}}, y), exact) < 1e-2);
      CHECK(distance(ode::jacobian(PlainLattice{{partner, -1}}, 0, y), exact) < 1e-4);
    }
  }
}

TEST_CASE("the pattern grows when a contact closes") {
  // Opposite masses start opposite, and once joined each pair comes to rest in the middle.
  const int n = 40;
  Vector start = Vector::Zero(ode::Index{2} * n);
  start.head(n / 2).setConstant(1e-3);
  start.segment(n / 2, n / 2).setConstant(-1e-3);
  const auto check = [&](const auto& model) {
    const auto run = ode::solve(model, {0, 20}, start, ode::Rodas4{},
                                {.rtol = 1e-5, .atol = 1e-8, .discontinuities = {1}});
    CHECK(run.ok());
    CHECK(run.y.cwiseAbs().maxCoeff() < 1e-8);
    CHECK(run.stats.steps < 400);  // with the first pattern it would take tens of thousands
  };
  check(Lattice{n / 2, 1});
  check(PlainLattice{{n / 2, 1}});
}

TEST_CASE("a model's own Jacobian is used, and one of the wrong size is refused") {
  int calls = 0;
  ode::Index size = 2;
  const auto own = [&](double, const Vector& y) {
    ++calls;
    Matrix matrix = Matrix::Zero(size, size);
    matrix.topLeftCorner(2, 2) << 0, 1, -2000 * y[0] * y[1] - 1, 1000 * (1 - y[0] * y[0]);
    return matrix;
  };
  const auto solve = [&] {
    const Published& known = van_der_pol_case;
    return ode::solve(ode::with_jacobian(VanDerPol{}, own), {0, known.end}, known.start,
                      ode::Rodas5P{}, known.options());
  };
  const auto run = solve();
  van_der_pol_case.check(run);
  CHECK(calls == run.stats.jacobians);
  size = 3;
  calls = 0;
  CHECK(solve().status == ode::Status::invalid_input);
  CHECK(calls == 1);
}

TEST_CASE("a stiff chain of 100,000 masses keeps its slowest mode") {
  const ode::Index n = 100'000;
  const Vector shape = (Vector::LinSpaced(n, 1, n) * (pi / (n + 1))).array().sin();
  const double omega = 2e5 * std::sin(pi / (2 * (n + 1)));
  const auto run = ode::solve(ode::Chain<>{1, 1e10}, {0, 0.1}, ode::state(shape, 0 * shape),
                              ode::Rodas4{}, {.rtol = 1e-3, .atol = 1e-3, .step = 0.05});
  CHECK(distance(run.y.head(n), std::cos(0.1 * omega) * shape) < 1e-4);
  CHECK(run.stats.evaluations < 30);
}

}  // namespace
}  // namespace test
