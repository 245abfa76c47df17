// Amplification matrices and critical steps, against closed forms and the textbooks' limits.
#include "linear_models.hpp"

namespace test::linear_models {
namespace {

constexpr ode::Newmark central_difference{.beta = 0};
const double root8 = std::sqrt(8.0);

/// M^-1 K of three unequal masses that float free, so that the zero eigenvalue is rounded.
Matrix floating_stiffness() {
  return Matrix{{1 / 0.7, -1 / 0.7, 0}, {-1 / 1.3, 2 / 1.3, -1 / 1.3}, {0, -1 / 0.7, 1 / 0.7}};
}
const double floating_omega = std::sqrt(1 / 0.7 + 2 / 1.3);

/// R(z) = 1 + z + b z^2 with b just under 1/8, which dips below -1 in a window about z = -4.
template <int Digits>
struct NarrowWindow {
  static constexpr long double b = 0.125L - 1.0L / (1LL << Digits);
  static constexpr ode::Tableau<2> tableau{.order = 1, .c = {0, b}, .a = {{}, {b}}, .b = {0, 1}};
  static double edge() { return static_cast<double>((1 - std::sqrt(1 - 8 * b)) / (2 * b)); }
};

}  // namespace

TEST_CASE("a window of instability sets the limit, however narrow it is") {
  const auto check = [](auto method) {
    for (const double rate : {1.0, 1.07, 1e9}) {
      const auto found = ode::stability(Matrix::Constant(1, 1, -rate), method);
      CHECK(within(rate * found.critical_step(), method.edge(), 1e-7));
    }
  };
  check(NarrowWindow<16>{});
  check(NarrowWindow<36>{});
}

TEST_CASE("the textbook methods have their limits on an oscillator") {
  struct Row {
    const char* name;
    ode::Amplifier method;
    double undamped, damped;
  };
  const std::vector<Row> rows{
      {"euler", ode::Euler{}, 0, 0.04},
      {"heun", ode::Heun{}, 0, 0.5688},
      {"midpoint", ode::Midpoint{}, 0, 0.5688},
      {"rk4", ode::Rk4{}, 2.8284, 2.8666},
      {"semi-implicit euler", ode::SemiImplicitEuler{}, 2, 1.9604},
      {"nystrom euler", ode::NystromEuler{}, 0, 0.08},
      {"nystrom heun", ode::NystromHeun{}, 2, 1.9604},
      {"nystrom4", ode::Nystrom4{}, 2.5865, 2.6196},
      {"implicit euler", ode::ImplicitEuler{}, infinity, infinity},
      {"linearised implicit euler", ode::LinearisedImplicitEuler{}, infinity, infinity},
      {"implicit midpoint", ode::ImplicitMidpoint{}, infinity, infinity},
      {"trapezoid", ode::Trapezoid{}, infinity, infinity},
      {"rodas4", ode::Rodas4{}, infinity, infinity},
      {"rodas5p", ode::Rodas5P{}, infinity, infinity},
      {"radau5", ode::Radau5{}, infinity, infinity}};
  for (const Row& row : rows) {
    INFO(row.name);
    CHECK(within(limit_on_oscillator(row.method, 0), row.undamped, row.undamped > 0 ? 5e-5 : 0));
    CHECK(within(limit_on_oscillator(row.method, 0.02), row.damped, 5e-5));
  }
}

TEST_CASE("a limit depends on no unit of time, and light damping is told from none") {
  for (const double omega : {1e-9, 1e9}) {
    CHECK(within(omega * limit_on_oscillator(ode::Rk4{}, 0, omega), root8, 1e-11));
    CHECK(within(omega * limit_on_oscillator(central_difference, 0, omega), 2, 1e-11));
    CHECK(limit_on_oscillator(ode::Heun{}, 0, omega) == 0);
  }
  CHECK(within(limit_on_oscillator(ode::Euler{}, 1e-5) / 2e-5, 1, 1e-3));
  CHECK(within(limit_on_oscillator(ode::Euler{}, 1), 2, 1e-9));  // a double eigenvalue
}

TEST_CASE("Newmark's limit is (gamma / 2 - beta)^-1/2, and there is none from 2 beta = gamma") {
  for (const ode::Newmark method :
       {central_difference, {.beta = 1.0 / 6}, {.beta = 0.2499}, {.beta = 0.1, .gamma = 0.7}}) {
    const double limit = 1 / std::sqrt(method.gamma / 2 - method.beta);
    CHECK(within(limit_on_oscillator(method, 0) / limit, 1, 1e-9));
  }
  CHECK(limit_on_oscillator(ode::Newmark{.gamma = 0.45}, 0) == 0);
  const std::vector<ode::Amplifier> unconditional{ode::Newmark{},
                                                  ode::Newmark{.beta = 0.3, .gamma = 0.6},
                                                  ode::Hht{},
                                                  ode::Hht{.alpha = -1.0 / 3},
                                                  ode::GeneralisedAlpha{.rho_inf = 0},
                                                  ode::GeneralisedAlpha{.rho_inf = 0.999},
                                                  ode::GeneralisedAlpha{.rho_inf = 1}};
  for (const ode::Amplifier& method : unconditional) {
    INFO("method " << &method - unconditional.data());
    CHECK(limit_on_oscillator(method, 0) == infinity);
    CHECK(limit_on_oscillator(method, 0.05) == infinity);
  }
}

TEST_CASE("adaptive methods are taken at a fixed step") {
  const auto real_limit = [](const ode::Amplifier& method) {
    return ode::stability(Matrix::Constant(1, 1, -1), method).critical_step();
  };
  CHECK(within(real_limit(ode::Dopri5{}), 3.3066, 5e-5));
  CHECK(within(real_limit(ode::Tsit5{}), 3.5068, 5e-5));
  CHECK(within(real_limit(ode::Dop853{}), 6.39, 5e-3));
  CHECK(within(real_limit(ode::StepDoubling{ode::Euler{}}), 4, 1e-11));  // two half steps
}

TEST_CASE("amplification matrices are the methods' own") {
  const double h = 0.3;
  const Matrix J{{-1, 2, 0}, {0.5, -3, 1}, {4, 0, 0.25}};
  const Matrix I = Matrix::Identity(3, 3);
  const Matrix backward = ode::stability(J, ode::ImplicitEuler{}).amplification(h);
  CHECK(distance(ode::stability(J, ode::Euler{}).amplification(h), I + h * J) < 1e-15);
  CHECK(distance(Matrix(backward.lazyProduct(I - h * J)), I) < 1e-15);

  const Matrix spring = oscillator_jacobian(1, 0);
  const Matrix verlet{{1 - h * h / 2, h}, {-h + h * h * h / 4, 1 - h * h / 2}};
  CHECK(distance(ode::stability(spring, central_difference).amplification(h), verlet) < 1e-15);

  // With q = v = 0 and a = 1, HHT solves a1 = -(1 + alpha) q1.
  const Matrix hht = ode::stability(spring, ode::Hht{.alpha = -0.2}).amplification(h);
  REQUIRE(hht.rows() == 3);
  const double beta = 0.36;
  const double q1 = h * h * (0.5 - beta) / (1 + 0.8 * beta * h * h);
  CHECK(distance(hht.col(2), ode::vec(q1, h * (0.3 - 0.7 * 0.8 * q1), -0.8 * q1)) < 1e-15);
}

TEST_CASE("a rigid-body mode sets no limit") {
  const Matrix K = floating_stiffness();
  const Matrix J = mechanical_jacobian(0 * K, K);
  const auto rk4 = ode::stability(J, ode::Rk4{});
  CHECK(rk4.growth_rate() == 0);
  CHECK(within(rk4.critical_step(), root8 / floating_omega, 1e-11));
  CHECK(within(rk4.spectral_radius(1), 1, 1e-15));
  CHECK(within(ode::stability(J, central_difference).critical_step(), 2 / floating_omega, 1e-11));
  CHECK(ode::stability(J, ode::GeneralisedAlpha{}).critical_step() == infinity);
  CHECK(ode::stability(Matrix::Zero(3, 3), ode::Euler{}).critical_step() == infinity);

  // With the velocities first, nothing shows that the model is mechanical.
  const auto disguised = ode::stability(Matrix(J.reverse()), ode::Rk4{});
  CHECK(disguised.growth_rate() == 0);
  CHECK(within(disguised.critical_step(), root8 / floating_omega, 1e-11));
}

TEST_CASE("a defective zero is not taken for growth") {
  // The square of one and the cube of the other are zero, but for the rounding of their entries.
  const Matrix J = Matrix{{5, -3, 2}, {15, -9, 6}, {10, -6, 4}} * 0.1;
  const Matrix chain = Matrix{{2, 2, -2}, {5, 1, -3}, {1, 5, -3}} * 0.1;
  for (const Matrix& nilpotent : {J, chain}) {
    const auto found = ode::stability(nilpotent, ode::Euler{});
    CHECK(found.growth_rate() == 0);
    CHECK(found.critical_step() == infinity);
  }
}

TEST_CASE("central differences keep the limit 2 / omega under damping that couples the modes") {
  const Matrix one_dashpot{{0.2 / 0.7, -0.2 / 0.7, 0}, {-0.2 / 1.3, 0.2 / 1.3, 0}, {0, 0, 0}};
  const Matrix J = mechanical_jacobian(one_dashpot, floating_stiffness());
  const auto found = ode::stability(J, central_difference);
  CHECK(found.growth_rate() == 0);
  CHECK(within(found.critical_step(), 2 / floating_omega, 1e-5));
  CHECK(ode::stability(J, ode::Newmark{}).critical_step() == infinity);
  CHECK(ode::stability(J, ode::Hht{}).critical_step() == infinity);
}

TEST_CASE("under Rayleigh damping Euler's limit is the least 2 zeta / omega") {
  const ode::Index n = 25;
  Matrix K = 2 * Matrix::Identity(n, n);
  for (ode::Index i = 1; i < n; ++i) K(i, i - 1) = K(i - 1, i) = -1;
  const Matrix J = mechanical_jacobian(0.01 * Matrix::Identity(n, n) + 0.02 * K, K);
  const double omega = 2 * std::sin(n * pi / (2 * (n + 1)));
  const double limit = 0.01 / (omega * omega) + 0.02;
  CHECK(within(ode::stability(J, ode::Euler{}).critical_step(), limit, 1e-11));
  // Too many coordinates to take whole, so this goes mode by mode.
  CHECK(within(ode::stability(J, central_difference).critical_step(), 2 / omega, 1e-11));
}

TEST_CASE("where the model grows, the limit is that of the other modes") {
  const double rate = 3;
  const auto upturned = ode::second_order(
      [&](double, const auto& q, const auto&) { return ode::vec(-rate * rate * std::sin(q[0])); });
  const auto euler = ode::stability(upturned, 0, ode::vec(pi, 0), ode::Euler{});
  CHECK(within(euler.growth_rate(), rate, 1e-8));
  CHECK(within(euler.critical_step(), 2 / rate, 1e-8));
  CHECK(within(euler.spectral_radius(0.1), 1 + 0.1 * rate, 1e-8));
  const auto verlet = ode::stability(upturned, 0, ode::vec(pi, 0), central_difference);
  CHECK(verlet.critical_step() == infinity);

  const Matrix saddle_and_spring{{-1, 0}, {0, 25}};
  const Matrix J = mechanical_jacobian(Matrix::Zero(2, 2), saddle_and_spring);
  CHECK(within(ode::stability(J, central_difference).critical_step(), 0.4, 1e-11));
}

TEST_CASE("a mode that grows as it oscillates keeps the limit of its oscillation") {
  const double omega = std::sqrt(1 - 0.1 * 0.1);
  CHECK(within(limit_on_oscillator(ode::Rk4{}, -0.1), root8 / omega, 1e-11));
  CHECK(within(limit_on_oscillator(central_difference, -0.1), 2 / omega, 1e-11));
  CHECK(limit_on_oscillator(ode::Trapezoid{}, -0.1) == infinity);

  // Both modes grow, and the negative dashpot couples them.
  const Matrix J = mechanical_jacobian(Matrix{{-1e-3, 0}, {0, 0}}, Matrix{{2, -1}, {-1, 2}});
  CHECK(within(ode::stability(J, central_difference).critical_step(), 2 / std::sqrt(3.0), 1e-5));
}

TEST_CASE("a stability analysis refuses bad input by name") {
  const auto refused = [](const ode::Stability& found, ode::Status status, const char* words) {
    INFO(found.message());
    CHECK(found.status == status);
    CHECK(mentions(found.message(), words));
    CHECK(std::isnan(found.critical_step()));
    CHECK(std::isnan(found.spectral_radius(1)));
    CHECK(found.amplification(1).size() == 0);
  };
  using ode::Status;
  const Matrix spring = oscillator_jacobian(1, 0);
  refused(ode::stability(spring, ode::Hht{.alpha = 1}), Status::invalid_input, "alpha");
  refused(ode::stability(Matrix::Zero(2, 3), ode::Euler{}), Status::invalid_input, "square");
  refused(ode::stability(Matrix::Ones(2, 2), ode::Newmark{}), Status::invalid_input, "mechanical");
  refused(ode::stability(spring * not_a_number, ode::Euler{}), Status::non_finite, "not finite");
  refused(ode::stability(Matrix::Zero(401, 401), ode::Euler{}), Status::too_large, "400");
  refused(ode::stability(ode::Decay<>{.k = infinity}, 0, ode::vec(1, 0), ode::Euler{}),
          Status::invalid_input, "k must be finite");

  Matrix K = 2 * Matrix::Identity(25, 25);
  for (ode::Index i = 1; i < 25; ++i) K(i, i - 1) = K(i - 1, i) = -1;
  Matrix C = 0 * K;
  C(0, 0) = 1;
  refused(ode::stability(mechanical_jacobian(C, K), ode::Newmark{}), Status::too_large, "24");
  CHECK(std::isnan(ode::stability(spring, ode::Euler{}).spectral_radius(-1)));
}

}  // namespace test::linear_models
